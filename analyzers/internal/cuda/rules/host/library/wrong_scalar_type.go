package library

import (
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var wrongScalarType = &check.Rule{
	Rule:    lint.Describe(pages, "wrong-scalar-type", lint.Correctness, lint.Warning),
	OnTrace: onClauses(checkTypes),
}

func checkTypes(p *check.Pass, c clause) {
	switch c.kind {
	case catalog.Scalars:
		checkScalars(p, c)
	case catalog.Declared:
		checkDeclared(p, c)
	case catalog.Initial:
		checkInitial(p, c)
	case catalog.Matrix, catalog.Vector:
		checkPrecision(p, c, c.args[0])
	case catalog.Transform:
		checkPrecision(p, c, c.args[1])
	default:
	}
}

// checkPrecision informs of a buffer that is cast between single and double precision, which converts nothing.
func checkPrecision(p *check.Pass, c clause, buffer *hostflow.Arg) {
	lane := func(t *sema.Type) *sema.Type {
		if t.Kind == sema.Vector {
			return t.Elem
		}
		return t
	}
	given, read := lane(buffer.Type.Element()), lane(c.element(buffer))
	const single = 4
	if given.Kind == sema.Floating && read.Kind == sema.Floating && given.Size != read.Size &&
		min(given.Size, read.Size) == single && !c.call.Conditional() {
		c.report(p, buffer, "%s holds %s values, but the cast makes %s read them as %s", p.Words.Name(buffer), given,
			c.call.Name, read).As(lint.Info).Assuming("The buffer may be mere storage for the other type.")
	}
}

// checkDeclared compares the elements of a buffer with the type that the library is told.
func checkDeclared(p *check.Pass, c clause) {
	buffer, constant := c.args[0], c.call.State.Named(c.args[1].Value)
	wanted, ok := catalog.DataTypeOf(constant)
	given := c.element(buffer)
	if given.Kind == sema.Void {
		given = buffer.Type.Element()
	}
	isSameSort := given.Kind == sema.Integer && wanted.Integer || given.Kind == sema.Floating && !wanted.Integer
	if !ok || !isSameSort || given.Size <= 1 || given.Size == wanted.Size || c.call.Conditional() {
		return
	}
	f := c.report(p, c.args[1], "%s points to %s, but with %s %s reads it as %s", p.Words.Name(buffer), given, constant,
		c.call.Name, wanted.Name).Relate(buffer.Expr, "the buffer")
	const halfSize = 2
	if wanted.Size == halfSize {
		f.As(lint.Info).Assuming("Code that avoids the half types keeps their values behind other pointers.")
	}
}

// checkInitial looks for floating-point numbers that are summed into an integer.
func checkInitial(p *check.Pass, c clause) {
	element, value := c.element(c.args[0]), c.args[1]
	_, isLiteral := value.Expr.(*syntax.Literal)
	hasOperator := value != &c.call.Args[len(c.call.Args)-1]
	if element.Kind != sema.Floating || !isLiteral || value.Type.Kind != sema.Integer {
		return
	}
	f := c.report(p, value, "%s is an integer, so %s cuts each partial result of these %s values to one",
		p.Words.Code(value.Expr), c.call.Name, element).Advise("Write the initial value in the elements' type.")
	if hasOperator {
		f.As(lint.Info).Assuming("The operator may be meant to give integers.")
	}
}

func checkScalars(p *check.Pass, c clause) {
	computeType := c.call.State.Named(c.args[0].Value)
	wanted, ok := catalog.FactorTypeOf(computeType)
	if !ok {
		return
	}
	for _, arg := range c.args[1:] {
		// Only the address of a variable shows what is there: a pointer's type may have been cast, or chosen.
		address, _ := syntax.Uncast(arg.Expr).(*syntax.Unary)
		if address == nil || address.Op != "&" {
			continue
		}
		given := c.call.Frame.Instance.TypeOf(address.X)
		variable := p.Info.ObjectOf(address.X)
		if isOtherNumber(given, wanted) && holdsItsType(p, c, variable) && !isWideZero(variable, given, wanted) {
			c.report(p, arg, "%s is %s, but with %s %s reads it as %s", p.Words.Code(address.X), given, computeType,
				c.call.Name, wanted.Name).Relate(c.args[0].Expr, "the compute type")
			return
		}
	}
}

// isOtherNumber reports whether t is a float of another size than s, or a float where an integer is wanted. An integer
// may hold the bits of a float, as code without __half does.
func isOtherNumber(t *sema.Type, s catalog.FactorType) bool {
	return t.Kind == sema.Floating && (s.Integer || t.Size != s.Size)
}

// holdsItsType reports whether a variable surely holds a number of the type that it has here. An array's element or a
// union's member may be mere storage, and so may a variable whose address other code than a library gets. A type's
// alias may differ between builds, each of which takes its own branch.
func holdsItsType(p *check.Pass, c clause, variable *sema.Object) bool {
	if !variable.IsVariable() || variable.Decl == nil || variable.Record != nil && variable.Record.Decl.Union {
		return false
	}
	if c.call.Conditional() && !p.Tree.MentionsIn(variable.Decl.Type, "float", "double", "half", "__half") {
		return false
	}
	return !slices.ContainsFunc(c.call.Frame.Func.Outermost().Nodes(), func(n syntax.Node) bool {
		address, _ := n.(*syntax.Unary)
		return address != nil && address.Op == "&" && p.Info.ObjectOf(address.X) == variable &&
			!isLibraryArgument(p, address)
	})
}

func isLibraryArgument(p *check.Pass, x syntax.Node) bool {
	switch parent := p.Tree.Parent(x).(type) {
	case *syntax.Cast, *syntax.Paren:
		return isLibraryArgument(p, parent)
	case *syntax.Call:
		return catalog.LibraryOf(parent.Ident()) != nil
	}
	return false
}

// isWideZero reports whether a variable is initialised to zero in all the bytes that are read. Those are zero in any
// type.
func isWideZero(variable *sema.Object, given *sema.Type, wanted catalog.FactorType) bool {
	literal, _ := syntax.Uncast(variable.Decl.Init).(*syntax.Literal)
	if literal == nil || given.Size < wanted.Size {
		return false
	}
	value, err := strconv.ParseFloat(strings.TrimRight(literal.Text, "fF"), 64)
	return err == nil && value == 0
}
