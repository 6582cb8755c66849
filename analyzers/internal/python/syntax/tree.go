// Package syntax parses Python 3.8 to 3.14, with IPython's lines that start with ! or %.
//
// It always yields a tree: a line that cannot be read becomes a Bad node, and its block is still read. The tree holds
// no meaning, and no annotation of types is checked. A pattern of a match statement is read as an expression.
package syntax

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Range locates a node by the offsets of its first byte and of the byte after it.
type Range struct{ Start, End int32 }

// Span returns r as a span of the document.
func (r Range) Span() lint.Span { return lint.Span{Start: int(r.Start), End: int(r.End)} }

// A Node is any part of the tree.
type Node interface{ Span() lint.Span }

// An Expr is an expression.
type Expr = Node

// A Stmt is a statement.
type Stmt = Node

// A File is a parsed text.
type File struct {
	Range
	Text string
	Body []Stmt
	// Comments locates the comments, and Strings the literals that have several lines.
	Comments, Strings []lint.Span
	// Statements counts all of them, and Skipped those that could not be read.
	Statements, Skipped int
	// TooDeep is true if some code nests deeper than MaxDepth, and Unclosed if a bracket or a string takes in the
	// lines after it because it is never closed.
	TooDeep, Unclosed bool
}

// Source returns n as it was written.
func (f *File) Source(n Node) string { return f.Text[n.Span().Start:n.Span().End] }

// The expressions.
type (
	// A Name is an identifier.
	Name struct {
		Range
		Ident string
	}
	// A Literal is a number, True, False, None or "...".
	Literal struct {
		Range
		Text string
	}
	// A String is one literal, or several side by side.
	String struct {
		Range
		Parts []StringPart
	}
	// A Paren is (X).
	Paren struct {
		Range
		X Expr
	}
	// An Attribute is X.Name.
	Attribute struct {
		Range
		X    Expr
		Name string
	}
	// A Subscript is X[Index]. Several indexes are a tuple.
	Subscript struct {
		Range
		X, Index Expr
	}
	// A Slice is Low:High:Step, of which any may be nil.
	Slice struct {
		Range
		Low, High, Step Expr
	}
	// A Call is Fun(Args).
	Call struct {
		Range
		Fun  Expr
		Args []Arg
	}
	// A Unary is Op X, where Op may also be "not", "*", "**", "await", "yield" or "yield from".
	// X may be nil after yield.
	Unary struct {
		Range
		Op string
		X  Expr
	}
	// A Binary is X Op Y, where Op may also be "and", "or", ":=" or, in a pattern or a with statement, "as".
	Binary struct {
		Range
		Op   string
		X, Y Expr
	}
	// A Compare is a chain such as a < b <= c. It has one operand more than it has operators.
	Compare struct {
		Range
		Operands []Expr
		Ops      []string
	}
	// A Choice is Then if Cond else Else.
	Choice struct {
		Range
		Then, Cond, Else Expr
	}
	// A Sequence is a tuple, a list or a set, as Bracket is '(', '[' or '{'. A tuple need not have its parentheses.
	Sequence struct {
		Range
		Bracket byte
		Elems   []Expr
	}
	// A Dict has a nil key for each **mapping, whose value is the Unary.
	Dict struct {
		Range
		Keys, Values []Expr
	}
	// A Comprehension gives Elem, under Key if it makes a dictionary. Its loops have no bodies.
	Comprehension struct {
		Range
		Key, Elem Expr
		Loops     []*Loop
		Conds     []Expr
	}
)

// An Arg is an argument of a call. Name is its keyword, or "".
type Arg struct {
	Range
	Name  string
	Value Expr
}

// A Param is a parameter. Stars is "", "*" or "**". Annotation and Default may be nil.
type Param struct {
	Name                *Name
	Stars               string
	Annotation, Default Expr
	KeywordOnly         bool
}

