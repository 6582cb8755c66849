package triton

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// testedSizes returns each size whose remainder the file works out, or that it compares with particular values.
func (f *File) testedSizes() map[string]bool {
	tested := map[string]bool{}
	visit := func(n syntax.Node) bool {
		f.noteTested(tested, f.dividend(n))
		test, _ := n.(*syntax.Compare)
		if test != nil {
			code := f.File.Source(syntax.Unparen(test.Operands[0]))
			if f.pinsValue(test.Ops[0], test.Operands[1]) {
				f.noteTested(tested, test.Operands[0])
			} else if f.File.Source(test.Operands[1]) == "1" && !tested[code] {
				tested[code] = false
			}
		}
		element, _ := n.(*syntax.Subscript) // a remainder in an index only wraps it
		return element == nil || strings.Contains(f.File.Source(element.Index), ":")
	}
	syntax.Walk(f.File, visit)
	for _, module := range f.Modules {
		syntax.Walk(module.File, visit)
	}
	return tested
}

// dividend returns n in code that shows its remainder: n % d, -n % d, n & mask, divmod(n, d) or n // d * d.
// Otherwise it returns nil.
func (f *File) dividend(code syntax.Node) syntax.Expr {
	switch x := code.(type) {
	case *syntax.Call:
		if f.File.Source(x.Fun) == "divmod" {
			return x.Arg(0, "")
		}
	case *syntax.Binary:
		negated, _ := syntax.Unparen(x.X).(*syntax.Unary)
		switch {
		case x.Op == "%" && negated != nil:
			return negated.X
		case x.Op == "%" || x.Op == "&":
			return x.X
		case x.Op == "*":
			quotient, _ := f.Value(x.X).(*syntax.Binary)
			if quotient != nil && quotient.Op == "//" && f.File.Source(quotient.Y) == f.File.Source(x.Y) {
				return quotient.X
			}
		}
	}
	return nil
}

// noteTested records a size, which may be nil, under each name that it goes by.
func (f *File) noteTested(tested map[string]bool, size syntax.Expr) {
	if size == nil {
		return
	}
	tested[f.File.Source(syntax.Unparen(size))] = true
	subscript, _ := syntax.Unparen(size).(*syntax.Subscript)
	if subscript != nil {
		name, _ := f.Text(subscript.Index) // as in a heuristic's args["K"]
		tested[name] = true
	}
	tensor, member, _ := strings.Cut(f.File.Source(f.Value(size)), ".")
	if strings.HasPrefix(member, "shape") || strings.HasPrefix(member, "size") {
		tested[tensor+".numel()"] = true
	}
	o := f.ObjectOf(size)
	if o.Sole().Param == nil || f.isJit[o.Func] {
		return
	}
	for _, arg := range f.Given(o) { // to a helper that makes the test
		if arg != nil {
			tested[f.File.Source(arg)] = true
		}
	}
}

// pinsValue reports whether a comparison with y singles out some values, as in "D in (64, 128)".
func (f *File) pinsValue(op string, y syntax.Expr) bool {
	n, isConstant := f.Int(y)
	if op == "==" || op == "!=" {
		code := strings.ToLower(f.File.Source(y))
		return isConstant && n > 1 || strings.Contains(code, "power_of") || strings.Contains(code, "block")
	}
	return strings.HasSuffix(op, "in")
}

// spellings returns the code of a size and of its value, which is "a.shape[0]" for the m of "m, n = a.shape".
func (f *File) spellings(size syntax.Expr) []string {
	codes := []string{f.File.Source(syntax.Unparen(size)), f.File.Source(f.Value(size))}
	m := arrays.MeasureOf(f.Info, size)
	if m.Quantity == arrays.Extent {
		codes = append(codes, fmt.Sprintf("%s.shape[%d]", f.File.Source(m.Array), m.Axis))
	}
	return codes
}

// Tests reports whether the file tests the remainder or the exact value of x, which may be nil.
func (f *File) Tests(x syntax.Expr) bool {
	return x != nil && slices.ContainsFunc(f.spellings(x), func(code string) bool { return f.tested()[code] })
}

// MayBeOne reports whether the file tests x as Tests says, or compares it with 1.
func (f *File) MayBeOne(x syntax.Expr) bool {
	_, isTested := f.tested()[f.File.Source(syntax.Unparen(x))]
	_, isValueTested := f.tested()[f.File.Source(f.Value(x))]
	return isTested || isValueTested
}
