package catalog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// An Architecture is a compute capability.
type Architecture struct {
	// Number is 86 for sm_86.
	Number int
	Family string
	// First is the first toolkit that targets it. Removed is the first that no longer does, or zero.
	First, Removed lint.Version
}

func (a Architecture) String() string { return fmt.Sprintf("sm_%d (%s)", a.Number, a.Family) }

func release(major, minor int) lint.Version { return lint.Version{Major: major, Minor: minor} }

var architectures = []Architecture{
	{10, "Tesla", release(1, 0), release(7, 0)},
	{11, "Tesla", release(1, 0), release(7, 0)},
	{12, "Tesla", release(2, 0), release(7, 0)},
	{13, "Tesla", release(2, 0), release(7, 0)},
	{20, "Fermi", release(3, 0), release(9, 0)},
	{21, "Fermi", release(3, 2), release(9, 0)},
	{30, "Kepler", release(4, 2), release(11, 0)},
	{32, "Kepler", release(6, 0), release(11, 0)},
	{35, "Kepler", release(5, 0), release(12, 0)},
	{37, "Kepler", release(6, 5), release(12, 0)},
	{50, "Maxwell", release(6, 0), release(13, 0)},
	{52, "Maxwell", release(6, 5), release(13, 0)},
	{53, "Maxwell", release(7, 0), release(13, 0)},
	{60, "Pascal", release(8, 0), release(13, 0)},
	{61, "Pascal", release(8, 0), release(13, 0)},
	{62, "Pascal", release(8, 0), release(13, 0)},
	{70, "Volta", release(9, 0), release(13, 0)},
	{72, "Volta", release(9, 1), release(13, 0)},
	{Number: 75, Family: "Turing", First: release(10, 0)},
	{Number: 80, Family: "Ampere", First: release(11, 0)},
	{Number: 86, Family: "Ampere", First: release(11, 1)},
	{Number: 87, Family: "Ampere", First: release(11, 4)},
	{Number: 88, Family: "Ampere", First: release(13, 0)},
	{Number: 89, Family: "Ada", First: release(11, 8)},
	{Number: 90, Family: "Hopper", First: release(11, 8)},
	{Number: 100, Family: "Blackwell", First: release(12, 8)},
	{101, "Blackwell", release(12, 8), release(13, 0)},
	{Number: 103, Family: "Blackwell", First: release(12, 9)},
	{Number: 110, Family: "Blackwell", First: release(13, 0)},
	{Number: 120, Family: "Blackwell", First: release(12, 8)},
	{Number: 121, Family: "Blackwell", First: release(12, 9)},
}

// Architectures returns every architecture, ordered by number.
func Architectures() []Architecture { return slices.Clone(architectures) }

// ArchitectureOf returns the architecture with a number such as 86.
func ArchitectureOf(number int) (Architecture, bool) {
	i := slices.IndexFunc(architectures, func(a Architecture) bool { return a.Number == number })
	if i < 0 {
		return Architecture{}, false
	}
	return architectures[i], true
}

// DroppedBy reports whether toolkit no longer targets a.
func (a Architecture) DroppedBy(toolkit lint.Version) bool {
	return !a.Removed.IsZero() && toolkit.Compare(a.Removed) >= 0
}

// Renamed returns the number that a's GPUs have had since a was removed, if they were only renumbered.
func (a Architecture) Renamed() (number int, ok bool) {
	if a.Number == 101 {
		return 110, true
	}
	return 0, false
}

// FirstWith returns the first toolkit that takes a's number with a suffix: "a" for an
// architecture-specific target, "f" for a family's, or "". It returns false if none does.
func (a Architecture) FirstWith(suffix string) (lint.Version, bool) {
	var introduced lint.Version
	switch {
	case suffix == "":
	case suffix == "a" && a.Number >= 90:
		introduced = release(12, 0)
	case suffix == "f" && a.Number >= 100:
		introduced = release(12, 9)
	default:
		return lint.Version{}, false
	}
	return slices.MaxFunc([]lint.Version{a.First, introduced}, lint.Version.Compare), true
}

