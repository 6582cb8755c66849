package sema

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// A resolver walks declarations and statements, and binds their names.
type resolver struct {
	*Info
	scope *scope
	fn    *Func
}

// nested returns a resolver for a new scope inside r's.
func (r *resolver) nested() *resolver {
	return &resolver{Info: r.Info, scope: &scope{parent: r.scope}, fn: r.fn}
}

func (r *resolver) node(n syntax.Node) {
	switch n := n.(type) {
	case *syntax.Name:
		r.use(n)
		syntax.Children(n, r.node)
	case *syntax.Bad:
		r.unreadable(n)
	case *syntax.Block, *syntax.If, *syntax.Switch:
		syntax.Children(n, r.nested().node)
	case *syntax.Loop:
		syntax.Children(n, r.nested().node)
		if d, ok := n.Init.(*syntax.Decl); ok && n.Kind == syntax.RangeFor && len(d.Vars) == 1 &&
			d.Vars[0].Name != nil {
			r.Object(d.Vars[0].Name).over = n.Over
		}
	case *syntax.Lambda:
		r.lambda(n)
	case *syntax.Decl:
		r.declaration(n)
	case *syntax.Func:
		r.declareFunc(n)
	case *syntax.Namespace:
		r.namespace(n)
	case *syntax.Using:
		r.using(n)
	default:
		syntax.Children(n, r.node)
	}
}

func (r *resolver) use(name *syntax.Name) {
	o := r.scope.resolve(name)
	if o == nil || r.objects.get(name.At) == o {
		return
	}
	r.objects.set(name.At, o)
	r.mention(o)
}

func (r *resolver) mention(o *Object) {
	if r.counts(o) {
		o.Mentions++
	}
	for f := r.fn; o.Func != nil && f != nil && f != o.Func; f = f.Outer {
		if !slices.Contains(f.Captured, o) {
			f.Captured = append(f.Captured, o)
		}
	}
}

// counts reports whether a use of o adds to its Mentions. Code that is resolved on
// demand counts only its own variables, so that the order of demands does not matter.
func (info *Info) counts(o *Object) bool { return info.eager || o.Func != nil }

func (r *resolver) unreadable(bad *syntax.Bad) {
	for _, t := range r.Unit.Tokens[bad.First:min(bad.Last+1, len(r.Unit.Tokens))] {
		if t.Kind != token.Ident {
			continue
		}
		if o := r.scope.lookup(t.Text); o.IsVariable() {
			r.mentions[bad] = append(r.mentions[bad], o)
			r.mention(o)
		}
	}
}

func (r *resolver) namespace(n *syntax.Namespace) {
	inner := r.scope
	for _, name := range n.Path {
		o := inner.names[name]
		if o == nil || o.Kind != Namespace {
			o = &Object{Name: name, Kind: Namespace, members: &scope{parent: inner, name: name}}
			inner.declare(o)
		}
		inner = o.members
	}
	syntax.Children(n, (&resolver{Info: r.Info, scope: inner}).node)
}

func (r *resolver) using(n *syntax.Using) {
	switch o := r.scope.resolve(n.Name); {
	case o == nil:
	case !n.Namespace:
		r.scope.declare(o)
	case o.members != nil && !slices.Contains(r.scope.usings, o.members):
		r.scope.usings = append(r.scope.usings, o.members)
	}
}

// withTemplate returns a resolver that also sees the given template parameters.
func (r *resolver) withTemplate(params []*syntax.Var) *resolver {
	if len(params) == 0 {
		return r
	}
	inner := r.nested()
	for _, p := range params {
		inner.variable(p, ValueParam, inner)
	}
	return inner
}

func (r *resolver) declaration(d *syntax.Decl) {
	sight := r.withTemplate(d.Template)
	var record *Record
	if d.Base.Record != nil {
		record = r.record(d.Base.Record, sight)
		if d.Base.Record.Name == nil && len(d.Vars) == 0 { // an anonymous union lends its members
			r.scope.usings = append(r.scope.usings, record.scope)
		}
	}
	if d.Base.Enum != nil {
		r.enum(d.Base.Enum)
	}
	for _, v := range d.Vars {
		kind := Global
		switch {
		case r.scope.record != nil && !v.Specs.Has(syntax.Static):
			kind = Field
		case r.fn != nil:
			kind = Local
		}
		if o := r.variable(v, kind, sight); o != nil && record != nil && record.Name == "" && o.Kind == TypeName {
			record.Name = o.Name
		}
	}
	for _, f := range d.Funcs {
		r.declareFunc(f)
	}
}

