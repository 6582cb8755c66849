package embedded

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A launch is a call that starts a kernel.
type launch struct {
	call   *syntax.Call
	kernel string
	// Any of these may be nil.
	grid, block, shared syntax.Expr
	// args is nil unless they are all known.
	args []syntax.Expr
	// ranks gives, for each array that a Numba kernel takes, the number of extents that it is given too.
	// It is nil for C.
	ranks []int
}

// findLaunches gives each source the launches of its kernels, through CuPy or PyCUDA. The sources are known by the
// calls that compile them.
func findLaunches(info *sema.Info, sources map[*syntax.Call]*source) {
	for _, call := range info.Calls {
		compiler, name := kernelOf(info, call.Fun)
		s := sources[compiler]
		kernel, whole := info.Text(name)
		if s == nil || !whole {
			continue
		}
		l, call := &launch{call: call, kernel: kernel}, info.Unpacked(call)
		if sema.Within(info.Path(compiler.Fun), "cupy") {
			l.grid, l.block, l.shared = call.Arg(0, "grid"), call.Arg(1, "block"), call.Keyword("shared_mem")
			l.args = info.Items(call.Arg(2, "args"))
		} else {
			l.grid, l.block, l.shared = call.Keyword("grid"), call.Keyword("block"), call.Keyword("shared")
			l.args = call.Positional()
		}
		if !call.Unpacks() && l.block != nil {
			s.launches = append(s.launches, l)
		}
	}
}

// kernelOf returns the call that compiled the kernel which x is, and the kernel's name. Both may be nil.
func kernelOf(info *sema.Info, x syntax.Expr) (compiler *syntax.Call, name syntax.Expr) {
	entry, _ := info.Value(x).(*syntax.Subscript)
	if entry != nil { // of a dictionary that is made from the kernels' names
		each, _ := info.Value(entry.X).(*syntax.Comprehension)
		if each != nil && each.Key != nil {
			x, info = each.Elem, info.With(info.Reaching(each.Key).At, entry.Index)
		}
	}
	made, _ := info.Value(x).(*syntax.Call)
	if made == nil {
		return nil, nil
	}
	if info.FuncOf(made.Fun) != nil { // one that compiles it on first use
		result, _ := info.Value(sema.Result(info.FuncOf(made.Fun).Decl)).(*syntax.Call)
		made = cmp.Or(result, made)
	}
	if info.Path(made.Fun) == "cupy.RawKernel" {
		return made, info.Value(made.Arg(1, "name"))
	}
	module, method := made.Method()
	if method == "get_function" {
		return info.CallOf(module, "cupy.RawModule", "pycuda.compiler.SourceModule"), info.Value(made.Arg(0, "name"))
	}
	return nil, nil
}

// writeLaunches adds a function for each launch, up to a limit.
func (w *writer) writeLaunches(p *check.Pass, launches []*launch) {
	const maxLaunches, maxBytes = 200, 1 << 20
	start := w.Len()
	for i, l := range launches {
		if i == maxLaunches || w.Len()-start > maxBytes {
			p.Out.Limit("A kernel has too many launches from Python, and the later ones were not checked.")
			return
		}
		views := p.Under(l.call)
		if len(views) != 1 {
			views = []*sema.Info{p.Info}
		}
		l.write(w, views[0].Through(l.call.Fun, l.grid, l.block, l.shared))
	}
}

// write adds a C++ function that makes the same launch. What Python leaves open is a parameter of it.
func (l *launch) write(w *writer, info *sema.Info) {
	n := &numbers{Info: info, declared: map[string]bool{}, names: map[syntax.Node]string{}, uses: map[string]int{}}
	n.threads = [...]*sema.Object{info.ObjectOf(l.grid), info.ObjectOf(l.block)}
	grid, block, shared := n.dimensions(l.grid), n.dimensions(l.block), "0"
	if l.shared != nil {
		shared = n.integer(l.shared)
	}
	var body, args []string
	for i, arg := range l.args {
		setUp, passed := l.argument(n, i, arg)
		body, args = append(body, setUp), append(args, passed)
	}
	if l.args == nil {
		args = []string{"unseen()"}
	}
	tests := n.remainders(l.call)
	w.put(fmt.Sprintf("\nvoid launch%d(%s) {\n", w.Len(), strings.Join(n.params, ", ")), l.call)
	w.put(tests+strings.Join(body, ""), l.call)
	w.put(l.kernel, l.call.Fun)
	w.put("<<<", l.call.Fun)
	w.put(grid, cmp.Or(l.grid, l.call.Fun))
	w.put(", ", l.call.Fun)
	w.put(block, l.block)
	w.put(", ", l.call.Fun)
	w.put(shared, cmp.Or(l.shared, l.call.Fun))
	w.put(">>>("+strings.Join(args, ", ")+");\n}\n", l.call)
}

// argument returns the statements that make the i-th argument, and the code that passes it.
func (l *launch) argument(n *numbers, i int, arg syntax.Expr) (setUp, passed string) {
	array := arrays.Of(n.Info, arg)
	_, bytes, typed := arrays.Number(array.Type)
	rank, passedRank := len(array.Shape), 0
	if l.ranks != nil {
		bytes, typed, passedRank = numbaElementSize, true, l.ranks[i]
	}
	if passedRank == 0 && (l.ranks != nil || !array.Known) {
		return "", n.integer(arg)
	}
	name := n.identifier(arg)
	passed = name
	for axis := range passedRank {
		passed += ", " + n.extent(arg, axis, passedRank)
	}
	// An array that is given twice is one, and one of unknown size has no end to pass.
	isSized := typed && rank > 0 && !slices.Contains(array.Shape, nil) && array.IsDense() &&
		(passedRank == 0 || passedRank == rank)
	switch {
	case !isSized:
		n.param("void*", name)
	case !n.declared[name]:
		n.declared[name] = true
		size := fmt.Sprintf("%s * %dul", n.count(arg), bytes)
		setUp = fmt.Sprintf("void* %s;\ncudaMalloc(&%[1]s, %s);\nunseen(%[1]s);\n", name, size)
	}
	return setUp, passed
}
