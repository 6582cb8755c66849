package kernelrun

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/simt"
)

// An Access is one of the summary's accesses, in the host's terms.
type Access struct {
	Kind simt.Kind
	Node syntax.Node
	Type *sema.Type
	// Member is the member of a struct that is accessed, or "".
	Member string
	// Offset counts bytes from the start of the host's block, and Stride those in a Type.
	// End is as in the summary. Each may be unknown.
	Offset, Stride, End poly.Poly
	// Guarded is true unless every thread makes the access. InLoop and Optional are as in the summary.
	Guarded, InLoop, Optional bool
}

// Writes reports whether the access changes memory.
func (a Access) Writes() bool { return a.Kind != simt.Read }

// AccessesTo returns the kernel's accesses to b. Those through one pointer are in order. A nil r has none.
func (r *Run) AccessesTo(b *hostflow.Block) []Access {
	if r == nil || b == nil {
		return nil
	}
	accesses, ok := r.accesses[b]
	if ok {
		return accesses
	}
	for _, p := range r.Summary.Pointers {
		target, ok := r.targetIn(b, p)
		if ok {
			accesses = r.appendAccesses(accesses, p, target)
		}
	}
	if r.accesses == nil {
		r.accesses = map[*hostflow.Block][]Access{}
	}
	r.accesses[b] = accesses
	return accesses
}

// DynamicShared returns the accesses to the shared memory that the launch sizes. The caller must not change them.
func (r *Run) DynamicShared() []Access {
	if r == nil || r.Summary.DynamicShared == nil {
		return nil
	}
	if r.dynamic == nil {
		r.dynamic = r.appendAccesses(nil, r.Summary.DynamicShared, hostflow.Pointer{})
	}
	return r.dynamic
}

// OnlyReads reports whether the kernel is known to leave b as it is.
func (r *Run) OnlyReads(b *hostflow.Block) bool {
	return r.Follows(b) && !slices.ContainsFunc(r.AccessesTo(b), Access.Writes)
}

// Follows reports whether AccessesTo lists all that the kernel does to b.
func (r *Run) Follows(b *hostflow.Block) bool {
	if !r.Complete() || len(r.Summary.Unseen) > 0 {
		return false
	}
	return !slices.ContainsFunc(r.Summary.Pointers, func(p *simt.Pointer) bool {
		_, intoBlock := r.targetIn(b, p)
		return p.Escapes && intoBlock
	})
}

func (r *Run) appendAccesses(accesses []Access, p *simt.Pointer, start hostflow.Pointer) []Access {
	for _, a := range p.Accesses {
		typ := a.Type.(*sema.Type)
		access := Access{
			Kind: a.Kind, Node: a.Node, Type: typ, Member: r.member(a.Node), Stride: r.call.State.SizeOf(typ),
			Guarded: len(a.Guard) > 0, InLoop: a.InLoop, Optional: a.Optional,
		}
		if access.Member == "" {
			access.Member = lastMember(start)
		}
		access.Offset = start.Offset.Add(r.bytes(a.Offset, a.Size, access.Stride))
		access.End = r.bytes(a.End, a.Size, access.Stride)
		accesses = append(accesses, access)
	}
	return accesses
}

// bytes converts the bytes in elements of the given size, which may be a guess, to the host's stride for them.
func (r *Run) bytes(n poly.Poly, size int64, stride poly.Poly) poly.Poly {
	if stride.Is(size) {
		return r.number(n)
	}
	return r.number(n.Div(poly.Const(size))).Mul(stride)
}

// targetIn returns the address in b that p stands for, if there is one.
func (r *Run) targetIn(b *hostflow.Block, p *simt.Pointer) (hostflow.Pointer, bool) {
	for _, target := range r.targets(p) {
		if target.Block == b {
			return target, true
		}
	}
	return hostflow.Pointer{}, false
}

// targets returns the host's addresses that p stands for.
func (r *Run) targets(p *simt.Pointer) (targets []hostflow.Pointer) {
	if o, ok := p.Variable.(*sema.Object); ok {
		return []hostflow.Pointer{r.call.Launch.Variable(o)}
	}
	for _, input := range p.Inputs {
		targets = append(targets, r.input(input).Pointer)
	}
	if p.Holder != nil {
		for _, holder := range r.targets(p.Holder) {
			targets = append(targets, r.loaded(holder, p.Load)...)
		}
	}
	return targets
}

// loaded returns the pointers that the host has stored where load reads, if it starts from holder.
func (r *Run) loaded(holder hostflow.Pointer, load simt.Access) (pointers []hostflow.Pointer) {
	if holder.Block == nil {
		return nil
	}
	member := r.member(load.Node)
	if member == "" {
		holder.Offset = holder.Offset.Add(ForFirstThread(r.number(load.Offset)))
		return []hostflow.Pointer{hostflow.ArgOf(r.call.State.Load(holder)).Pointer}
	}
	for name, stored := range r.call.State.Stored(holder.Block) {
		if name == member {
			pointers = append(pointers, stored)
		}
	}
	return pointers
}

// member returns the name of the member that n is, or is an element of. It is "" if there is none.
func (r *Run) member(n syntax.Node) string {
	x, _ := n.(syntax.Expr)
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Member:
		return x.Name.Ident
	case *syntax.Name:
		o := r.info.Object(x)
		if o != nil && o.Kind == sema.Field {
			return o.Name
		}
	case *syntax.Index:
		if r.info.TypeOf(x.X).Kind == sema.Array {
			return r.member(x.X)
		}
	}
	return ""
}

func lastMember(p hostflow.Pointer) string { return p.Field[strings.LastIndexByte(p.Field, '.')+1:] }

// Conflict returns unfinished work that races with an access by the host at a point, or nil.
func Conflict(p *check.Pass, at *hostflow.Point, pointer hostflow.Pointer, write bool) *hostflow.Call {
	for use := range at.State.Busy(pointer.Block) {
		if !use.Write && !write || !overlaps(at, pointer, write, use) {
			continue
		}
		// A kernel that was not run to its end is taken to use a buffer that it is given, but not each member.
		run := Of(p, use.Call)
		if use.Call.Launch == nil || !run.Complete() && pointer.Field == "" || run.races(pointer, write) {
			return use.Call
		}
	}
	// A kernel can use a __managed__ variable, or a buffer that a struct points to, without being given it.
	work := at.State.Running()
	if work != nil && at.State.Facts(pointer.Block).Use == nil && Of(p, work).races(pointer, write) {
		return work
	}
	return nil
}

// overlaps reports whether the host's access surely lies in the part of the block that use works on.
func overlaps(at *hostflow.Point, pointer hostflow.Pointer, write bool, use *hostflow.Use) bool {
	if !pointer.Offset.Known() {
		return use.Pointer.Whole()
	}
	start := at.State.Initially(pointer.Offset)
	readsOneResult := !write && use.Pointer.Whole() && start.Equal(pointer.Offset) && at.Iteration == nil
	return readsOneResult || start.Equal(use.Pointer.Offset)
}

// races reports whether the kernel writes what pointer points to or, if the host writes, reads it.
func (r *Run) races(pointer hostflow.Pointer, hostWrites bool) bool {
	return slices.ContainsFunc(r.AccessesTo(pointer.Block), func(a Access) bool {
		return (a.Writes() || hostWrites) && a.Member == lastMember(pointer)
	})
}
