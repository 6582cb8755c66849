package index

import (
	"maps"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

// This file finds offsets that are narrower than their siblings. No launch proves that they overflow. The evidence is
// the code's own habit, which shows that it means to handle more than 2^31 elements.

func checkWidths(p *check.Pass) {
	twins := map[string][]offset{}
	for _, f := range p.Info.Funcs {
		if f.OnHost() {
			continue
		}
		offsets := check.PerFunc(p, f, offsetsIn)
		checkNarrowed(p, offsets)
		checkHalfWidened(p, offsets)
		checkLateCasts(p, offsets)
		checkNarrowedLoads(p, offsets)
		for _, o := range offsets {
			twins[o.spelling] = append(twins[o.spelling], o)
		}
	}
	for _, spelling := range slices.Sorted(maps.Keys(twins)) {
		checkTwins(p, twins[spelling])
	}
}

// isNarrowed reports whether o has 64 bits, and is stored in an int with no cast.
func (o *offset) isNarrowed(p *check.Pass) bool {
	if !o.wide || o.variable == nil {
		return false
	}
	t := p.Info.TypeOf(o.variable.Type)
	return t.IsInteger() && t.Size == intSize
}

// checkNarrowed reports a function's 64-bit offset that is stored in an int, if it is the only one, and the function
// keeps other products in 64 bits.
func checkNarrowed(p *check.Pass, offsets []offset) {
	var narrowed *offset
	for i, o := range offsets {
		if o.isNarrowed(p) && narrowed != nil && narrowed.variable != o.variable {
			return
		}
		if o.isNarrowed(p) {
			narrowed = &offsets[i]
		}
	}
	if narrowed == nil {
		return
	}
	siblings := wideLocals(p, narrowed.fn)
	if len(siblings) == 0 && narrowed.cast == "" {
		return
	}
	v := narrowed.variable
	f := p.Report(v.Name, "%s is computed in 64 bits but stored in 32, so it wraps for a large enough array",
		v.Name.Ident)
	f.Explain("The evidence is the function's own habit: it takes care to compute its indexes in 64 bits.")
	for _, sibling := range siblings {
		f.Relate(sibling.Name, "%s has 64 bits", sibling.Name.Ident)
	}
	kernelpass.Severity(f, witness.BySize)
	d, ok := p.Tree.Parent(v).(*syntax.Decl)
	if ok {
		f.Fix(lint.Review, "Store it in 64 bits", widenVariable(p, d, wideType(p.Info.TypeOf(v.Type).Unsigned)))
	}
}

// wideLocals lists the 64-bit locals of f that hold the result of some arithmetic.
func wideLocals(p *check.Pass, f *sema.Func) (locals []*syntax.Var) {
	for _, n := range f.Nodes() {
		v, _ := n.(*syntax.Var)
		if v == nil || v.Name == nil {
			continue
		}
		_, computed := syntax.Unparen(v.Init).(*syntax.Binary)
		t := p.Info.TypeOf(v.Type)
		if computed && t.IsInteger() && t.Size == wideSize && !isConstant(p, v.Init) {
			locals = append(locals, v)
		}
	}
	return locals
}

// checkLateCasts reports the first product of several variables that is cast to 64 bits only afterwards.
func checkLateCasts(p *check.Pass, offsets []offset) {
	for _, o := range offsets {
		countsThreads := slices.ContainsFunc(o.factors, isBlockExtent) // that seldom passes 2^32
		if o.lateCast == nil || len(o.factors) < 2 || countsThreads ||
			p.Repeats(o.fn, o.product) || !p.Claim(o.product) {
			continue
		}
		f := p.Report(o.product, "%s is computed in 32 bits, and can overflow before it is cast to 64",
			p.Words.Code(o.product))
		f.Covers(o.fn).Explain("The evidence is the cast, which shows that the offset is meant to be that large.")
		kernelpass.Severity(f, witness.BySize).AtMost(maxUnproven).
			Fix(lint.Review, "Compute it in 64 bits", widenOffset(p, o))
	}
}

func isBlockExtent(factor string) bool { return strings.HasPrefix(factor, "blockDim.") }

// checkNarrowedLoads reports an index that is loaded as 64 bits into an int and scaled by several sizes, in a function
// that computes other offsets in 64 bits.
func checkNarrowedLoads(p *check.Pass, offsets []offset) {
	wide := slices.IndexFunc(offsets, func(o offset) bool { return o.wide })
	for _, o := range offsets {
		if wide < 0 || o.wide || len(o.factors) < max(len(offsets[wide].factors), 2) {
			continue
		}
		v := narrowedLoadIn(p, o)
		if v == nil || p.Repeats(o.fn, v.Name) {
			continue
		}
		f := p.Report(v.Name, "%s is loaded as 64 bits but stored in 32, so %s can overflow", v.Name.Ident,
			p.Words.Code(o.product))
		f.Covers(o.fn).Explain("The evidence is the function's own habit: it computes like offsets in 64 bits.").
			Relate(o.product, "computed in 32 bits").Relate(offsets[wide].product, "computed in 64 bits")
		kernelpass.Severity(f, witness.BySize).AtMost(maxUnproven)
		d, ok := p.Tree.Parent(v).(*syntax.Decl)
		if ok {
			f.Fix(lint.Review, "Store it in 64 bits", widenVariable(p, d, wideType(p.Info.TypeOf(v.Type).Unsigned)))
		}
	}
}

// narrowedLoadIn returns the factor of o that is initialised with an element of 64 bits, or nil.
func narrowedLoadIn(p *check.Pass, o offset) *syntax.Var {
	for _, n := range o.fn.Nodes() {
		v, _ := n.(*syntax.Var)
		if v == nil || v.Name == nil || !slices.Contains(o.factors, v.Name.Ident) {
			continue
		}
		element, _ := v.Init.(*syntax.Index)
		if element != nil && p.Info.TypeOf(element).IsInteger() && p.Info.TypeOf(element).Size == wideSize {
			return v
		}
	}
	return nil
}

func widenOffset(p *check.Pass, o offset) check.Change {
	return widenProduct(p, o.product, wideType(p.Info.TypeOf(o.product).Unsigned))
}

// checkHalfWidened reports a 32-bit product whose factors the function casts to 64 bits elsewhere, more often than not.
func checkHalfWidened(p *check.Pass, offsets []offset) {
	if !slices.ContainsFunc(offsets, func(o offset) bool { return o.cast != "" }) {
		return
	}
	for _, o := range offsets {
		if o.wide {
			continue
		}
		var widened []offset
		narrow := 0
		for _, other := range offsets {
			switch {
			case !o.isLike(other):
			case other.cast != "":
				widened = append(widened, other)
			case !other.wide:
				narrow++
			}
		}
		if len(widened) < narrow || len(widened) == 0 || len(widened) == 1 && !o.isTwin(widened[0]) {
			continue
		}
		reportUnwidened(p, o, widened, "function")
		return
	}
}

// checkTwins reports the one 32-bit product among several of the same factors that the file casts to 64 bits.
func checkTwins(p *check.Pass, twins []offset) {
	narrow := slices.DeleteFunc(slices.Clone(twins), func(o offset) bool { return o.wide })
	widened := slices.DeleteFunc(twins, func(o offset) bool { return o.cast == "" })
	if len(narrow) == 1 && len(widened) > 1 && (len(narrow[0].factors) > 1 || hasIndex(narrow[0].factors)) {
		reportUnwidened(p, narrow[0], widened, "file")
	}
}

func reportUnwidened(p *check.Pass, o offset, widened []offset, whose string) {
	if !p.Claim(o.product) {
		return
	}
	f := p.Report(o.product, "%s is computed in 32 bits, but %s in 64", p.Words.Code(o.product),
		p.Words.Code(widened[0].product))
	f.Explain("The evidence is the %s's own habit: it widens like offsets, and not this one.", whose)
	for _, sibling := range widened {
		f.Relate(sibling.product, "widened here")
	}
	kernelpass.Severity(f, witness.BySize)
	f.Fix(lint.Review, "Compute it in 64 bits", widenOffset(p, o))
}

// isLike reports whether o is other's twin, or multiplies the index that other widens by as many sizes.
func (o *offset) isLike(other offset) bool {
	return o.isTwin(other) || o.hasAsManyFactors(other) && slices.Contains(o.factors, other.cast)
}

// isTwin reports whether o is as large as other may be: it has all of other's factors, or as many in the same sum.
func (o *offset) isTwin(other offset) bool {
	if !o.hasAsManyFactors(other) {
		return slices.Equal(o.factors, other.factors) && hasIndex(o.factors)
	}
	hasAll := !slices.ContainsFunc(other.factors, func(name string) bool { return !slices.Contains(o.factors, name) })
	return hasAll || o.sum == other.sum
}

func (o *offset) hasAsManyFactors(other offset) bool {
	const fewest = 2 // one factor and a constant make a small offset
	return len(o.factors) >= max(len(other.factors), fewest)
}

// hasIndex reports whether a factor is a block's index.
func hasIndex(factors []string) bool {
	return slices.ContainsFunc(factors, func(name string) bool { return strings.HasPrefix(name, "blockIdx.") })
}
