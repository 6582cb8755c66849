package witness_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda/devflow/devflowtest"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

// This test generates kernels, each as source and as Go closures. The closures
// are the reference: they share nothing with the analysis but the random choices.

const elements = 64

// A thread is one thread of the reference run.
type thread struct {
	x, y int
	// variables holds the local v, and then the counter of each loop.
	variables [4]int
	// phase counts the barriers that the thread has passed.
	phase   int
	touches []touch
}

// A touch is one access to the shared array.
type touch struct {
	line, element, phase int
	write                bool
}

type flow int

const (
	onward flow = iota
	continued
	returned
)

type expr struct {
	text string
	eval func(*thread) int
}

type generator struct {
	*rand.Rand
	lines []string
}

// A context says what a statement may do where it stands.
type context struct {
	loops, depth int
	// uniform is true where all threads pass, and so may meet at a barrier.
	uniform bool
}

func (g *generator) constant(n int) expr {
	c := g.IntN(n)
	return expr{fmt.Sprint(c), func(*thread) int { return c }}
}

// expr makes a number that is never negative.
func (g *generator) expr(c context, depth int, uniform bool) expr {
	switch choice := g.IntN(9); {
	case choice < 2 && !uniform:
		return expr{"x", func(t *thread) int { return t.x }}
	case choice == 2 && !uniform:
		return [...]expr{
			{"y", func(t *thread) int { return t.y }}, {"v", func(t *thread) int { return t.variables[0] }},
		}[g.IntN(2)]
	case choice < 4 && c.loops > 0:
		i := 1 + g.IntN(c.loops)
		return expr{fmt.Sprint("i", i), func(t *thread) int { return t.variables[i] }}
	case depth == 0:
		return g.constant(40)
	}
	a, b, n := g.expr(c, depth-1, uniform), g.expr(c, depth-1, uniform), 1+g.IntN(8)
	return [...]expr{
		{fmt.Sprintf("(%s + %s)", a.text, b.text), func(t *thread) int { return a.eval(t) + b.eval(t) }},
		{fmt.Sprintf("(%s ^ %s)", a.text, b.text), func(t *thread) int { return a.eval(t) ^ b.eval(t) }},
		{fmt.Sprintf("min(%s, %s)", a.text, b.text), func(t *thread) int { return min(a.eval(t), b.eval(t)) }},
		{fmt.Sprintf("(%s * %d)", a.text, n), func(t *thread) int { return a.eval(t) * n }},
		{fmt.Sprintf("(%s / %d)", a.text, n), func(t *thread) int { return a.eval(t) / n }},
		{fmt.Sprintf("(%s %% %d)", a.text, n), func(t *thread) int { return a.eval(t) % n }},
	}[g.IntN(6)]
}

func (g *generator) test(c context, uniform bool) (string, func(*thread) bool) {
	a, b := g.expr(c, 1, uniform), g.expr(c, 1, true)
	switch g.IntN(4) {
	case 0:
		return a.text + " == " + b.text, func(t *thread) bool { return a.eval(t) == b.eval(t) }
	case 1:
		return a.text + " >= " + b.text, func(t *thread) bool { return a.eval(t) >= b.eval(t) }
	case 2:
		text, other := g.test(c, uniform)
		return fmt.Sprintf("%s < %s || (%s)", a.text, b.text, text), func(t *thread) bool {
			return a.eval(t) < b.eval(t) || other(t)
		}
	}
	return a.text + " < " + b.text, func(t *thread) bool { return a.eval(t) < b.eval(t) }
}

// line adds a line of source, and returns its number.
func (g *generator) line(format string, args ...any) int {
	g.lines = append(g.lines, fmt.Sprintf(format, args...))
	return len(g.lines)
}

func (g *generator) block(c context, n int) func(*thread) flow {
	var list []func(*thread) flow
	for range n {
		list = append(list, g.statement(c))
	}
	return func(t *thread) flow {
		for _, statement := range list {
			f := statement(t)
			if f != onward {
				return f
			}
		}
		return onward
	}
}

func (g *generator) statement(c context) func(*thread) flow {
	switch choice := g.IntN(16); {
	case choice < 4 && c.uniform:
		g.line("__syncthreads();")
		return func(t *thread) flow { t.phase++; return onward }
	case choice < 6 && c.depth < 3:
		return g.branch(c)
	case choice < 8 && c.depth < 3:
		return g.loop(c)
	case choice == 8:
		e := g.expr(c, 2, false)
		g.line("v = %s %% 50;", e.text)
		return func(t *thread) flow { t.variables[0] = e.eval(t) % 50; return onward }
	case choice == 9:
		return g.jump(c)
	}
	index, write := g.expr(c, g.IntN(3), false), g.IntN(3) == 0
	format := "sum += s[%s %% %d];"
	if write {
		format = "s[%s %% %d] = x + 100 * y;"
	}
	line := g.line(format, index.text, elements)
	return func(t *thread) flow {
		t.touches = append(t.touches, touch{line, index.eval(t) % elements, t.phase, write})
		return onward
	}
}