// variable declares v in r's scope, and resolves its parts as sight sees them.
func (r *resolver) variable(v *syntax.Var, kind ObjectKind, sight *resolver) *Object {
	sight.node(v.Type)
	var o *Object
	if v.Name != nil {
		if v.Specs.Has(syntax.Typedef | syntax.TypeParam) {
			kind = TypeName
		}
		o = &Object{Name: v.Name.Ident, Kind: kind, Decl: v}
		r.introduce(o)
		r.objects.set(v.Name.At, o)
	}
	if v.Init != nil {
		sight.node(v.Init)
	}
	return o
}

func (r *resolver) introduce(o *Object) {
	switch o.Kind {
	case Local, Param:
		o.Func = r.fn
	case Field:
		o.Record = r.scope.record
		o.Record.Fields = append(o.Record.Fields, o)
	case TypeName:
		base := o.Decl.Type
		if named := r.Object(base.Name); named != nil {
			o.members = named.members
		} else if base.Record != nil && r.records[base.Record] != nil {
			o.members = r.records[base.Record].scope
		}
	default:
	}
	if len(o.Decl.Name.Qualifiers) == 0 {
		r.scope.declare(o)
	}
}

func (r *resolver) record(n *syntax.Record, sight *resolver) *Record {
	record := &Record{Decl: n, scope: &scope{parent: sight.scope}}
	record.scope.record, r.records[n] = record, record
	record.typ = &Type{Kind: Struct, Record: record}
	if n.Name != nil {
		record.Name = n.Name.Ident
		// A specialisation leaves the name to the primary template.
		if previous := r.scope.names[record.Name]; n.Name.Args == nil {
			r.scope.declare(&Object{Name: record.Name, Kind: TypeName, typ: record.typ, members: record.scope})
		} else if previous != nil && previous.Kind == TypeName {
			// Which one applies is not known.
			previous.typ, previous.members = &Type{Kind: Opaque, Name: record.Name}, nil
		}
	}
	for _, name := range n.Bases {
		if base := sight.scope.resolve(name); base != nil && base.members != nil {
			record.scope.usings = append(record.scope.usings, base.members)
		}
	}
	syntax.Children(n, (&resolver{Info: r.Info, scope: record.scope}).node)
	return record
}

func (r *resolver) enum(n *syntax.Enum) {
	inner := r.nested()
	if n.Name != nil {
		r.scope.declare(&Object{
			Name: n.Name.Ident, Kind: TypeName, typ: &Type{Kind: Enum, Name: n.Name.Ident}, members: inner.scope,
		})
	}
	var previous *Object
	for _, item := range n.Items {
		o := inner.variable(item, Enumerator, inner)
		o.Previous, previous = previous, o
		if !n.Scoped {
			r.scope.declare(o)
		}
	}
}

func (r *resolver) declareFunc(n *syntax.Func) {
	home := r.scope
	if len(n.Name.Qualifiers) > 0 && r.fn == nil { // a function's body adds to no other scope
		home = r.scope.qualifier(n.Name)
		if home == nil {
			home = r.unseenClass(n.Name.Qualifiers[len(n.Name.Qualifiers)-1])
		}
	}
	f := &Func{Name: n.Name.Ident, Decl: n, Specs: n.Specs, Record: home.record, info: r.Info, scope: home}
	switch {
	case !n.HasBody() || !r.InMainFile(n) || !r.eager:
	case r.wants(f):
		r.Funcs = append(r.Funcs, f)
	default:
		r.Deferred = append(r.Deferred, f)
	}
	if home.record != nil {
		home.record.Methods = append(home.record.Methods, f)
		if f.Name == home.record.Name {
			return // inside its class, the name still means the class
		}
	}
	o := home.names[f.Name]
	if o == nil || o.Kind != Function {
		o = &Object{Name: f.Name, Kind: Function}
		home.declare(o)
	}
	r.objects.set(n.Name.At, o)
	const mostCompared = 16
	for _, earlier := range o.Overloads[max(0, len(o.Overloads)-mostCompared):] {
		if !earlier.Decl.HasBody() && len(earlier.Decl.Params) == len(n.Params) {
			f.Specs |= earlier.Specs
		}
	}
	o.Overloads = append(o.Overloads, f)
}

