package logs

import (
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
)

// The kinds of fact. A hole of one of these names, in any known message, gives one.
const (
	// capabilityFact is the GPU's compute capability, as "8.6" or "sm_86".
	capabilityFact = "capability"
	// builtFact lists the architectures that the program has code for.
	builtFact = "built"
	// driverFact is the driver's version, and driverCUDAFact the newest toolkit that it fully supports.
	driverFact     = "driver"
	driverCUDAFact = "driverCUDA"
	toolkitFact    = "toolkit"
	// worldFact is the number of ranks in the job.
	worldFact = "world"
	// devicesFact is the value of CUDA_VISIBLE_DEVICES.
	devicesFact = "devices"
)

var (
	factKinds = []string{capabilityFact, builtFact, driverFact, driverCUDAFact, toolkitFact, worldFact, devicesFact}
	gpuBrands = []string{"geforce ", "tesla ", "nvidia rtx", "nvidia titan", "nvidia a1", "nvidia a3", "nvidia a4",
		"nvidia a8", "nvidia h1", "nvidia h2", "nvidia h8", "nvidia l4", "nvidia b2", "nvidia b3", "nvidia gh200",
		"nvidia gb"}
	architectureNumber = lazy.New(`(\d{1,2})[._]?(\d)`)
)

// A fact is something that a log says of the machine or the build.
type fact struct {
	kind, value string
	span        lint.Span
}

func (s *scanner) learn(kind, value string, span lint.Span) {
	const most = 200
	if len(s.facts) < most &&
		!slices.ContainsFunc(s.facts, func(f fact) bool { return f.kind == kind && f.value == value }) {
		s.facts = append(s.facts, fact{kind, value, span})
	}
}

func (s *scanner) readGPU(line logtext.Line) bool {
	if capability, name := catalog.CapabilityOf(line.S); name != "" {
		at := strings.Index(line.S, name)
		s.learn(capabilityFact, strconv.Itoa(capability), line.Span(at, at+len(name)))
	}
	return false
}

// agreed returns what the facts of a kind say, and points f to the first of them.
// It returns the zero value if they disagree, as those of a machine with different GPUs do.
func agreed[T comparable](r *report, f *lint.Finding, kind, label string, parse func(string) T) T {
	var none, value T
	var source lint.Span
	for _, fact := range r.facts {
		if fact.kind != kind {
			continue
		}
		switch v := parse(fact.value); {
		case v == none || v == value:
		case value != none:
			return none
		default:
			value, source = v, fact.span
		}
	}
	if value != none && (source.End <= f.Span.Start || source.Start >= f.Span.End) {
		r.Relate(f, source, label)
	}
	return value
}

// gpu returns the architecture of the GPU that the log names.
func (r *report) gpu(f *lint.Finding) (catalog.Architecture, bool) {
	return catalog.ArchitectureOf(agreed(r, f, capabilityFact, "the GPU", parseArchitecture))
}

// toolkit returns the toolkit that the log names, or zero.
func (r *report) toolkit(f *lint.Finding) lint.Version {
	return agreed(r, f, toolkitFact, "the toolkit", parseToolkit)
}

// parseArchitecture reads "sm_86", "compute_90a", "8.6" or "860". It returns 0 for anything else.
func parseArchitecture(s string) int {
	m := architectureNumber.FindStringSubmatch(s)
	if m == nil {
		return 0
	}
	n, _ := strconv.Atoi(m[1] + m[2])
	if n >= 200 {
		return n / 10
	}
	return n
}

// parseToolkit reads "12.4", "12.4.131", the API's "12040" or a wheel's "124". It returns zero for anything else.
func parseToolkit(s string) lint.Version {
	var v lint.Version
	switch n, err := strconv.Atoi(s); {
	case err != nil:
		v, _ = lint.ParseVersion(s)
	case n >= 1000:
		v = lint.Version{Major: n / 1000, Minor: n % 1000 / 10}
	case n >= 80:
		v = lint.Version{Major: n / 10, Minor: n % 10}
	}
	if v.Major < 3 || v.Major > 30 {
		return lint.Version{}
	}
	return v
}

// parseBranch returns the 535 of "535.104.05", or 0.
func parseBranch(driver string) int {
	branch, _, _ := strings.Cut(driver, ".")
	if n, _ := strconv.Atoi(branch); 300 <= n && n < 1000 {
		return n
	}
	return 0
}
