package triton

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

func checkLayouts(p *check.Pass, k *triton.Kernel) {
	for _, l := range k.Launches {
		tensors := tensorsOf(p, k, l)
		for _, t := range tensors {
			if t.own == nil && t.foreign != nil {
				checkForeignStride(p, k, l, t)
			} else if t.isDense {
				checkDense(p, k, l, t, tensors)
			}
		}
	}
}

// checkDense finds a tensor that is indexed as if it were contiguous, and need not be.
func checkDense(p *check.Pass, k *triton.Kernel, l *triton.Launch, t *tensor, all []*tensor) {
	code := p.Code(t.arg)
	var f *check.Finding
	switch {
	case isGradient(p, t.Param):
		f = p.Report(t.arg, "the incoming gradient %s need not be contiguous, but is indexed as if it were", code).
			Guess("The gradient of a sum, for one, has strides of 0.")
	case t.isStrided && !lacksColumnStride(p, t), keepsOrder(p, k, t, all), followsView(p, k, l, t):
		return
	case t.Strided != nil && (t.isStrided || !strings.Contains(p.File.Source(l.Call), "stride")):
		f = p.Report(t.arg, "%s is not contiguous, but the kernel indexes it as if it were", code).
			Relate(t.Strided, "the view is made here")
		// A copy would not pass on what the kernel writes.
		if !roleOf(k, t.access.Base).isWritten && !t.isStrided {
			f.Fix(lint.Review, "Pass a contiguous copy", p.Replace(t.arg, p.Operand(t.arg)+".contiguous()"))
		}
	case t.View != nil:
		f = p.Report(t.arg, "%s is a view that need not be contiguous, but is indexed as if it were", code).
			Relate(t.View, "the view is made here").
			Guess("Whether it is depends on the shape and the strides of its tensor.")
	case takesOrder(p, l, t):
		f = p.Report(t.arg, "%s can take another tensor's order of axes, but is indexed as if contiguous", code).
			Relate(p.Value(t.arg), "this keeps the strides of a transposed tensor").
			Guess("The callers may never pass a transposed tensor.")
	case !comesFromUsers(t.Param):
		return
	case isLeftOut(p, t, all) && p.Claim(t.Param.Func):
		f = p.Report(t.arg, "%s is not made contiguous, as other arguments are, but is indexed as if it were", code).
			Guess("The callers may always pass a contiguous tensor.")
	case expectsDense(p, k, t) && p.Claim(t.Param.Func):
		f = p.Report(t.arg, "the kernel takes %s to have no gaps, which nothing here checks", code).
			Guess("The callers may always pass a contiguous tensor.")
	default:
		return
	}
	f.Relate(t.access.Call, "this takes its elements to be adjacent")
	f.Remedy = "Call `.contiguous()` on it before the launch, or give the kernel its strides."
}

// takesOrder reports whether t is made like a parameter as it came, of which the launch takes a contiguous copy.
func takesOrder(p *check.Pass, l *triton.Launch, t *tensor) bool {
	made := p.CallOf(t.arg, "torch.empty_like", "torch.zeros_like")
	if made == nil || made.Keyword("memory_format") != nil || p.Reaching(made.Arg(0, "input")).Param == nil {
		return false
	}
	copied := p.File.Source(made.Arg(0, "input")) + ".contiguous()"
	return slices.ContainsFunc(l.Args, func(arg syntax.Expr) bool {
		return arg != nil && strings.HasPrefix(p.File.Source(p.Value(arg)), copied)
	})
}

// lacksColumnStride reports whether t is a transposed matrix, of which the kernel gets only the stride of the rows.
func lacksColumnStride(p *check.Pass, t *tensor) bool {
	return t.Strided != nil && t.Permuted != nil && len(t.Shape) == 2 && t.own != nil && t.unused == nil &&
		arrays.MeasureOf(p.Info, t.own).Axis == 0
}

