package embedded

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// numbers writes the host's integers as C. Whatever it cannot follow becomes a parameter.
type numbers struct {
	*sema.Info
	params   []string
	declared map[string]bool
	// names holds the one in C of each value: a binding, or else the code itself. Uses counts the values of each name.
	names map[syntax.Node]string
	uses  map[string]int
	// threads holds the variables that the launch gives as its grid and its block. Either may be nil.
	threads [2]*sema.Object
	// depth is that of the integer that is being written, and steps counts all of them.
	depth, steps int
}

// identifier returns a name in C for x. It is the same for the same code, if that cannot have changed its value.
func (n *numbers) identifier(x syntax.Expr) string {
	value := cmp.Or(n.Reaching(x).At, x)
	if n.names[value] != "" {
		return n.names[value]
	}
	name := strings.ToLower(strings.TrimPrefix(unknownName(n.File.Source(x)), "PY_"))
	if x, ok := x.(*syntax.Name); ok {
		name = x.Ident
	}
	name = cName(name)
	n.names[value] = name + strings.Repeat("_", n.uses[name])
	n.uses[name]++
	return n.names[value]
}

// cName returns a name of Python's as one that C can have.
func cName(name string) string {
	switch name {
	case "auto", "bool", "case", "char", "const", "default", "delete", "do", "double", "enum", "extern", "float",
		"goto", "inline", "int", "long", "new", "operator", "register", "short", "signed", "sizeof", "static",
		"struct", "switch", "template", "this", "union", "unsigned", "void", "half", "threadIdx", "blockIdx",
		"blockDim", "gridDim", "":
		return name + "_"
	}
	if '0' <= name[0] && name[0] <= '9' {
		return "_" + name
	}
	return name
}

// param makes name a parameter of some type, unless it is declared already, and returns it.
func (n *numbers) param(typ, name string) string {
	if !n.declared[name] {
		n.declared[name] = true
		n.params = append(n.params, typ+" "+name)
	}
	return name
}

// dimensions returns a grid or a block, which is 1 if x is nil.
func (n *numbers) dimensions(x syntax.Expr) string {
	extents := n.tuple(x, 0)
	if extents != nil && len(extents) <= 3 {
		return "dim3(" + strings.Join(extents, ", ") + ")"
	}
	switch value := n.Value(x).(type) {
	case nil:
		return "1"
	case *syntax.Literal:
		return n.integer(x)
	case *syntax.Binary:
		if value.Op != "+" && value.Op != "*" || !n.mayBeTuple(value.X) && !n.mayBeTuple(value.Y) {
			return n.integer(x)
		}
	case *syntax.Call:
		text := n.computed(value)
		if text != "" {
			return text
		}
	}
	return n.param("dim3", n.identifier(x)+"_shape")
}

// tuple returns the integers in one that is written out, generated, an array's shape or two such joined, or else nil.
func (n *numbers) tuple(x syntax.Expr, depth int) (extents []string) {
	const deepest = 3
	items := n.Items(x)
	switch value := n.Value(x).(type) {
	case *syntax.Call:
		return n.generated(value)
	case *syntax.Attribute:
		if value.Name == "shape" && !slices.Contains(arrays.Extents(n.Info, x), nil) {
			items = arrays.Extents(n.Info, x)
		}
	case *syntax.Binary:
		if value.Op == "+" && depth < deepest && n.mayBeTuple(value.Y) {
			first, rest := n.tuple(value.X, depth+1), n.tuple(value.Y, depth+1)
			if first != nil && rest != nil {
				return append(first, rest...)
			}
		}
	}
	for _, item := range items {
		extents = append(extents, n.integer(item))
	}
	return extents
}

// generated returns the extents that tuple(f(size, step) for size, step in zip(shape, block)) has, or nil.
func (n *numbers) generated(call *syntax.Call) (extents []string) {
	each, _ := syntax.Unparen(call.Arg(0, "")).(*syntax.Comprehension)
	if each == nil || n.Path(call.Fun) != "builtins.tuple" || len(each.Loops) != 1 || each.Conds != nil {
		return nil
	}
	targets, lists := syntax.Elements(each.Loops[0].Target), []syntax.Expr{each.Loops[0].Over}
	zip := n.CallOf(lists[0], "builtins.zip")
	if zip != nil {
		lists = zip.Positional()
	}
	if len(lists) != len(targets) {
		return nil
	}
	outer := n.Info
	defer func() { n.Info = outer }()
	for axis := range arrays.Extents(outer, lists[0]) {
		n.Info = outer
		for i, list := range lists {
			items := arrays.Extents(outer, list)
			if axis >= len(items) || items[axis] == nil || outer.ObjectOf(targets[i]).Sole().At == nil {
				return nil
			}
			n.Info = n.With(targets[i], items[axis])
		}
		extents = append(extents, n.integer(each.Elem))
	}
	return extents
}

func (n *numbers) mayBeTuple(x syntax.Expr) bool {
	_, isTuple := n.Value(x).(*syntax.Sequence)
	return isTuple
}

func (n *numbers) integer(x syntax.Expr) string {
	const deepest, mostSteps = 12, 2000
	n.steps++
	n.depth++
	defer func() { n.depth-- }()
	text := ""
	if n.depth <= deepest && n.steps <= mostSteps {
		text = n.computed(n.Value(x))
	}
	if text == "" {
		return n.param("long", n.identifier(x))
	}
	return text
}

