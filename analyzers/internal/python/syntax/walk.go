package syntax

import "iter"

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

// All yields the nodes of one type among n and all below it. n may be nil.
func All[T Node](n Node) iter.Seq[T] {
	return func(yield func(T) bool) {
		more := true
		Walk(n, func(n Node) bool {
			found, ok := n.(T)
			more = more && (!ok || yield(found))
			return more
		})
	}
}

// A visitor is given nodes.
type visitor func(Node)

// each visits the nodes that are not nil.
func (visit visitor) each(nodes ...Node) {
	for _, n := range nodes {
		if n != nil {
			visit(n)
		}
	}
}

// Children calls visit for each node directly below n. It leaves out the names that a def, a class or an import binds.
func Children(n Node, visit visitor) {
	switch n := n.(type) {
	case *Name, *Literal:
	case *Attribute:
		visit.each(n.X)
	case *Call:
		visit.each(n.Fun)
		for _, arg := range n.Args {
			visit.each(arg.Value)
		}
	case *String:
		for _, part := range n.Parts {
			for _, field := range part.Fields {
				visit.each(field.X)
			}
		}
	case *Paren:
		visit.each(n.X)
	case *Subscript:
		visit.each(n.X, n.Index)
	case *Slice:
		visit.each(n.Low, n.High, n.Step)
	case *Unary:
		visit.each(n.X)
	case *Binary:
		visit.each(n.X, n.Y)
	case *Compare:
		visit.each(n.Operands...)
	case *Choice:
		visit.each(n.Cond, n.Then, n.Else)
	case *Sequence:
		visit.each(n.Elems...)
	case *Dict:
		for i := range n.Keys {
			visit.each(n.Keys[i], n.Values[i])
		}
	case *Comprehension:
		for _, loop := range n.Loops {
			visit.each(loop.Over, loop.Target)
		}
		visit.each(n.Conds...)
		visit.each(n.Key, n.Elem)
	default:
		statementChildren(n, visit)
	}
}

func statementChildren(n Node, visit visitor) {
	switch n := n.(type) {
	case *File:
		visit.each(n.Body...)
	case *ExprStmt:
		visit.each(n.X)
	case *Assign:
		visit.each(n.Annotation, n.Value)
		visit.each(n.Targets...)
	case *Simple:
		visit.each(n.Args...)
	case *If:
		visit.each(n.Cond)
		visit.each(n.Body...)
		visit.each(n.Else...)
	case *Loop:
		visit.each(n.Over, n.Target)
		visit.each(n.Body...)
		visit.each(n.Else...)
	case *With:
		visit.each(n.Items...)
		visit.each(n.Body...)
	case *Clauses:
		visit.each(n.Subject)
		for _, clause := range n.List {
			visit.each(clause.Args...)
			visit.each(clause.Body...)
		}
	case *Func:
		visit.each(n.Decorators...)
		for _, param := range n.Params {
			visit.each(param.Annotation, param.Default)
		}
		visit.each(n.Result)
		visit.each(n.Body...)
	case *Class:
		visit.each(n.Decorators...)
		for _, base := range n.Bases {
			visit.each(base.Value)
		}
		visit.each(n.Body...)
	case *Magic:
		visit.each(n.Body...)
	case *Bad:
		visit.each(n.Body...)
	}
}
