package embedded

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// write adds parts in order: strings, which stand for n, and expressions.
func (l *lowering) write(n syntax.Node, parts ...any) {
	for _, part := range parts {
		switch part := part.(type) {
		case string:
			l.put(part, n)
		case syntax.Expr:
			l.expr(part)
		default:
			l.put("unseen()", n)
		}
	}
}

// maxLowered bounds a kernel's C, in bytes. Some operands are written twice, so nesting can double it again and again.
const maxLowered = 1 << 20

func (l *lowering) expr(x syntax.Expr) {
	if l.Len() > maxLowered {
		return
	}
	switch x := x.(type) {
	case *syntax.Paren:
		l.write(x, "(", x.X, ")")
	case *syntax.Literal:
		l.literal(x)
	case *syntax.Name:
		l.name(x)
	case *syntax.Attribute:
		l.attribute(x)
	case *syntax.Subscript:
		l.subscript(x)
	case *syntax.Call:
		l.call(x)
	case *syntax.Binary:
		l.binary(x)
	case *syntax.Unary:
		switch x.Op {
		case "not":
			l.write(x, "!(", x.X, ")")
		case "-", "+", "~":
			l.write(x, x.Op+"(", x.X, ")")
		default:
			l.unseen(x)
		}
	case *syntax.Compare:
		l.compare(x)
	case *syntax.Choice:
		l.write(x, "(", x.Cond, " ? ", x.Then, " : ", x.Else, ")")
	default:
		l.unseen(x)
	}
}

// unseen writes code that may do anything with the variables in x.
func (l *lowering) unseen(x syntax.Expr) {
	var names []string
	for name := range syntax.All[*syntax.Name](x) {
		if l.isLocal(l.ObjectOf(name)) {
			names = append(names, cName(name.Ident))
		}
	}
	l.put("unseen("+strings.Join(names, ", ")+")", x)
}

func (l *lowering) literal(x *syntax.Literal) {
	n, isInteger := l.Int(x)
	f, err := strconv.ParseFloat(x.Text, 64)
	switch {
	case isInteger:
		l.put(strconv.FormatInt(n, 10), x)
	case err == nil:
		l.put(strconv.FormatFloat(f, 'e', -1, 64), x)
	default:
		l.put(unknownName(x.Text), x)
	}
}

// name writes a variable of the kernel's, or the value that one from outside has when the kernel is compiled.
func (l *lowering) name(x *syntax.Name) {
	n, isConstant := l.Int(x)
	switch {
	case l.isLocal(l.ObjectOf(x)):
		l.put(cName(x.Ident), x)
	case isConstant:
		l.put(strconv.FormatInt(n, 10), x)
	default:
		l.put(unknownName(x.Ident), x)
	}
}

func (l *lowering) attribute(x *syntax.Attribute) {
	builtin, isNumba := strings.CutPrefix(l.Path(x), "numba.cuda.")
	switch rank := l.arrays[l.ObjectOf(x.X)]; {
	case isNumba && (strings.Contains(builtin, "Idx.") || strings.Contains(builtin, "Dim.")):
		l.put("(long)"+builtin, x)
	case builtin == "laneid":
		l.put("((threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32)", x)
	case builtin == "warpsize":
		l.put("32", x)
	case x.Name == "size" && rank > 0:
		var factors []string
		for axis := range rank {
			factors = append(factors, l.extentText(x.X, axis))
		}
		l.put("("+strings.Join(factors, " * ")+")", x)
	case l.Path(x) != "":
		l.put(unknownName(l.File.Source(x)), x)
	default:
		l.unseen(x)
	}
}

// extentText returns an array's extent on one axis.
func (l *lowering) extentText(array syntax.Expr, axis int) string {
	o := l.ObjectOf(array)
	if o.Sole().Param != nil {
		return extentName(cName(o.Name), axis, l.arrays[o])
	}
	row := cName(o.Name) + strings.Repeat("[0]", axis)
	return "(long)(sizeof(" + row + ") / sizeof(" + row + "[0]))"
}

