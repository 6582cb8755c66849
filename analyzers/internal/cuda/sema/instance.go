package sema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// A template is a list of parameters: those of a function, a class, an alias or a
// variable, or the names that a dispatch macro declares.
type template struct {
	decls []*syntax.Var
	// params holds the object of each declaration, or nil for one that has no name.
	params []*Object
	outer  *template
}

// index returns the position of a parameter, or -1. Both t and param may be nil.
func (t *template) index(param *Object) int {
	if t == nil || param == nil {
		return -1
	}
	return slices.Index(t.params, param)
}

func (t *template) declares(param *Object) bool { return t.index(param) >= 0 }

// An Instance binds the parameters of one template, and of those around it.
//
// Instances are canonical: the same template with the same arguments is the same
// pointer, however the arguments were spelled. An argument that is not known equals
// only itself, so two that may differ are never taken for one.
type Instance struct {
	// id tells the instances of one Info apart, in the keys of others.
	id       int
	info     *Info
	outer    *Instance
	template *template
	args     []Argument
	// records holds the types of the classes that the template declares.
	records map[*Record]*Type
	// answered is nil until the instance is asked something that is worth remembering.
	answered *memo
}

// An Argument is what a template parameter is bound to. It is the zero value if nothing is known.
type Argument struct {
	Type *Type
	// Value is set if Constant is true.
	Value    int64
	Constant bool
	// A value that is not a constant is that of Param, a parameter of another template, or else
	// of Expr. Either is read in In. An interpreter can give it a symbolic value.
	Param *Object
	Expr  syntax.Expr
	In    *Instance

	// site is the code that failed to give the argument, if it is not known at all.
	site syntax.Expr
}

// IsKnown reports whether a says anything, be it only which code gives the value.
func (a Argument) IsKnown() bool {
	return a.Type != nil || a.Constant || a.Param != nil || a.Expr != nil
}

// bind returns the instance of t, inside in, that has the given arguments.
func (in *Instance) bind(t *template, args []Argument) *Instance {
	var room [256]byte
	k := key(room[:0]).number(int64(in.id)).address(t)
	for _, arg := range args {
		k = k.argument(arg).text(",")
	}
	inner := in.info.instances[string(k)]
	if inner == nil {
		inner = &Instance{
			id: len(in.info.instances) + 1, info: in.info, outer: in, template: t, args: slices.Clone(args),
		}
		in.info.instances[string(k)] = inner
	}
	return inner
}

// owner returns the instance, in or one around it, that binds t or else the nearest template around t.
func (in *Instance) owner(t *template) *Instance {
	for ; t != nil; t = t.outer {
		for around := in; around != nil; around = around.outer {
			if around.template == t {
				return around
			}
		}
	}
	return in.info.root
}

// Owner returns the instance that o's declaration is read in. A static variable exists once for each.
func (in *Instance) Owner(o *Object) *Instance { return in.owner(o.template) }

// Argument returns what a template parameter is bound to.
func (in *Instance) Argument(param *Object) Argument {
	owner := in.owner(param.template)
	i := owner.template.index(param)
	if i >= 0 {
		return owner.args[i]
	}
	return Argument{}
}

// String lists the arguments of the innermost template, as in "<float, 64>". It is empty if nothing is bound.
func (in *Instance) String() string {
	const deepest = 4
	return in.spell(deepest)
}

func (in *Instance) spell(depth int) string {
	if len(in.args) == 0 {
		return ""
	}
	words := make([]string, len(in.args))
	for i, arg := range in.args {
		switch {
		case arg.Type != nil:
			words[i] = arg.Type.spell(depth)
		case arg.Constant:
			words[i] = strconv.FormatInt(arg.Value, 10)
		case arg.Param != nil:
			words[i] = arg.Param.Name
		case arg.Expr != nil:
			words[i] = in.info.Written(arg.Expr).Text()
		default:
			words[i] = "?"
		}
	}
	return "<" + strings.Join(words, ", ") + ">"
}

// NameOf returns the name of the innermost template parameter that is bound to t, or "".
func (in *Instance) NameOf(t *Type) string {
	for ; in.template != nil; in = in.outer {
		for i, param := range in.template.params {
			if arg := in.args[i].Type; param != nil && arg != nil && sameType(arg, t) == yes {
				return param.Name
			}
		}
	}
	return ""
}

// recordType returns the one type that r has in this instance.
func (in *Instance) recordType(r *Record) *Type {
	owner := in.owner(r.scope.template)
	if owner.records[r] == nil {
		r.scope.complete()
		if owner.records == nil {
			owner.records = map[*Record]*Type{}
		}
		owner.records[r] = &Type{Kind: Struct, Record: r, In: owner}
	}
	return owner.records[r]
}
