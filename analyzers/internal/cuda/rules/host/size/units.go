package size

import (
	"maps"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// units is what a file's own habits say about which of its numbers count elements, and which count bytes.
type units struct {
	pass *check.Pass
	// scalings lists the products that have a sizeof among their factors.
	scalings []*scaling
	// counts holds, by its spelling, the code that uses a number as a count of elements.
	counts map[string][]proof
	// bytes holds the spellings of what is assigned a value with a sizeof in it, and assigned all changed variables.
	bytes    map[string]bool
	assigned map[*sema.Object]bool
	// scaledByCaller holds the arguments that have a sizeof in them when their function is called.
	scaledByCaller map[syntax.Expr]bool
	// unscaled counts the calls of CUDA whose bytes have no sizeof, and are not named as bytes.
	unscaled int
}

// A scaling is a count that is multiplied by a sizeof.
type scaling struct {
	node, sizeof syntax.Expr
	count        product
	// call is the CUDA call that takes it as an argument, or nil.
	call *hostflow.Call
}

// A product is a number as its factors, with local variables replaced by their initialisers.
type product struct {
	factors []factor
	// coefficient is the product of the literals.
	coefficient int64
	// inBytes is true if a sizeof, or anything else that turns elements into bytes, takes part.
	inBytes bool
	// sizeof is the last of the factors that are a sizeof, and sizeofs counts them.
	sizeof  *syntax.Unary
	sizeofs int
}

type factor struct {
	syntax.Expr
	spelling string
	// underByteName is true if the factor comes from a variable that is named like a count of bytes.
	underByteName bool
}

func findUnits(p *check.Pass) *units {
	u := &units{
		pass: p, counts: map[string][]proof{}, bytes: map[string]bool{}, assigned: map[*sema.Object]bool{},
		scaledByCaller: map[syntax.Expr]bool{},
	}
	var sized []syntax.Expr
	for _, f := range p.Info.Funcs {
		h := check.PerFunc(p, f, findHabits)
		for _, o := range h.assigned {
			u.assigned[o] = true
		}
		for _, name := range h.bytes {
			u.bytes[name] = true
		}
		sized = append(sized, h.sized...)
	}
	calls := u.findScaledArguments()
	for x, call := range calls {
		bytes := call.Arg(catalog.Bytes)
		if bytes != nil && syntax.Uncast(bytes.Expr) == x && p.Info.InMainFile(x) && !u.scaledByCaller[bytes.Expr] &&
			!u.productOf(x).inBytes && !saysBytes(p, x) {
			u.unscaled++
		}
	}
	for _, x := range sized {
		switch x := x.(type) {
		case *syntax.Binary:
			u.noteScaling(x, calls[x])
		case *syntax.New:
			if !isByte(p.Info.TypeOf(x).Element()) {
				u.noteCount(x.Count, x.Count, "used as a count of elements here")
			}
		}
	}
	return u
}

// habits is one function's part of the units.
type habits struct {
	assigned []*sema.Object
	bytes    []string
	// sized lists the whole products that have a sizeof in them, and the uses of new.
	sized []syntax.Expr
}

func findHabits(p *check.Pass, f *sema.Func) (h habits) {
	inProduct := map[syntax.Expr]bool{}
	for _, n := range f.Nodes() {
		switch n := n.(type) {
		case *syntax.Assign:
			h.assigned = append(h.assigned, p.Info.ObjectOf(n.X))
			name := syntax.FinalName(n.X)
			if name != nil && hasSizeof(n.Y) {
				h.bytes = append(h.bytes, name.Ident)
			}
		case *syntax.Unary:
			if n.Op == "&" || n.Op == "++" || n.Op == "--" {
				h.assigned = append(h.assigned, p.Info.ObjectOf(n.X))
			}
		case *syntax.Binary:
			if n.Op == "*" {
				inProduct[syntax.Uncast(n.X)], inProduct[syntax.Uncast(n.Y)] = true, true
			}
			if n.Op == "*" && !inProduct[n] && hasSizeof(n) {
				h.sized = append(h.sized, n)
			}
		case *syntax.New:
			h.sized = append(h.sized, n)
		}
	}
	return h
}

// findScaledArguments returns the CUDA call of each argument that is not a buffer.
func (u *units) findScaledArguments() map[syntax.Expr]*hostflow.Call {
	calls := map[syntax.Expr]*hostflow.Call{}
	for _, trace := range u.pass.Host.Traces {
		args := check.PerTrace(u.pass, trace, findArguments)
		maps.Copy(calls, args.calls)
		maps.Copy(u.scaledByCaller, args.scaled)
	}
	return calls
}

// arguments is one trace's part of the units.
type arguments struct {
	calls  map[syntax.Expr]*hostflow.Call
	scaled map[syntax.Expr]bool
}

func findArguments(_ *check.Pass, trace *hostflow.Trace) arguments {
	args := arguments{map[syntax.Expr]*hostflow.Call{}, map[syntax.Expr]bool{}}
	for _, call := range trace.Calls {
		for arg := range call.Params {
			n, _ := arg.Value.(hostflow.Int)
			if n.Sizeof != nil {
				args.scaled[arg.Expr], args.scaled[syntax.Unparen(arg.Expr)] = true, true
			}
			if call.IsCUDA() {
				args.calls[syntax.Uncast(arg.Expr)] = call
			}
		}
	}
	return args
}

func (u *units) noteScaling(x *syntax.Binary, call *hostflow.Call) {
	count := u.productOf(x)
	if count.sizeof == nil || isByte(u.pass.Info.Generic().Measured(syntax.Unparen(count.sizeof.X))) {
		return
	}
	u.scalings = append(u.scalings, &scaling{x, count.sizeof, count, call})
	u.noteCount(x, x, "scaled by a sizeof here")
}

func (u *units) noteCount(x syntax.Expr, at syntax.Node, says string) {
	if x == nil {
		return
	}
	for _, f := range u.productOf(x).factors {
		u.counts[f.spelling] = append(u.counts[f.spelling], proof{at, says})
	}
}

func (u *units) productOf(x syntax.Expr) product {
	p := product{coefficient: 1}
	u.multiply(&p, x, false, 0)
	slices.SortFunc(p.factors, func(a, b factor) int { return strings.Compare(a.spelling, b.spelling) })
	return p
}

func (u *units) multiply(p *product, x syntax.Expr, underByteName bool, depth int) {
	const deepest = 4 // initialisers, one inside another
	x = syntax.Uncast(x)
	switch x := x.(type) {
	case *syntax.Literal:
		n, _, _ := token.Integer(x.Text)
		if !u.isMacro(x) || isElementSize(n) {
			p.coefficient *= n
			return
		}
	case *syntax.Unary:
		if x.Op == "sizeof" {
			p.inBytes, p.sizeof = true, x
			p.sizeofs++
			return
		}
	case *syntax.Binary:
		if x.Op == "*" {
			u.multiply(p, x.X, underByteName, depth)
			u.multiply(p, x.Y, underByteName, depth)
			return
		}
		n, isFixed := u.pass.Info.Generic().Constant(x)
		if isFixed && x.Op == "+" && !hasSizeof(x) { // the bytes of a record's parts
			p.coefficient *= n
			return
		}
	case *syntax.Name:
		init := u.soleValue(x)
		if init != nil && depth < deepest {
			u.multiply(p, init, underByteName || catalog.ByteWords.Has(strings.ToLower(x.Ident)), depth+1)
			return
		}
	}
	p.inBytes = p.inBytes || u.mayScale(x, depth)
	p.factors = append(p.factors, factor{x, u.spelling(x), underByteName})
}

// spelling returns x without its spacing. The elements of an array share one spelling, as they share a unit.
func (u *units) spelling(x syntax.Expr) string {
	if index, ok := x.(*syntax.Index); ok {
		return u.spelling(index.X) + "[]"
	}
	return strings.Join(strings.Fields(u.pass.Words.Text(x)), "")
}

// isMacro reports whether a literal is written as a macro's name.
func (u *units) isMacro(x *syntax.Literal) bool { return u.pass.Words.Text(x) != x.Text }

func isElementSize(n int64) bool { return n == 2 || n == 4 || n == 8 }

// soleValue returns the product that initialises a variable which nothing changes, or nil.
func (u *units) soleValue(name *syntax.Name) syntax.Expr {
	init := syntax.Uncast(u.initialiser(name))
	product, ok := init.(*syntax.Binary)
	if ok && product.Op == "*" {
		return init
	}
	_, isName := init.(*syntax.Name)
	if isName {
		return init
	}
	return nil
}

func (u *units) initialiser(name *syntax.Name) syntax.Expr {
	o := u.pass.Info.Object(name)
	if !o.IsVariable() || o.Decl == nil || o.Kind == sema.Param || u.assigned[o] {
		return nil
	}
	if o.Kind != sema.Local && !o.IsConst() {
		return nil
	}
	return o.Decl.Init
}

// mayScale reports whether a factor holds a sizeof or a shift, comes from one, or is a constant that may replace one.
func (u *units) mayScale(x syntax.Expr, depth int) (scales bool) {
	const deepest = 8
	n, ok := u.pass.Info.Generic().Constant(x)
	if ok && isElementSize(n) && isByteNamed(x) {
		return true
	}
	syntax.Walk(x, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Unary:
			scales = scales || n.Op == "sizeof"
		case *syntax.Binary:
			scales = scales || n.Op == "<<" && u.pass.Words.Text(n.X) != "1"
		case *syntax.Member:
			scales = scales || u.bytes[n.Name.Ident]
		case *syntax.Name:
			init := u.initialiser(n)
			scales = scales || u.bytes[n.Ident] || init != nil && depth < deepest && u.mayScale(init, depth+1)
			o := u.pass.Info.Object(n)
			if o.IsVariable() && o.Decl != nil {
				scales = scales || hasSizeof(o.Decl.Init)
			}
		}
		return !scales
	})
	return scales
}

