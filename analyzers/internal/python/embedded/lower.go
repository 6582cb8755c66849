package embedded

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A lowering is a Numba kernel written as CUDA C, one statement to a line. An array argument becomes a pointer and
// its extents. Whatever has no plain counterpart becomes a call of a function that is declared nowhere.
type lowering struct {
	writer
	*sema.Info
	fn *sema.Func
	// ranks holds the number of axes of each parameter of the functions that are written. It is 0 for a number.
	ranks map[*sema.Func][]int
	// arrays holds the same by variable, for parameters and for the kernel's own arrays.
	arrays map[*sema.Object]int
	// declared holds the numbers that have been declared.
	declared map[*sema.Object]bool
	// slots says, for the offset of each line, where code that is inserted there belongs in the Python.
	slots map[int]slot
}

// A slot is the place before a statement, or after it.
type slot struct {
	stmt  syntax.Stmt
	after bool
}

func lower(info *sema.Info, f *sema.Func) *lowering {
	l := &lowering{
		Info: info, ranks: map[*sema.Func][]int{}, arrays: map[*sema.Object]int{}, declared: map[*sema.Object]bool{},
		slots: map[int]slot{},
	}
	l.function(f, "__global__ void ")
	return l
}

// function writes a kernel or a device function, after the device functions that it calls.
func (l *lowering) function(f *sema.Func, head string) {
	l.ranks[f] = nil
	for call := range syntax.All[*syntax.Call](f.Decl) {
		callee := l.FuncOf(call.Fun)
		_, isBegun := l.ranks[callee]
		if callee != nil && !isBegun && l.Decorator(callee, "numba.cuda.jit") != nil {
			l.function(callee, "__device__ auto ")
		}
	}
	l.fn = f
	l.findRanks()
	params, ranks := []string{}, []int{}
	for i, param := range f.Decl.Params {
		name, rank := cName(param.Name.Ident), l.arrays[f.Param(i)]
		ranks, l.declared[f.Param(i)] = append(ranks, rank), true
		switch {
		case !isNumbaKernel(l.Info, f):
			params = append(params, "auto "+name)
		case rank > 0:
			params = append(params, "long *"+name)
		default:
			params = append(params, "long "+name)
		}
		for axis := range rank {
			params = append(params, "long "+extentName(name, axis, rank))
		}
	}
	l.put(head, f.Decl)
	l.put(cName(f.Name), f.Decl.Name)
	l.put("("+strings.Join(params, ", ")+") {\n", f.Decl)
	l.declareLocals()
	l.block(f.Decl.Body, f.Decl)
	l.ranks[f] = ranks
}

func extentName(array string, axis, rank int) string {
	if rank == 1 {
		return array + "_size"
	}
	return fmt.Sprint(array, "_shape", axis)
}

// findRanks works out which parameters are arrays, from how the kernel uses them.
func (l *lowering) findRanks() {
	note := func(x syntax.Expr, rank int) {
		o := l.ObjectOf(x)
		if o.Sole().Param != nil && o.Func == l.fn {
			l.arrays[o] = max(l.arrays[o], rank)
		}
	}
	syntax.Walk(l.fn.Decl, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Subscript:
			array, indexes := split(n)
			note(array, len(indexes))
			const mostAxes = 8
			axis, _ := l.Int(n.Index)
			note(syntax.Owner(n.X, "shape"), int(min(axis, mostAxes))+1)
		case *syntax.Attribute:
			note(n.X, 1)
		case *syntax.Assign:
			note(syntax.Owner(n.Value, "shape"), len(syntax.Elements(n.Targets[0])))
		case *syntax.Call:
			for i, rank := range l.ranks[l.FuncOf(n.Fun)] {
				note(n.Arg(i, ""), rank)
			}
			if l.Path(n.Fun) == "builtins.len" {
				note(n.Arg(0, ""), 1)
			} else if sema.Within(l.Path(n.Fun), "numba.cuda.atomic") && len(n.Args) == 3 {
				note(n.Arg(0, ""), len(syntax.Elements(n.Arg(1, ""))))
			}
		}
		return true
	})
}

