package devflow

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// The hardware's limits on a launch.
const (
	maxThreads = 1024
	maxGridX   = math.MaxInt32
	maxGridYZ  = math.MaxUint16
)

// A host translates the host's numbers at a launch into terms.
type host struct {
	terms   *term.Builder
	state   hostflow.State
	symbols map[*poly.Symbol]*term.Term
	// instances holds values for the host's own template parameters.
	instances map[string]*term.Term
	// defined holds what the symbols that replace computed numbers stand for.
	defined map[*term.Term]*term.Term
	// members holds those that the launch's shape was computed from, by their text, such as "image.cols". A call in
	// between hides from the host's run that the kernel is given the same number.
	members map[string]*term.Term
	// lanes is the size of a warp.
	lanes int64
	// guessesSizeof is true once a type that is not known has been given the size that the kernel's run assumes too.
	guessesSizeof bool
}

func newHost(terms *term.Builder, lanes int64, state hostflow.State, instances map[string]*term.Term) *host {
	return &host{
		terms: terms, state: state, symbols: map[*poly.Symbol]*term.Term{}, instances: instances,
		defined: map[*term.Term]*term.Term{}, lanes: lanes,
	}
}

// term returns nil for a number that is not known.
func (h *host) term(p poly.Poly) *term.Term {
	if !p.Known() {
		return nil
	}
	constant, terms := p.Parts()
	sum := h.terms.False
	for _, t := range terms {
		product := h.terms.Const(t.Coefficient)
		for _, s := range t.Factors {
			factor := h.symbol(s)
			if factor == nil {
				return nil
			}
			product = h.terms.Binary(term.Mul, term.Type{}, product, factor)
		}
		sum = h.terms.Binary(term.Add, term.Type{}, sum, product)
	}
	return h.terms.Binary(term.Add, term.Type{}, sum, h.terms.Const(constant))
}

// bytes is like term, but returns nil for a size that would rest on a guessed sizeof.
func (h *host) bytes(p poly.Poly) *term.Term {
	for root := range h.state.Roots(p) {
		if h.state.About(root).Source == hostflow.Size {
			return nil
		}
	}
	return h.term(p)
}

func (h *host) symbol(s *poly.Symbol) *term.Term {
	t, ok := h.symbols[s]
	if ok {
		return t
	}
	about := h.state.About(s)
	switch r := h.state.Range(poly.Of(s)); {
	case r.Lo == r.Hi:
		t = h.terms.Const(r.Lo)
	case h.instances[s.Name] != nil && r.Lo <= h.instances[s.Name].N && h.instances[s.Name].N <= r.Hi:
		t = h.instances[s.Name]
	case about.Source == hostflow.Elsewhere && h.members[s.Name] != nil && !strings.HasSuffix(s.Name, "()"):
		t = h.members[s.Name]
	case about.Source == hostflow.Named && catalog.WarpSizes.Has(s.Name):
		t = h.terms.Const(h.lanes)
	case about.Source == hostflow.Size:
		t, h.guessesSizeof = h.terms.Const(sema.AssumedSize), true
	case len(h.symbols) > 100:
	case r.Hi <= 0:
	default:
		h.symbols[s] = nil
		meaning := cmp.Or(h.term(h.state.Equal(s)), h.derived(s))
		t = meaning
		// The quotient of two samples would be no fair sample.
		if t == nil || t.Has(term.SizeSensitive) || t.Name == term.Unnamed {
			deps := term.UnknownArg
			if about.Source == hostflow.Named {
				deps |= term.Undeclared
			}
			t = h.terms.Symbol(s.Name, deps, max(r.Lo, 0), min(r.Hi, 1<<40))
			if meaning != nil {
				h.defined[t] = meaning
			}
		}
	}
	h.symbols[s] = t
	return t
}

