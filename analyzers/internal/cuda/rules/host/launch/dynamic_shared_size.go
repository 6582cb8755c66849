package launch

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/simt"
)

var dynamicSharedSize = &check.Rule{
	Rule:     lint.Describe(pages, "dynamic-shared-size", lint.Correctness, lint.Error),
	OnLaunch: checkDynamicShared,
}

func checkDynamicShared(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	given, isNumber := launch.Shared.Value.(hostflow.Int)
	if !isNumber || !given.Known() {
		return
	}
	var run *kernelrun.Run
	if launch.Kernel != nil && kernelrun.Runs(p).Features(launch.Kernel).DynamicShared {
		run = kernelrun.Of(p, call)
	}
	for i, access := range run.DynamicShared() {
		if mayBeTurnedOff(access) {
			continue
		}
		f := reportDynamicShared(p, call, run.Summary.DynamicShared.Name, given, access)
		if f != nil {
			relateArray(f, run).Relate(access.Node, "used here")
			if dependsOnData(run.Summary.DynamicShared.Accesses[i].Guard) {
				f.As(lint.Warning)
			}
			return
		}
	}
	if given.Is(0) {
		checkNoBytes(p, call, run)
	}
}

// dependsOnData reports whether a guard has a test of anything but the threads' indexes and the launch's shape.
func dependsOnData(guard []simt.Condition) bool {
	isData := func(s *poly.Symbol) bool { return !simt.IsIndex(s) && !slices.Contains(simt.BlockDim[:], s) }
	return slices.ContainsFunc(guard, func(c simt.Condition) bool {
		return !c.X.Known() || !c.Y.Known() || slices.ContainsFunc(slices.Collect(c.X.Symbols), isData) ||
			slices.ContainsFunc(slices.Collect(c.Y.Symbols), isData)
	})
}

func relateArray(f *check.Finding, run *kernelrun.Run) *check.Finding {
	decl := devflow.DeclOfPointer(run.Summary.DynamicShared)
	if decl != nil {
		f.Relate(decl.Name, "sized by the launch")
	}
	return f
}

// reportDynamicShared returns a finding if the bytes given are too few for an access to array, and otherwise nil.
func reportDynamicShared(
	p *check.Pass, call *hostflow.Call, array string, given hostflow.Int, access kernelrun.Access,
) (f *check.Finding) {
	size, config := call.Launch.Shared.Expr, call.Expr.Config
	sizeof := "sizeof(" + elementName(p, call, access) + ")"
	switch {
	case given.Is(0):
		f = p.Report(call.Expr.Fun, "%s uses the extern __shared__ array %s, but the launch gives it no bytes",
			p.Words.CallName(call), array)
		onePerThread := access.End.Equal(call.Launch.Block.Count().Mul(access.Stride))
		if onePerThread && len(config) >= 2 && p.Info.TypeOf(config[1]).IsInteger() && access.Type.Size > 0 {
			f.Fix(lint.Review, "Give each thread one element",
				sharedSize(p, config, p.Edit.Operand(config[1])+" * "+sizeof))
		}
	case countsElements(given, access):
		f = p.Report(size, "gives %s %s bytes, but that counts its elements; multiply it by %s",
			array, p.Words.Amount(given.Poly, size), sizeof)
		if !call.API.Takes(catalog.LaunchConfig) {
			f.Fix(lint.Review, "Multiply by "+sizeof, p.Edit.Replace(size, p.Edit.Operand(size)+" * "+sizeof))
		}
	case isUnconditional(access) && kernelrun.OnHost(access.End) && call.State.Range(access.End.Sub(given.Poly)).Lo > 0:
		f = p.Report(size, "gives %s %s bytes, but %s uses at least %s",
			array, p.Words.Amount(given.Poly, size), p.Words.CallName(call), p.Words.Amount(access.End, nil))
	}
	return f
}

// elementName spells the type of an access at the launch, so that a fix holds for each instance of a template.
func elementName(p *check.Pass, call *hostflow.Call, access kernelrun.Access) string {
	if x, ok := access.Node.(syntax.Expr); ok && p.Info.TypeOf(x).Kind == sema.Generic {
		return cmp.Or(call.Frame.Instance.NameOf(access.Type), access.Type.String())
	}
	return access.Type.String()
}

func sharedSize(p *check.Pass, config []syntax.Expr, size string) check.Change {
	if len(config) == 2 {
		return p.Edit.Wrap(config[1], "", ", "+size)
	}
	return p.Edit.Replace(config[2], size)
}

// isUnconditional reports whether every thread makes the access once. For any other, a guard or a loop
// bound may be at fault instead of the launch, so it is left to shared-overrun.
func isUnconditional(access kernelrun.Access) bool { return !access.Guarded && !access.InLoop }

// countsElements reports whether the size given is the number of elements that the access reaches, and has no sizeof.
func countsElements(given hostflow.Int, access kernelrun.Access) bool {
	return given.Sizeof == nil && access.Type.Size > 1 && access.End.Equal(given.Mul(access.Stride))
}

// mayBeTurnedOff reports whether the kernel's arguments may keep every thread from the access, which then needs no
// bytes.
func mayBeTurnedOff(access kernelrun.Access) bool {
	return access.Optional
}
