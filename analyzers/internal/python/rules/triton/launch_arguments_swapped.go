package triton

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

var launchArgumentsSwapped = &rule{
	Rule:  lint.Describe(pages, "launch-arguments-swapped", lint.Correctness, lint.Warning),
	check: checkOrder,
}

func checkOrder(p *check.Pass, k *triton.Kernel) {
	for _, l := range k.Launches {
		if !checkNames(p, k, l) {
			checkAxes(p, k, l)
			checkOutput(p, k, l)
		}
	}
}

func plainName(name string) string { return strings.TrimSuffix(strings.ToLower(name), "_ptr") }

// namesake returns the position of the only parameter that has an argument's name, or -1.
func namesake(k *triton.Kernel, arg syntax.Expr) int {
	_, isCall := arg.(*syntax.Call)
	if arg == nil || isCall {
		return -1
	}
	name := strings.TrimPrefix(k.Info.File.Source(arg), "self.")
	if k.Param(name) != nil {
		return k.Param(name).Index
	}
	name = plainName(name)
	return slices.IndexFunc(k.Params, func(s *triton.Symbol) bool {
		return len(s.Name) >= len(name) && strings.EqualFold(s.Name[:len(name)], name) && plainName(s.Name) == name
	})
}

// checkNames finds arguments that are named after each other's parameters, and reports whether there are any.
func checkNames(p *check.Pass, k *triton.Kernel, l *triton.Launch) bool {
	for i, arg := range l.Args {
		j := namesake(k, arg)
		if j <= i || l.Call.Arg(j, "") == nil {
			continue
		}
		next := namesake(k, l.Args[j])
		if next < i || next == j || plainName(k.Params[i].Name) == plainName(k.Params[j].Name) {
			continue
		}
		f := p.Report(arg, "%s goes to the parameter %s, and the parameter %s gets %s",
			p.Code(arg), k.Params[i].Name, k.Params[j].Name, p.Code(l.Args[j])).
			Relate(k.Func.Decl.Params[j].Name, "the parameter of that name")
		if roleOf(k, k.Params[i]) == roleOf(k, k.Params[j]) || isReused(k, l, i) {
			f.Guess("The evidence is the names alone. A transposed problem swaps them on purpose.")
		}
		if next == i {
			f.Fix(lint.Review, "Swap them", p.Replace(arg, p.File.Source(l.Args[j])), p.Replace(l.Args[j], p.Code(arg)))
		}
		return true
	}
	return false
}

// checkAxes finds an index that runs up to the size of one of a tensor's axes, and steps by the stride of another.
func checkAxes(p *check.Pass, k *triton.Kernel, l *triton.Launch) {
	for _, a := range k.Accesses {
		for _, b := range a.Bounds {
			step := triton.Stride(a.Offset, b.Lane)
			stride, size := l.Measure(step), l.Measure(b.Limit)
			if a.Base == nil || stride.Quantity != arrays.Stride || size.Quantity != arrays.Extent {
				continue
			}
			arg, tensor := l.Arg(step), p.ObjectOf(l.Args[a.Base.Index])
			if stride.Axis != size.Axis && tensor.Sole().At != nil &&
				p.ObjectOf(stride.Array) == tensor && p.ObjectOf(size.Array) == tensor &&
				min(stride.Axis, size.Axis) >= 0 && a.Uses(b) && usesExtent(p, l, stride) && p.Claim(l) {
				p.Report(arg, "%s is the stride of axis %d, but its index runs over axis %d", p.Code(arg), stride.Axis,
					size.Axis).Relate(b.Node, "the index is tested here").Relate(a.Call, "and multiplied here")
			}
		}
	}
}

// usesExtent reports whether a launch has the size of a stride's axis. If not, it takes the tensor to be square.
func usesExtent(p *check.Pass, l *triton.Launch, stride arrays.Measure) bool {
	isIt := func(x syntax.Expr) bool {
		m := arrays.MeasureOf(p.Info, x)
		return m.Quantity == arrays.Extent && m.Axis == stride.Axis && p.ObjectOf(m.Array) == p.ObjectOf(stride.Array)
	}
	return slices.ContainsFunc(l.Args, isIt) ||
		slices.ContainsFunc(l.Grid, func(e triton.Extent) bool { return isIt(e.Node) })
}

// checkOutput finds a new, empty tensor that the kernel only reads, while it only writes one that is older.
func checkOutput(p *check.Pass, k *triton.Kernel, l *triton.Launch) {
	isEmpty := func(arg syntax.Expr) bool { return p.CallOf(arg, "torch.empty", "torch.empty_like") != nil }
	var read, written syntax.Expr
	for _, a := range k.Accesses {
		switch {
		case a.Base == nil || isUnderFlag(a) || p.ObjectOf(l.Args[a.Base.Index]) == nil:
		case a.Op == "store" && !isEmpty(l.Args[a.Base.Index]):
			written = l.Args[a.Base.Index]
		case !roleOf(k, a.Base).isWritten && isEmpty(l.Args[a.Base.Index]):
			read = l.Args[a.Base.Index]
		}
	}
	if read == nil || written == nil || p.FuncAt(p.Value(read)) != p.FuncAt(read) || k.Unfollowed != nil {
		return
	}
	// A use before the launch may fill it. With none after it, it is a placeholder or a benchmark's input.
	for name := range syntax.All[*syntax.Name](p.CodeAround(read)) {
		if name == read || name.Start <= int32(p.Value(read).Span().End) || p.ObjectOf(name) != p.ObjectOf(read) {
			continue
		}
		if name.Start >= l.Call.End {
			p.Report(read, "the kernel reads %s, which is still empty, and overwrites %s", p.Code(read),
				p.Code(written)).Relate(p.Value(read), "nothing is written to it here")
		}
		return
	}
}

// isReused reports whether another launch gives a parameter its namesake, so that this one may differ on purpose.
func isReused(k *triton.Kernel, l *triton.Launch, i int) bool {
	return slices.ContainsFunc(k.Launches, func(m *triton.Launch) bool { return m != l && namesake(k, m.Args[i]) == i })
}

type role struct{ isPointer, isWritten bool }

func roleOf(k *triton.Kernel, param *triton.Symbol) (r role) {
	for _, a := range k.Accesses {
		if a.Base == param {
			r = role{true, r.isWritten || a.Op != "load"}
		}
	}
	return r
}