// noteMembers fills members from the symbols that have been met. It leaves out a name that two of them have.
func (h *host) noteMembers() {
	h.members = map[string]*term.Term{}
	for s, t := range h.symbols {
		_, twice := h.members[s.Name]
		switch {
		case twice:
			h.members[s.Name] = nil
		case h.state.About(s).Source == hostflow.Elsewhere &&
			!containsAny(strings.TrimSuffix(s.Name, "()"), "(", term.Unnamed):
			h.members[s.Name] = t
		}
	}
}

// named returns what the launch has taken for a constant from a header that was not read, or nil.
func (h *host) named(name string) *term.Term {
	for s, t := range h.symbols {
		if s.Name == name && h.state.About(s).Source == hostflow.Named {
			return t
		}
	}
	return nil
}

// derived returns the operation that s stands for, or nil.
func (h *host) derived(s *poly.Symbol) *term.Term {
	about := h.state.About(s)
	op, ok := arithmeticOp(about.Op)
	if !ok {
		return nil
	}
	x, y := h.term(about.X), h.term(about.Y)
	if x == nil || y == nil {
		return nil
	}
	return h.terms.Binary(op, term.Type{}, x, y)
}

// extent returns a block's extent as a constant or a symbol, which the launch's other numbers share.
func (h *host) extent(name string, p poly.Poly) *term.Term {
	trial := newHost(h.terms, h.lanes, h.state, h.instances)
	n := trial.term(p)
	if n != nil && n.Lo == n.Hi && n.Lo >= 1 {
		h.guessesSizeof = h.guessesSizeof || trial.guessesSizeof
		return h.terms.Const(n.Lo)
	}
	s := p.Symbol()
	if s == nil {
		return h.terms.Symbol(name, term.UnknownBlock, 1, maxThreads)
	}
	if h.symbols[s] == nil {
		r := h.state.Range(p).Meet(poly.Interval{Lo: 1, Hi: maxThreads})
		h.symbols[s] = h.terms.Symbol(s.Name, term.UnknownBlock, r.Lo, r.Hi)
	}
	return h.symbols[s]
}

func hasCallers(p *hostflow.Program, launch *hostflow.Call) bool {
	return launch != nil && p.IsCalled(launch.Frame.Root())
}

// bindLaunch gives values to the built-in variables, the template parameters and the parameters.
func (ib *inputBinder) bindLaunch() {
	t, h := ib.m.trace, newHost(ib.m.terms, ib.m.trace.Lanes(), hostflow.State{}, nil)
	ib.host = h
	unknown := hostflow.Int{Poly: poly.Unknown()}
	shape := hostflow.Shape{Dims: [3]hostflow.Int{unknown, unknown, unknown}}
	l := &hostflow.Launch{Grid: shape, Block: shape}
	if LaunchOf(t) != nil {
		l, h.state, h.instances = LaunchOf(t).Launch, LaunchOf(t).State, ib.instances(LaunchOf(t))
		originOf(t).called = hasCallers(ib.m.file.Program, LaunchOf(t))
		t.MayBeMultiple = sync.OnceValue(originOf(t).mayBeMultiple)
	}
	for i, axis := range "xyz" {
		t.Block[i] = h.extent("blockDim."+string(axis), l.Block.Dims[i].Poly)
	}
	for i, axis := range "xyz" {
		t.Grid[i] = h.term(l.Grid.Dims[i].Poly)
		if t.Grid[i] == nil {
			t.Grid[i] = ib.m.terms.Symbol("gridDim."+string(axis), term.UnknownGrid, 1,
				[...]int64{maxGridX, maxGridYZ, maxGridYZ}[i])
		}
	}
	if LaunchOf(t) != nil {
		ib.noteShape(l)
		h.noteMembers()
	}
	bytes := h.bytes(l.Shared.Int())
	if bytes != nil && !bytes.Is(0) {
		ib.m.dynamic.Bytes = bytes
	}
	ib.bindTemplate(h, l)
	bounds := KernelOf(t).Decl.LaunchBounds
	if len(bounds) > 0 {
		n, ok := ib.m.number(bounds[0]).Value()
		if ok && n > 0 {
			t.MaxThreads = min(n, maxThreads)
		}
	}
	ib.bindArguments(l)
	ib.bindInputs()
	t.GuessesSizeof = t.GuessesSizeof || h.guessesSizeof
}

