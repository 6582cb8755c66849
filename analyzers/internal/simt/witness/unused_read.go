package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file finds the threads that drop a value which they have read, as all but one do with a reduction's result.

// A reading is a read by the threads of one view.
type reading struct {
	read *simt.Event
	view *term.View
}

// dropsRead reports whether r's reader makes no use of the value, though other threads do.
func (c *collider) dropsRead(r *Race) bool {
	read, reader := r.First, r.A
	if read.Kind != simt.Read {
		read, reader = r.Second, r.B
	}
	if read.Kind != simt.Read || !c.k.Trace.IsKernel || c.k.Trace.Incomplete {
		return false
	}
	key := reading{read, reader.View}
	if c.users[key] == nil {
		c.users[key] = c.k.usersOf(key)
	}
	users := c.users[key]
	return !users[reader.Rank] && slices.Contains(users, true)
}

// usersOf says of each thread whether the value that it reads may reach an effect, its own or another lane's.
func (k *Kernel) usersOf(r reading) []bool {
	users := make([]bool, r.view.Size())
	for _, e := range slices.Concat(k.Trace.Events[r.read.Seq+1:], k.Trace.Presumed) {
		isUnseen := e.Kind == simt.Gap && e.Clobbers && e.Value == nil
		if e.Kind == simt.WarpSync || !isUnseen && !dependsOn(e, r.read.Value) {
			continue
		}
		shared := k.sharedAmong(e, len(users))
		for rank := range users {
			if !users[rank] && mayRun(Thread{r.view, rank}, e) {
				for i := rank - rank%shared; i < min(rank-rank%shared+shared, len(users)); i++ {
					users[i] = true
				}
			}
		}
		if !slices.Contains(users, false) {
			break
		}
	}
	return users
}

func dependsOn(e *simt.Event, value *term.Term) bool {
	return e.Value.Contains(value) || e.Offset.Contains(value) || e.Guard.Contains(value)
}

// sharedAmong returns how many neighbouring threads of a block may have had a part in what one of them uses in e.
func (k *Kernel) sharedAmong(e *simt.Event, threads int) int {
	isExchanged := func(t *term.Term) bool { return t != nil && t.Has(term.Exchanged) }
	switch {
	case e.Kind == simt.Collective:
		return threads
	case isExchanged(e.Value) || isExchanged(e.Offset) || isExchanged(e.Guard):
		return int(k.Trace.Lanes())
	}
	return 1
}

// mayRun reports whether t runs e for some sizes and some data.
func mayRun(t Thread, e *simt.Event) bool {
	return !anyConjunct(e.Guard, func(test *term.Term) bool {
		isFixed := !test.Has(term.Free|term.Blocks|term.UnknownGrid) && t.View.Of(test) != nil
		return isFixed && t.Value(test) == 0
	})
}
