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
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A deposit is a resource that a function leaves in a member or a global, or in an element of one.
type deposit struct {
	// place stands for all that has its name, since its declaration may be unknown.
	place *sema.Object
	block *hostflow.Block
	site  syntax.Node
}

// checkCounterparts informs of a deposit that no code names in a release, though the function that made it has a
// counterpart, such as unmap for map. It needs no trace of the counterpart, and so also serves where that is lost.
func checkCounterparts(p *check.Pass) {
	for _, trace := range p.Host.Traces {
		for _, d := range check.PerTrace(p, trace, findDeposits) {
			if p.Repeats(d.place, nil) || p.Repeats(d.place.Name, nil) || p.Faulty(d.site) || !d.staysPut(p) {
				continue
			}
			f := d.counterpart(p, trace)
			if f == nil || d.mayBeReleasedUnseen(p, trace, f) {
				continue
			}
			p.ReportAt(nil, d.site, "%s seems never to be released, not even by %s", d.place.Name, f.Name).
				As(lint.Info).Relate(f.Decl.Name, "the clean-up").Covers(d.place).Covers(d.place.Name).
				Assuming("The evidence is that the linked function cleans up after this one, and that no code in " +
					"sight releases anything of this name.")
		}
	}
}

func findDeposits(p *check.Pass, trace *hostflow.Trace) (deposits []deposit) {
	for _, call := range trace.Calls {
		b, out := call.Acquired, call.Arg(catalog.New)
		if out == nil || !call.API.Takes(catalog.Bytes) || isAnotherRulesBusiness(b) || belongsToAllocator(b) ||
			releaseOn(trace, b) != nil {
			continue
		}
		o := variableAt(p, out.Expr)
		switch {
		case call.InCallee() && b.Storage != nil && isArgument(p, b.Storage.Object, call.Frame.Site()):
			deposits = append(deposits, deposit{b.Storage.Object, b, call.Frame.Site()})
		case call.InCallee() || o == nil:
		case outlivesCall(p, root(out.Expr)):
			deposits = append(deposits, deposit{o, b, call.Node})
		case ownsItsValue(p, o):
			u := usageIn(p, o, trace.Func.Decl)
			if u.keeps() && len(u.loans) == 1 && u.loans[0].place != nil {
				deposits = append(deposits, deposit{u.loans[0].place, b, call.Node})
			}
		}
	}
	return deposits
}

func isArgument(p *check.Pass, o *sema.Object, call *syntax.Call) bool {
	return slices.ContainsFunc(call.Args, func(x syntax.Expr) bool {
		return p.Info.ObjectOf(root(x)) == o && outlivesCall(p, root(x))
	})
}

// outlivesCall reports whether x is a global, or a member of an object that is no local.
func outlivesCall(p *check.Pass, x syntax.Expr) bool {
	member, isMember := x.(*syntax.Member)
	if !isMember {
		o := p.Info.ObjectOf(x)
		return o == nil || o.Kind == sema.Global || o.Kind == sema.Field
	}
	holder := root(member.X)
	o := p.Info.ObjectOf(holder)
	return member.Arrow || o != nil && o.IsReference() || outlivesCall(p, holder)
}

// staysPut reports whether the file neither releases d, other than just before it fills it anew, nor gives it an owner.
func (d deposit) staysPut(p *check.Pass) bool {
	u := usageInFile(p, d.place)
	for _, f := range p.Info.Funcs {
		if u.releases > 0 && replaces(p, f, d.place) {
			u.releases -= usageIn(p, d.place, f.Decl).releases
		}
	}
	return u.keeps() && !slices.ContainsFunc(u.loans, func(l loan) bool {
		return l.kind == listed || l.kind == stored && !isView(p, l.place, d.place.Record)
	})
}

// replaces reports whether f is no clean-up, and ends up storing another pointer in o.
func replaces(p *check.Pass, f *sema.Func, o *sema.Object) bool {
	mentions := check.PerFunc(p, f, indexMentions)[o.Name]
	for _, n := range slices.Backward(mentions) {
		u := usageIn(p, o, n)
		if u.releases > 0 || len(u.resets) > 0 {
			return false
		}
		if u.isFilled {
			return !hostflow.IsCleanUp(f)
		}
	}
	return false
}

// isView reports whether o, which may be nil, is a pointer in r that the file neither releases nor stores elsewhere.
func isView(p *check.Pass, o *sema.Object, r *sema.Record) bool {
	if o == nil || o.Record != r || p.Info.ObjectType(o).Kind != sema.Pointer {
		return false
	}
	u := usageInFile(p, o)
	return u.keeps() && !u.lends(stored) && !u.lends(listed)
}

// counterpart returns the function that should release d. It returns nil if there is none, or if one of those that
// clean up could release it in a way that does not name it.
func (d deposit) counterpart(p *check.Pass, trace *hostflow.Trace) (found *sema.Func) {
	acquirer := trace.Func
	for _, f := range p.Info.Funcs {
		if f == acquirer || f.Record != acquirer.Record || !undoes(f, acquirer) && !releasesSibling(p, f, trace) {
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

// fallsTo reports whether it is for the clean-up f to release d. A destructor may leave an inherited member to its
// base class, and a function that allocates is no mere clean-up.
func (d deposit) fallsTo(p *check.Pass, f *sema.Func) bool {
	mayBeInherited := isDestructor(f) && f.Record != nil && mayHaveBases(f.Record) &&
		(d.place.Record != f.Record || d.place.Decl == nil)
	return (!mayBeInherited || p.Tree.MentionsIn(f.Decl, d.place.Name)) &&
		!p.Tree.MentionsIn(f.Decl, d.block.Acquirer.Name)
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
	return isDestructor(f) || isOpposite(f, acquirer) || catalog.ReleaseWords.Has(f.Name) &&
		!slices.ContainsFunc(wordsOf(f.Name), func(word string) bool {
			return !catalog.ReleaseWords.Has(word) && !strings.Contains(done, strings.ToLower(word))
		})
}

func isOpposite(f, g *sema.Func) bool { return strings.EqualFold(f.Name, "un"+g.Name) }

// releasesSibling reports whether f is a clean-up that releases another of a trace's deposits.
func releasesSibling(p *check.Pass, f *sema.Func, trace *hostflow.Trace) bool {
	return hostflow.IsCleanUp(f) &&
		slices.ContainsFunc(check.PerTrace(p, trace, findDeposits), func(other deposit) bool {
			return p.Tree.MentionsIn(f.Decl, other.place.Name) && usageIn(p, other.place, f.Decl).releases > 0
		})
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
		return isOnThis || catalog.ReleaseWords.Has(call.Ident())
	})
}

// mayBeReleasedUnseen reports whether code outside the file may release d: the caller, a function of a linked file that
// names it, or another clean-up method of its class. That is ruled out if f releases its siblings, or if each call of
// the function that f undoes allocates anew. The overrides of f in other classes clean up after those.
func (d deposit) mayBeReleasedUnseen(p *check.Pass, trace *hostflow.Trace, f *sema.Func) bool {
	acquirer := trace.Func
	isProven := releasesSibling(p, f, trace) ||
		isOpposite(f, acquirer) && !d.block.Acquirer.Conditional() && !p.Tree.MentionsIn(acquirer.Decl, "cudaFree")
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
