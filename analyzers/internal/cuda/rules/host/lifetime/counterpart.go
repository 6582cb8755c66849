package lifetime

import (
	"slices"
	"strings"
	"unicode"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/ownership"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// This file finds the function that should release a member or a global.

// counterpart returns the function that should release d. It returns nil if there is none, or if one of those that
// clean up could release it in a way that does not name it.
func (d deposit) counterpart(p *check.Pass, trace *hostflow.Trace) (found *sema.Func) {
	acquirer := trace.Func
	for _, f := range p.Info.Funcs {
		if f == acquirer || !d.isUndoneBy(p, f, trace) {
			continue
		}
		u := usageIn(p, d.place, f.Decl)
		if len(u.loans) > 0 || p.Tree.MentionsIn(f.Decl, "cudaDeviceReset") || d.mayDelegate(p, f, acquirer) {
			return nil
		}
		if d.fallsTo(p, f) && (found == nil || len(u.resets) > 0) {
			found = f
		}
	}
	return found
}

// isUndoneBy reports whether f is a clean-up for the function that made d. It is named as one, releases d's siblings,
// or empties d's place.
func (d deposit) isUndoneBy(p *check.Pass, f *sema.Func, trace *hostflow.Trace) bool {
	isNamed := f.Record == trace.Func.Record && undoes(f, trace.Func) && !takesBuffer(p, f)
	return isNamed || d.hasSiblingsReleasedBy(p, f, trace) || d.isDroppedBy(p, f)
}

// takesBuffer reports whether f is given a pointer to plain memory, which is then what it releases.
func takesBuffer(p *check.Pass, f *sema.Func) bool {
	return slices.ContainsFunc(f.Decl.Params, func(v *syntax.Var) bool {
		t := p.Info.TypeOf(v.Type)
		return t.Kind == sema.Pointer && (t.Elem.IsNumber() || t.Elem.Kind == sema.Void)
	})
}

// isDroppedBy reports whether f sets d's place to null, and is a clean-up or first tests that there is something.
func (d deposit) isDroppedBy(p *check.Pass, f *sema.Func) bool {
	return slices.ContainsFunc(check.PerFunc(p, f, findNullings), func(reset *syntax.Assign) bool {
		o := variableAt(p, reset.X)
		return o != nil && isSame(o, d.place) && (hostflow.IsCleanUp(f) || guardOf(p, reset, o) != nil)
	})
}

// fallsTo reports whether it is for the clean-up f to release d. A destructor may leave an inherited member to its
// base class, and a function that allocates is no mere clean-up.
func (d deposit) fallsTo(p *check.Pass, f *sema.Func) bool {
	mayBeInherited := f.IsDestructor() && f.Record != nil && mayHaveBases(f.Record) &&
		(d.place.Record != f.Record || d.place.Decl == nil)
	return (!mayBeInherited || p.Tree.MentionsIn(f.Decl, d.place.Name)) &&
		!p.Tree.MentionsIn(f.Decl, d.call.Name)
}

// wordsOf splits a name at its underscores, and before each capital that follows a small letter or a digit.
func wordsOf(name string) []string {
	var b strings.Builder
	previous := '_'
	for _, r := range name {
		if unicode.IsUpper(r) && !unicode.IsUpper(previous) {
			b.WriteByte('_')
		}
		b.WriteRune(r)
		previous = r
	}
	return strings.FieldsFunc(b.String(), func(r rune) bool { return r == '_' })
}

// undoes reports whether f's name says that it undoes what acquirer does: it is a destructor, it adds "un" to
// acquirer's name, or it has a word for releasing and no other word that acquirer's name lacks.
func undoes(f, acquirer *sema.Func) bool {
	done := strings.ToLower(acquirer.Name)
	return f.IsDestructor() || isOpposite(f, acquirer) || catalog.ReleaseWords.Has(f.Name) &&
		!slices.ContainsFunc(wordsOf(f.Name), func(word string) bool {
			return !catalog.ReleaseWords.Has(word) && !strings.Contains(done, strings.ToLower(word))
		})
}

func isOpposite(f, g *sema.Func) bool { return strings.EqualFold(f.Name, "un"+g.Name) }

// hasSiblingsReleasedBy reports whether f is a clean-up that releases another of the trace's deposits, or whether it
// releases several other members of d's class, and acquires nothing.
func (d deposit) hasSiblingsReleasedBy(p *check.Pass, f *sema.Func, trace *hostflow.Trace) bool {
	const leastSiblings = 2
	isReleased := func(other deposit) bool {
		if !isLasting(other.place) || !p.Tree.MentionsIn(f.Decl, other.place.Name) {
			return false
		}
		u := usageIn(p, other.place, f.Decl)
		return u.releases+u.deallocations > 0
	}
	if hostflow.IsCleanUp(f) && slices.ContainsFunc(check.PerTrace(p, trace, findDeposits), isReleased) {
		return true
	}
	return d.place.Record != nil && check.PerFunc(p, f, countReleasedMembers)[d.place.Record] >= leastSiblings
}

// releasedMembers counts, for each class, the members that one function gives to CUDA's releases.
type releasedMembers map[*sema.Record]int

// countReleasedMembers counts none for a function that also acquires, and so is no mere clean-up.
func countReleasedMembers(p *check.Pass, f *sema.Func) releasedMembers {
	counts := releasedMembers{}
	for _, n := range f.Nodes() {
		call, _ := n.(*syntax.Call)
		if call == nil || len(call.Args) == 0 {
			continue
		}
		api := p.Host.API(call)
		if api.Takes(catalog.New) {
			return nil
		}
		if !api.Takes(catalog.Free) || api.Library == nil {
			continue
		}
		o := p.Info.ObjectOf(root(call.Args[0]))
		if o != nil && o.Kind == sema.Field && !replaces(p, f, o) {
			counts[o.Record]++
		}
	}
	return counts
}

// mayDelegate reports whether f may call a function that replaces d, perhaps with nothing, or one outside the file
// that can reach d and may clean up.
func (d deposit) mayDelegate(p *check.Pass, f, acquirer *sema.Func) bool {
	isPrivate := d.place.Kind == sema.Global && d.place.Record == nil && d.place.Has(syntax.Static)
	return slices.ContainsFunc(f.Nodes(), func(n syntax.Node) bool {
		call, _ := n.(*syntax.Call)
		if call == nil || !p.Tree.Editable(call) || p.Host.API(call) != nil ||
			catalog.LibraryRoutines.Has(call.Ident()) {
			return false
		}
		callee := p.Info.Callee(call)
		if callee != nil && callee.Decl.HasBody() && p.Info.InMainFile(callee.Decl) {
			return call.Ident() == acquirer.Name || p.Host.UsesCUDA(callee) && usageInFile(p, d.place).releases > 0
		}
		if isPrivate {
			return false
		}
		_, hasReceiver := call.Fun.(*syntax.Member)
		_, isStatement := p.Tree.Parent(call).(*syntax.ExprStmt)
		isOnThis := isStatement && !hasReceiver && len(call.Args) == 0 || p.Tree.MentionsIn(call, "this")
		isOutOfReach := hasReceiver && d.place.Kind == sema.Field && d.place.Record == f.Record && f.Record != nil
		return isOnThis || catalog.ReleaseWords.Has(call.Ident()) && !isOutOfReach
	})
}

// mayBeReleasedUnseen reports whether code outside the file may release d: the caller, a function of a linked file that
// names it, or another clean-up method of its class. That is ruled out if f releases its siblings, or if each call of
// the function that f undoes allocates anew. The overrides of f in other classes clean up after those.
func (d deposit) mayBeReleasedUnseen(p *check.Pass, trace *hostflow.Trace, f *sema.Func) bool {
	acquirer := trace.Func
	isProven := d.hasSiblingsReleasedBy(p, f, trace) ||
		isOpposite(f, acquirer) && !d.call.Conditional() && !p.Tree.MentionsIn(acquirer.Decl, "cudaFree")
	isOutsider := func(m *sema.Func) bool {
		isOverride := m.Name == f.Name && d.place.Record != f.Record
		return !isOverride && !p.Info.InMainFile(m.Decl) && mayTakeOver(p, m, d.place.Name)
	}
	for _, r := range []*sema.Record{d.place.Record, acquirer.Record} {
		if r != nil && slices.ContainsFunc(r.Methods, func(m *sema.Func) bool {
			return !isProven && m.Name != f.Name && isUnseenCleanUp(r, m) || isOutsider(m)
		}) {
			return true
		}
	}
	isHandedOut := usageIn(p, d.place, acquirer.Decl).lends(returned) && !p.Tree.MentionsIn(f.Decl, d.place.Name)
	return isHandedOut || slices.ContainsFunc(p.Info.Linked, isOutsider)
}

// mayTakeOver reports whether f, which may lie in any file, releases or keeps anything of the given name.
func mayTakeOver(p *check.Pass, f *sema.Func, name string) bool {
	tokens := p.Info.Unit.Tokens[f.Decl.First : f.Decl.Last+1]
	for i, t := range tokens {
		if t.Text == name && ownership.UseAt(tokens, i) >= ownership.Kept {
			return true
		}
	}
	return false
}
