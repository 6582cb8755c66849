package sema

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// A reference is an object, with the instance that its declaration is read in.
type reference struct {
	object *Object
	owner  *Instance
}

// ObjectOf returns the variable, function, type or member that x names, or nil.
func (in *Instance) ObjectOf(x syntax.Expr) *Object {
	o, _ := in.Resolve(x)
	return o
}

// Resolve returns what x names, or nil, and the instance that its declaration is read in.
// For Config<64>::kTile, those are the member kTile and Config<64>.
func (in *Instance) Resolve(x syntax.Expr) (*Object, *Instance) {
	var found reference
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Name:
		found = reference{in.info.Object(x), in}
		if x.Qualifier != nil && in.mayBeClass(x.Qualifier) || found.object != nil && x.Args != nil {
			found = remember(&in.memo().names, x, reference{}, in.resolveName)
		}
	case *syntax.Member:
		found = in.receiverType(x).member(x.Name.Ident, 0)
	}
	if found.object == nil {
		return nil, in
	}
	return found.object, found.owner.owner(found.object.template)
}

// mayBeClass reports whether a qualifier starts at something other than a namespace or an unseen name.
func (in *Instance) mayBeClass(q *syntax.Name) bool {
	for ; q != nil; q = q.Qualifier {
		o := in.info.Object(q)
		if o != nil {
			return o.Kind == TypeName
		}
	}
	return false
}

func (in *Instance) resolveName(name *syntax.Name) reference {
	defer in.info.leave()
	if !in.info.enter() {
		return reference{}
	}
	found := reference{in.info.Object(name), in}
	if name.Qualifier != nil && in.mayBeClass(name.Qualifier) {
		class := in.NamedType(name.Qualifier)
		if class.Record != nil {
			found = class.member(name.Ident, 0)
		}
	}
	switch o := found.object; {
	case o == nil || name.Args == nil:
	case o.Decl != nil && o.Decl.Name.Args != nil:
		return reference{} // a variable template with specialisations
	case o.isTemplate:
		around := found.owner.owner(o.template.outer)
		args := blank(new([usualArguments]Argument), len(o.template.decls))
		in.fill(args, o.template.decls, name.Args)
		found.owner = around.complete(o.template, args, name)
	}
	return found
}

// member finds a member of t or of one of its bases.
func (t *Type) member(name string, depth int) reference {
	if t.Record == nil || depth > maxUsings {
		return reference{}
	}
	if o := t.Record.scope.names[name]; o != nil {
		return reference{o, t.In}
	}
	for _, base := range t.bases() {
		found := base.member(name, depth+1)
		if found.object != nil {
			return found
		}
	}
	return reference{t.Record.scope.member(name, 0), t.In} // of an anonymous union
}

// Base returns the direct base class of t that has a name, or nil.
func (t *Type) Base(name string) *Type {
	if t.Record == nil {
		return nil
	}
	for _, base := range t.bases() {
		if base.Record != nil && base.Record.Name == name {
			return base
		}
	}
	return nil
}

func (t *Type) bases() (bases []*Type) {
	if t.Record.Decl != nil {
		for _, name := range t.Record.Decl.Bases {
			bases = append(bases, t.In.NamedType(name))
		}
	}
	return bases
}

// classType returns the class that o names, or the specialisation of it that this instance's arguments choose.
func (in *Instance) classType(o *Object) *Type {
	unsure := &Type{Kind: Opaque, Name: o.Name, In: in, args: in}
	if len(in.args) > 0 {
		unsure.Elem = in.args[0].Type
	}
	if len(o.specialisations) > 0 && (!o.isTemplate || in.template != o.template) {
		return unsure
	}
	var chosen []*Type
	for _, r := range o.specialisations {
		inner, matches := in.matchClass(o.template, r)
		switch {
		case matches == yes && inner == in.outer: // a full specialisation comes before the partial ones
			return inner.recordType(r)
		case matches == yes:
			chosen = append(chosen, inner.recordType(r))
		case matches == maybe:
			chosen = append(chosen, unsure)
		}
	}
	switch {
	case len(chosen) == 1:
		return chosen[0]
	case len(chosen) == 0 && o.record != nil:
		return in.recordType(o.record)
	}
	return unsure
}

// matchClass says whether a specialisation applies to in, an instance of the primary template.
func (in *Instance) matchClass(primary *template, r *Record) (*Instance, verdict) {
	pattern, inner := r.Decl.Name.Args, in.outer
	written := remember(&in.outer.memo().patterns, r, nil, func(*Record) []Argument {
		return in.outer.explicit(primary, pattern)
	})
	if sameArguments(written, in.args) == no { // whatever is deduced, as for most of a template's specialisations
		return inner, no
	}
	if own := r.scope.template; own != nil && own != primary.outer {
		d := deduction{own, make([]Argument, len(own.decls))}
		d.match(written, in.args, 0)
		inner = in.outer.bind(own, d.args)
	}
	wanted := in.outer.complete(primary, inner.explicit(primary, pattern), r.Decl.Name)
	matches := sameArguments(wanted.args, in.args)
	if slices.ContainsFunc(pattern, hasQualifiers) {
		matches = min(matches, maybe)
	}
	return inner, matches
}

// hasQualifiers reports whether x is a type with a const or a reference, which a Type leaves out.
func hasQualifiers(x syntax.Expr) bool {
	t, ok := x.(*syntax.Type)
	return ok && (t.Const || IsReference(t))
}

// A verdict is an answer that may be open. The least of several is their conjunction.
type verdict uint8

const (
	no verdict = iota
	maybe
	yes
)

func verdictOf(holds bool) verdict {
	if holds {
		return yes
	}
	return no
}

func sameArguments(a, b []Argument) verdict {
	if len(a) != len(b) {
		return maybe
	}
	all := yes
	for i := range a {
		switch {
		case a[i].Type != nil && b[i].Type != nil:
			all = min(all, sameType(a[i].Type, b[i].Type))
		case a[i].Constant && b[i].Constant:
			all = min(all, verdictOf(a[i].Value == b[i].Value))
		case !a[i].IsKnown() || !haveSameKey(a[i], b[i]):
			all = min(all, maybe)
		}
	}
	return all
}

// sameType is open for a type that is not declared in the unit, which may be an alias of any other.
func sameType(a, b *Type) verdict {
	switch {
	case a.Kind == Unknown || b.Kind == Unknown:
		return maybe
	case a.Kind == b.Kind && a.IsAddress():
		elements := sameType(a.Elem, b.Elem)
		if a.Kind == Array && (a.Count == 0 || b.Count == 0) {
			return min(elements, maybe)
		}
		return min(elements, verdictOf(a.Count == b.Count))
	case haveSameKey(Argument{Type: a}, Argument{Type: b}):
		return yes
	case a.Kind >= Opaque || b.Kind >= Opaque:
		return maybe
	case a.Kind == Struct && a.Record == b.Record:
		return min(sameArguments(a.In.args, b.In.args), maybe)
	}
	return no
}