func (g *generator) jump(c context) func(*thread) flow {
	keyword, to := "return", returned
	if c.loops > 0 && g.IntN(4) > 0 {
		keyword, to = "continue", continued
	}
	// Threads may leave the kernel at will, but must not part in a loop that has barriers.
	text, test := g.test(c, to == continued && c.uniform)
	g.line("if (%s) %s;", text, keyword)
	return func(t *thread) flow {
		if test(t) {
			return to
		}
		return onward
	}
}

func (g *generator) branch(c context) func(*thread) flow {
	uniform := g.IntN(3) == 0
	text, test := g.test(c, uniform)
	inner := context{c.loops, c.depth + 1, c.uniform && uniform}
	if c.uniform && !uniform {
		inner.loops = 0 // no continue may part the threads of the loop around
		inner.depth = 3
	}
	g.line("if (%s) {", text)
	then := g.block(inner, 1+g.IntN(2))
	g.line("} else {")
	otherwise := g.block(inner, g.IntN(2))
	g.line("}")
	return func(t *thread) flow {
		if test(t) {
			return then(t)
		}
		return otherwise(t)
	}
}

func (g *generator) loop(c context) func(*thread) flow {
	uniform, i := g.IntN(3) > 0, c.loops+1
	start, end, stride, doubles := g.expr(c, 0, uniform), 1+g.IntN(50), 1+g.IntN(12), g.IntN(4) == 0
	next := fmt.Sprintf("i%d += %d", i, stride)
	if doubles {
		next = fmt.Sprintf("i%d *= 2", i)
	}
	g.line("for (int i%d = 1 + %s; i%[1]d < %[3]d; %s) {", i, start.text, end, next)
	body := g.block(context{i, c.depth + 1, c.uniform && uniform}, 1+g.IntN(4))
	g.line("}")
	return func(t *thread) flow {
		for counter := 1 + start.eval(t); counter < end; {
			t.variables[i] = counter
			if body(t) == returned {
				return returned
			}
			counter += stride
			if doubles {
				counter = 2 * (counter - stride)
			}
		}
		return onward
	}
}

// generate returns a kernel's source, and its threads after they have run.
func generate(seed uint64) (string, []thread) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	shape := [...][2]int{{64, 1}, {16, 4}, {40, 1}}[g.IntN(3)]
	g.line("__global__ void k() { __shared__ int s[%d]; int x = threadIdx.x, y = threadIdx.y, v = x, sum = 0;",
		elements)
	body := g.block(context{uniform: true}, 2+g.IntN(5))
	g.line("} void run() { k<<<1, dim3(%d, %d)>>>(); }", shape[0], shape[1])
	threads := make([]thread, shape[0]*shape[1])
	for i := range threads {
		t := &threads[i]
		t.x, t.y, t.variables[0] = i%shape[0], i/shape[0], i%shape[0]
		body(t)
	}
	return strings.Join(g.lines, "\n"), threads
}

// races reports whether any two threads collide between two barriers.
func races(threads []thread) bool {
	type cell struct{ element, phase int }
	writers := map[cell]int{}
	for i, t := range threads {
		for _, a := range t.touches {
			if a.write {
				writers[cell{a.element, a.phase}] = i
			}
		}
	}
	for i, t := range threads {
		for _, a := range t.touches {
			if writer, ok := writers[cell{a.element, a.phase}]; ok && writer != i {
				return true
			}
		}
	}
	return false
}

// phases returns the phases in which a thread of the reference run does what a witness claims.
func phases(source devflowtest.Source, threads []thread, e *simt.Event, claimed witness.Thread) map[int]bool {
	found := map[int]bool{}
	for _, a := range threads[claimed.Rank].touches {
		if a.line == source.Line(e.Node) && a.write == (e.Kind == simt.Write) &&
			int64(a.element) == claimed.Value(e.Offset)/e.Size {
			found[a.phase] = true
		}
	}
	return found
}

func TestEveryWitnessCollides(t *testing.T) {
	const kernels = 3000
	racy, flagged := 0, 0
	for seed := range uint64(kernels) {
		text, threads := generate(seed)
		source := devflowtest.Read(t, text)
		found := witness.SharedRaces(witness.New(source.Traces[0]))
		for _, r := range found {
			together, second := false, phases(source, threads, r.Second, r.B)
			for phase := range phases(source, threads, r.First, r.A) {
				together = together || second[phase]
			}
			if !together || r.A.Rank == r.B.Rank || r.A.Value(r.First.Offset) != r.B.Value(r.Second.Offset) {
				t.Fatalf("seed %d: thread %d on line %d and thread %d on line %d do not collide in\n%s",
					seed, r.A.Rank, source.Line(r.First.Node), r.B.Rank, source.Line(r.Second.Node), text)
			}
		}
		if races(threads) {
			racy++
			flagged += min(len(found), 1)
		}
	}
	t.Logf("%d of %d kernels race, and %d of those are flagged", racy, kernels, flagged)
	if racy < kernels/5 || flagged < racy*9/10 {
		t.Error("too few races were made, or found, for the test to mean much")
	}
}
