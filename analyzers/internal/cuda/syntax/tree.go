// Package syntax parses preprocessed CUDA C++ into a tree.
//
// Parsing always yields a tree. A statement or declaration that cannot be read
// becomes a Bad node, and the parser goes on with the next. The tree holds no
// meaning: where C++ needs to know what a name is, the parser guesses from the
// shape of the code, and all such guesses are in guess.go. No tree is deeper
// than a fixed limit, so any walk over one may recurse.
package syntax

import "github.com/warplint/warplint/analyzers/internal/node"

type (
	// A Range locates a node by the indexes of its first and last tokens.
	Range = node.Range
	// A Node is any part of the tree.
	Node = node.Node
)

// An Expr is an expression, or a type where either may stand.
type Expr interface {
	Node
	expr()
}

// A Stmt is a statement or a declaration.
type Stmt interface {
	Node
	stmt()
}

// Bad is an expression, statement or declaration that could not be read.
type Bad struct{ Range }

// Expressions.
type (
	// A Name is an identifier, perhaps qualified, perhaps with template arguments.
	Name struct {
		Range
		Qualifier *Name  // a::b<int> in a::b<int>::c, or nil
		Ident     string // also "~T", "operator+" and "this"
		At        int    // the index of Ident's first token
		Args      []Expr
	}
	// A Literal is a number, a character, a string, true, false or nullptr.
	Literal struct {
		Range
		Text string // for a string, only its opening quote
	}
	// A Paren is (X).
	Paren struct {
		Range
		X Expr
	}
	// A Unary is Op X, or X Op. Op may also be "sizeof", "delete", "delete[]" or
	// "throw", and only for "throw" may X be nil.
	Unary struct {
		Range
		Op      string
		X       Expr
		Postfix bool
	}
	// A Binary is X Op Y, for any operator but an assignment.
	Binary struct {
		Range
		Op   string
		X, Y Expr
	}
	// An Assign is X = Y, or X Op= Y.
	Assign struct {
		Range
		Op   string // empty for plain assignment
		X, Y Expr
	}
	// A Choice is Cond ? Then : Else.
	Choice struct {
		Range
		Cond, Then, Else Expr
	}
	// A Call is Fun(Args), or the launch Fun<<<Config>>>(Args). Fun may name a
	// type, and then the arguments may be in braces.
	Call struct {
		Range
		Fun    Expr
		Config []Expr
		Args   []Expr
	}
	// An Index is X[I].
	Index struct {
		Range
		X, I Expr
	}
	// A Member is X.Name or X->Name.
	Member struct {
		Range
		X     Expr
		Name  *Name
		Arrow bool
	}
	// A Cast is (Type)X, or a named cast such as static_cast<Type>(X).
	Cast struct {
		Range
		Type *Type
		X    Expr
	}
	// A New is new Type(Args), or new Type[Count].
	New struct {
		Range
		Type      *Type
		Count     Expr
		Args      []Expr
		Placement []Expr
	}
	// A List is a braced initialiser.
	List struct {
		Range
		Elems []Expr
		// Designated is true if any element names its field.
		Designated bool
	}
	// A Lambda is a lambda expression. Captures holds only those with initialisers.
	Lambda struct {
		Range
		Func     *Func
		Captures []*Var
		// ByValue is true if anything is captured by value.
		ByValue bool

		// copied says, for each name in the list and for "" as the default, whether it is captured by value.
		copied map[string]bool
	}
	// A BlockExpr is the GNU statement expression ({ ... }).
	BlockExpr struct {
		Range
		Block *Block
	}
)

// A Type is a type as written: a base, and the pointers, arrays and functions
// that a declarator derives from it. Exactly one of the base fields is set,
// or none for a constructor.
type Type struct {
	Range
	Builtin  string // its words, in the order written: "unsigned long"
	Name     *Name
	Record   *Record
	Enum     *Enum
	Decltype Expr
	Const    bool
	// Derived is applied in order: int *a[3] has a pointer, then an array.
	Derived []Derivation
}

// A Derivation makes a type from another.
type Derivation struct {
	Kind   DerivationKind
	Const  bool   // of a pointer
	Len    Expr   // of an array; may be nil
	Params []*Var // of a function
}

// A DerivationKind is one way of making a type from another.
type DerivationKind uint8

// The kinds of derivation.
const (
	Pointer DerivationKind = iota
	Reference
	Array
	Function
)

// Specs is a set of declaration specifiers.
type Specs uint32

// The specifiers that matter to the analysis.
const (
	Static Specs = 1 << iota
	Extern
	Typedef
	Constexpr
	Virtual
	Friend
	Volatile
	NoReturn
	Global
	Device
	Host
	Shared
	Constant
	Managed
	// TypeParam marks a template parameter that stands for a type.
	TypeParam
	// Unread marks a declaration with a word that was skipped, presumably a macro from a missing header. It could stand
	// for any other specifier.
	Unread
	// Pack marks a parameter that stands for any number of arguments.
	Pack
	// Irregular marks a layout that the tree does not describe: a bit field, or an attribute such as packed.
	Irregular
	// Specialisation marks a declaration after "template <>", and Instantiation one after "template" alone.
	Specialisation
	Instantiation
)

