package sema

import (
	"cmp"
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
	return &resolver{Info: r.Info, scope: r.scope.nested(), fn: r.fn}
}

func (r *resolver) node(n syntax.Node) {
	switch n := n.(type) {
	case *syntax.Name:
		r.use(n)
		syntax.Children(n, r.node)
	case *syntax.Call:
		r.call(n)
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
	case *syntax.Deferred:
		r.deferred(n)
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

// use binds name and its qualifiers. What depends on template arguments is left to [Instance.Resolve].
func (r *resolver) use(name *syntax.Name) {
	var o *Object
	part := r.partAt(name.At)
	if name.Qualifier == nil {
		o = r.scope.lookupIn(part, name.Ident)
	} else {
		r.use(name.Qualifier)
		outer := r.Object(name.Qualifier)
		if outer != nil && outer.members != nil {
			o = outer.members.memberIn(part, name.Ident, 0)
		}
	}
	if o != nil && r.objects.get(name.At) != o {
		r.objects.set(name.At, o)
		r.mention(o)
	}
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
		o := r.scope.lookup(t.Text)
		if o.IsVariable() {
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
			o = &Object{Name: name, Kind: Namespace, members: r.newNamespace(inner, name)}
			inner.declare(o)
		}
		inner = o.members
	}
	within := &resolver{Info: r.Info, scope: inner}
	for _, decl := range n.Decls {
		r.at = decl.Tokens().First
		within.node(decl)
	}
}

func (r *resolver) using(n *syntax.Using) {
	switch o := r.scope.resolve(n.Name); {
	case o == nil:
	case !n.Namespace:
		r.scope.declare(o)
	case o.members == nil:
	case n.Alias != "":
		r.scope.declare(&Object{Name: n.Alias, Kind: Namespace, members: o.members})
	case !slices.Contains(r.scope.usings, o.members):
		r.scope.open(o.members)
	}
}

// withTemplate returns a resolver that also sees the given template parameters.
func (r *resolver) withTemplate(params []*syntax.Var) *resolver {
	if len(params) == 0 {
		return r
	}
	inner, t := r.nested(), &template{decls: params, outer: r.scope.template}
	inner.scope.template = t
	for _, p := range params {
		t.params = append(t.params, inner.variable(p, ValueParam, inner))
	}
	return inner
}

func (r *resolver) declaration(d *syntax.Decl) {
	sight := r.withTemplate(d.Template)
	var record *Record
	if d.Base.Record != nil {
		record = r.record(d.Base.Record, sight)
		if d.Base.Record.Name == nil && len(d.Vars) == 0 { // an anonymous union lends its members
			r.scope.open(record.scope)
		}
	}
	if sight != r && d.Base.Name != nil && len(d.Vars)+len(d.Funcs) == 0 {
		r.announce(d.Base.Name, sight)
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
		o := r.variable(v, kind, sight)
		if o != nil && record != nil && record.Name == "" && o.Kind == TypeName {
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
	for _, x := range v.Align {
		sight.node(x)
	}
	var o *Object
	if v.Name != nil {
		if v.Specs.Has(syntax.Typedef | syntax.TypeParam) {
			kind = TypeName
		}
		o = &Object{Name: v.Name.Ident, Kind: kind, Decl: v, template: sight.scope.template, isTemplate: sight != r}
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
		if base.Name != nil && r.objects.get(base.Name.At) != nil {
			named := r.objects.get(base.Name.At)
			o.postpone(func() {
				named.completed()
				o.members = named.members
			})
		} else if base.Record != nil && r.records[base.Record] != nil {
			o.members = r.records[base.Record].scope
		}
	default:
	}
	if o.Decl.Name.Qualifier == nil {
		r.scope.declare(o)
	}
}

// announce declares a class template that is not defined yet, and perhaps only ever specialised.
func (r *resolver) announce(name *syntax.Name, sight *resolver) {
	if name.Qualifier == nil && name.Args == nil && r.scope.lookup(name.Ident) == nil {
		r.scope.declare(&Object{Name: name.Ident, Kind: TypeName, template: sight.scope.template, isTemplate: true})
	}
}

func (r *resolver) record(n *syntax.Record, sight *resolver) *Record {
	record := r.newRecord(n, sight.scope)
	r.records[n] = record
	if n.Name != nil {
		record.Name = n.Name.Ident
		r.declareRecord(record, sight)
	}
	for _, name := range n.Bases {
		sight.node(name)
		base := r.Object(name)
		if base != nil && base.members != nil {
			record.scope.usings = append(record.scope.usings, base.members)
		}
	}
	within := &resolver{Info: r.Info, scope: record.scope}
	if n.IsDeferred() {
		record.scope.fill = func() { within.deferredMembers(n) }
	} else {
		syntax.Children(n, within.node)
	}
	return record
}

// deferredMembers resolves the members of a header's class as they would have been resolved where it stands.
func (r *resolver) deferredMembers(n *syntax.Record) {
	eager := r.eager
	r.eager, r.scope.horizon = false, n.Last
	syntax.Children(n, r.node)
	r.eager, r.scope.horizon = eager, 0
}

func (r *resolver) newRecord(n *syntax.Record, around *scope) *Record {
	record := &Record{Decl: n, scope: around.nested()}
	record.scope.record = record
	return record
}

// declareRecord gives a record its name. A specialisation leaves that to the primary template.
func (r *resolver) declareRecord(record *Record, sight *resolver) {
	name, previous := record.Decl.Name, r.scope.names[record.Name].completed()
	if name.Args != nil {
		syntax.Children(name, sight.node)
		primary := r.scope.resolve(name)
		if primary != nil && primary.Kind == TypeName {
			primary.specialisations, primary.members = append(primary.specialisations, record), nil
		}
		return
	}
	record.isTemplate = sight != r
	o := &Object{
		Name: record.Name, Kind: TypeName, record: record, members: record.scope,
		template: sight.scope.template, isTemplate: sight != r,
	}
	if previous.isAnnounced() {
		o.specialisations = previous.specialisations
		*previous, o = *o, previous // earlier declarations refer to the one that was announced
	}
	if len(o.specialisations) > 0 {
		o.members = nil
	}
	r.scope.declare(o)
	if name.Qualifier != nil && r.fn == nil && r.scope.qualifier(name) != nil {
		r.scope.qualifier(name).declare(o) // as in class Outer::Inner
	}
}

// specialisedClass returns the scope of the specialisation that a qualifier such as Pool<float> spells out, or nil.
func (r *resolver) specialisedClass(qualifier *syntax.Name) *scope {
	primary := r.scope.resolve(qualifier)
	if primary == nil {
		return nil
	}
	isSpeltAlike := func(x, y syntax.Expr) bool {
		return slices.EqualFunc(r.tokensOf(x), r.tokensOf(y), func(a, b token.Token) bool { return a.Text == b.Text })
	}
	for _, record := range primary.specialisations {
		if slices.EqualFunc(record.Decl.Name.Args, qualifier.Args, isSpeltAlike) {
			return record.scope
		}
	}
	return nil
}

func (r *resolver) tokensOf(n syntax.Node) []token.Token {
	return r.Unit.Tokens[n.Tokens().First : n.Tokens().Last+1]
}

func (r *resolver) enum(n *syntax.Enum) {
	inner := r.nested()
	if n.Base != nil {
		r.node(n.Base)
	}
	if n.Name != nil {
		r.scope.declare(&Object{
			Name: n.Name.Ident, Kind: TypeName, enum: n, members: inner.scope, template: r.scope.template,
		})
	}
	var previous *Object
	for _, item := range n.Items {
		o := inner.variable(item, Enumerator, inner)
		o.previous, o.enum, previous = previous, n, o
		if !n.Scoped {
			r.scope.declare(o)
		}
	}
}

func (r *resolver) declareFunc(n *syntax.Func) {
	home := r.scope
	if n.Name.Qualifier != nil && r.fn == nil { // a function's body adds to no other scope
		home = cmp.Or(r.scope.qualifier(n.Name), r.specialisedClass(n.Name.Qualifier))
		if home == nil {
			home = r.unseenClass(n.Name.Qualifier.Ident)
		}
		home.complete()
	}
	f := &Func{Name: n.Name.Ident, Decl: n, Specs: n.Specs, Record: home.record, info: r.Info, scope: home}
	if home.record == nil && r.hasKernelMacro(n) {
		f.Specs |= syntax.Global
	}
	switch {
	case !n.HasBody() || !r.eager:
	case r.Unit.IsLinked(r.Unit.Tokens[n.First].File):
		r.Linked = append(r.Linked, f)
	case !r.InMainFile(n):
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
	if o == nil || o.Kind != Function || o.completed() != nil && r.isNamesake(f, o) {
		o = &Object{Name: f.Name, Kind: Function, template: home.template}
		home.declare(o)
	}
	r.objects.set(n.Name.At, o)
	const mostCompared = 16
	for _, earlier := range o.Overloads[max(0, len(o.Overloads)-mostCompared):] {
		if !earlier.Decl.HasBody() && len(earlier.Decl.Params) == len(n.Params) {
			f.Specs |= earlier.Specs &^ (syntax.Specialisation | syntax.Instantiation)
		}
	}
	o.Overloads = append(o.Overloads, f)
}

// isNamesake reports whether f is a linked file's own function, and o that of an earlier source file.
func (r *resolver) isNamesake(f *Func, o *Object) bool {
	part := r.partAt(f.Decl.First)
	if part == 0 || f.Record != nil || r.partAt(o.Overloads[0].Decl.First) == part {
		return false
	}
	return f.Specs.Has(syntax.Static) || f.Decl.HasBody() && slices.ContainsFunc(o.Overloads, func(g *Func) bool {
		return g.Decl.HasBody() && len(g.Decl.Params) == len(f.Decl.Params)
	})
}

// unseenClass stands in for a class whose methods are defined here, though its
// header is missing.
func (r *resolver) unseenClass(name string) *scope {
	record := r.newRecord(nil, r.scope)
	record.Name = name
	r.scope.declare(&Object{Name: name, Kind: TypeName, record: record, members: record.scope})
	return record.scope
}

func (r *resolver) lambda(n *syntax.Lambda) {
	inner := r.nested()
	for _, capture := range n.Captures {
		r.node(capture.Init)
		o := &Object{Name: capture.Name.Ident, Kind: Local, Decl: capture, template: r.scope.template, typ: unknownType}
		inner.introduce(o)
		r.objects.set(capture.Name.At, o)
	}
	f := &Func{Decl: n.Func, Specs: n.Func.Specs, Outer: r.fn, info: r.Info}
	if r.fn != nil {
		f.Record = r.fn.Record
	}
	r.lambdas[n] = f
	f.scope = inner.scope
	f.Body()
}

// signature resolves all of f but its member initialisers and its body.
func (r *resolver) signature(f *Func) {
	r = r.withTemplate(f.Decl.Template).nested()
	r.fn, f.params = f, r.scope
	if len(f.Decl.Template) > 0 {
		f.template = r.scope.template
	}
	if f.Decl.Name != nil {
		syntax.Children(f.Decl.Name, r.node)
	}
	if f.Record != nil && f.Outer == nil {
		r.scope.declare(&Object{Name: "this", Kind: Param, record: f.Record, template: f.Record.scope.template})
	}
	for _, p := range f.Decl.Params {
		r.variable(p, Param, r)
	}
	r.node(f.Decl.Result)
	for _, bound := range f.Decl.LaunchBounds {
		r.node(bound)
	}
}

// body resolves the rest of f, given a resolver for the scope of its parameters.
func (r *resolver) body(f *Func) {
	for _, init := range f.Decl.Inits {
		if f.Record != nil {
			name := init.Callee()
			r.objects.set(name.At, f.Record.scope.names[name.Ident])
		}
		for _, arg := range init.Args {
			r.node(arg)
		}
	}
	body := f.Decl.Body()
	if body != nil {
		r.node(body)
	}
}
