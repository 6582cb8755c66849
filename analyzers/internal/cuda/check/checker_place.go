package check

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// fits reports whether c can check the code argument in a statement at n.
func (checks *Checks) fits(c *checker, n syntax.Node, argument string) bool {
	switch {
	case c.form == unusable || c.position > n.Tokens().First || shadows(c, argument):
		return false
	case c.mayExit && checks.MustNotFail(n):
		return false
	case c.local || checks.onDevice(n):
		return checks.usedBefore(c.name, n)
	}
	// A checker that is used only under some #if may exist only there.
	isDefinition := func(i int) bool { return i > 0 && checks.Tree.Source[i-1].Text == "define" }
	uses := slices.DeleteFunc(slices.Clone(checks.Tree.Occurrences(c.name, 0)), isDefinition)
	return len(uses) == 0 || slices.ContainsFunc(uses, func(i int) bool {
		return checks.Tree.compiledWith(int(checks.Tree.Source[i].Start), checks.Info.Extent(n).Start)
	})
}

// shadows reports whether one of c's local variables would shadow a variable in the argument.
func shadows(c *checker, argument string) bool {
	if !slices.ContainsFunc(c.declares, func(name string) bool { return strings.Contains(argument, name) }) {
		return false
	}
	tokens := token.Scan(argument).Tokens
	for i, t := range tokens {
		isMember := i > 0 && (tokens[i-1].Text == "." || tokens[i-1].Text == "->")
		if !isMember && slices.Contains(c.declares, t.Text) {
			return true
		}
	}
	return false
}

// usedBefore reports whether a block around n, in the same function, uses the checker name before n. If its returns and
// variable references compile there, they do at n too.
func (checks *Checks) usedBefore(name string, n syntax.Node) bool {
	path, at := checks.Tree.Path(n), checks.Info.Extent(n).Start
	for _, outer := range slices.Backward(path) {
		switch outer := outer.(type) {
		case *syntax.Func:
			return false
		case *syntax.Block:
			for _, stmt := range outer.List {
				start := checks.Info.Extent(stmt).Start
				i := checks.Tree.sourceIndex(start)
				if start <= at && i < len(checks.Tree.Source) && checks.Tree.Source[i].Text == name &&
					checks.Tree.compiledWith(start, at) {
					return true
				}
			}
		}
	}
	return false
}

// onDevice reports whether n is compiled for the GPU, where a host's checker cannot run.
func (checks *Checks) onDevice(n syntax.Node) bool {
	// This configuration is for the branches that only the host compiles.
	if checks.Info.Unit.Macros["__CUDA_ARCH__"] == nil {
		return false
	}
	return slices.ContainsFunc(checks.Tree.Path(n), func(outer syntax.Node) bool {
		f, ok := outer.(*syntax.Func)
		return ok && f.Specs.Has(syntax.Global|syntax.Device)
	})
}

// MustNotFail reports whether n runs where an exception or exit turns a harmless failure into an abort.
func (checks *Checks) MustNotFail(n syntax.Node) bool {
	noFail := checks.noFail()
	return slices.ContainsFunc(checks.Tree.Path(n), func(outer syntax.Node) bool {
		f, ok := outer.(*syntax.Func)
		return ok && (noFail[f] || checks.isNoexcept(f) || f.Name == nil && checks.isCleanUp(f))
	})
}

// isCleanUp reports whether the words before a lambda, in its statement, mark it as a deleter or an exit handler.
func (checks *Checks) isCleanUp(lambda *syntax.Func) bool {
	marks := []string{"shared_ptr", "unique_ptr", "reset", "delete", "exit", "guard", "defer", "finally"}
	for _, t := range slices.Backward(checks.Info.Unit.Tokens[:lambda.First]) {
		if t.Text == ";" || t.Text == "}" {
			break
		}
		word := strings.ToLower(t.Text)
		if slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(word, mark) }) {
			return true
		}
	}
	return false
}

