package check

import (
	"slices"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Tree answers questions about where code stands in the main file: what is around it, what it can
// name, and under which conditions it is compiled.
type Tree struct {
	Info *sema.Info
	Doc  *lint.Document
	// Source holds the main file's tokens as they were written.
	Source []token.Token

	index   func() *token.Index
	regions func() regions
}

func newTree(info *sema.Info, doc *lint.Document, source []token.Token) *Tree {
	tree := &Tree{Info: info, Doc: doc, Source: source}
	tree.index = sync.OnceValue(func() *token.Index { return token.NewIndex(source) })
	tree.regions = sync.OnceValue(tree.findRegions)
	return tree
}

// Path returns the nodes around n, outermost first. It ends with n if n is in the tree.
func (tree *Tree) Path(n syntax.Node) []syntax.Node {
	if n == nil {
		return nil
	}
	var path []syntax.Node
	r := n.Tokens()
	for next := covering(tree.Info.File.Decls, r); next != nil; {
		path = append(path, next)
		switch outer := next.(type) {
		case *syntax.Block:
			next = covering(outer.List, r)
		case *syntax.Record:
			next = covering(outer.Members(), r)
		case *syntax.Namespace:
			next = covering(outer.Decls, r)
		default:
			next = nil
			syntax.Children(outer, func(child syntax.Node) {
				if child.Tokens().Covers(r) {
					next = child
				}
			})
		}
		if path[len(path)-1] == n {
			break
		}
	}
	return path
}

func covering(list []syntax.Stmt, r syntax.Range) syntax.Node {
	i, _ := slices.BinarySearchFunc(list, r.Last, func(s syntax.Stmt, last int) int { return s.Tokens().Last - last })
	if i < len(list) && list[i].Tokens().Covers(r) {
		return list[i]
	}
	return nil
}

// Parent returns the node directly around n, looking through parentheses, or nil.
func (tree *Tree) Parent(n syntax.Node) syntax.Node {
	for _, outer := range slices.Backward(tree.Path(n)) {
		if _, paren := outer.(*syntax.Paren); !paren && outer != n {
			return outer
		}
	}
	return nil
}

// Statement returns the innermost statement around n that was written as a
// whole in the main file, and the block or statement that holds it. A check
// macro's invocation counts as one statement. Both are nil if there is none.
func (tree *Tree) Statement(n syntax.Node) (stmt syntax.Stmt, parent syntax.Node) {
	path := tree.Path(n)
	for i := len(path) - 1; i > 0; i-- {
		stmt, ok := path[i].(syntax.Stmt)
		if ok && holdsStatement(path[i-1], stmt) &&
			!tree.Info.Unit.Tokens[path[i-1].Tokens().First].Has(token.FromMacro) &&
			tree.Editable(stmt) {
			return stmt, path[i-1]
		}
	}
	return nil, nil
}

func holdsStatement(parent syntax.Node, s syntax.Stmt) bool {
	switch parent := parent.(type) {
	case *syntax.Block:
		return true
	case *syntax.If:
		return s == parent.Then || s == parent.Else
	case *syntax.Loop:
		return s == parent.Body
	}
	return false
}

// Alone reports whether call is all that its written statement does, apart from
// a macro or a function around it that checks its status.
func (tree *Tree) Alone(call *syntax.Call) bool {
	stmt, _ := tree.Statement(call)
	if stmt == nil {
		return false
	}
	_, isExpr := stmt.(*syntax.ExprStmt)
	if !isExpr && !tree.Info.Unit.Tokens[stmt.Tokens().First].Has(token.FromMacro) {
		return false
	}
	outer, inner := tree.Info.Written(stmt).Span, tree.Info.Written(call).Span
	around := tree.sourceIndex(inner.Start) - tree.sourceIndex(outer.Start)
	return around == 0 || around == 2 && tree.Source[tree.sourceIndex(outer.Start)+1].Text == "("
}

// IsUnseenMacro reports whether n is a statement that has only a name, or a macro's name and no arguments. What it
// expands to is not known, and may use any variable.
func (tree *Tree) IsUnseenMacro(n syntax.Node) bool {
	stmt, _ := n.(*syntax.ExprStmt)
	if stmt == nil {
		return false
	}
	call, _ := stmt.X.(*syntax.Call)
	if call != nil {
		return len(call.Args) == 0 && syntax.IsMacroStyle(call.Ident()) && tree.Info.ObjectOf(call.Fun) == nil
	}
	_, isName := stmt.X.(*syntax.Name)
	return isName
}

// Function returns the innermost function or lambda around n, or nil.
func (tree *Tree) Function(n syntax.Node) *syntax.Func {
	for _, outer := range slices.Backward(tree.Path(n)) {
		if f, ok := outer.(*syntax.Func); ok {
			return f
		}
	}
	return nil
}

// InScope reports whether the code at n can name the variable o.
func (tree *Tree) InScope(o *sema.Object, n syntax.Node) bool {
	if o == nil || o.Decl == nil {
		return false
	}
	if o.Kind != sema.Local && o.Kind != sema.Param {
		return true
	}
	for _, outer := range slices.Backward(tree.Path(o.Decl)) {
		switch outer.(type) {
		case *syntax.Block, *syntax.Func, *syntax.Loop, *syntax.If:
			return o.Decl.Last < n.Tokens().First && outer.Tokens().Covers(n.Tokens()) && tree.CompiledWith(o.Decl, n)
		}
	}
	return false
}

// Visible reports whether every local variable in x can be named at n too.
func (tree *Tree) Visible(x syntax.Expr, n syntax.Node) bool {
	visible := true
	syntax.Walk(x, func(part syntax.Node) bool {
		if name, ok := part.(*syntax.Name); ok {
			o := tree.Info.Object(name)
			visible = visible && (!o.IsVariable() || o.Decl == nil || tree.InScope(o, n))
		}
		return visible
	})
	return visible
}

// span returns where n was written, if it can be edited there.
func (tree *Tree) span(n syntax.Node) (lint.Span, bool) {
	if n == nil {
		return lint.Span{}, false
	}
	w := tree.Info.Written(n)
	return w.Span, w.Exact && w.Doc == tree.Doc
}

// Editable reports whether n is written in the main file, outside any macro's body.
func (tree *Tree) Editable(n syntax.Node) bool {
	_, ok := tree.span(n)
	return ok
}

// sourceIndex returns the index of the first written token at or after offset.
func (tree *Tree) sourceIndex(offset int) int {
	i, _ := slices.BinarySearchFunc(tree.Source, offset, func(t token.Token, offset int) int {
		return int(t.Start) - offset
	})
	return i
}
