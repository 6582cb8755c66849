package triton

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// testedSizes returns each size whose remainder is tested, or that is compared with particular values.
func (f *File) testedSizes() map[string]bool {
	tested := map[string]bool{}
	note := func(x syntax.Expr) {
		tested[f.File.Source(syntax.Unparen(x))] = true
		subscript, _ := syntax.Unparen(x).(*syntax.Subscript)
		if subscript != nil {
			name, _ := f.Text(subscript.Index) // as in a heuristic's args["K"]
			tested[name] = true
		}
		tensor, member, _ := strings.Cut(f.File.Source(f.Value(x)), ".")
		if strings.HasPrefix(member, "shape") || strings.HasPrefix(member, "size") {
			tested[tensor+".numel()"] = true
		}
	}
	noteRemainder := func(x syntax.Expr) {
		remainder, _ := syntax.Unparen(x).(*syntax.Binary)
		if remainder != nil && (remainder.Op == "%" || remainder.Op == "&") {
			note(remainder.X)
		}
	}
	visit := func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Subscript:
			return false
		case *syntax.If:
			noteRemainder(n.Cond)
		case *syntax.Unary:
			noteRemainder(n.X)
		case *syntax.Compare:
			noteRemainder(n.Operands[0])
			code := f.File.Source(syntax.Unparen(n.Operands[0]))
			if f.pinsValue(n.Ops[0], n.Operands[1]) {
				note(n.Operands[0])
			} else if f.File.Source(n.Operands[1]) == "1" && !tested[code] {
				tested[code] = false
			}
		}
		return true
	}
	syntax.Walk(f.File, visit)
	for _, module := range f.Modules {
		syntax.Walk(module.File, visit)
	}
	return tested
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

// Tests reports whether the file tests the remainder or the exact value of x, which may be nil.
func (f *File) Tests(x syntax.Expr) bool {
	return x != nil && (f.tested()[f.File.Source(syntax.Unparen(x))] || f.tested()[f.File.Source(f.Value(x))])
}

// MayBeOne reports whether the file tests x as Tests says, or compares it with 1.
func (f *File) MayBeOne(x syntax.Expr) bool {
	_, isTested := f.tested()[f.File.Source(syntax.Unparen(x))]
	_, isValueTested := f.tested()[f.File.Source(f.Value(x))]
	return isTested || isValueTested
}
