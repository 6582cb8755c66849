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
	isDocumented := func(call *syntax.Call) bool {
		if catalog.LibraryOf(call.Ident()) == nil {
			return false
		}
		api := p.Host.API(call)
		return api != nil && api.Library != nil && p.Host.Table.Function(call.Ident()) == api
	}
	check.Pick(p, isDocumented, func(_ *sema.Func, call *syntax.Call) {
		p.Explain(call.Fun, p.Host.Table.Function(call.Ident()).Summary)
	})
	launch.Explain(p)
}
