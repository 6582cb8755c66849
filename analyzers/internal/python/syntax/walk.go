package syntax

// Walk calls visit for n and, while visit returns true, for the nodes below it. n may be nil.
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

// Children calls visit for each node directly below n. It leaves out the names that a def, a class or an import binds.
func Children(n Node, visit func(Node)) {
	each := func(nodes ...Node) {
		for _, child := range nodes {
			if child != nil {
				visit(child)
			}
		}
	}
	switch n := n.(type) {
	case *Name, *Literal:
	case *Attribute:
		each(n.X)
	case *Call:
		each(n.Fun)
		for _, arg := range n.Args {
			each(arg.Value)
		}
	case *String:
		for _, part := range n.Parts {
			for _, field := range part.Fields {
				each(field.X)
			}
		}
	case *Paren:
		each(n.X)
	case *Subscript:
		each(n.X, n.Index)
	case *Slice:
		each(n.Low, n.High, n.Step)
	case *Unary:
		each(n.X)
	case *Binary:
		each(n.X, n.Y)
	case *Compare:
		each(n.Operands...)
	case *Choice:
		each(n.Cond, n.Then, n.Else)
	case *Sequence:
		each(n.Elems...)
	case *Dict:
		for i := range n.Keys {
			each(n.Keys[i], n.Values[i])
		}
	case *Comprehension:
		for _, loop := range n.Loops {
			each(loop.Over, loop.Target)
		}
		each(n.Conds...)
		each(n.Key, n.Elem)
	default:
		statementChildren(n, each)
	}
}

func statementChildren(n Node, each func(...Node)) {
	switch n := n.(type) {
	case *File:
		each(n.Body...)
	case *ExprStmt:
		each(n.X)
	case *Assign:
		each(n.Annotation, n.Value)
		each(n.Targets...)
	case *Simple:
		each(n.Args...)
	case *If:
		each(n.Cond)
		each(n.Body...)
		each(n.Else...)
	case *Loop:
		each(n.Over, n.Target)
		each(n.Body...)
		each(n.Else...)
	case *With:
		each(n.Items...)
		each(n.Body...)
	case *Clauses:
		each(n.Subject)
		for _, clause := range n.List {
			each(clause.Args...)
			each(clause.Body...)
		}
	case *Func:
		each(n.Decorators...)
		for _, param := range n.Params {
			each(param.Annotation, param.Default)
		}
		each(n.Result)
		each(n.Body...)
	case *Class:
		each(n.Decorators...)
		for _, base := range n.Bases {
			each(base.Value)
		}
		each(n.Body...)
	case *Bad:
		each(n.Body...)
	}
}
