package host

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/host/launch"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// Explain adds the hovers that belong to no finding: on each API call, and on each launch.
func Explain(p *check.Pass) {
	if !p.Explains() {
		return
	}
	check.Pick(p, check.Calls(func(name string) bool {
		return catalog.LibraryOf(name) != nil
	}), func(_ *sema.Func, call *syntax.Call) {
		api := p.Host.API(call)
		if api != nil && api.Library != nil && p.Host.Table.Function(api.Name) == api {
			p.Explain(call.Fun, api.Summary)
		}
	})
	launch.Explain(p)
}