// split returns the array in a[i, j] or a[i][j], and the indexes.
func split(x *syntax.Subscript) (array syntax.Expr, indexes []syntax.Expr) {
	array = x.X
	if inner, ok := x.X.(*syntax.Subscript); ok {
		array, indexes = split(inner)
	}
	return array, append(indexes, x.Indexes()...)
}

// declareLocals declares, at the top, the variables that are bound in several places or in an inner block.
func (l *lowering) declareLocals() {
	assignedAtTop := map[syntax.Node]bool{}
	for _, s := range l.fn.Decl.Body {
		if assign, ok := s.(*syntax.Assign); ok {
			assignedAtTop[assign.Targets[0]] = true
		}
	}
	for name := range syntax.All[*syntax.Name](l.fn.Decl) {
		o := l.ObjectOf(name)
		if l.isLocal(o) && !l.declared[o] && !l.isOwnArray(o) && !assignedAtTop[o.Sole().At] {
			l.declared[o] = true
			l.put(l.typeOf(o)+" "+cName(o.Name)+";\n", name)
		}
	}
}

// isLocal reports whether o, which may be nil, is a variable of the kernel's.
func (l *lowering) isLocal(o *sema.Object) bool { return o != nil && o.Func == l.fn }

func (l *lowering) isOwnArray(o *sema.Object) bool {
	return l.CallOf(o.Sole().Value, "numba.cuda.shared.array", "numba.cuda.local.array") != nil
}

// typeOf returns a type that keeps a variable's values: an integer, unless it is given something that is not one.
func (l *lowering) typeOf(o *sema.Object) string {
	isFloat := false
	for _, b := range o.Bindings {
		syntax.Walk(b.Value, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.Literal:
				_, isInteger := l.Int(n)
				isFloat = isFloat || !isInteger
			case *syntax.Binary:
				isFloat = isFloat || n.Op == "/"
			case *syntax.Call:
				isFloat = isFloat || strings.HasPrefix(arrays.TypeName(l.Info, n.Fun), "float")
				return false
			case *syntax.Subscript:
				return false
			}
			return true
		})
	}
	if isFloat {
		return "double"
	}
	return "long"
}

// block writes statements and the brace that closes them.
func (l *lowering) block(list []syntax.Stmt, owner syntax.Node) {
	for _, s := range list {
		l.slots[l.Len()] = slot{stmt: s}
		l.statement(s)
	}
	if len(list) > 0 {
		l.slots[l.Len()] = slot{list[len(list)-1], true}
	}
	l.put("}\n", owner)
}

func (l *lowering) statement(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.ExprStmt:
		if !isDocstring(s) {
			l.write(s, s.X, ";\n")
		}
	case *syntax.Assign:
		l.assignment(s)
	case *syntax.If:
		l.write(s, "if (", s.Cond, ") {\n")
		l.block(s.Body, s)
		if len(s.Else) > 0 {
			l.put("else {\n", s)
			l.block(s.Else, s)
		}
	case *syntax.Loop:
		l.loop(s)
	case *syntax.Simple:
		switch s.Keyword {
		case "return", "break", "continue":
			if len(s.Args) > 0 && !isNumbaKernel(l.Info, l.fn) {
				l.write(s, "return ", s.Args[0], ";\n")
				return
			}
			l.put(s.Keyword+";\n", s)
		case "raise":
			l.put("__trap();\n", s)
		}
	default:
		l.put("goto unseen;\n", s) // the rest is not analysed
	}
}

func (l *lowering) loop(s *syntax.Loop) {
	count := l.CallOf(s.Over, "builtins.range")
	_, isName := s.Target.(*syntax.Name)
	switch {
	case s.Target == nil:
		l.write(s, "while (", s.Over, ") {\n")
	case count == nil || !isName || count.Arg(len(count.Args)-1, "") == nil:
		l.write(s, "while (unseen(", s.Over, ")) {\n")
		l.forget(s.Target)
	case len(count.Args) == 1:
		l.write(s, "for (", s.Target, " = 0; ", s.Target, " < ", count.Arg(0, ""), "; ++", s.Target, ") {\n")
	default:
		var step any = "1"
		test := " < "
		x := count.Arg(2, "")
		if x != nil {
			step = x
			if strings.HasPrefix(l.File.Source(l.Value(x)), "-") {
				test = " > "
			}
		}
		l.write(s, "for (", s.Target, " = ", count.Arg(0, ""), "; ", s.Target, test, count.Arg(1, ""), "; ",
			s.Target, " += ", step, ") {\n")
	}
	l.block(s.Body, s)
	if len(s.Else) > 0 {
		l.put("goto unseen;\n", s)
	}
}

