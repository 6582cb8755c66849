package triton

import (
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

var autotuneRepeatsUpdate = &rule{
	Rule:  lint.Describe(pages, "autotune-repeats-update", lint.Correctness, lint.Warning),
	check: checkUpdates,
}

func checkUpdates(p *check.Pass, k *triton.Kernel) {
	if !k.HasChoice {
		return
	}
	options := options{Pass: p, seen: map[syntax.Node]bool{}}
	for i, a := range k.Accesses {
		if a.Base == nil || !isUpdate(p, k, a, k.Accesses[:i]) {
			continue
		}
		options.read(k.Autotune)
		if options.hasHook || isRestored(p, k.Autotune, a.Base.Name) || !claim(p, k, a.Base) {
			continue
		}
		f := p.Report(a.Call, "each trial run of the autotuner repeats this update of %s", a.Base.Name).
			Relate(k.Autotune, "nothing restores %s between the trials", a.Base.Name)
		if options.isPartial {
			f.Guess("The options that come from another file may restore it.")
		}
		if isConfigured(k, a) {
			f.Guess("It does no harm if no configuration takes this branch.")
		}
		if a.Op == "store" && !isInPlace(p, k, a, k.Accesses[:i]) {
			f.Guess("It does no harm unless a trial reads the elements that it writes.")
		}
		// Some releases fail on an argument that is None, as one under a flag may be.
		isOptional := isUnderFlag(a)
		if !isOptional && !options.isPartial && k.Autotune.Keyword("restore_value") == nil && p.Claim(k) {
			f.Fix(lint.Review, "Restore "+a.Base.Name+" after each trial",
				p.AddKeyword(k.Autotune, "restore_value=["+strconv.Quote(a.Base.Name)+"]"))
		}
	}
}

// isInPlace reports whether a store always writes what it computes from an earlier load at the same offset.
func isInPlace(p *check.Pass, k *triton.Kernel, store *triton.Access, earlier []*triton.Access) bool {
	return slices.ContainsFunc(earlier, func(b *triton.Access) bool {
		return isSource(p, k, store, b) && b.Offset.Equal(store.Offset) && !isUnderFlag(b)
	})
}

// isConfigured reports whether an access is under a test of a parameter that the configurations set.
func isConfigured(k *triton.Kernel, a *triton.Access) bool {
	return slices.ContainsFunc(k.Params, func(param *triton.Symbol) bool {
		isGiven := slices.ContainsFunc(k.Launches, func(l *triton.Launch) bool { return l.Args[param.Index] != nil })
		return !isGiven && k.Heuristics[param.Name] == nil &&
			slices.ContainsFunc(a.Path, func(c triton.Condition) bool {
				return c.Deps.Axes == 0 && c.Deps.Params&param.Deps.Params != 0
			})
	})
}

// isUpdate reports whether a adds to what a tensor held before the launch, or stores what it computes from that.
func isUpdate(p *check.Pass, k *triton.Kernel, a *triton.Access, earlier []*triton.Access) bool {
	if slices.ContainsFunc(earlier, func(b *triton.Access) bool {
		return b.Base == a.Base && b.Op == "store" && !b.Excludes(a)
	}) {
		return false
	}
	if a.Op != "store" {
		return a.Op == "atomic_add" || a.Op == "atomic_xor"
	}
	return slices.ContainsFunc(earlier, func(b *triton.Access) bool { return isSource(p, k, a, b) })
}

// isSource reports whether a store's value comes from b, which loads from the same tensor.
func isSource(p *check.Pass, k *triton.Kernel, store, b *triton.Access) bool {
	isAlias := func(l *triton.Launch) bool {
		in := p.ObjectOf(l.Args[b.Base.Index])
		return in != nil && in == p.ObjectOf(l.Args[store.Base.Index]) && store.Path == nil && b.Path == nil
	}
	return b.Op == "load" && store.Stored.Loads&b.Loads() != 0 && !b.Excludes(store) &&
		(b.Base == store.Base || slices.ContainsFunc(k.Launches, isAlias))
}

// isRestored reports whether the decorator may undo what a trial does to a parameter.
func isRestored(p *check.Pass, autotune *syntax.Call, name string) bool {
	for _, option := range []syntax.Expr{autotune.Arg(3, "reset_to_zero"), autotune.Arg(4, "restore_value")} {
		list, _ := p.Value(option).(*syntax.Sequence)
		if option != nil && (list == nil || slices.ContainsFunc(list.Elems, func(x syntax.Expr) bool {
			text, isText := p.Text(x)
			return !isText || text == name
		})) {
			return true
		}
	}
	return false
}

// options is what the code behind a decorator's arguments shows.
type options struct {
	*check.Pass
	seen map[syntax.Node]bool
	// hasHook is true if a function may run around each trial, and isPartial if some of the code is out of sight.
	hasHook, isPartial bool
}

// hooklessModules lists those from which no hook or option to restore a tensor can come.
var hooklessModules = []string{"triton", "torch", "itertools", "os", "math"}

func (o *options) read(code syntax.Node) {
	if code == nil || o.seen[code] {
		return
	}
	o.seen[code] = true
	o.hasHook = o.hasHook || strings.Contains(o.File.Source(code), "_hook")
	syntax.Walk(code, func(n syntax.Node) bool {
		object := o.ObjectOf(n)
		if object == nil {
			return true
		}
		for _, binding := range object.Bindings {
			o.read(binding.Value)
			if binding.Func != nil {
				o.read(binding.Func.Decl)
			}
			module, _, _ := strings.Cut(binding.Import, ".")
			if module != "" && !slices.Contains(hooklessModules, module) {
				o.isPartial = true
			}
		}
		return true
	})
}
