package size

import (
	"fmt"
	"math"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var memsetValue = &check.Rule{
	Rule:   lint.Describe(pages, "memset-value", lint.Correctness, lint.Warning),
	OnCall: checkMemset,
}

func checkMemset(p *check.Pass, call *hostflow.Call) {
	fill, dst := call.Arg(catalog.Fill), call.Arg(catalog.Dst)
	if fill == nil || !call.IsCUDA() {
		return
	}
	value, _ := fill.Value.(hostflow.Int)
	bytes := call.Arg(catalog.Bytes)
	if bytes != nil && !fill.Int().Is(0) {
		size, _ := bytes.Value.(hostflow.Int)
		_, literal := syntax.Unparen(bytes.Expr).(*syntax.Literal)
		if literal && bytes.Int().Is(0) || bytes.Int().Is(-1) || value.Sizeof != nil && size.Sizeof == nil {
			// The swap is safe only if each argument looks like the other.
			swapped := value.Sizeof != nil && (bytes.Int().Is(0) || bytes.Int().Is(-1))
			p.Report(fill.Expr, "%s takes the value before the size, so this sets %s bytes", call.Name,
				p.Words.Code(bytes.Expr)).As(lint.Error).
				Explain("No error is raised, and the buffer keeps its old contents.").Advise("Swap the two arguments.").
				Fix(check.SafeIf(swapped), "Swap the value and the size", p.Edit.Swap(fill.Expr, bytes.Expr))
			return
		}
	}
	elem := dst.Type.Element()
	n, fixed := fill.Int().Const()
	switch {
	case isFraction(p, fill.Expr) || isLimit(p, fill.Expr, elem):
		p.Report(fill.Expr, "%s sets every byte to one value, so it cannot fill %s with %s", call.Name,
			p.Words.Name(dst),
			p.Words.Code(fill.Expr))
	case fill.Type.Kind == sema.Floating && constantOf(p, fill.Expr) == nil:
		p.Report(fill.Expr, "%s sets every byte to one value, so this is right only while %s is 0", call.Name,
			p.Words.Code(fill.Expr)).
			As(lint.Info)
	case !fixed || repeatsByte(n):
	case n < math.MinInt8 || n > math.MaxUint8:
		p.Report(fill.Expr, "%s uses only the low byte of %d, so every byte of %s becomes %#02x", call.Name, n,
			p.Words.Name(dst), byte(n))
	case isWideNumber(elem) && !meantAsByte(p.Words.Text(fill.Expr), n):
		// Tests and benchmarks do this on purpose, to get any pattern but zero.
		p.Report(fill.Expr, "%s sets bytes, so each %s of %s becomes 0x%s, not %d",
			call.Name, elem, p.Words.Name(dst), strings.Repeat(fmt.Sprintf("%02x", byte(n)), elem.Size), n).
			As(lint.Info)
	}
}

// repeatsByte reports whether n is a pattern such as 0, -1 or 0x7f7f7f7f, which a memset can make.
func repeatsByte(n int64) bool {
	low := n & 0xff
	return n == -1 || n == 0xff || n == low*0x0101 || n == low*0x01010101
}

// isFraction reports whether x is a floating-point constant other than zero.
func isFraction(p *check.Pass, x syntax.Expr) bool {
	literal := constantOf(p, x)
	return literal != nil && p.Info.TypeOf(literal).Kind == sema.Floating && strings.Trim(literal.Text, "0.fFlL") != ""
}

// constantOf returns the literal that x is, apart from its sign, or that initialises a variable which nothing changes.
func constantOf(p *check.Pass, x syntax.Expr) *syntax.Literal {
	x = syntax.Uncast(x)
	o := p.Info.ObjectOf(x)
	if o != nil && o.Decl != nil && o.Kind != sema.Param && (o.IsConst() || o.Kind == sema.Local && !isAssigned(p, o)) {
		x = syntax.Uncast(o.Decl.Init)
	}
	if minus, ok := x.(*syntax.Unary); ok && minus.Op == "-" {
		x = minus.X
	}
	literal, _ := x.(*syntax.Literal)
	return literal
}

func isAssigned(p *check.Pass, o *sema.Object) (assigned bool) {
	syntax.Walk(o.Func.Decl, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Assign:
			assigned = assigned || p.Info.ObjectOf(n.X) == o
		case *syntax.Unary:
			assigned = assigned || n.Op != "-" && p.Info.ObjectOf(n.X) == o
		}
		return !assigned
	})
	return assigned
}

// isLimit reports whether x names the largest or least value of a type whose bytes then differ.
func isLimit(p *check.Pass, x syntax.Expr, elem *sema.Type) bool {
	return p.Tree.Editable(x) &&
		(p.Tree.MentionsIn(x, "INT_MAX", "INT_MIN", "INT32_MAX", "INT32_MIN", "FLT_MAX", "FLT_MIN", "DBL_MAX",
			"INFINITY") ||
			elem.Size > 1 && !elem.Unsigned && p.Tree.MentionsIn(x, elem.Name) &&
				p.Tree.MentionsIn(x, "numeric_limits"))
}

// meantAsByte reports whether n is written in hexadecimal, or makes a nearly extreme int.
func meantAsByte(text string, n int64) bool {
	return strings.HasPrefix(strings.ToLower(text), "0x") || n == math.MaxInt8 || n == -math.MinInt8
}

// isWideNumber reports whether elem is one number of several bytes. A vector such as uchar4 may be meant bytewise.
func isWideNumber(elem *sema.Type) bool {
	const widest = 8
	return elem.Size > 1 && elem.Size <= widest && elem.Kind != sema.Vector
}