// followsView reports whether t is a transposed matrix that the kernel indexes by the length of its columns.
func followsView(p *check.Pass, k *triton.Kernel, l *triton.Launch, t *tensor) bool {
	return t.Permuted != nil && len(t.Shape) == 2 && t.Shape[0] != nil &&
		slices.ContainsFunc(k.Params, func(size *triton.Symbol) bool {
			isHeight := l.Args[size.Index] != nil && p.Code(l.Args[size.Index]) == p.Code(t.Shape[0])
			return isHeight && t.access.Offset.Has(&size.Symbol)
		})
}

// keepsOrder reports whether t is permuted, and a kernel takes flat lists that may all have that order: each is
// permuted too, or is made like another, which keeps its strides.
func keepsOrder(p *check.Pass, k *triton.Kernel, t *tensor, all []*tensor) bool {
	return t.Permuted != nil && countAxes(k, t.access) == 1 && !slices.ContainsFunc(all, func(other *tensor) bool {
		return other.Permuted == nil && !strings.Contains(p.File.Source(p.Value(other.arg)), "_like(")
	})
}

// isGradient reports whether a parameter, which may be nil, is what autograd gives a backward method.
func isGradient(p *check.Pass, param *sema.Object) bool {
	isAutograd := func(base syntax.Arg) bool { return sema.Within(p.Path(base.Value), "torch.autograd") }
	return param != nil && param.Func.Name == "backward" && param.Func.Class != nil &&
		slices.ContainsFunc(param.Func.Class.Decl.Bases, isAutograd)
}

// innerFunction matches the names of private functions, and of the passes that an autograd function calls with
// tensors that it has made contiguous.
var innerFunction = lazy.New(`^_|backward|bwd|fwd`)

// comesFromUsers reports whether a parameter, which may be nil, is one of a public function.
func comesFromUsers(param *sema.Object) bool {
	return param != nil && !innerFunction.MatchString(param.Func.Name)
}

// expectsDense reports whether the function that takes t has it indexed by its shape, and so expects no flat buffer. Or
// it is indexed by its number of elements, where the file makes other tensors contiguous.
func expectsDense(p *check.Pass, k *triton.Kernel, t *tensor) bool {
	reads := func(member string) bool {
		return strings.Contains(p.File.Source(t.Param.Func.Decl), t.Param.Name+member)
	}
	return countAxes(k, t.access) > 1 && (reads(".shape") || reads(".size(")) ||
		reads(".numel()") && p.IsCalled("contiguous")
}

// isLeftOut reports whether the function that takes t makes several of the launch's other tensors contiguous.
func isLeftOut(p *check.Pass, t *tensor, all []*tensor) bool {
	dense := 0
	for _, other := range all {
		if strings.Contains(p.File.Source(t.Param.Func.Decl), " "+p.File.Source(other.arg)+".contiguous()") {
			dense++
		}
	}
	return dense > 1
}

// checkForeignStride finds a tensor that is indexed with another's strides alone, where the two may differ.
func checkForeignStride(p *check.Pass, k *triton.Kernel, l *triton.Launch, t *tensor) {
	owner := originOf(p, arrays.MeasureOf(p.Info, t.foreign).Array, 0)
	isNew := p.CallOf(t.arg, "torch.empty", "torch.zeros", "torch.empty_like", "torch.zeros_like") != nil
	mayDiffer := t.unused != nil || owner.Param != nil && (isNew || t.Param != nil) || isGradient(p, t.Param)
	if !mayDiffer || !claim(p, k, t.access.Base) || t.unused == nil && !p.Claim(l) {
		return
	}
	f := p.Report(t.access.Call, "%s is indexed with another tensor's stride, %s", p.Code(t.arg), p.Code(t.foreign)).
		Relate(t.unused, "this stride of its own is not used for it").Relate(t.foreign, "that stride is passed here").
		Guess("It does no harm while both tensors have one layout.")
	f.Remedy = "Pass each tensor's own strides, and index it with those."
}
