package sema

import (
	"iter"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// explicit returns an argument for each parameter of t, from those that are written in this instance.
func (in *Instance) explicit(t *template, written []syntax.Expr) []Argument {
	args := make([]Argument, len(t.decls))
	in.fill(args, t.decls, written)
	return args
}

// usualArguments is the room for arguments that is set aside on the stack, where a list is needed only for a look-up.
const usualArguments = 8

// blank returns n unknown arguments, in room if they fit.
func blank(room *[usualArguments]Argument, n int) []Argument {
	if n > len(room) {
		return make([]Argument, n)
	}
	return room[:n]
}

// fill is like explicit, and sets args, which has one for each of params.
func (in *Instance) fill(args []Argument, params []*syntax.Var, written []syntax.Expr) {
	for i, x := range written[:min(len(written), len(args))] {
		_, unreadable := x.(*syntax.Bad)
		if unreadable || params[i].Specs.Has(syntax.Pack) {
			// It may stand for any number of arguments, so no later parameter is left to its default.
			for j := i; j < len(args); j++ {
				args[j] = Argument{site: x, In: in}
			}
			break
		}
		args[i] = in.argument(params[i], x)
	}
}

func (in *Instance) argument(param *syntax.Var, x syntax.Expr) Argument {
	if !param.Specs.Has(syntax.TypeParam) {
		arg := in.valueArgument(x)
		if arg.Constant && param.Type.Builtin == "bool" {
			arg.Value = truth(arg.Value != 0).value
		}
		return arg
	}
	t := in.TypeArgument(x)
	if t.isKnown() {
		return Argument{Type: t}
	}
	return Argument{site: x, In: in}
}

func (t *Type) isKnown() bool { return t.Kind != Unknown && (!t.IsAddress() || t.Elem.isKnown()) }

func (in *Instance) valueArgument(x syntax.Expr) Argument {
	n, ok := in.Constant(x)
	if ok {
		return Argument{Value: n, Constant: true}
	}
	o, owner := in.Resolve(x)
	if o != nil && o.Kind == ValueParam {
		return Argument{Param: o, In: owner}
	}
	return Argument{Expr: x, In: in}
}

// opaqueArguments stands for all that tells an undeclared type from others of its name.
func (in *Instance) opaqueArguments(name *syntax.Name) *Instance {
	var args []Argument
	for _, x := range name.Args {
		_, isName := x.(*syntax.Name)
		if in.IsType(x) || isName && in.ObjectOf(x) == nil {
			args = append(args, Argument{Type: in.TypeArgument(x)})
		} else {
			args = append(args, in.valueArgument(x))
		}
	}
	if q := name.Qualifier; q != nil && (q.HasArgs() || in.mayBeClass(q)) {
		args = append(args, Argument{Type: in.NamedType(q)})
	}
	return in.info.root.bind(nil, args)
}

// complete returns the instance of t inside in, after giving defaults to the parameters that have no argument.
func (in *Instance) complete(t *template, args []Argument, site syntax.Expr) *Instance {
	for i, param := range t.decls {
		switch {
		case args[i].IsKnown() || args[i].site != nil:
		case param.Init != nil:
			args[i] = in.bind(t, args).argument(param, param.Init) // it may use the earlier ones
		case !param.Specs.Has(syntax.Pack):
			args[i].site = site
		}
	}
	return in.bind(t, args)
}

// maxNesting bounds how deep a deduction looks into the arguments of arguments.
const maxNesting = 4

// A deduction finds arguments for a template by matching types in which its parameters occur.
type deduction struct {
	template *template
	args     []Argument
}

func (d deduction) set(param *Object, arg Argument) {
	i := d.template.index(param)
	if i >= 0 && !d.args[i].IsKnown() && !d.template.decls[i].Specs.Has(syntax.Pack) {
		d.args[i] = arg
	}
}

func (d deduction) fromType(pattern, actual *Type, depth int) {
	switch {
	case !actual.isKnown() || depth > maxNesting:
	case pattern.Kind == Generic:
		d.set(pattern.param, Argument{Type: actual})
	case pattern.IsAddress() && actual.IsAddress():
		d.fromType(pattern.Elem, actual.Elem, depth)
		if pattern.Len != nil && actual.Count > 0 {
			d.set(pattern.In.ObjectOf(pattern.Len), Argument{Value: actual.Count, Constant: true})
		}
	case pattern.Kind == Struct && pattern.Record == actual.Record && pattern.Record.isTemplate:
		d.match(pattern.In.args, actual.In.args, depth+1)
	case pattern.args != nil && actual.args != nil && pattern.Name == actual.Name:
		d.match(pattern.args.args, actual.args.args, depth+1)
	}
}

func (d deduction) match(patterns, actuals []Argument, depth int) {
	for i, pattern := range patterns[:min(len(patterns), len(actuals))] {
		switch {
		case pattern.Type != nil && actuals[i].Type != nil:
			d.fromType(pattern.Type, actuals[i].Type, depth)
		case pattern.Param != nil && actuals[i].Type == nil:
			d.set(pattern.Param, actuals[i])
		}
	}
}

// withhold keeps the parameters that pattern has from their defaults, since an argument decides them.
func (d deduction) withhold(pattern *syntax.Type, in *Instance, site syntax.Expr) {
	syntax.Walk(pattern, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.Name); ok {
			d.set(in.info.Object(name), Argument{site: site, In: in})
		}
		return true
	})
}