// computed returns the C for an operation, or "".
func (n *numbers) computed(x syntax.Expr) string {
	switch m := arrays.MeasureOf(n.Info, x); {
	case m.Quantity == arrays.Count:
		return n.count(m.Array)
	case m.Quantity == arrays.Extent && m.Axis >= 0:
		return n.extent(m.Array, m.Axis, m.Rank)
	}
	switch x := x.(type) {
	case *syntax.Binary:
		left, _ := n.Int(x.X) // C divides a negative number otherwise
		if left >= 0 && slices.Contains([]string{"+", "-", "*", "//", "%", "<<", ">>"}, x.Op) {
			return "(" + n.integer(x.X) + " " + strings.Replace(x.Op, "//", "/", 1) + " " + n.integer(x.Y) + ")"
		}
	case *syntax.Call:
		text := n.rounding(x)
		if text != "" {
			return text
		}
	case *syntax.Attribute:
		if x.Name == "itemsize" {
			return n.itemSize(x)
		}
	}
	constant, ok := n.Int(x)
	if ok {
		return strconv.FormatInt(constant, 10)
	}
	return ""
}

// itemSize returns the bytes of an element for a.itemsize or dtype(t).itemsize, or "".
func (n *numbers) itemSize(x *syntax.Attribute) string {
	name := arrays.Of(n.Info, x.X).Type
	made := n.CallOf(x.X, "numpy.dtype", "cupy.dtype")
	if made != nil {
		name = arrays.TypeName(n.Info, made.Arg(0, "dtype"))
	}
	_, bytes, isKnown := arrays.Number(name)
	if !isKnown {
		return ""
	}
	return strconv.Itoa(bytes)
}

// rounding returns the C for a call that gives an integer, or "".
func (n *numbers) rounding(call *syntax.Call) string {
	path, x, y := n.Path(call.Fun), call.Arg(0, ""), call.Arg(1, "")
	q, isQuotient := n.QuotientOf(call)
	switch name := sema.LastName(path); {
	case x == nil:
	case isQuotient && q.Up:
		return fmt.Sprintf("((%s + %s - 1) / %[2]s)", n.integer(q.Size), n.integer(q.Step))
	case isQuotient:
		return fmt.Sprintf("(%s / %s)", n.integer(q.Size), n.integer(q.Step))
	case name == "int" || strings.Contains(arrays.TypeName(n.Info, call.Fun), "int"):
		return n.integer(x)
	case (path == "builtins.min" || path == "builtins.max") && len(call.Args) == 2 && y != nil:
		return fmt.Sprintf("%s(%s, %s)", name, n.integer(x), n.integer(y))
	}
	return ""
}

// extent returns an array's on one axis. Rank is its number of axes, or 0 if that is not known.
func (n *numbers) extent(array syntax.Expr, axis, rank int) string {
	shape := arrays.Of(n.Info, array).Shape
	if axis < len(shape) && shape[axis] != nil && !n.hasSpare(shape[axis]) {
		return n.integer(shape[axis])
	}
	name := n.identifier(n.model(array))
	// The first axis of an array may be its only one.
	if axis == 0 && rank <= 1 && (rank == 1 || !n.declared[name+"_shape1"]) {
		return n.param("long", name+"_size")
	}
	if axis == 0 && n.declared[name+"_size"] {
		return name + "_size"
	}
	return n.param("long", name+"_shape"+strconv.Itoa(axis))
}

// model returns the array that one has its shape from, which may be itself.
func (n *numbers) model(array syntax.Expr) syntax.Expr {
	return cmp.Or(arrays.Of(n.Info, array).Model, array)
}

// hasSpare reports whether an extent is written as the launch's own count and a few more, which are meant to be left.
func (n *numbers) hasSpare(extent syntax.Expr) bool {
	sum, _ := n.Value(extent).(*syntax.Binary)
	if sum == nil || sum.Op != "+" {
		return false
	}
	_, isConstant := sum.Y.(*syntax.Literal)
	return isConstant && n.ObjectOf(sum.X) != nil && slices.Contains(n.threads[:], n.ObjectOf(sum.X))
}

// count returns the number of an array's elements.
func (n *numbers) count(array syntax.Expr) string {
	shape := arrays.Of(n.Info, array).Shape
	if len(shape) == 0 {
		return n.param("long", n.identifier(n.model(array))+"_size")
	}
	var factors []string
	for axis := range shape {
		factors = append(factors, n.extent(array, axis, len(shape)))
	}
	return "(" + strings.Join(factors, " * ") + ")"
}

// remainders returns a test for each remainder that the code around a launch takes, since it may be making sure that
// a size is a multiple.
func (n *numbers) remainders(launch syntax.Node) string {
	var tests strings.Builder
	around := n.CodeAround(launch)
	syntax.Walk(around, func(x syntax.Node) bool {
		if test, ok := x.(*syntax.Compare); ok {
			rest, ok := syntax.Unparen(test.Operands[0]).(*syntax.Binary)
			if ok && rest.Op == "%" {
				fmt.Fprintf(&tests, "if (%s != 0) return;\n", n.computed(rest))
			}
		}
		_, isFunc := x.(*syntax.Func)
		return x == around || !isFunc
	})
	return tests.String()
}