// unseenClass stands in for a class whose methods are defined here, though its
// header is missing.
func (r *resolver) unseenClass(name string) *scope {
	record := &Record{Name: name, scope: &scope{parent: r.scope}}
	record.scope.record, record.typ = record, &Type{Kind: Struct, Record: record}
	r.scope.declare(&Object{Name: name, Kind: TypeName, typ: record.typ, members: record.scope})
	return record.scope
}

func (r *resolver) lambda(n *syntax.Lambda) {
	inner := r.nested()
	for _, capture := range n.Captures {
		r.node(capture.Init)
		o := &Object{Name: capture.Name.Ident, Kind: Local, Decl: capture, typ: unknownType}
		inner.introduce(o)
		r.objects.set(capture.Name.At, o)
	}
	f := &Func{Decl: n.Func, Specs: n.Func.Specs, Outer: r.fn, info: r.Info}
	if r.fn != nil {
		f.Record = r.fn.Record
	}
	r.lambdas[n] = f
	inner.function(f)
}

// function resolves the signature and the body of f.
func (r *resolver) function(f *Func) {
	r = r.withTemplate(f.Decl.Template).nested()
	r.fn, f.params = f, r.scope
	if f.Record != nil && f.Outer == nil {
		r.scope.declare(&Object{Name: "this", Kind: Param, typ: PointerTo(f.Record.typ)})
	}
	for _, p := range f.Decl.Params {
		r.variable(p, Param, r)
	}
	r.node(f.Decl.Result)
	for _, bound := range f.Decl.LaunchBounds {
		r.node(bound)
	}
	for _, init := range f.Decl.Inits {
		if name := init.Callee(); f.Record != nil {
			r.objects.set(name.At, f.Record.scope.names[name.Ident])
		}
		for _, arg := range init.Args {
			r.node(arg)
		}
	}
	if body := f.Decl.Body(); body != nil {
		r.node(body)
	}
}

// Callee returns the one function that call can be calling, or nil. It prefers
// a definition to its prototypes.
func (info *Info) Callee(call *syntax.Call) *Func {
	o := info.ObjectOf(call.Fun)
	if o == nil {
		return nil
	}
	const mostOverloads = 32
	if len(o.Overloads) > mostOverloads {
		return nil
	}
	var defined, declared []*Func
	for _, f := range o.Overloads {
		switch {
		case !accepts(f.Decl, len(call.Args), o.Overloads):
		case f.Decl.HasBody():
			defined = append(defined, f)
		default:
			declared = append(declared, f)
		}
	}
	switch {
	case len(defined) == 1 && len(declared) <= 1 && (len(declared) == 0 || info.sameParams(declared[0], defined[0])):
		return defined[0]
	case len(defined) == 0 && len(declared) > 0:
		return declared[0]
	}
	return nil
}

// accepts reports whether f takes n arguments, given the defaults on any of its prototypes.
func accepts(f *syntax.Func, n int, overloads []*Func) bool {
	if n >= len(f.Params) {
		return n == len(f.Params)
	}
	return slices.ContainsFunc(overloads, func(g *Func) bool {
		return len(g.Decl.Params) == len(f.Params) && g.Decl.Params[n].Init != nil
	})
}

func (info *Info) sameParams(f, g *Func) bool {
	f.Body()
	g.Body()
	return slices.EqualFunc(f.Decl.Params, g.Decl.Params, func(a, b *syntax.Var) bool {
		return info.TypeOf(a.Type).Decay().String() == info.TypeOf(b.Type).Decay().String()
	})
}
