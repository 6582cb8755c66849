package size

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// checkSiblings looks for a count of bytes that lacks the sizeof which the code around it shows to be due.
func checkSiblings(p *check.Pass, call *hostflow.Call) {
	if !call.IsCUDA() || call.API.Takes(catalog.Count) || call.InCallee() {
		return
	}
	for arg, param := range call.Params {
		isPitch := param.Role == catalog.Pitch && call.Acquired == nil
		if param.Role != catalog.Bytes && param.Role != catalog.Width && !isPitch {
			continue
		}
		count := *arg
		if !p.Tree.Editable(count.Expr) {
			count.Expr = syntax.Unparen(count.Expr) // as a macro puts them around its argument
		}
		n, _ := count.Value.(hostflow.Int)
		if n.Sizeof == nil && !count.Int().Is(0) && p.Tree.Editable(count.Expr) {
			checkUnscaled(p, call, &count, param.Role != catalog.Bytes)
		}
	}
}

func checkUnscaled(p *check.Pass, call *hostflow.Call, count *hostflow.Arg, isRow bool) {
	all := buffers(p, call)
	typed := slices.DeleteFunc(slices.Clone(all), func(b buffer) bool { return !b.stride.Known() })
	if slices.ContainsFunc(typed, mayHoldBytes) || fillsBufferInBytes(call, all, count.Int()) {
		return
	}
	u := check.Shared(p, findUnits)
	product := u.productOf(count.Expr)
	if product.sizeof != nil || u.scaledByCaller[count.Expr] || isByteDistance(p, count.Expr) {
		return
	}
	twins := u.twinsOf(product, call.Node)
	if product.inBytes && twins == nil { // a shift may scale, but not in a count that is scaled again elsewhere
		return
	}
	if len(typed) == 0 {
		if !reportUntyped(p, call, count, all, twins) && !isRow && !slices.ContainsFunc(all, isRaw) {
			checkHabit(p, call, count, product, typed)
		}
		return
	}
	b := typed[0]
	if isPartOfAnElement(call, product, b) {
		f := p.Report(count.Expr, "%s takes bytes, and %d is not even one element of %s; multiply it by %s", call.Name,
			product.coefficient, b.name, b.sizeof())
		if call.Acquired == nil {
			f.As(lint.Info).Assuming("So few bytes may be meant, as in a test of latency or of byte order.")
		}
		offerScaling(p, f, count, b.sizeof())
		return
	}
	if twins == nil && (mayBeScaledByHand(product, b) || hasSizeAsFactor(count, b) ||
		isRow && !scalesAnotherArgument(call)) {
		return
	}
	evidence, ok := u.evidenceFor(product, call.Node)
	if twins != nil {
		evidence, ok = []proof{{twins[0].node, "the same count is scaled here"}}, true
	}
	if !ok {
		checkHabit(p, call, count, product, typed)
		return
	}
	f := p.Report(count.Expr, "%s takes bytes, but %s seems to count elements of %s; multiply it by %s",
		call.Name, p.Words.Code(count.Expr), b.name, b.sizeof())
	if len(evidence) == 0 {
		f.Assuming("The evidence is the buffer's type, and that no factor of the count is the size of anything.")
	} else {
		f.Assuming(bySiblings)
	}
	for _, why := range evidence {
		f.Relate(why.node, "%s", why.says)
	}
	offerScaling(p, f, count, b.sizeof())
}

const bySiblings = "The evidence is how the linked code writes its sizes, and not the buffer's own size."

// reportUntyped reports a count for buffers of unknown type, if a sibling call scales the same count. They may hold
// single bytes, unless that call works on one of them too. It says whether it reported.
func reportUntyped(p *check.Pass, call *hostflow.Call, count *hostflow.Arg, own []buffer, twins []*scaling) bool {
	twins = slices.DeleteFunc(twins, func(s *scaling) bool { return s.call == nil })
	if len(twins) == 0 {
		return false
	}
	i := slices.IndexFunc(twins, func(s *scaling) bool { return shareBuffer(own, buffers(p, s.call)) })
	twin := twins[max(i, 0)]
	f := p.Report(count.Expr, "%s takes bytes, but %s lacks the %s that the same count has in %s",
		call.Name, p.Words.Code(count.Expr), p.Words.Code(twin.sizeof), twin.call.Name).
		Assuming(bySiblings).Relate(twin.node, "the same count is scaled here")
	if i < 0 {
		f.As(lint.Info).Assuming("The type of the elements is not known, and they may be single bytes.")
	} else if p.Tree.Visible(twin.sizeof, call.Node) {
		offerScaling(p, f, count, p.Words.Text(twin.sizeof))
	}
	return true
}