func (l *lowering) subscript(x *syntax.Subscript) {
	measured := syntax.Owner(x.X, "shape")
	axis, isConstant := l.Int(x.Index)
	if isConstant && 0 <= axis && int(axis) < l.arrays[l.ObjectOf(measured)] {
		l.put(l.extentText(measured, int(axis)), x)
		return
	}
	array, indexes := split(x)
	l.element(x, array, indexes)
}

// element writes x, which is one element of an array. A view, or an index from the end, counts as unseen.
func (l *lowering) element(x syntax.Node, array syntax.Expr, indexes []syntax.Expr) {
	o := l.ObjectOf(array)
	isPlain := !slices.ContainsFunc(indexes, func(index syntax.Expr) bool {
		_, isSlice := index.(*syntax.Slice)
		return isSlice || index == nil || strings.HasPrefix(l.File.Source(index), "-")
	})
	if len(indexes) == 0 || l.arrays[o] != len(indexes) || !isPlain {
		l.unseen(x)
		return
	}
	l.put(cName(o.Name), x)
	if o.Sole().Param == nil || len(indexes) == 1 {
		for _, index := range indexes {
			l.write(x, "[", index, "]")
		}
		return
	}
	// An argument is a flat pointer, so its indexes are joined in row-major order.
	l.write(x, "["+strings.Repeat("(", len(indexes)-1), "(", indexes[0], ")")
	for axis := 1; axis < len(indexes); axis++ {
		l.write(x, " * "+l.extentText(array, axis)+" + ", "(", indexes[axis], ")", ")")
	}
	l.put("]", x)
}

func (l *lowering) binary(x *syntax.Binary) {
	switch x.Op {
	case "+", "-", "*":
		l.write(x, x.X, " "+x.Op+" ", x.Y)
	case "%":
		if strings.Contains(l.File.Source(l.Value(x.X)), "-") { // Python's remainder has the divisor's sign
			l.write(x, "(", x.X, " % ", x.Y, " + ", x.Y, ") % ", x.Y)
		} else {
			l.write(x, x.X, " % ", x.Y)
		}
	case "//":
		l.write(x, x.X, " / ", x.Y)
	case "<<", ">>", "&", "|", "^": // these bind tighter than comparisons in Python, and looser in C
		l.write(x, "(", x.X, " "+x.Op+" ", x.Y, ")")
	case "and":
		l.write(x, x.X, " && ", x.Y)
	case "or":
		l.write(x, x.X, " || ", x.Y)
	case "/":
		l.write(x, "fdivide(", x.X, ", ", x.Y, ")")
	case "**":
		l.write(x, "pow(", x.X, ", ", x.Y, ")")
	default:
		l.unseen(x)
	}
}

func (l *lowering) compare(x *syntax.Compare) {
	isPythonOnly := func(op string) bool { return strings.HasPrefix(op, "is") || strings.HasSuffix(op, "in") }
	if slices.ContainsFunc(x.Ops, isPythonOnly) {
		l.unseen(x)
		return
	}
	for i, op := range x.Ops {
		if i > 0 {
			l.put(" && ", x)
		}
		l.write(x, x.Operands[i], " "+op+" ", x.Operands[i+1])
	}
}

// gridText returns the C for cuda.grid or cuda.gridsize on one axis, or "" for any other call.
func (l *lowering) gridText(call *syntax.Call, axis int) string {
	switch l.Path(call.Fun) {
	case "numba.cuda.grid":
		return fmt.Sprintf("((long)blockIdx.%c * blockDim.%[1]c + threadIdx.%[1]c)", "xyz"[axis])
	case "numba.cuda.gridsize":
		return fmt.Sprintf("((long)gridDim.%c * blockDim.%[1]c)", "xyz"[axis])
	}
	return ""
}