// hasSizeof reports whether x has a sizeof outside any division by one, which turns bytes back into elements.
func hasSizeof(x syntax.Expr) (found bool) {
	if x == nil {
		return false
	}
	syntax.Walk(x, func(n syntax.Node) bool {
		quotient, ok := n.(*syntax.Binary)
		if ok && quotient.Op == "/" && hasSizeof(quotient.Y) {
			return false
		}
		unary, ok := n.(*syntax.Unary)
		found = found || ok && unary.Op == "sizeof"
		return !found
	})
	return found
}

// isByteNamed reports whether any name in x is of the kind that counts of bytes have.
func isByteNamed(x syntax.Expr) (named bool) {
	syntax.Walk(x, func(n syntax.Node) bool {
		part, _ := n.(syntax.Expr)
		name := syntax.FinalName(part)
		if name != nil {
			named = named || catalog.ByteWords.Has(strings.ToLower(name.Ident))
		}
		_, isMember := n.(*syntax.Member)
		return !named && !isMember
	})
	return named
}

func (p product) isSpelledLike(other product) bool {
	same := func(a, b factor) bool { return a.spelling == b.spelling }
	return p.coefficient == other.coefficient && slices.EqualFunc(p.factors, other.factors, same)
}

// twinsOf returns the scalings of the same count as that at a node, the nearest first.
func (u *units) twinsOf(count product, at syntax.Node) (twins []*scaling) {
	needsContext := len(count.factors) == 0 || slices.ContainsFunc(count.factors, isVague)
	for _, s := range u.scalings {
		if s.count.isSpelledLike(count) && (!needsContext || u.inOneFunction(s.node, at)) {
			twins = append(twins, s)
		}
	}
	distance := func(s *scaling) int {
		return max(s.node.Tokens().First-at.Tokens().Last, at.Tokens().First-s.node.Tokens().Last)
	}
	slices.SortStableFunc(twins, func(a, b *scaling) int { return distance(a) - distance(b) })
	return twins
}