func (ib *inputBinder) bindArguments(l *hostflow.Launch) {
	params := KernelOf(ib.m.trace).Decl.Params
	ib.arguments, ib.sites = map[string]*hostflow.Arg{}, map[*sema.Func]*sema.Instance{}
	lambdas := map[int]*sema.Object{}
	for i, param := range params {
		arg := &hostflow.Arg{}
		if len(l.Args) <= len(params) && i < len(l.Args) {
			arg = &l.Args[i]
		}
		switch o := ib.m.file.Object(param.Name); {
		case o == nil:
		case arg.DeviceLambda() != nil:
			lambdas[i] = o
		default:
			ib.m.memory.define(o, ib.argument(o, arg))
		}
	}
	// Captures come last, so that the parameters keep their names.
	for _, i := range slices.Sorted(maps.Keys(lambdas)) {
		ib.m.memory.define(lambdas[i], ib.hostLambda(l.Args[i].DeviceLambda()))
	}
}

// bindTemplate chooses the kernel's instance, and gives the host's symbols to the parameters that are no constants.
func (ib *inputBinder) bindTemplate(h *host, l *hostflow.Launch) {
	kernel := KernelOf(ib.m.trace)
	ib.m.instance = l.Instance
	if ib.m.instance == nil {
		ib.m.instance = cmp.Or(ib.m.file.ExplicitInstance(kernel), ib.m.file.Generic())
	}
	ib.m.frame.instance = ib.m.instance
	for _, param := range kernel.Decl.Template {
		o := ib.m.file.Object(param.Name)
		if o == nil || o.Kind != sema.ValueParam || ib.m.instance.Argument(o).Constant {
			continue
		}
		v := ib.m.memory.guess(o.Name, ib.m.instance.ObjectType(o))
		n, ok := l.Template(o).(hostflow.Int)
		if ok {
			v.term = cmp.Or(h.term(n.Poly), v.term)
		}
		ib.m.memory.define(o, v)
	}
}

// argument returns the value of a parameter of the trace's own function.
func (ib *inputBinder) argument(o *sema.Object, arg *hostflow.Arg) value {
	typ := ib.m.instance.ObjectType(o)
	if !KernelOf(ib.m.trace).IsKernel() {
		return ib.parameterOfHelper(o, typ)
	}
	v := ib.input(o.Name, o, typ, arg)
	if ib.isNumber(typ, arg) {
		ib.m.trace.Args = append(ib.m.trace.Args, simt.Arg{Name: o.Name, Value: v.term})
	}
	return v
}

// isNumber reports whether arg is an integer. One of an unknown type is, if the launch's shape follows from it.
func (ib *inputBinder) isNumber(typ *sema.Type, arg *hostflow.Arg) bool {
	sizesLaunch := typ.Kind == sema.Opaque && ib.host.symbols[arg.Int().Symbol()] != nil
	return typ.IsInteger() || typ.Kind == sema.Generic && arg.Type != nil && arg.Type.IsInteger() || sizesLaunch
}

// input returns the value that arg gives to o, which is a parameter or a captured variable.
func (ib *inputBinder) input(name string, o *sema.Object, typ *sema.Type, arg *hostflow.Arg) value {
	if isAccessor(typ) {
		return ib.accessor(o, typ, arg)
	}
	v := ib.m.memory.guess(name, typ)
	ib.arguments[name] = arg
	switch {
	case arg.DeviceLambda() != nil:
		return ib.hostLambda(arg.DeviceLambda())
	case v.array != nil:
		memoryOf(v.array).decl = o.Decl
		ib.host.measure(v.array, arg.Pointer)
		v.array = ib.canonical(v.array, arg)
	case ib.isNumber(typ, arg):
		n := ib.host.term(arg.Int())
		if n != nil {
			v.term = n
			if n.Op == term.Const || typ.Kind == sema.Bool {
				v = ib.m.convert(v, typ)
			}
		}
	}
	return v
}