// intrinsics holds the names in C of Numba's functions that take the same arguments.
var intrinsics = map[string]string{
	"numba.cuda.syncthreads": "__syncthreads", "numba.cuda.syncthreads_count": "__syncthreads_count",
	"numba.cuda.syncthreads_and": "__syncthreads_and", "numba.cuda.syncthreads_or": "__syncthreads_or",
	"numba.cuda.syncwarp": "__syncwarp", "numba.cuda.threadfence": "__threadfence",
	"numba.cuda.shfl_sync": "__shfl_sync", "numba.cuda.shfl_down_sync": "__shfl_down_sync",
	"numba.cuda.shfl_up_sync": "__shfl_up_sync", "numba.cuda.shfl_xor_sync": "__shfl_xor_sync",
	"numba.cuda.ballot_sync": "__ballot_sync", "numba.cuda.cg.this_grid": "this_grid",
	"builtins.min": "min", "builtins.max": "max", "builtins.abs": "abs", "builtins.print": "printf",
	"builtins.int": "(long)", "builtins.float": "(double)", "builtins.round": "round",
}

func (l *lowering) call(x *syntax.Call) {
	path, converts := l.Path(x.Fun), arrays.TypeName(l.Info, x.Fun)
	switch {
	case l.gridText(x, 0) != "" && l.Is(x.Arg(0, ""), 1):
		l.put(l.gridText(x, 0), x)
	case path == "builtins.len" && l.arrays[l.ObjectOf(x.Arg(0, ""))] > 0:
		l.put(l.extentText(x.Arg(0, ""), 0), x)
	case sema.Within(path, "numba.cuda.atomic"):
		l.atomic(x, path)
	case l.canCall(x):
		l.callOf(cName(l.FuncOf(x.Fun).Name), x)
	case intrinsics[path] != "":
		l.callOf(intrinsics[path], x)
	case strings.HasPrefix(converts, "float"):
		l.callOf("(double)", x)
	case converts != "":
		l.callOf("(long)", x)
	case sema.Within(path, "math"):
		l.callOf("__"+strings.TrimPrefix(path, "math."), x)
	default:
		l.unseen(x)
	}
}

// canCall reports whether a call is of a device function that was written, and gives it arrays as it takes them.
func (l *lowering) canCall(x *syntax.Call) bool {
	ranks := l.ranks[l.FuncOf(x.Fun)]
	return ranks != nil && slices.EqualFunc(x.Args, ranks, func(arg syntax.Arg, rank int) bool {
		o := l.ObjectOf(arg.Value)
		return arg.Name == "" && l.arrays[o] == rank && (rank < 2 || o.Sole().Param != nil)
	})
}

// callOf writes a call with x's arguments. An array is followed by its extents.
func (l *lowering) callOf(name string, x *syntax.Call) {
	l.put(name+"(", x)
	for i, arg := range x.Args {
		l.write(x, strings.Repeat(", ", min(i, 1)), arg.Value)
		for axis := range l.arrays[l.ObjectOf(arg.Value)] {
			l.put(", "+l.extentText(arg.Value, axis), x)
		}
	}
	l.put(")", x)
}

// atomic writes a call such as cuda.atomic.add(array, index, value). Others may be locks, and count as unseen.
func (l *lowering) atomic(x *syntax.Call, path string) {
	name := sema.LastName(path)
	if len(x.Positional()) != 3 || !slices.Contains([]string{"add", "sub", "min", "max"}, name) {
		l.write(x, "(__threadfence(), ")
		l.unseen(x)
		l.put(")", x)
		return
	}
	l.put("atomic"+strings.ToUpper(name[:1])+name[1:]+"(&", x)
	l.element(x, x.Arg(0, ""), syntax.Elements(x.Arg(1, "")))
	l.write(x, ", ", x.Arg(2, ""), ")")
}
