package sema

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// maxOverloads bounds the declarations of one name that are compared.
const maxOverloads = 64

// Callee returns the one function that call can be calling, or nil. It prefers
// a definition to its prototypes.
func (in *Instance) Callee(call *syntax.Call) *Func {
	o := in.ObjectOf(call.Fun)
	switch {
	case o == nil || len(o.Overloads) == 0 || len(o.Overloads) > maxOverloads:
		return nil
	case len(o.Overloads) > 1:
		return remember(&in.memo().callees, call, nil, in.chooseOverload)
	case accepts(o.Overloads[0].Decl, len(call.Args), o.Overloads):
		return o.Overloads[0]
	}
	return nil
}

// HasOperator reports whether t is a class that has an operator, such as "+=", as a method.
func (t *Type) HasOperator(op string) bool {
	return t.Record != nil && t.member("operator"+op, 0).object != nil
}

// Method returns the definition of t's method of that name for n arguments, and the class that has it. It returns nil
// if overloads differ in their parameters, or the method is virtual.
func (t *Type) Method(name string, n int) (method *Func, class *Type) {
	found := t.member(name, 0)
	if found.object == nil || len(found.object.Overloads) > maxOverloads {
		return nil, nil
	}
	var first *Func
	for _, f := range found.object.Overloads {
		if !accepts(f.Decl, n, found.object.Overloads) {
			continue
		}
		first = cmp.Or(first, f)
		if f.Specs.Has(syntax.Virtual) || !t.In.info.sameParams(f, first) {
			return nil, nil
		}
		if method == nil && f.Decl.HasBody() {
			method = f
		}
	}
	if method == nil || method.Record == nil {
		return nil, nil
	}
	return method, found.owner.recordType(method.Record)
}

// Accepts reports whether this declaration of f takes n arguments.
func (f *Func) Accepts(n int) bool { return accepts(f.Decl, n, []*Func{f}) }

// accepts reports whether f takes n arguments, given the defaults on any of its prototypes.
func accepts(f *syntax.Func, n int, overloads []*Func) bool {
	if n >= len(f.Params) {
		return n == len(f.Params)
	}
	return slices.ContainsFunc(overloads, func(g *Func) bool {
		return len(g.Decl.Params) == len(f.Params) && g.Decl.Params[n].Init != nil
	})
}

func (in *Instance) chooseOverload(call *syntax.Call) *Func {
	all := in.ObjectOf(call.Fun).Overloads
	var candidates, specialisations []*Func
	for _, f := range all {
		switch {
		case f.Specs.Has(syntax.Instantiation) || !accepts(f.Decl, len(call.Args), all):
		case f.Specs.Has(syntax.Specialisation):
			specialisations = append(specialisations, f)
		default:
			candidates = in.info.addCandidate(candidates, f)
		}
	}
	if syntax.FinalName(call.Fun).Args != nil {
		candidates = slices.DeleteFunc(candidates, func(f *Func) bool { return len(f.Decl.Template) == 0 })
	}
	f := in.best(candidates, call)
	if f == nil && !slices.ContainsFunc(all, func(g *Func) bool { return g.Decl.HasBody() }) && len(candidates) > 0 {
		return candidates[0] // whichever it is, only its prototype is known
	}
	if f == nil || len(specialisations) == 0 {
		return f
	}
	return in.specialised(f, specialisations, call)
}

// addCandidate adds f to a list that has each function once, by its definition if there is one.
func (info *Info) addCandidate(list []*Func, f *Func) []*Func {
	for i, g := range list {
		if f.Record != nil && len(f.Decl.Params) == 0 && len(g.Decl.Params) == 0 && g.Decl.HasBody() &&
			len(f.Decl.Template) == 0 && len(g.Decl.Template) == 0 {
			return list // a getter's const twin, which does the same
		}
		if (!f.Decl.HasBody() || !g.Decl.HasBody()) && info.sameParams(f, g) {
			if f.Decl.HasBody() {
				list[i] = f
			}
			return list
		}
	}
	return append(list, f)
}

func (info *Info) sameParams(f, g *Func) bool {
	return slices.EqualFunc(info.root.paramTypes(f), info.root.paramTypes(g), redeclares)
}

// redeclares reports whether two declarations of one function can have these types for a parameter.
// Each has template parameters of its own, so any two of those are alike.
func redeclares(a, b *Type) bool {
	switch {
	case a.Kind != b.Kind:
		return false
	case a.IsAddress():
		return redeclares(a.Elem, b.Elem)
	case a.Kind == Struct && a.Record == b.Record:
		return sameType(a, b) != no
	}
	return a.Kind == Generic || a.String() == b.String() || sameType(a, b) == yes
}

// A rank says how well an argument fits a parameter. The lower is the better.
type rank uint8

const (
	exact rank = iota
	promoted
	converted
	userDefined
	// unranked may be any of the others.
	unranked
	impossible
)

type candidate struct {
	*Func
	ranks []rank
}

// best returns the function that beats each other one, whatever the unknown types are, or nil.
func (in *Instance) best(functions []*Func, call *syntax.Call) *Func {
	if len(functions) == 1 {
		return functions[0]
	}
	var viable []candidate
	args := in.typesOf(call.Args)
	for _, f := range functions {
		c, params := candidate{Func: f}, in.Instantiate(f, call.Fun, args).paramTypes(f)
		for i, arg := range args {
			r := rankOf(arg.Decay(), params[i], call.Args[i])
			if f.cannotDeduce(params[i], arg.Decay()) {
				r = impossible
			}
			c.ranks = append(c.ranks, r)
		}
		if !slices.Contains(c.ranks, impossible) {
			viable = append(viable, c)
		}
	}
	for _, c := range viable {
		if !slices.ContainsFunc(viable, func(d candidate) bool { return d.Func != c.Func && !c.beats(d) }) {
			return c.Func
		}
	}
	return nil
}

