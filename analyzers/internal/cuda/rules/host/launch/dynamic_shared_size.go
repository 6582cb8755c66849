package launch

import (
	"iter"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

var dynamicSharedSize = &check.Rule{
	Rule:     check.Describe(pages, "dynamic-shared-size", lint.Correctness, lint.Error),
	OnLaunch: checkDynamicShared,
}

func checkDynamicShared(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	given, _ := launch.Shared.Value.(hostflow.Int)
	if launch.Shared.Value == nil || !given.Known() || launch.Kernel == nil ||
		!mayUseDynamicShared(p, launch.Kernel) || launch.Run() == nil {
		return
	}
	for _, access := range launch.Run().Accesses {
		array := access.Pointer.Block.Variable
		if array == nil || !array.Has(syntax.Shared) || !array.Has(syntax.Extern) || access.State.DependsOnArguments() {
			continue
		}
		stride := access.State.SizeOf(access.Type)
		perThread := access.Pointer.Offset.Equal(poly.Of(launch.Run().Thread[0]).Mul(stride))
		sizeof := "sizeof(" + access.Type.String() + ")"
		needed := bytesNeeded(launch, access, stride)
		var f *check.Finding
		switch {
		case given.Is(0):
			f = p.Report(call.Expr.Fun, "%s uses the extern __shared__ array %s, but the launch gives it no bytes",
				p.Words.CallName(call), array.Name)
			if config := call.Expr.Config; perThread && len(config) >= 2 && p.Info.TypeOf(config[1]).IsInteger() &&
				access.Type.Size > 0 {
				f.Fix(lint.Review, "Give each thread one element",
					sharedSize(p, config, p.Edit.Operand(config[1])+" * "+sizeof))
			}
		case given.Sizeof == nil && access.Type.Size > 1 &&
			(needed.Equal(given.Mul(stride)) || perThread && given.Equal(launch.Block.Dims[0].Poly)):
			f = p.Report(launch.Shared.Expr, "gives %s %s bytes, but that counts its elements; multiply it by %s",
				array.Name, p.Words.Amount(given.Poly, launch.Shared.Expr), sizeof)
			if !call.API.Takes(catalog.LaunchConfig) {
				f.Fix(lint.Review, "Multiply by "+sizeof,
					p.Edit.Replace(launch.Shared.Expr, p.Edit.Operand(launch.Shared.Expr)+" * "+sizeof))
			}
		case call.State.Range(needed.Sub(given.Poly)).Lo > 0 && needed.Known():
			f = p.Report(launch.Shared.Expr, "gives %s %s bytes, but %s uses at least %s",
				array.Name, p.Words.Amount(given.Poly, launch.Shared.Expr), p.Words.CallName(call),
				p.Words.Amount(needed, nil))
		default:
			continue
		}
		f.Relate(array.Decl.Name, "sized by the launch").Relate(access.Node, "used here")
		return
	}
}

func sharedSize(p *check.Pass, config []syntax.Expr, size string) check.Change {
	if len(config) == 2 {
		return p.Edit.Wrap(config[1], "", ", "+size)
	}
	return p.Edit.Replace(config[2], size)
}

// bytesNeeded returns where an access that every thread makes ends for the last thread. It may be unknown.
func bytesNeeded(launch *hostflow.Launch, access *hostflow.Access, stride poly.Poly) poly.Poly {
	_, terms := access.Pointer.Offset.Parts()
	if access.Conditional() || access.Iteration != nil || access.Pointer.Field != "" ||
		slices.ContainsFunc(terms, func(t poly.Term) bool { return t.Coefficient < 0 }) {
		return poly.Unknown()
	}
	return access.Pointer.Offset.Substitute(func(s *poly.Symbol) poly.Poly {
		if axis := slices.Index(launch.Run().Thread[:], s); axis >= 0 {
			return launch.Block.Dims[axis].Sub(poly.Const(1))
		}
		if source := access.State.About(s).Source; source != hostflow.Parameter && source != hostflow.Input &&
			source != hostflow.Size {
			return poly.Unknown()
		}
		return poly.Of(s)
	}).Add(stride)
}

// mayUseDynamicShared spares most kernels a run: it looks for an extern __shared__
// array in the kernel, or outside every kernel of the main file.
func mayUseDynamicShared(p *check.Pass, kernel *sema.Func) bool {
	users := check.Shared(p, findDynamicShared)
	return users[nil] || users[kernel.Decl] || check.Revised(p, searchHeaders).found
}

type dynamicSharedUsers map[*syntax.Func]bool

func findDynamicShared(p *check.Pass) dynamicSharedUsers {
	users := dynamicSharedUsers{}
	for i := range externShared(p.Info.Unit.Tokens, p.Info.Unit.Headers) {
		var user *syntax.Func
		if p.Info.Unit.Tokens[i].File == 0 {
			user = p.Tree.Function(syntax.Range{First: i, Last: i})
		}
		if user != nil && !user.Specs.Has(syntax.Global) {
			user = nil
		}
		users[user] = true
	}
	return users
}

// A headerSearch says whether the headers that open the file have such an array. No edit changes it.
type headerSearch struct{ found bool }

func searchHeaders(p *check.Pass, earlier *headerSearch) *headerSearch {
	if earlier != nil {
		return earlier
	}
	for range externShared(p.Info.Unit.Tokens[:p.Info.Unit.Headers], 0) {
		return &headerSearch{true}
	}
	return &headerSearch{}
}

// externShared yields the index of each __shared__ from start on that has an extern beside it.
func externShared(tokens []token.Token, start int) iter.Seq[int] {
	const reach = 8 // past an alignment
	isExtern := func(t token.Token) bool { return t.Text == "extern" }
	return func(yield func(int) bool) {
		for i := start; i < len(tokens); i++ {
			if tokens[i].Text == "__shared__" &&
				slices.ContainsFunc(tokens[max(0, i-reach):min(i+2, len(tokens))], isExtern) && !yield(i) {
				return
			}
		}
	}
}
