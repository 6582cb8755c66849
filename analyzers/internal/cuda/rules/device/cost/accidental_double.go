package cost

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// The sizes of float and double, in bytes.
const floatSize, doubleSize = 4, 8

var accidentalDouble = &check.Rule{
	Rule:   lint.Describe(pages, "accidental-double", lint.Performance, lint.Info),
	OnFile: checkAccidentalDouble,
}

// checkAccidentalDouble gives one finding to each device function that keeps all its numbers in floats, yet computes in
// double.
func checkAccidentalDouble(p *check.Pass) {
	for _, fn := range p.Info.Funcs {
		if fn.OnHost() {
			continue
		}
		d := check.PerFunc(p, fn, findDoubles)
		if d.deliberate || len(d.literals) == 0 {
			continue
		}
		first := d.literals[0]
		f := p.Report(first, "%s is a double, so %s is computed in double precision", p.Words.Code(first),
			p.Words.Code(d.first))
		var changes []check.Change
		for _, literal := range d.literals {
			f.Relate(literal, "also here")
			changes = append(changes, suffix(p, literal))
		}
		f.Fix(lint.Review, "Make the constants floats", changes...)
	}
}

// doubles collects the double constants that widen a float in one function.
type doubles struct {
	info     *sema.Info
	literals []*syntax.Literal
	// first is the first operation that they widen.
	first syntax.Expr
	// deliberate is true if the function names the type double.
	deliberate bool
}

func (d *doubles) visit(n syntax.Node) bool {
	var operands []syntax.Expr
	switch n := n.(type) {
	case *syntax.Type:
		t := d.info.TypeOf(n)
		d.deliberate = d.deliberate || isFloating(t, doubleSize) || isFloating(t.Element(), doubleSize)
	case *syntax.Binary:
		if isArithmetic(n.Op) {
			operands = []syntax.Expr{n}
		}
	case *syntax.Assign:
		if n.Op != "" {
			operands = []syntax.Expr{n.X, n.Y}
		}
	case *syntax.Call:
		if isMath(n) {
			operands = n.Args
		}
	}
	var literals []*syntax.Literal
	if operands == nil || !d.gather(operands, &literals) || len(literals) == 0 {
		return true
	}
	d.literals = append(d.literals, literals...)
	if d.first == nil {
		d.first, _ = n.(syntax.Expr)
	}
	return false
}

// gather adds the double constants in a formula to literals, and reports whether a float takes part in it.
func (d *doubles) gather(operands []syntax.Expr, literals *[]*syntax.Literal) bool {
	float := false
	for _, x := range operands {
		var parts []syntax.Expr
		switch x := syntax.Unparen(x).(type) {
		case *syntax.Literal:
			if isFloating(d.info.TypeOf(x), doubleSize) {
				*literals = append(*literals, x)
			}
			continue
		case *syntax.Binary:
			if isArithmetic(x.Op) {
				parts = []syntax.Expr{x.X, x.Y}
			}
		case *syntax.Unary:
			if x.Op == "-" {
				parts = []syntax.Expr{x.X}
			}
		case *syntax.Call:
			if isMath(x) {
				parts = x.Args
			}
		}
		float = d.gather(parts, literals) || float || parts == nil && isFloating(d.info.TypeOf(x), floatSize)
	}
	return float
}

func isFloating(t *sema.Type, size int) bool { return t.Kind == sema.Floating && t.Size == size }

func isArithmetic(op string) bool { return op == "+" || op == "-" || op == "*" || op == "/" }

// isMath reports whether call is to a math function that computes in double precision if any argument is a double.
func isMath(call *syntax.Call) bool {
	name := call.Callee()
	return name != nil && slices.Contains([]string{
		"pow", "sqrt", "rsqrt", "cbrt", "exp", "exp2", "log", "log2", "log10", "sin", "cos", "tan", "tanh", "atan",
		"atan2", "erf", "fabs", "fmax", "fmin", "fmod", "hypot",
	}, name.Ident)
}

// suffix makes a float of a constant, or of the macro that stands for one.
func suffix(p *check.Pass, literal *syntax.Literal) check.Change {
	if p.Words.Text(literal) != literal.Text {
		return p.Edit.Wrap(literal, "float(", ")")
	}
	return p.Edit.Wrap(literal, "", "f")
}

func findDoubles(p *check.Pass, fn *sema.Func) *doubles {
	d := &doubles{info: p.Info}
	if slices.ContainsFunc(p.Info.Unit.Tokens[fn.Decl.First:fn.Decl.Last], isDoubleLiteral) {
		syntax.Walk(fn.Decl, d.visit)
	}
	return d
}

func isDoubleLiteral(t token.Token) bool {
	return t.Kind == token.Number && token.IsFloat(t.Text) && !strings.HasSuffix(t.Text, "f")
}
