package sema

import (
	"slices"
	"strconv"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// A dispatch is a use of a macro, whose definition is not visible, that runs a lambda with a name bound.
type dispatch struct {
	macro    *catalog.Dispatch
	template *template
	body     *syntax.Lambda
}

// A Dispatch is what a macro such as AT_DISPATCH_FLOATING_TYPES or BOOL_SWITCH does: it runs one of Cases.
// A macro whose definition is visible is expanded like any other, and is no Dispatch.
type Dispatch struct {
	Cases []Case
	// Tests is true if the macro's first argument is a condition, which chooses the first of two cases if it holds.
	Tests bool
}

// A Case is a dispatch macro's lambda with one type or constant bound.
type Case struct {
	Body     *Func
	Instance *Instance
}

// String says what c binds, as in "scalar_t = double".
func (c Case) String() string {
	name, arg := c.Instance.template.params[0].Name, c.Instance.args[0]
	switch {
	case arg.Constant:
		return name + " = " + strconv.FormatBool(arg.Value != 0)
	case arg.Type != nil:
		return name + " = " + arg.Type.String()
	}
	return name + " unknown"
}

// call resolves a call. Inside the lambda of a dispatch macro, it declares the name that the macro binds.
func (r *resolver) call(x *syntax.Call) {
	macro, body := r.dispatchMacro(x)
	name := boundName(macro, x)
	if body == nil || name == "" {
		syntax.Children(x, r.node)
		return
	}
	param := &Object{Name: name, Kind: TypeName}
	param.Decl = &syntax.Var{Name: &syntax.Name{Ident: name}, Type: &syntax.Type{}, Specs: syntax.TypeParam}
	if macro.Binds == "" {
		param.Kind, param.Decl.Type.Builtin, param.Decl.Specs = ValueParam, "bool", 0
	}
	inner := r.nested()
	param.template = &template{decls: []*syntax.Var{param.Decl}, params: []*Object{param}, outer: r.scope.template}
	inner.scope.template = param.template
	inner.scope.declare(param)
	r.dispatches[x] = &dispatch{macro, param.template, body}
	for _, arg := range x.Args {
		if lambdaIn(arg) == body {
			inner.node(arg)
		} else {
			r.node(arg)
		}
	}
}

// dispatchMacro returns the catalog's row for x and the lambda among x's arguments. Either may be nil.
func (r *resolver) dispatchMacro(x *syntax.Call) (*catalog.Dispatch, *syntax.Lambda) {
	for _, arg := range x.Args {
		body := lambdaIn(arg)
		if body != nil && x.Callee() != nil && r.scope.resolve(x.Callee()) == nil {
			return catalog.DispatchMacro(x.Ident()), body
		}
	}
	return nil, nil
}

// lambdaIn returns the lambda that x is, or that a wrapper such as AT_WRAP holds, or nil.
func lambdaIn(x syntax.Expr) *syntax.Lambda {
	lambda, _ := unwrap(x).(*syntax.Lambda)
	return lambda
}

func unwrap(x syntax.Expr) syntax.Expr {
	x = syntax.Unparen(x)
	if call, ok := x.(*syntax.Call); ok && len(call.Args) == 1 && catalog.IsDispatchWrapper(call.Ident()) {
		return syntax.Unparen(call.Args[0])
	}
	return x
}

// boundName returns the name that macro, which may be nil, declares in the call x, or "".
func boundName(macro *catalog.Dispatch, x *syntax.Call) string {
	switch {
	case macro == nil:
		return ""
	case macro.Binds != "":
		return macro.Binds
	case len(x.Args) != 3:
		return ""
	}
	if name, ok := x.Args[1].(*syntax.Name); ok {
		return name.Ident
	}
	return ""
}

// Dispatch returns what call dispatches. It has no cases if call is no use of a dispatch macro.
func (in *Instance) Dispatch(call *syntax.Call) (result Dispatch) {
	if len(in.info.dispatches) == 0 {
		return result
	}
	if d := in.info.dispatches[call]; d != nil {
		result.Cases = in.cases(d, call)
		result.Tests = d.macro.Binds == "" || d.macro.Tests && len(result.Cases) == 2
	} else if catalog.JoinsDispatches(call.Ident()) {
		for _, arg := range call.Args {
			if inner, ok := arg.(*syntax.Call); ok {
				result.Cases = append(result.Cases, in.Dispatch(inner).Cases...)
			}
		}
	}
	return result
}

func (in *Instance) cases(d *dispatch, call *syntax.Call) (cases []Case) {
	args := []Argument{{Value: 1, Constant: true}, {Constant: true}}
	if d.macro.Binds != "" {
		args = nil
		for _, name := range dispatchedTypes(d.macro, call) {
			args = append(args, Argument{Type: typeNamed(libraryTypes, name)})
		}
	}
	if len(args) == 0 {
		args = []Argument{{site: call, In: in}}
	}
	for _, arg := range args {
		c := Case{in.info.Lambda(d.body), in.bind(d.template, []Argument{arg})}
		if !slices.Contains(cases, c) {
			cases = append(cases, c)
		}
	}
	return cases
}

// dispatchedTypes lists the macro's own types, and those that the arguments of call add.
func dispatchedTypes(macro *catalog.Dispatch, call *syntax.Call) []string {
	types := slices.Clone(macro.Types)
	for i, arg := range call.Args {
		name, _ := unwrap(arg).(*syntax.Name)
		if name == nil {
			continue
		}
		named := catalog.DispatchedTypes(name.Ident)
		// The argument before the operation's name chooses among the types. It may be a constant.
		if len(named) > 0 && i+1 < len(call.Args) && isString(call.Args[i+1]) {
			return named
		}
		types = append(types, named...)
	}
	return types
}

func isString(x syntax.Expr) bool {
	literal, ok := x.(*syntax.Literal)
	return ok && literal.Text == `"`
}