// A buffer is an array with the argument that points to it.
type buffer struct {
	array *simt.Array
	arg   *hostflow.Arg
}

// canonical returns array, or the one that an earlier argument has made of the same address.
func (ib *inputBinder) canonical(array *simt.Array, arg *hostflow.Arg) *simt.Array {
	for _, earlier := range ib.buffers {
		if isOneBuffer(arg, earlier.arg) {
			return earlier.array
		}
	}
	ib.buffers = append(ib.buffers, buffer{array, arg})
	return array
}

// parameterOfHelper returns the value of a parameter of a device function that no kernel is seen to call. If the
// function waits for its block, a pointer to what it may change is taken to lead to memory that the block shares.
func (ib *inputBinder) parameterOfHelper(o *sema.Object, typ *sema.Type) value {
	body := ib.m.reader.bodyOf(KernelOf(ib.m.trace))
	if typ.Kind != sema.Pointer || o.Decl.Type.Const || ib.m.reader.effectsOf(body)&waitsForBlock == 0 {
		return ib.m.memory.unknown(typ)
	}
	array := newArray(o.Name, o.Decl, typ)
	array.Shared, array.Supposed = true, true
	return value{term: ib.m.terms.False, typ: typ, array: array}
}

// measure gives array the size of the memory that p points to, if that is known.
func (h *host) measure(array *simt.Array, p hostflow.Pointer) {
	if p.Block == nil || p.Block.Pitch != nil {
		return
	}
	array.Bytes, array.Advanced = h.bytes(p.Room()), !p.Offset.Is(0)
	if array.Bytes == nil {
		h.measureInElements(array, p.Room())
	}
	if p.Block.Acquirer != nil && p.Block.Space == catalog.Device && p.Field == "" {
		array.Start = h.bytes(p.Offset)
	}
	if p.Whole() {
		array.Origin = p.Block.Origin
	}
}

// measureInElements gives array a size that counts its own elements, whose layout is not known, as the run assumes.
func (h *host) measureInElements(array *simt.Array, room poly.Poly) {
	element := ArrayType(array).Element()
	if !element.Layout().Assumed {
		return
	}
	count := h.bytes(h.state.Quotient(room, h.state.SizeOf(element)))
	if count != nil {
		array.Bytes = h.terms.Binary(term.Mul, term.Type{}, count, h.terms.Const(element.Layout().Size))
		array.Unit = element.String()
	}
}

// member returns the value of a member of an input, such as "params.rows". It is the host's, if the launch gives one.
func (ib *inputBinder) member(name string, typ *sema.Type) value {
	_, met := ib.m.unknowns[name]
	v := ib.m.memory.guess(name, typ)
	root, _, _ := strings.Cut(name, ".")
	if met || ib.arguments[root] == nil {
		return v
	}
	arg, path := ib.arguments[root], name[len(root):]
	given := arg.Member(path)
	if v.array != nil {
		ib.host.measure(v.array, given.Pointer)
	} else if typ.Kind == sema.Integer || typ.Kind == sema.Unknown {
		v.term = cmp.Or(ib.host.term(given.Int()), ib.host.members[ib.memberText(arg.Expr, path)], v.term)
	}
	ib.m.unknowns[name] = v
	return v
}

// memberText returns how the host would write a member of an argument, which may be nil. Path starts with a dot.
func (ib *inputBinder) memberText(arg syntax.Expr, path string) string {
	if arg == nil {
		return ""
	}
	arg = syntax.Uncast(arg)
	if pointer, ok := arg.(*syntax.Unary); ok && pointer.Op == "*" {
		return ib.m.file.Written(pointer.X).Text() + "->" + path[1:]
	}
	return ib.m.file.Written(arg).Text() + path
}
