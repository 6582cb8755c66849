package hostflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// An Omission is a pointer in a struct that the main file neither allocates nor releases, though one of its clean-up
// functions releases others.
type Omission struct {
	Member *sema.Object
	// Sibling is the release of another.
	Sibling *Call
}

// IsCleanUp reports whether f is a destructor, or is named for releasing.
func IsCleanUp(f *sema.Func) bool {
	return f.IsDestructor() || catalog.ReleaseWords.Has(f.Name)
}

// Omissions lists them in the order of the clean-up functions, and of their structs' members.
func (p *Program) Omissions() (omissions []Omission) {
	for _, t := range p.Traces {
		if IsCleanUp(t.Func) {
			omissions = append(omissions, p.omittedBy(t)...)
		}
	}
	return omissions
}

func (p *Program) omittedBy(t *Trace) (omissions []Omission) {
	var released []*sema.Object
	seen := map[*sema.Record]bool{}
	for _, call := range t.OwnCalls() {
		arg := call.Arg(catalog.Free)
		if arg == nil || !call.IsCUDA() || call.Frame.Func != t.Func {
			continue
		}
		o := p.ObjectOf(syntax.Uncast(arg.Expr))
		if o == nil || o.Kind != sema.Field || o.Record == nil || slices.Contains(released, o) {
			continue
		}
		released = append(released, o)
		for _, member := range o.Record.Fields {
			if !seen[o.Record] && p.ObjectType(member).Kind == sema.Pointer {
				omissions = append(omissions, Omission{member, call})
			}
		}
		seen[o.Record] = true
	}
	return slices.DeleteFunc(omissions, func(omission Omission) bool {
		storage := p.storages[omission.Member]
		return slices.Contains(released, omission.Member) || storage != nil && len(storage.Blocks) > 0
	})
}
