package devflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A copyTracker follows asynchronous copies. A copy may touch shared memory at any time from its start to the wait
// that completes it, so its access is recorded at both, and after each barrier between them.
//
// A commit or a wait counts for all threads, whatever its guard. That only ends a copy sooner.
type copyTracker struct {
	m *machine
	// Plain and bulk copies have groups of their own. Signalled copies end at an mbarrier.
	plain, bulk, signalled copyQueue
	// latest is the length of the trace at the last start, commit or wait.
	latest int
	// waited is true after code that may wait at an mbarrier.
	waited bool
}

// A copyQueue holds the copies in flight, oldest first.
type copyQueue struct {
	copies  []asyncCopy
	commits int64
}

type asyncCopy struct {
	kind  simt.Kind
	place place
	guard *term.Term
	// group counts the commits before the copy.
	group int64
}

func (t *copyTracker) start(q *copyQueue, kind simt.Kind, p place) {
	const mostInFlight = 64 // bounds the accesses that each barrier adds
	c := asyncCopy{kind, p, t.m.guard, q.commits}
	t.record(c)
	t.latest = len(t.m.trace.Events)
	// Other warps may wait for a signalled copy in code that comes before it.
	awaitedEarlier := q == &t.signalled && t.waited
	if len(q.copies) < mostInFlight && !awaitedEarlier {
		q.copies = append(q.copies, c)
	}
}

func (t *copyTracker) commit(q *copyQueue) {
	q.commits++
	t.latest = len(t.m.trace.Events)
}

// wait completes all groups but the last few. If their number is not known, the copies are no longer followed.
func (t *copyTracker) wait(q *copyQueue, left *term.Term) {
	n, known := left.Value()
	q.copies = slices.DeleteFunc(q.copies, func(c asyncCopy) bool {
		done := c.group < q.commits-n
		if known && done {
			t.record(c)
		}
		return done || !known
	})
	t.latest = len(t.m.trace.Events)
}

// record adds a copy's access for those of its threads that run the current code.
func (t *copyTracker) record(c asyncCopy) {
	entry := t.m.guard
	t.m.guard = t.m.terms.Both(entry, t.m.terms.Since(entry, c.guard))
	t.m.memory.access(c.kind, c.place, t.m.terms.Unknown(0, nil)).Async = true
	t.m.guard = entry
}

// observe is told of each event. Code that was not seen, or iterations that were not run, may hold a wait.
func (t *copyTracker) observe(e *simt.Event) {
	_, inLoop := e.Node.(*syntax.Loop)
	switch {
	case e.Kind == simt.Barrier:
		for _, c := range slices.Concat(t.plain.copies, t.bulk.copies, t.signalled.copies) {
			t.record(c)
		}
	case e.Kind == simt.Gap && (e.Syncs && e.Clobbers || inLoop && t.latest >= e.Seq-e.Repeats):
		t.plain.copies, t.bulk.copies, t.signalled.copies = nil, nil, nil
		t.waited = t.waited || e.Syncs
	}
}

// sharedBytes returns the place of some bytes at an address, and whether that is known to lie in shared memory.
func (mem *memoryModel) sharedBytes(address value, size int64) (place, bool) {
	const mostBytes = 1 << 18 // more than shared memory holds
	if address.array == nil || !address.array.Shared || size < 1 || size > mostBytes {
		return place{}, false
	}
	bytes := &sema.Type{Kind: sema.Array, Elem: sharedAddressType.Elem, Count: size}
	return place{array: address.array, offset: address.term, typ: bytes}, true
}

// asyncFunction runs a function that wraps one of the instructions for asynchronous copies or specialised warps.
// It returns false, having done nothing, for any other.
func (lib *libraryModel) asyncFunction(x *syntax.Call, name string) (value, bool) {
	copies := &lib.m.copies
	switch {
	case catalog.SharedAddressCasts.Has(name) && len(x.Args) == 1:
		p := lib.m.eval(x.Args[0])
		if p.array != nil && p.array.Shared {
			return lib.sharedAddress(p), true
		}
		lib.m.inliner.escape(p, x)
	case catalog.LaneElections.Has(name) && len(x.Args) == 0:
		return lib.elect(x), true
	case catalog.AsyncCopies.Has(name) && len(x.Args) >= 3:
		lib.copyAsThread(x, lib.m.inliner.places(x.Args))
	case catalog.AlignedSizes.Has(name) && len(x.Args) == 1:
		return lib.m.eval(x.Args[0]), true
	case catalog.PipelineMakers.Has(name) && len(x.Args) == 0:
		return lib.groupValue(group{kind: threadPipeline}), true
	case catalog.PipelineWaits.Has(name) && len(x.Args) == 1 && len(syntax.FinalName(x.Fun).Args) == 1:
		copies.wait(&copies.plain, lib.m.number(syntax.FinalName(x.Fun).Args[0]))
	case catalog.GroupCopies.Has(name) && len(x.Args) == 4:
		lib.copyAsGroup(x)
	case catalog.GroupWaits.Has(name) && len(x.Args) == 1:
		lib.waitAsGroup(x)
	case catalog.BarrierInits.Has(name) && len(x.Args) == 2:
		lib.initBarrier(x)
	case catalog.AsyncCommits.Has(name) && len(x.Args) == 0:
		copies.commit(&copies.plain)
	case catalog.AsyncWaits.Has(name):
		counts := slices.Concat(syntax.FinalName(x.Fun).Args, x.Args)
		if len(counts) != 1 {
			return value{}, false
		}
		copies.wait(&copies.plain, lib.m.number(counts[0]))
	case catalog.LoopPragmas.Has(name):
	case catalog.LaunchDependencies.Has(name):
		lib.m.trace.Fenced = true
	default:
		return value{}, false
	}
	return lib.m.memory.unknown(unknownType), true
}