func (u *units) inOneFunction(a, b syntax.Node) bool {
	return u.pass.Tree.Function(a) == u.pass.Tree.Function(b)
}

// isVague reports whether a factor's name says so little that, in another function, it may count something else.
func isVague(f factor) bool { return catalog.VagueSizeWords.Has(strings.ToLower(f.spelling)) }

// evidenceFor returns the code which shows that count is one of elements. It returns false if any factor may count
// bytes, or if nothing shows that a single one does not. A name can only cast that doubt, and other code removes it.
func (u *units) evidenceFor(count product, at syntax.Node) (evidence []proof, ok bool) {
	for _, f := range count.factors {
		i := slices.IndexFunc(u.counts[f.spelling], func(why proof) bool {
			return !isVague(f) || u.inOneFunction(why.node, at)
		})
		switch {
		case i >= 0:
			evidence = append(evidence, u.counts[f.spelling][i])
		case u.countsElements(f.Expr):
			evidence = append(evidence, proof{f.Expr, "a count of elements"})
		case u.mayCountBytes(f, len(count.factors) == 1):
			return nil, false
		}
	}
	const mostSiblings = 3
	for _, s := range u.scalings {
		if s.call != nil && len(evidence) < mostSiblings {
			evidence = append(evidence, proof{s.node, "a sibling that is scaled"})
		}
	}
	return evidence, len(evidence) > 0 || len(count.factors) > 1
}

