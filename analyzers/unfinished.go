package analyzers

import "slices"

// omissions are the rules whose findings say that something is missing, by what is.
var omissions = map[string][]string{
	"a release": {"resource-leak", "interop-never-unregistered", "interop-mapping-order"},
	"a barrier": {"shared-race", "global-race", "warp-lockstep", "cub-storage-reuse"},
	"a check":   {"unchecked-call", "unchecked-launch", "unread-status", "unbounded-launch-size"},
	"a guard":   {"missing-bounds-guard", "missing-mask", "torch-missing-device-guard"},
	"a write":   {"shared-unwritten", "device-memory-unwritten"},
	"a call":    {"cub-storage-missing"},
	"an index":  {"block-index-ignored"},
	"a step":    {"grid-stride-slip"},
	"a wait": {
		"async-buffer-race", "managed-before-sync", "unordered-streams", "unsynchronized-timer", "invalid-event-timing",
		"printf-lost",
	},
}

// IsOmission reports whether the findings of a rule say that something is missing,
// such as a free, a barrier or a check. Code that is yet to be typed may supply it.
func IsOmission(rule *Rule) bool {
	for _, ids := range omissions {
		if slices.Contains(ids, rule.ID) {
			return true
		}
	}
	return false
}

// FunctionAt returns the span of the outermost function or kernel whose definition
// holds offset. It returns false if there is none.
func (a *Analysis) FunctionAt(offset int) (span Span, ok bool) {
	for _, f := range a.functions {
		if f.Contains(offset) && (!ok || f.Start < span.Start) {
			span, ok = f, true
		}
	}
	return span, ok
}

// Without returns the analysis less some of its findings, and their hovers.
func (a *Analysis) Without(findings []*Finding) *Analysis {
	b := *a
	unwanted := func(f *Finding) bool { return slices.Contains(findings, f) }
	b.findings = slices.DeleteFunc(slices.Clone(a.findings), unwanted)
	return &b
}