// The statements. Those with blocks end where their last statement does.
type (
	// An ExprStmt is an expression alone.
	ExprStmt struct {
		Range
		X Expr
	}
	// An Assign gives Value to each of Targets. Op is "+" for +=, and so on. Annotation and Value may be nil.
	Assign struct {
		Range
		Targets           []Expr
		Op                string
		Annotation, Value Expr
	}
	// A Simple is a statement such as return, assert, del, global or pass, with the expressions after its keyword.
	Simple struct {
		Range
		Keyword string
		Args    []Expr
	}
	// An Import has the module after "from" in From, with its leading dots.
	Import struct {
		Range
		From  string
		Names []Alias
	}
	// An If has another as its only Else for an elif.
	If struct {
		Range
		Cond       Expr
		Body, Else []Stmt
	}
	// A Loop is "for Target in Over" or, if Target is nil, "while Over".
	Loop struct {
		Range
		Target, Over Expr
		Body, Else   []Stmt
	}
	// A With has a Binary "as" for each item that is given a name.
	With struct {
		Range
		Items []Expr
		Body  []Stmt
	}
	// A Clauses is a try statement, or a match statement with its Subject.
	Clauses struct {
		Range
		Subject Expr
		List    []Clause
	}
	// A Func is a def or, with no name, a lambda, whose body is one return statement. It starts after its decorators.
	Func struct {
		Range
		Decorators []Expr
		Name       *Name
		Params     []Param
		Result     Expr
		Body       []Stmt
	}
	// A Class starts after its decorators.
	Class struct {
		Range
		Decorators []Expr
		Name       *Name
		Bases      []Arg
		Body       []Stmt
	}
	// A Magic is a line for IPython. Body is the code that %time or %timeit runs.
	Magic struct {
		Range
		Body []Stmt
	}
	// A Bad is code that could not be read, with any block below it.
	Bad struct {
		Range
		Body []Stmt
	}
)

// An Alias is a dotted path that is imported, or "*". Name is what that binds, or nil for "*".
type Alias struct {
	Path    string
	Name    *Name
	Renamed bool
}

// A Clause is a block with its Keyword: try, except, else, finally or case.
type Clause struct {
	Keyword string
	Args    []Expr
	Body    []Stmt
}

// Unparen returns x without the parentheses around it.
func Unparen(x Expr) Expr {
	for p, ok := x.(*Paren); ok; p, ok = x.(*Paren) {
		x = p.X
	}
	return x
}

// Keyword returns the value of the argument with the given keyword, or nil.
func (c *Call) Keyword(name string) Expr {
	for _, arg := range c.Args {
		if arg.Name == name {
			return arg.Value
		}
	}
	return nil
}

// Arg returns the argument at a position or, failing that, the one with the keyword. It may be nil.
func (c *Call) Arg(position int, keyword string) Expr {
	for i, arg := range c.Args {
		if arg.Name != "" || IsStarred(arg.Value) {
			break
		}
		if i == position {
			return arg.Value
		}
	}
	if keyword == "" {
		return nil
	}
	return c.Keyword(keyword)
}

// Positional returns the arguments that have no keyword.
func (c *Call) Positional() (args []Expr) {
	for _, arg := range c.Args {
		if arg.Name == "" {
			args = append(args, arg.Value)
		}
	}
	return args
}

// Method returns the object and the name of a call such as x.f(). For any other they are nil and "".
func (c *Call) Method() (object Expr, name string) {
	a, ok := Unparen(c.Fun).(*Attribute)
	if ok {
		return a.X, a.Name
	}
	return nil, ""
}

// Unpacks reports whether an argument unpacks a sequence or a mapping, so that the call may give more than it shows.
func (c *Call) Unpacks() bool {
	return slices.ContainsFunc(c.Args, func(arg Arg) bool { return IsStarred(arg.Value) })
}

// Owner returns x if an expression is x.name, and otherwise nil.
func Owner(attribute Expr, name string) Expr {
	if a, ok := attribute.(*Attribute); ok && a.Name == name {
		return a.X
	}
	return nil
}

// Elements returns those of a tuple or a list, and otherwise x alone.
func Elements(x Expr) []Expr {
	list, _ := Unparen(x).(*Sequence)
	if list == nil {
		return []Expr{x}
	}
	return list.Elems
}

// Indexes returns those between the brackets. There are none in x[()], and one in x[[0, 1]].
func (x *Subscript) Indexes() []Expr {
	list, _ := x.Index.(*Sequence)
	if list != nil && list.Bracket == '(' {
		return list.Elems
	}
	return []Expr{x.Index}
}

// IsStarred reports whether x unpacks a sequence or a mapping.
func IsStarred(x Expr) bool {
	u, ok := x.(*Unary)
	return ok && u.Op[0] == '*'
}

// IsNone reports whether x, which may be nil, is None.
func IsNone(x Expr) bool {
	literal, ok := x.(*Literal)
	return ok && literal.Text == "None"
}