// Has reports whether s has any of specs.
func (s Specs) Has(specs Specs) bool { return s&specs != 0 }

// Declarations.
type (
	// A Decl declares variables, typedefs or function prototypes that share a base type.
	Decl struct {
		Range
		Base     *Type
		Vars     []*Var
		Funcs    []*Func
		Template []*Var
	}
	// A Var declares one variable, parameter, field, enumerator or type alias.
	Var struct {
		Range
		Name  *Name // nil for an unnamed parameter
		Type  *Type
		Specs Specs
		// Init follows "=", or is a List for arguments in parentheses or braces.
		Init Expr
		// Parens is true if Init is a List that was written in parentheses.
		Parens bool
		// Align holds the arguments of alignas and its kin.
		Align []Expr
	}
	// A Func declares or defines a function.
	Func struct {
		Range
		Name     *Name // nil for a lambda
		Result   *Type
		Params   []*Var
		Specs    Specs
		Template []*Var
		// LaunchBounds holds the arguments of __launch_bounds__.
		LaunchBounds []Expr
		// Inits holds a constructor's initialisers, each as a call of a Name.
		Inits []*Call

		body *Block
		deferred
	}
	// A Record is a class, struct or union with its members.
	Record struct {
		Range
		Name  *Name // may be nil
		Union bool
		Bases []*Name
		// Align holds the arguments of alignas and its kin.
		Align []Expr
		// Irregular is true if another attribute, or a macro that was not seen, may change the layout.
		Irregular bool

		members []Stmt
		// file is nil unless the members are deferred. They then start at the token opener.
		file   *File
		opener int
		parsed bool
	}
	// An Enum is an enumeration with its enumerators.
	Enum struct {
		Range
		Name   *Name // may be nil
		Scoped bool
		Base   *Type // the underlying type; may be nil
		Items  []*Var
	}
	// A Namespace is a namespace, or with an empty Path also an extern "C" block.
	Namespace struct {
		Range
		Path  []string
		Decls []Stmt
	}
	// A Using is a using-declaration, a using-directive, or the definition of a namespace's Alias.
	Using struct {
		Range
		Name      *Name
		Namespace bool
		Alias     string
	}
)

// Statements.
type (
	// A Block is a list of statements in braces.
	Block struct {
		Range
		List []Stmt
		// Open is true if the closing brace is missing.
		Open bool
	}
	// An ExprStmt evaluates X. X is nil for an empty statement.
	ExprStmt struct {
		Range
		X Expr
	}
	// An If is an if statement. Init and Else may be nil. A condition that
	// declares a variable is parsed as an Init and a Cond that names it.
	If struct {
		Range
		Init       Stmt
		Cond       Expr
		Then, Else Stmt
	}
	// A Loop is any loop. All fields but Body may be nil.
	Loop struct {
		Range
		Kind LoopKind
		Init Stmt
		Cond Expr
		Post Expr
		// Over is a range-for's range, or the macro call that heads a MacroLoop.
		Over Expr
		Body Stmt
	}
	// A Switch is a switch statement.
	Switch struct {
		Range
		Init Stmt
		Tag  Expr
		Body Stmt
	}
	// A Label is "Name:", "case Value:" or, with neither, "default:". It is a
	// statement of its own.
	Label struct {
		Range
		Name  string
		Value Expr
	}
	// A Jump is return, break, continue or goto.
	Jump struct {
		Range
		Keyword string
		Label   string // of a goto
		Result  Expr   // of a return; may be nil
	}
	// A Try is a try block with its handlers.
	Try struct {
		Range
		Body     *Block
		Handlers []*Block
	}
	// An Asm is inline assembly: its text, and the expressions among its operands.
	Asm struct {
		Range
		Text     string
		Operands []Expr
	}
)

// A LoopKind is a form of loop.
type LoopKind uint8

// The forms of loop.
const (
	For LoopKind = iota
	While
	DoWhile
	RangeFor
	// MacroLoop is a block headed by a macro that was not seen. It may be no loop at all.
	MacroLoop
)

func (*Bad) expr()       {}
func (*Name) expr()      {}
func (*Literal) expr()   {}
func (*Paren) expr()     {}
func (*Unary) expr()     {}
func (*Binary) expr()    {}
func (*Assign) expr()    {}
func (*Choice) expr()    {}
func (*Call) expr()      {}
func (*Index) expr()     {}
func (*Member) expr()    {}
func (*Cast) expr()      {}
func (*New) expr()       {}
func (*List) expr()      {}
func (*Lambda) expr()    {}
func (*BlockExpr) expr() {}
func (*Type) expr()      {}

func (*Bad) stmt()       {}
func (*Decl) stmt()      {}
func (*Func) stmt()      {}
func (*Namespace) stmt() {}
func (*Using) stmt()     {}
func (*Block) stmt()     {}
func (*ExprStmt) stmt()  {}
func (*If) stmt()        {}
func (*Loop) stmt()      {}
func (*Switch) stmt()    {}
func (*Label) stmt()     {}
func (*Jump) stmt()      {}
func (*Try) stmt()       {}
func (*Asm) stmt()       {}