// Called returns the instance of f that call, in this instance, runs.
func (in *Instance) Called(f *Func, call *syntax.Call) *Instance {
	var types []*Type
	if len(f.Decl.Template) > 0 {
		types = in.typesOf(call.Args)
	}
	return in.Instantiate(f, call.Fun, types)
}

func (in *Instance) typesOf(args []syntax.Expr) []*Type {
	types := make([]*Type, len(args))
	for i, arg := range args {
		types[i] = in.TypeOf(arg)
	}
	return types
}

// Instantiate returns the instance of f for arguments of the given types. Fun is the callee as it is written
// in this instance, or the object of a constructor or a destructor, or nil. A lambda is read in
// the instance that it was made in, which in must be.
func (in *Instance) Instantiate(f *Func, fun syntax.Expr, args []*Type) *Instance {
	f.resolveSignature()
	if f.template == nil {
		return in.around(f, fun)
	}
	site := callSite{f, fun}
	last, known := in.memo().calls.get(site)
	if !known || !slices.EqualFunc(last.args, args, deduceAlike) {
		last = instantiation{slices.Clone(args), in.deduce(f, fun, args)}
		in.memo().calls.set(site, last)
	}
	return last.instance
}

// A callSite is a function, with the code that names it.
type callSite struct {
	f   *Func
	fun syntax.Expr
}

// An instantiation is the instance that arguments of some types gave.
type instantiation struct {
	args     []*Type
	instance *Instance
}

// deduceAlike reports whether a and b are one type, or plain pointers to one. Each of those is made anew.
func deduceAlike(a, b *Type) bool { return a == b || a.Kind == Pointer && *a == *b }

// deduce is Instantiate for a template.
func (in *Instance) deduce(f *Func, fun syntax.Expr, args []*Type) *Instance {
	around, t := in.around(f, fun), f.template
	var written []syntax.Expr
	name := syntax.FinalName(fun)
	if name != nil {
		written = name.Args
	}
	d := deduction{t, make([]Argument, len(t.decls))}
	// A method that is defined outside its class template declares the class's parameters again, before its own.
	first := 0
	if q := f.Decl.Name; q != nil && q.Qualifier != nil && q.Qualifier.Args != nil && t.outer != nil {
		first = min(len(t.outer.decls), len(t.decls))
		if around.template == t.outer {
			copy(d.args[:first], around.args)
		}
	}
	in.fill(d.args[first:], t.decls[first:], written)
	for i, param := range f.Decl.Params[:min(len(args), len(f.Decl.Params))] {
		if name := param.Type.Name; name != nil && name.Qualifier != nil && in.mayBeClass(name.Qualifier) {
			continue // nothing is deduced from typename C<T>::type
		}
		actual := args[i]
		if !IsReference(param.Type) {
			actual = actual.Decay()
		}
		d.fromType(around.TypeOf(param.Type), actual, 0)
		d.withhold(param.Type, in, fun)
	}
	return around.complete(t, d.args, fun)
}

// around returns the instance of the class or function that f is declared in.
func (in *Instance) around(f *Func, fun syntax.Expr) *Instance {
	if f.scope.template == nil || f.Outer != nil {
		return in.owner(f.scope.template)
	}
	o, owner := in.Resolve(fun)
	t := in.TypeOf(fun)
	if t.Record != nil && (o == nil || o.Kind != Function) {
		owner = t.In
	}
	return owner.owner(f.scope.template)
}

// ExplicitInstance returns the first explicit instantiation of the template f, or nil.
func (info *Info) ExplicitInstance(f *Func) *Instance {
	for instance := range info.ExplicitInstances(f) {
		return instance
	}
	return nil
}

// ExplicitInstances yields the explicit instantiations of the template f.
func (info *Info) ExplicitInstances(f *Func) iter.Seq[*Instance] {
	return func(yield func(*Instance) bool) {
		o := info.Object(f.Decl.Name)
		if o == nil || len(f.Decl.Template) == 0 {
			return
		}
		for _, g := range o.Overloads {
			if g.Specs.Has(syntax.Instantiation) && len(g.Decl.Params) == len(f.Decl.Params) &&
				!yield(info.root.Instantiate(f, g.Decl.Name, info.root.paramTypes(g))) {
				return
			}
		}
	}
}

// paramTypes returns the types of f's parameters, as they are written.
func (in *Instance) paramTypes(f *Func) []*Type {
	f.resolveSignature()
	types := make([]*Type, len(f.Decl.Params))
	for i, param := range f.Decl.Params {
		types[i] = in.TypeOf(param.Type).Decay()
	}
	return types
}