// checkHabit informs of a count with no sizeof whose names do not say that it needs none. It must be the only one in
// its file, or have a namesake that is scaled, or go with a template's elements.
func checkHabit(p *check.Pass, call *hostflow.Call, count *hostflow.Arg, n product, typed []buffer) {
	u := check.Shared(p, findUnits)
	_, isFixed := count.Int().Const()
	if len(n.factors) == 0 || isFixed && len(n.factors) == 1 || isElementSize(n.coefficient) ||
		saysBytes(p, count.Expr) || u.isComputed(count.Expr) {
		return
	}
	const leastScaled = 2
	scaled := slices.DeleteFunc(slices.Clone(u.scalings), func(s *scaling) bool { return s.call == nil })
	namesake := slices.IndexFunc(scaled, func(s *scaling) bool { return s.count.isSpelledLike(n) })
	t := p.Info.TypeOf(count.Expr)
	isSizeType := len(n.factors) == 1 && t.Unsigned && t.Size == wide
	isGeneric := len(typed) > 0 && typed[0].elem.Kind == sema.Generic
	report := func(why string) *check.Finding {
		return p.Report(count.Expr, "%s takes bytes, but %s has no sizeof, %s", call.Name,
			p.Words.Code(count.Expr), why).As(lint.Info)
	}
	switch {
	case namesake >= 0 && len(typed) > 0 && (!isSizeType || isGeneric):
		report("unlike its namesake").Assuming(bySiblings).Relate(scaled[namesake].node, "scaled here")
	case len(scaled) >= leastScaled && u.unscaled <= 1 && !isSizeType:
		report("unlike all other counts in this file").Assuming(bySiblings).Relate(scaled[0].node, "scaled here")
	case isGeneric && !isByteNamed(count.Expr):
		report("though " + typed[0].name + " has elements of any type").Assuming("The evidence is the buffer's type.")
	}
}

// saysBytes reports whether a name in x leaves no doubt that it counts bytes.
func saysBytes(p *check.Pass, x syntax.Expr) bool {
	return catalog.SureByteWords.OccursIn(strings.ToLower(p.Words.Text(x)))
}

// isRaw reports whether b is declared as untyped memory, and not just with a type that is unknown.
func isRaw(b buffer) bool { return b.elem.Kind == sema.Void }

func shareBuffer(some, others []buffer) bool {
	return slices.ContainsFunc(some, func(b buffer) bool {
		return slices.ContainsFunc(others, func(other buffer) bool { return other.name == b.name })
	})
}

// mayHoldBytes reports whether b's elements are, or may well be, single bytes.
func mayHoldBytes(b buffer) bool {
	return isByte(b.elem) || b.elem.Kind != sema.Opaque && !b.wide()
}

// isByte reports whether t has a single byte, or is undeclared and named like a type that has.
func isByte(t *sema.Type) bool {
	layout := t.Layout()
	return layout.IsExact() && layout.Size == 1 || t.Kind == sema.Opaque && catalog.ByteTypes.Has(t.Name)
}

// isPartOfAnElement reports whether call copies or clears only some bytes of a number.
func isPartOfAnElement(call *hostflow.Call, count product, b buffer) bool {
	fill := call.Arg(catalog.Fill)
	isTooFew := 0 < count.coefficient && count.coefficient < int64(b.elem.Size)
	return b.elem.IsNumber() && len(count.factors) == 0 && isTooFew &&
		call.Acquired == nil && call.API.Takes(catalog.Bytes) && (fill == nil || fill.Int().Is(0))
}

// mayBeScaledByHand reports whether the constant factors of a count can stand for the size of b's elements.
func mayBeScaledByHand(count product, b buffer) bool {
	stride, known := b.stride.Const()
	return len(count.factors) == 0 || count.coefficient > 1 && b.elem.Kind != sema.Generic &&
		(!known || count.coefficient%stride == 0)
}

func scalesAnotherArgument(call *hostflow.Call) bool {
	return slices.ContainsFunc(call.Args, func(arg hostflow.Arg) bool {
		n, _ := arg.Value.(hostflow.Int)
		return n.Sizeof != nil
	})
}

// hasSizeAsFactor reports whether the constants in a count, whatever their names, come to the size of b's elements.
func hasSizeAsFactor(count *hostflow.Arg, b buffer) bool {
	offset, terms := count.Int().Parts()
	return offset == 0 && len(terms) == 1 && b.stride.Is(terms[0].Coefficient)
}

// isByteDistance reports whether x is the difference of two pointers to bytes.
func isByteDistance(p *check.Pass, x syntax.Expr) bool {
	difference, _ := syntax.Uncast(x).(*syntax.Binary)
	if difference == nil || difference.Op != "-" {
		return false
	}
	t := p.Info.TypeOf(difference.X)
	return t.IsAddress() && isByte(t.Elem)
}
