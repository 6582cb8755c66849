package kernelpass

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

// Axis returns "x", "y" or "z".
func Axis(axis int) string { return "xyz"[axis : axis+1] }

// coordinates formats p's components, dropping the trailing ones that equal least.
func coordinates(p term.Point, least int64) []string {
	n := len(p)
	for n > 1 && p[n-1] == least {
		n--
	}
	numbers := make([]string, n)
	for i := range numbers {
		numbers[i] = strconv.FormatInt(p[i], 10)
	}
	return numbers
}

// Shape writes extents such as "32 × 8".
func Shape(shape term.Point) string { return strings.Join(coordinates(shape, 1), " × ") }

func position(p term.Point, axes int) string {
	numbers := coordinates(p, 0)
	for len(numbers) < axes {
		numbers = append(numbers, "0")
	}
	if len(numbers) == 1 {
		return numbers[0]
	}
	return "(" + strings.Join(numbers, ", ") + ")"
}

// Thread names t by its threadIdx, such as "thread (1, 0)".
func Thread(t witness.Thread) string {
	return "thread " + position(t.Index(), len(coordinates(t.View.Shape, 1)))
}

// ThreadOfBlock is like Thread, and names the block too.
func ThreadOfBlock(t witness.Thread) string {
	return Thread(t) + " of block " + position(t.View.Block, 1)
}

// Element names what t touches in e, such as "tile[0][1]".
func Element(p *check.Pass, e *simt.Event, t witness.Thread) string {
	array, offset := e.Array, t.Value(e.Offset)
	if array.Presumed {
		return p.Words.Code(e.Node)
	}
	name, elem := strings.TrimPrefix(array.Name, "::"), devflow.ArrayType(array)
	for range max(len(array.Extents), 1) {
		elem = elem.Element()
	}
	isAddress := devflow.TypeOf(e) != nil && devflow.TypeOf(e).Kind == sema.Array
	switch plain := e.Pointer != nil && !e.Offset.Has(term.Opaque); {
	case isAddress && int64(elem.Size) != e.Size && !array.Scalar:
		return fmt.Sprintf("byte %d of %s", offset, name) // PTX gives an address, and no element
	case plain && (array.Dynamic || devflow.ArrayType(array).Kind == sema.Struct ||
		elem.Size != 0 && int64(elem.Size) != e.Size) && !e.Base.Has(term.Threads):
		return fmt.Sprintf("%s[%d]", p.Words.Code(e.Pointer), (offset-t.Value(e.Base))/e.Size)
	case e.Offset.Has(term.Data|term.UniformLoad|term.UnknownArg) && offset != 0 && len(array.Extents) > 0,
		devflow.ArrayType(array).Kind == sema.Struct:
		if !e.Offset.Has(term.Threads) {
			return p.Words.Code(e.Node)
		}
		return "an element of " + name
	case !devflow.ArrayType(array).IsAddress() && !array.Dynamic:
		return name
	case !array.Shared && elem.Kind == sema.Vector && int64(elem.Size) > e.Size:
		return fmt.Sprintf("%s[%d]", name, offset/int64(elem.Size))
	case elem.Size != 0 && int64(elem.Size) != e.Size || elem.Kind == sema.Struct && elem != devflow.TypeOf(e) ||
		elem.Kind == sema.Unknown:
		if !e.Offset.Has(term.Threads|term.Blocks) && e.Iteration == nil {
			return p.Words.Code(e.Node)
		}
		return fmt.Sprintf("byte %d of %s", offset, name)
	}
	n, subscripts := offset/e.Size, ""
	for i := len(array.Extents) - 1; i > 0; i-- {
		extent := max(t.Value(array.Extents[i]), 1)
		n, subscripts = n/extent, fmt.Sprintf("[%d]%s", n%extent, subscripts)
	}
	return fmt.Sprintf("%s[%d]%s", name, n, subscripts)
}

// Verb returns "read", "write" or "update".
func Verb(e *simt.Event) string {
	return [...]string{simt.Read: "read", simt.Write: "write", simt.Atomic: "update"}[e.Kind]
}

// Given describes the values that the terms' unknown arguments have for t, such as " when n is 257". It may be "".
func Given(t witness.Thread, terms ...*term.Term) string {
	var values []string
	for _, x := range terms {
		for _, unknown := range x.Unknowns() {
			value := fmt.Sprintf("%s is %d", strings.TrimPrefix(unknown.Name, "::"), t.Value(unknown))
			if unknown.Has(term.UnknownArg) && unknown.Op == term.Symbol && unknown.Hi > 1 &&
				!strings.Contains(value, term.Unnamed) && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	if len(values) == 0 {
		return ""
	}
	return " when " + strings.Join(values, " and ")
}

// Test returns the comparison or other code that gave a test, or nil.
func Test(test *term.Term) syntax.Node {
	if test == nil {
		return nil
	}
	if test.Op == term.Not {
		test = test.X
	}
	return test.Node
}
