package advice

import (
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

var (
	architectureNumber = lazy.New(`(\d{1,2})[._]?(\d)`)
)

// agreed returns what the facts of a kind say, and points f to the first of them.
// It returns the zero value if they disagree, as those of a machine with different GPUs do.
func agreed[T comparable](cx *record.Context, f *lint.Finding, kind, label string, parse func(string) T) T {
	var none, value T
	var source lint.Span
	for _, fact := range cx.Log.Record.Facts {
		if fact.Kind != kind {
			continue
		}
		switch v := parse(fact.Value); {
		case v == none || v == value:
		case value != none:
			return none
		default:
			value, source = v, fact.Span
		}
	}
	if value != none && (source.End <= f.Span.Start || source.Start >= f.Span.End) {
		cx.Pass.Relate(f, source, label)
	}
	return value
}

// GPU returns the architecture of the GPU that the log names.
func GPU(cx *record.Context, f *lint.Finding) (catalog.Architecture, bool) {
	return catalog.ArchitectureOf(agreed(cx, f, record.CapabilityFact, "the GPU", ParseArchitecture))
}

// Toolkit returns the toolkit that the log names, or zero.
func Toolkit(cx *record.Context, f *lint.Finding) lint.Version {
	return agreed(cx, f, record.ToolkitFact, "the toolkit", parseToolkit)
}

// ParseArchitecture reads "sm_86", "compute_90a", "8.6" or "860". It returns 0 for anything else.
func ParseArchitecture(s string) int {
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
	n, _ := strconv.Atoi(branch)
	if 300 <= n && n < 1000 {
		return n
	}
	return 0
}