// mayCountBytes reports whether anything about a factor suggests bytes. For one that stands alone, its type is enough.
func (u *units) mayCountBytes(f factor, alone bool) bool {
	if f.underByteName || isByteNamed(f.Expr) {
		return true
	}
	if syntax.IsMacroStyle(f.spelling) && catalog.ByteWords.Has(strings.ToLower(f.spelling)) {
		return true
	}
	t := u.pass.Info.TypeOf(f.Expr)
	return alone && (u.isComputed(f.Expr) || !t.IsInteger() || t.Unsigned && t.Size == wide)
}

// isComputed reports whether x is a variable that a call or an assignment sets, as a library's query for the size of
// its workspace does.
func (u *units) isComputed(x syntax.Expr) bool {
	o := u.pass.Info.ObjectOf(x)
	if o == nil || o.Kind != sema.Local {
		return false
	}
	_, isCall := syntax.Uncast(o.Decl.Init).(*syntax.Call)
	return isCall || u.assigned[o]
}

// countsElements reports whether x, or the initialiser of the variable x, asks a container or a tensor for its length.
// The size of a project's own buffer may as well be in bytes, as that of a container of bytes is.
func (u *units) countsElements(x syntax.Expr) bool {
	name, _ := x.(*syntax.Name)
	if name != nil && !saysBytes(u.pass, name) {
		x = syntax.Uncast(u.initialiser(name))
	}
	call, _ := x.(*syntax.Call)
	if call == nil || !catalog.ElementCounts.Has(call.Ident()) {
		return false
	}
	method, _ := call.Fun.(*syntax.Member)
	if method == nil {
		return false
	}
	t := u.pass.Info.TypeOf(method.X)
	if method.Arrow {
		t = t.Element()
	}
	if strings.HasPrefix(t.Name, "string") || t.Kind == sema.Opaque && t.Elem != nil && isByte(t.Elem) {
		return false
	}
	return t.IsContainer() || catalog.CountingNamespaces.Has(t.Namespace) || !catalog.ByteWords.Has(call.Ident())
}