func (c candidate) beats(d candidate) bool {
	better := false
	for i, mine := range c.ranks {
		theirs := d.ranks[i]
		switch {
		case c.takesAlike(d, i):
		case mine == unranked || theirs == unranked || mine > theirs:
			return false
		case mine < theirs:
			better = true
		case c.takesConst(i) != d.takesConst(i):
			return false // the argument's constness decides, which is not known
		}
	}
	if better || len(c.Decl.Template) == 0 {
		return better || len(d.Decl.Template) > 0
	}
	return c.bareParams() < d.bareParams() // the more specialised template
}

// cannotDeduce reports whether a parameter such as complex<T> gets a plain number, and nothing else gives T.
func (f *Func) cannotDeduce(param, arg *Type) bool {
	for param.Kind == Pointer && arg.Kind == Pointer {
		param, arg = param.Elem, arg.Elem
	}
	return param.Kind == Opaque && param.Elem != nil && f.template.declares(param.Elem.param) && arg.isArithmetic()
}

// bareParams counts the parameters of f that are written as a template parameter, or as a pointer to one.
func (f *Func) bareParams() (n int) {
	for _, t := range f.info.root.paramTypes(f) {
		for t.Kind == Pointer {
			t = t.Elem
		}
		if f.template.declares(t.param) {
			n++
		}
	}
	return n
}

// takesAlike reports whether both take their i-th argument in the same way, so that its type does not matter.
func (c candidate) takesAlike(d candidate, i int) bool {
	mine, theirs := c.info.TypeOf(c.Decl.Params[i].Type), c.info.TypeOf(d.Decl.Params[i].Type)
	return sameType(mine, theirs) == yes && c.takesConst(i) == d.takesConst(i)
}

// takesConst reports whether the i-th parameter points or refers to a constant.
func (f *Func) takesConst(i int) bool {
	t := f.Decl.Params[i].Type
	return t.Const && len(t.Derived) > 0
}

func (t *Type) isArithmetic() bool { return t.IsInteger() || t.Kind == Floating && t.Size > 2 }

// rankOf ranks the conversion of x from one type to another. A class, and so a half, may convert to and from anything.
func rankOf(from, to *Type, x syntax.Expr) rank {
	_, isLiteral := syntax.Unparen(x).(*syntax.Literal) // 0 and nullptr are null pointers
	switch same := sameType(from, to); {
	case same == yes:
		return exact
	case same == maybe || from.Kind == Enum || to.Kind == Enum:
		return unranked
	case from.isArithmetic() && to.isArithmetic():
		if from.Size < 4 && sameType(to, intType) == yes ||
			from.Kind == Floating && to.Kind == Floating && to.Size == 8 {
			return promoted
		}
		return converted
	case from.Kind == Pointer && to.Kind == Pointer:
		return rankOfPointer(from.Elem, to.Elem, isLiteral)
	case from.Kind == Pointer && to.Kind == Bool:
		return converted
	case from.isArithmetic() && to.Kind == Pointer && isLiteral:
		return unranked
	case from.isClosed() && to.isClosed():
		return impossible
	case from.Kind == Pointer && to.Kind == Floating, from.Kind == Floating && to.Kind == Pointer:
		return impossible
	}
	// Whatever constructor or operator there is, it is worse than a standard conversion.
	return userDefined
}

func rankOfPointer(from, to *Type, isLiteral bool) rank {
	switch {
	case to.Kind == Void:
		return converted
	case from.Kind == Void && isLiteral, from.Kind == Struct && to.Kind == Struct && !from.isClosed():
		return unranked
	}
	return impossible
}

// isClosed reports whether t has no conversions of its own.
func (t *Type) isClosed() bool {
	switch t.Kind {
	case Struct:
		return t.Record.IsPlain()
	case Vector:
		return t.Name != "dim3" && t.Elem.isArithmetic()
	default:
		return t.isArithmetic() || t.Kind == Pointer
	}
}

// specialised returns the explicit specialisation of f that call runs, f if there is none, or nil if that is open.
func (in *Instance) specialised(f *Func, specialisations []*Func, call *syntax.Call) *Func {
	inst, chosen := in.Called(f, call), f
	for _, g := range specialisations {
		switch matches := inst.matchFunc(f, g); {
		case matches == maybe:
			return nil
		case matches == yes && (chosen == f || g.Decl.HasBody()):
			chosen = g
		}
	}
	return chosen
}

// matchFunc says whether g specialises this instance of f.
func (in *Instance) matchFunc(f, g *Func) verdict {
	params := in.info.root.paramTypes(g)
	matches := yes
	for i, t := range in.paramTypes(f)[:min(len(params), len(f.Decl.Params))] {
		matches = min(matches, sameType(t, params[i]))
	}
	if q := g.Decl.Name.Qualifier; q != nil && q.Args != nil || len(g.Decl.Template) > 0 {
		return min(matches, maybe) // a member of one instance of a class
	}
	if f.template == nil {
		return no
	}
	n := min(len(g.Decl.Name.Args), len(in.args))
	return min(matches, sameArguments(in.info.root.explicit(f.template, g.Decl.Name.Args)[:n], in.args[:n]))
}