// copyAsThread starts a copy whose first arguments are its destination, its source and its bytes.
func (lib *libraryModel) copyAsThread(x *syntax.Call, args []place) {
	m := lib.m
	to, size := m.memory.load(args[0]), m.memory.load(args[2]).term
	m.inliner.escape(m.memory.load(args[1]), x)
	p, known := m.memory.sharedBytes(to, size.Lo)
	if !known {
		m.inliner.escape(to, x)
		return
	}
	p.node = x.Args[0]
	m.copies.start(&m.copies.plain, simt.Write, p)
}

// pipelineMethod runs a method of a thread's own pipeline. A wait for the oldest stage is taken to complete them all,
// which only ends a copy sooner.
func (lib *libraryModel) pipelineMethod(name string) value {
	copies := &lib.m.copies
	switch name {
	case "producer_commit":
		copies.commit(&copies.plain)
	case "consumer_wait":
		copies.wait(&copies.plain, lib.m.terms.False)
	}
	return lib.m.memory.unknown(unknownType)
}

// copyAsGroup starts the copy memcpy_async(group, to, from, bytes). Which thread moves which byte is not specified, so
// the first is taken to move them all.
func (lib *libraryModel) copyAsGroup(x *syntax.Call) {
	m, args := lib.m, lib.m.inliner.places(x.Args)
	if args[3].cell != nil && m.memory.load(args[3]).group.kind == threadPipeline {
		lib.copyAsThread(x, args)
		return
	}
	bytes, isFixed := m.memory.load(args[3]).term.Value()
	p, known := m.memory.sharedBytes(m.memory.load(args[1]), bytes)
	if !known || !isFixed || m.memory.load(args[0]).group.kind != blockGroup {
		m.inliner.unseenCall(x, args, true)
		return
	}
	m.inliner.escape(m.memory.load(args[2]), x)
	entry := m.guard
	m.guard = m.terms.Both(entry, m.compare("==", term.Type{}, lib.threadRank(), m.terms.False))
	p.node = x.Args[1]
	m.copies.start(&m.copies.plain, simt.Write, p)
	m.guard = entry
}

func (lib *libraryModel) waitAsGroup(x *syntax.Call) {
	m, args := lib.m, lib.m.inliner.places(x.Args)
	if args[0].cell == nil || m.memory.load(args[0]).group.kind != blockGroup {
		m.inliner.unseenCall(x, args, true)
		return
	}
	m.copies.commit(&m.copies.plain)
	m.copies.wait(&m.copies.plain, m.terms.False)
	lib.barrier(x, x.Ident())
}

// initBarrier runs init(&barrier, count), which only writes the barrier.
func (lib *libraryModel) initBarrier(x *syntax.Call) {
	m, args := lib.m, lib.m.inliner.places(x.Args)
	if args[0].cell != nil && isAddress(args[0]) {
		object := m.memory.deref(m.memory.load(args[0]))
		object.node = x.Args[0]
		if isBarrierObject(object) {
			m.memory.access(simt.Write, object, m.terms.False)
			return
		}
	}
	m.inliner.unseenCall(x, args, true)
}

func isBarrierObject(p place) bool {
	return p.array != nil && p.array.Shared && p.typ.Kind == sema.Opaque && containsAny(p.typ.Name, "barrier")
}

// elect returns true for one lane of each warp. Which one is up to the GPU, so the first stands for it.
func (lib *libraryModel) elect(n syntax.Node) value {
	lib.m.emit(simt.Event{Kind: simt.WarpSync, Node: n, Name: "elect"})
	return value{term: lib.m.compare("==", term.Type{}, lib.lane(), lib.m.terms.False), typ: boolType}
}

func (lib *libraryModel) lane() *term.Term {
	return lib.m.terms.Binary(term.Rem, term.Type{}, lib.threadRank(), lib.m.terms.Const(term.WarpSize))
}
