package lifetime

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// A fate is what becomes of a resource in all the variables that the file's functions pass it through.
type fate struct {
	// mayBeReleased is true if a mention of any of them releases it, gives it an owner, or was not analysed.
	mayBeReleased bool
	// isFreedOnHost is true if one is given to free or delete.
	isFreedOnHost bool
	// isLost is true if a local that has it is returned, or stored where it cannot be followed.
	isLost bool
	// followed lists the variables, and places the members and the globals among them.
	followed, places []*sema.Object
}

// fateOf follows a resource from the variables that first hold it. A nil among them is a place with no name.
func fateOf(p *check.Pass, holders []*sema.Object) (f fate) {
	for _, o := range holders {
		f.follow(p, o, false)
	}
	return f
}

// follow adds what is done with o. If a member or a global has the resource already, o is only a view of it.
func (f *fate) follow(p *check.Pass, o *sema.Object, isView bool) {
	const mostFollowed = 24
	f.isLost = f.isLost || o == nil && !isView
	isSeen := func(other *sema.Object) bool { return isSame(other, o) }
	if o == nil || f.mayBeReleased || slices.ContainsFunc(f.followed, isSeen) {
		return
	}
	f.followed = append(f.followed, o)
	if isLasting(o) {
		f.places, isView = append(f.places, o), true
	}
	u := usageAnywhere(p, o)
	u.setters = slices.DeleteFunc(u.setters, func(name string) bool { return check.Shared(p, findBorrowers)[name] })
	f.mayBeReleased = !u.keeps() || u.lends(listed) || len(f.followed) > mostFollowed
	f.isLost = f.isLost || u.lends(returned) && !isView
	f.isFreedOnHost = f.isFreedOnHost || u.freesOnHost
	for _, receiver := range u.receivers {
		f.follow(p, receiver, isView)
	}
}

// borrowers holds the setters that take nothing over, since the file releases a local that it has given them.
type borrowers map[string]bool

func findBorrowers(p *check.Pass) borrowers {
	found := borrowers{}
	for _, trace := range p.Host.Traces {
		for _, name := range check.PerTrace(p, trace, findSettersOfReleased) {
			found[name] = true
		}
	}
	return found
}

type setterNames []string

func findSettersOfReleased(p *check.Pass, trace *hostflow.Trace) (names setterNames) {
	for _, call := range check.Releases.In(p, trace) {
		o := p.Info.ObjectOf(root(call.Arg(catalog.Free).Expr))
		if o != nil && o.Kind == sema.Local && !call.State.Failing() {
			names = append(names, usageAnywhere(p, o).setters...)
		}
	}
	return names
}

// isSame reports whether a is b, or stands for the same member.
func isSame(a, b *sema.Object) bool {
	return a == b || isLasting(a) && isLasting(b) && a.Name == b.Name && !isOther(a, b)
}

// isLasting reports whether o keeps its value when a function returns.
func isLasting(o *sema.Object) bool { return o.Func == nil || o.Has(syntax.Static) }

// usageAnywhere returns what all code that can name o does with it, other than to release it just before a refill.
func usageAnywhere(p *check.Pass, o *sema.Object) (u usage) {
	if o.Func != nil {
		u.addMentions(p, o, o.Func.Outermost().Decl)
		u.addAliases(p, o)
		return u
	}
	u = usageInFile(p, o)
	for _, f := range p.Info.Funcs {
		if u.releases > 0 && replaces(p, f, o) {
			u.releases -= usageIn(p, o, f.Decl).releases
		}
	}
	return u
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
