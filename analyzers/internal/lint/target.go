package lint

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// A Target describes the build that code is judged against. Every field is
// optional: its zero value means "not known".
type Target struct {
	Toolkit Version
	// Architectures lists compute capabilities as numbers: 86 for sm_86.
	Architectures []int
	Platform      Platform
	// Defines holds macros as a compiler's -D takes them: "NAME" or "NAME=value".
	Defines []string
	// IncludePaths lists the folders searched for headers, in order.
	IncludePaths []string
	// Functions describes the project's own allocators, frees, check macros and
	// the like, as rows of the API table: "poolAlloc(new:device, bytes) status".
	Functions []string
}

// A Platform is the operating system that a program runs on.
type Platform string

// The platforms that rules tell apart.
const (
	Linux   Platform = "linux"
	Windows Platform = "windows"
	WSL     Platform = "wsl"
)

// A Version is a release of the CUDA toolkit.
type Version struct {
	Major, Minor int
}

// AssumedToolkit is the toolkit that code is judged against when the target names none.
func AssumedToolkit() Version { return Version{Major: 13} }

// ParseVersion reads "12", "12.4" or "12.4.1". It drops the patch level.
func ParseVersion(s string) (Version, error) {
	const partBits, maxMajor = 10, 99 // ample for any release, and they reject a CUDART_VERSION such as 12040
	var numbers [3]int
	parts := strings.SplitN(s, ".", len(numbers))
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 10, partBits)
		if err != nil || i == 0 && (n == 0 || n > maxMajor) {
			return Version{}, fmt.Errorf("%q is not a CUDA toolkit version; write it like 12 or 12.4", s)
		}
		numbers[i] = int(n)
	}
	return Version{numbers[0], numbers[1]}, nil
}

// IsZero reports whether v names no release.
func (v Version) IsZero() bool { return v == Version{} }

// Compare returns -1, 0 or +1 as v is older than, equal to or newer than w.
func (v Version) Compare(w Version) int {
	return cmp.Or(cmp.Compare(v.Major, w.Major), cmp.Compare(v.Minor, w.Minor))
}

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }
