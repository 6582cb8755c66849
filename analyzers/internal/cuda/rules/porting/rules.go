// Package porting holds the rules about what newer toolkits removed or changed.
package porting

import (
	"embed"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

//go:embed *.md
var pages embed.FS

// Rules returns the rules for host code, in the order in which they run.
func Rules() []*check.Rule { return []*check.Rule{removedAPI, changedSignature} }

// DeviceRules returns the rules that must see the code as the device side does.
func DeviceRules() []*check.Rule { return []*check.Rule{masklessWarpCall} }

// grade sets the severity of a finding about code that the given toolkit breaks.
// Only a configured toolkit makes that certain. Under an assumed one, old code
// gets the given severity.
func grade(p *check.Pass, f *check.Finding, breaks lint.Version, assumed lint.Severity) *check.Finding {
	switch {
	case breaks.IsZero() || p.Toolkit.Compare(breaks) < 0:
		return f.As(lint.Info)
	case check.Shared(p, findLegacyIncluder) != "":
		return f.As(lint.Info).Explain("%s includes this header only under older toolkits.",
			markdown.Code(string(check.Shared(p, findLegacyIncluder))))
	case p.Target.Toolkit.IsZero():
		return f.As(assumed).Explain("No toolkit is configured, so CUDA %s is assumed.", p.Toolkit)
	}
	return f.As(lint.Error)
}

// guarded replaces the statement around n with two forms: the present one for toolkits before 13.0.
func guarded(p *check.Pass, n syntax.Node, library *catalog.Library, change check.Change) check.Change {
	macro := "CUDART_VERSION"
	if library == catalog.Driver() {
		macro = "CUDA_VERSION"
	}
	return p.Edit.Alternative(n, macro+" >= 13000", change)
}

// CUDA 12 removed texture and surface references. CUDA 13 changed signatures, and removed members of cudaDeviceProp.
var cuda12, cuda13 = lint.Version{Major: 12}, lint.Version{Major: 13}

// isOwn reports whether the project declares name itself, as a shim for newer toolkits does.
func isOwn(p *check.Pass, name *syntax.Name) bool { return p.Info.Object(name) != nil }

// hasPortedBranch reports whether a branch that was not taken uses a name's replacement. The old name is then the
// fallback of a switch that the build sets.
func hasPortedBranch(p *check.Pass, replacement string) bool {
	isReplacement := func(t token.Token) bool { return t.Text == replacement }
	return slices.ContainsFunc(p.Info.Unit.Skipped, func(b preproc.Branch) bool {
		return b.HasAlternative && slices.ContainsFunc(b.Tokens, isReplacement)
	})
}