// noFailSet holds the functions that must not throw or exit, and all that they call.
type noFailSet map[*syntax.Func]bool

func (checks *Checks) findNoFail() noFailSet {
	found := noFailSet{}
	named := map[string][]*sema.Func{}
	for _, f := range checks.Info.Funcs {
		named[f.Name] = append(named[f.Name], f)
	}
	var add func(f *sema.Func)
	add = func(f *sema.Func) {
		if found[f.Decl] {
			return
		}
		found[f.Decl] = true
		for _, n := range f.Nodes() {
			call, _ := n.(*syntax.Call)
			if call == nil || checks.Info.Callee(call) == nil {
				continue
			}
			callee := checks.Info.Callee(call)
			for _, definition := range named[callee.Name] {
				if definition.Record == callee.Record {
					add(definition)
				}
			}
		}
	}
	handlers := checks.exitHandlers()
	for _, f := range checks.Info.Funcs {
		if f.IsDestructor() || isDeleter(f) || slices.Contains(handlers, f.Name) ||
			checks.isNoexcept(f.Decl) {
			add(f)
		}
	}
	return found
}

// isDeleter reports whether f looks like what a smart pointer's destructor calls.
func isDeleter(f *sema.Func) bool {
	return f.Name == "operator()" && f.Record != nil && strings.Contains(strings.ToLower(f.Record.Name), "delete")
}

func (checks *Checks) exitHandlers() (names []string) {
	for _, i := range checks.Tree.Occurrences("atexit", 0) {
		for _, t := range checks.Tree.Source[i:token.ClosingParen(checks.Tree.Source,
			min(i+1, len(checks.Tree.Source)-1))] {
			names = append(names, t.Text)
		}
	}
	return names
}

// isNoexcept reports whether f promises not to throw.
func (checks *Checks) isNoexcept(f *syntax.Func) bool {
	braces, ok := f.Braces()
	if !ok {
		return false
	}
	head := checks.Info.Unit.Tokens[f.First : braces.First+1]
	for i, t := range head {
		switch rest := head[i+1:]; t.Text {
		case "noexcept":
			return len(rest) < 2 || rest[0].Text != "(" || rest[1].Text != "false"
		case "throw":
			return len(rest) > 1 && rest[1].Text == ")"
		}
	}
	return false
}

// IsMacroArgument reports whether x is written as a whole argument of a macro, or was
// made a statement by one. Other builds may then use its value.
func (checks *Checks) IsMacroArgument(x syntax.Node) bool {
	next := checks.Tree.sourceIndex(checks.Info.Extent(x).End)
	return checks.Info.Unit.Tokens[x.Tokens().Last].Has(token.InArgument) &&
		(next == len(checks.Tree.Source) || checks.Tree.Source[next].Text != ";")
}

// IsCheckedInOtherBuilds reports whether x is the argument of a macro that checks it under some other #if.
func (checks *Checks) IsCheckedInOtherBuilds(x syntax.Node) bool {
	first := checks.Tree.sourceIndex(checks.Info.Extent(x).Start)
	if !checks.IsMacroArgument(x) || first < 2 || checks.Tree.Source[first-1].Text != "(" {
		return false
	}
	definitions := checks.Info.Unit.Definitions(checks.Tree.Source[first-2].Text)
	return len(definitions) > 1 && slices.ContainsFunc(definitions, func(m *preproc.Macro) bool {
		return len(m.Params) > 0 && checksOnce(m)
	})
}

// standsAlone reports whether x is all of a statement, outside the header of a for or an if.
func (checks *Checks) standsAlone(x syntax.Node) bool {
	path := checks.Tree.Path(x)
	if len(path) < 3 {
		return false
	}
	stmt, ok := path[len(path)-2].(*syntax.ExprStmt)
	return ok && holdsStatement(path[len(path)-3], stmt)
}