// forget gives unknown values to what a target binds.
func (l *lowering) forget(target syntax.Expr) {
	for _, x := range syntax.Elements(target) {
		l.write(x, x, " = unseen();\n")
	}
}

func (l *lowering) assignment(s *syntax.Assign) {
	target := s.Targets[0]
	o := l.ObjectOf(target)
	_, unpacks := syntax.Unparen(target).(*syntax.Sequence)
	switch {
	case s.Value == nil:
	case len(s.Targets) > 1:
		value := s.Value
		for _, each := range s.Targets {
			l.assignment(&syntax.Assign{Range: s.Range, Targets: []syntax.Expr{each}, Value: value})
			if l.ObjectOf(each) != nil { // the value is worked out once, and may depend on this variable
				value = each
			}
		}
	case unpacks:
		l.unpack(s)
	case o != nil && l.isOwnArray(o):
		l.declareArray(s, o)
	case l.isLocal(o) && !l.declared[o]:
		l.declared[o] = true
		l.write(s, l.typeOf(o)+" ", target, " = ", s.Value, ";\n")
	case slices.Contains([]string{"", "+", "-", "*", "%", "<<", ">>", "&", "|", "^"}, s.Op):
		l.write(s, target, " "+s.Op+"= ", s.Value, ";\n")
	case s.Op == "//":
		l.write(s, target, " /= ", s.Value, ";\n")
	default:
		l.write(s, target, " = ", &syntax.Binary{Range: s.Range, Op: s.Op, X: target, Y: s.Value}, ";\n")
	}
}

// unpack writes an assignment to several variables.
func (l *lowering) unpack(s *syntax.Assign) {
	targets := syntax.Elements(s.Targets[0])
	values := sema.Unpack(s.Value, len(targets))
	measured := syntax.Owner(s.Value, "shape")
	call, _ := s.Value.(*syntax.Call)
	for i, target := range targets {
		switch {
		case call != nil && i < len("xyz") && l.gridText(call, i) != "":
			l.write(s, target, " = ", l.gridText(call, i), ";\n")
		case l.arrays[l.ObjectOf(measured)] == len(targets):
			l.write(s, target, " = ", l.extentText(measured, i), ";\n")
		case values[i] != nil:
			l.write(s, fmt.Sprintf("auto value%d_%d = ", s.Start, i), values[i], ";\n")
		default:
			l.write(s, target, " = unseen(", s.Value, ");\n")
		}
	}
	for i, target := range targets {
		if values[i] != nil {
			l.write(s, target, fmt.Sprintf(" = value%d_%d;\n", s.Start, i))
		}
	}
}

// declareArray writes a shared or a local array.
func (l *lowering) declareArray(s *syntax.Assign, o *sema.Object) {
	call, _ := l.Value(s.Value).(*syntax.Call)
	extents, space := syntax.Elements(l.Value(call.Arg(0, "shape"))), ""
	if strings.Contains(l.Path(call.Fun), "shared") {
		space = "__shared__ "
	}
	_, bytes, known := arrays.Number(arrays.TypeName(l.Info, call.Arg(1, "dtype")))
	if !known {
		bytes = 1
	}
	element := map[int]string{1: "char ", 2: "short ", 4: "int ", 8: "long "}[bytes]
	l.arrays[o] = len(extents)
	if len(extents) > 0 && l.Is(extents[0], 0) {
		l.write(s, "extern "+space+element, s.Targets[0], "[];\n")
		return
	}
	l.write(s, space+element, s.Targets[0])
	for _, extent := range extents {
		l.write(s, "[", extent, "]")
	}
	l.put(";\n", s)
}
