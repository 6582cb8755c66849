package syntax

// Walk calls visit for n and, while visit returns true, for the nodes below it
// in source order. It accepts a nil n.
func Walk(n Node, visit func(Node) bool) {
	var walk func(Node)
	walk = func(n Node) {
		if visit(n) {
			Children(n, walk)
		}
	}
	if n != nil {
		walk(n)
	}
}

// Children calls visit for each node directly below n, in source order. The
// name that a declaration introduces is not among them, nor is a member's name,
// nor a qualifier, though their template arguments are.
func Children(n Node, visit func(Node)) { //nolint:cyclop,gocyclo,funlen // one case for each kind of node
	some := func(nodes ...Node) {
		for _, n := range nodes {
			if n != nil {
				visit(n)
			}
		}
	}
	switch n := n.(type) {
	case *Name:
		if n.Qualifier != nil {
			Children(n.Qualifier, visit)
		}
		each(n.Args, visit)
	case *Paren:
		visit(n.X)
	case *Unary:
		some(n.X)
	case *Binary:
		some(n.X, n.Y)
	case *Assign:
		some(n.X, n.Y)
	case *Choice:
		some(n.Cond, n.Then, n.Else)
	case *Call:
		visit(n.Fun)
		each(n.Config, visit)
		each(n.Args, visit)
	case *Index:
		some(n.X, n.I)
	case *Member:
		visit(n.X)
		each(n.Name.Args, visit)
	case *Cast:
		some(n.Type, n.X)
	case *New:
		each(n.Placement, visit)
		some(n.Type, n.Count)
		each(n.Args, visit)
	case *List:
		each(n.Elems, visit)
	case *Lambda:
		each(n.Captures, visit)
		visit(n.Func)
	case *BlockExpr:
		visit(n.Block)
	case *Type:
		if n.Name != nil {
			visit(n.Name)
		}
		some(n.Decltype)
		for _, d := range n.Derived {
			some(d.Len)
		}
	case *Decl:
		if n.Base.Record != nil {
			visit(n.Base.Record)
		}
		if n.Base.Enum != nil {
			visit(n.Base.Enum)
		}
		each(n.Vars, visit)
	case *Var:
		each(n.Align, visit)
		some(n.Type, n.Init)
	case *Func:
		signature(n, visit)
		if n.HasBody() {
			visit(n.Body())
		}
	case *Record:
		each(n.Align, visit)
		each(n.Members(), visit)
	case *Enum:
		each(n.Items, visit)
	case *Namespace:
		each(n.Decls, visit)
	case *Deferred:
		visit(n.Decl())
	case *Block:
		each(n.List, visit)
	case *ExprStmt:
		some(n.X)
	case *If:
		some(n.Init, n.Cond, n.Then, n.Else)
	case *Loop:
		some(n.Over, n.Init, n.Cond, n.Post, n.Body)
	case *Switch:
		some(n.Init, n.Tag, n.Body)
	case *Label:
		some(n.Value)
	case *Jump:
		some(n.Result)
	case *Try:
		visit(n.Body)
		each(n.Handlers, visit)
	case *Asm:
		each(n.Operands, visit)
	}
}

func signature(f *Func, visit func(Node)) {
	each(f.Params, visit)
	each(f.LaunchBounds, visit)
	each(f.Inits, visit)
}

func each[N Node](nodes []N, visit func(Node)) {
	for _, n := range nodes {
		visit(n)
	}
}

// Unparen returns x without the parentheses around it.
func Unparen(x Expr) Expr {
	for {
		p, ok := x.(*Paren)
		if !ok {
			return x
		}
		x = p.X
	}
}

// Uncast returns x without the parentheses and casts around it.
func Uncast(x Expr) Expr {
	for {
		c, ok := Unparen(x).(*Cast)
		if !ok {
			return Unparen(x)
		}
		x = c.X
	}
}

// Callee returns the name that call calls, or nil if it calls a member or a
// computed function.
func (call *Call) Callee() *Name {
	name, _ := Unparen(call.Fun).(*Name)
	return name
}

// FinalName returns the name that x ends in, if it is a name or a member, and otherwise nil.
func FinalName(x Expr) *Name {
	switch x := Unparen(x).(type) {
	case *Name:
		return x
	case *Member:
		return x.Name
	}
	return nil
}

// Ident returns the last identifier of what call calls, or "".
func (call *Call) Ident() string {
	name := FinalName(call.Fun)
	if name != nil {
		return name.Ident
	}
	return ""
}

// Namespace returns the first of n's qualifiers, such as "std" in std::chrono::now, or "".
func (n *Name) Namespace() string {
	first := ""
	for q := n.Qualifier; q != nil; q = q.Qualifier {
		first = q.Ident
	}
	return first
}

// In reports whether n is qualified by the given namespace alone.
func (n *Name) In(namespace string) bool {
	return n.Qualifier != nil && n.Qualifier.Ident == namespace && n.Qualifier.Qualifier == nil
}

// Path returns n with its qualifiers, and without template arguments.
func (n *Name) Path() string {
	if n.Qualifier == nil {
		return n.Ident
	}
	return n.Qualifier.Path() + "::" + n.Ident
}

// HasArgs reports whether n or one of its qualifiers has template arguments.
func (n *Name) HasArgs() bool { return n.Args != nil || n.Qualifier != nil && n.Qualifier.HasArgs() }
