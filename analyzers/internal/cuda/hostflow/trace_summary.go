package hostflow

import (
	"cmp"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// A traceSummary is what one trace says about the file as a whole. Only the Program joins
// summaries, so that a trace cannot see what another has written.
type traceSummary struct {
	uses map[*Storage]*StorageUse
	// filled lists the globals and members that were given resources, in order.
	filled   []*Storage
	statuses map[*syntax.Call]*StatusUse
	// followed lists the functions that calls were followed into, and lambdas those that the function defines.
	followed, lambdas []*sema.Func
	// Truncated is true if the budget ran out, and the rest of the function is missing. Abridged is
	// true if it ran short, so that calls which use CUDA were not followed, or loops were run only once.
	Truncated, Abridged bool
	// steps counts the nodes that were evaluated.
	steps int
	// instances holds the traces of the function's explicit instantiations, if it takes those to bind its launches.
	instances []*Trace
	// own caches OwnCalls, and launches Launches.
	own, launches []*Call
	// settled is true once the blocks that were read from globals and members have been told what they are.
	settled bool
}

// notes returns what the trace has done to storage.
func (in *interpreter) notes(storage *Storage) *StorageUse { return entry(&in.trace.uses, storage) }

// statusUse returns what the trace has done with call's status.
func (in *interpreter) statusUse(call *syntax.Call) *StatusUse {
	return entry(&in.trace.statuses, call)
}

// entry returns the value of key in *m, and makes either if it is missing.
func entry[K comparable, V any](m *map[K]*V, key K) *V {
	v := (*m)[key]
	if v == nil {
		if *m == nil {
			*m = map[K]*V{}
		}
		v = new(V)
		(*m)[key] = v
	}
	return v
}

// reset forgets what the summaries have said.
func (p *Program) reset() {
	p.Traces, p.Storages = nil, nil
	clear(p.statuses)
	clear(p.called)
	for _, storage := range p.storages {
		storage.StorageUse = StorageUse{Mixed: storage.initialised}
	}
}

// enter adds a trace, with all that its summary says.
func (p *Program) enter(t *Trace) {
	p.Traces = append(p.Traces, t)
	for _, storage := range t.filled {
		if len(storage.Blocks) == 0 {
			p.Storages = append(p.Storages, storage)
		}
	}
	for storage, notes := range t.uses {
		storage.add(notes)
	}
	for call, use := range t.statuses {
		p.statuses[call] = p.statuses[call].with(use)
	}
	for _, f := range t.followed {
		p.called[f] = true
	}
}

// with returns what u, which may be nil, and a later use say together.
func (u *StatusUse) with(later *StatusUse) *StatusUse {
	if u == nil {
		return later
	}
	both := *u
	both.Variable, both.Read = cmp.Or(u.Variable, later.Variable), u.Read || later.Read
	if u.Overwrite == nil {
		both.Overwrite, both.LostEachIteration = later.Overwrite, later.LostEachIteration && !u.loaded
	}
	both.loaded = u.loaded || later.loaded
	return &both
}

// settle tells the blocks that were read from each storage what they are. It returns
// false if it had to drop a trace that was once told otherwise.
func (p *Program) settle() bool {
	for _, storage := range p.Storages {
		storage.kind = storage.commonKind()
	}
	ok := true
	for _, t := range p.Traces {
		for storage, notes := range t.uses {
			if !t.settled {
				notes.tell(storage.kind)
			} else if notes.kind != storage.kind && len(notes.readers) > 0 {
				delete(p.traced, t.Func)
				ok = false
			}
		}
		t.settled = true
	}
	return ok
}