// OldestTarget returns the oldest architecture that toolkit still targets.
func OldestTarget(toolkit lint.Version) Architecture {
	return architectures[slices.IndexFunc(architectures, func(a Architecture) bool { return !a.DroppedBy(toolkit) })]
}

// driverBranches gives the Linux driver that came with each toolkit.
var driverBranches = map[lint.Version]int{
	release(9, 0): 384, release(9, 1): 390, release(9, 2): 396, release(10, 0): 410, release(10, 1): 418,
	release(10, 2): 440,
	release(11, 0): 450, release(11, 1): 455, release(11, 2): 460, release(11, 3): 465, release(11, 4): 470,
	release(11, 5): 495, release(11, 6): 510, release(11, 7): 515, release(11, 8): 520,
	release(12, 0): 525, release(12, 1): 530, release(12, 2): 535, release(12, 3): 545, release(12, 4): 550,
	release(12, 5): 555, release(12, 6): 560, release(12, 8): 570, release(12, 9): 575, release(13, 0): 580,
	release(13, 1): 590, release(13, 2): 595,
}

// DriverFor returns the oldest driver branch that runs a toolkit's programs,
// and the oldest that also compiles its PTX. Either is 0 if it is not known.
func DriverFor(toolkit lint.Version) (least, full int) {
	full = driverBranches[toolkit]
	if toolkit.Major < 11 {
		return full, full
	}
	return driverBranches[release(toolkit.Major, 0)], full
}

type model struct {
	capability int
	name       *regexp.Regexp
}

var models = sync.OnceValue(func() (all []model) {
	for _, m := range []struct {
		capability int
		name       string
	}{
		{121, `GB10`},
		{120, `RTX ?50[5-9]0|RTX PRO \d+ Blackwell`},
		{103, `G?B300`},
		{100, `G?B200`},
		{90, `G?H(100|200|800|20)`},
		{89, `RTX ?40[5-9]0|RTX \d+ Ada|L40?S?|L20`},
		{86, `RTX ?30[5-9]0|RTX A\d{3,4}|A(2|10G?|16|40)`},
		{80, `A(100|800|30)`},
		{75, `RTX ?20[6-8]0|GTX ?16[3-6]0|T4|TITAN RTX`},
		{70, `G?V100S?|TITAN V`},
		{61, `GTX? ?10[3-8]0|P40?|TITAN Xp|P[1-6]000`},
		{60, `G?P100`},
		{52, `GTX ?9[5-8]0|GTX TITAN X|M[46]0`},
		{50, `GTX ?750|GTX ?9[56]0M|9[34]0MX?`},
		{37, `K80`},
		{35, `K[24]0[cmX]?|GTX ?780`},
		{30, `GTX ?(6[5-9]0|7[67]0)`},
	} {
		all = append(all, model{m.capability, regexp.MustCompile(`^\w+ (?:` + m.name + `)(?: ?Ti)?\b`)})
	}
	return all
})

// CapabilityOf returns the compute capability of the first well-known GPU that
// text names after its brand, as in "NVIDIA GeForce RTX 3090", and that name.
func CapabilityOf(text string) (capability int, name string) {
	branded := brandedIn(text)
	for _, m := range models() {
		for _, start := range branded {
			name := m.name.FindString(start)
			if name != "" {
				return m.capability, name
			}
		}
	}
	return 0, ""
}

// brandedIn returns the parts of text that start with a brand, each long enough for a model's name.
func brandedIn(text string) (parts []string) {
	const longest = 64
	for at := range len(text) {
		for _, brand := range []string{"GeForce ", "NVIDIA ", "Tesla ", "Quadro "} {
			if text[at] == brand[0] && strings.HasPrefix(text[at:], brand) {
				parts = append(parts, text[at:min(at+longest, len(text))])
			}
		}
	}
	return parts
}
