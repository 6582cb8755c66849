package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// Checks knows the error-checking macros and functions of a file, and wraps calls in them.
type Checks struct {
	Info  *sema.Info
	Host  *hostflow.Program
	Doc   *lint.Document
	Tree  *Tree
	Words *Words
	Edit  *Editor

	// checkers lists the names that check each library's status, and examined says what each name is.
	checkers map[*catalog.Library][]string
	examined map[string]*checker
	// newCheckers holds the macros that fixes would add.
	newCheckers []*newChecker
	noFail      func() noFailSet
}

func newChecks(program *hostflow.Program, edit *Editor) *Checks {
	checks := &Checks{
		Info: edit.Info, Host: program, Doc: edit.Doc, Tree: edit.Tree, Words: edit.Words, Edit: edit,
		examined: map[string]*checker{},
	}
	checks.noFail = sync.OnceValue(checks.findNoFail)
	return checks
}

// findCheckers lists each library's checkers: those that the file uses, the
// most used first, then the project's, then those that are only defined.
func (checks *Checks) findCheckers() map[*catalog.Library][]string {
	checkers := map[*catalog.Library][]string{}
	for library, uses := range checks.checkerUses() {
		checkers[library] = slices.SortedFunc(maps.Keys(uses), func(a, b string) int {
			return cmp.Or(uses[b]-uses[a], strings.Compare(a, b))
		})
	}
	for _, f := range checks.Host.Table.Own() {
		if f.Is(catalog.Checks) {
			checkers[catalog.Runtime()] = append(checkers[catalog.Runtime()], f.Name)
		}
	}
	var defined []*preproc.Macro
	for _, m := range checks.Info.Unit.Macros {
		if len(m.Params) == 1 && checks.checkedBy(m) != nil {
			defined = append(defined, m)
		}
	}
	slices.SortFunc(defined, func(a, b *preproc.Macro) int {
		return cmp.Or(len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name))
	})
	for _, m := range defined {
		library := checks.checkedBy(m)
		checkers[library] = append(checkers[library], m.Name)
	}
	return checkers
}

// checkerUses counts the statements of the form CHECKER(cudaCall(...)).
func (checks *Checks) checkerUses() map[*catalog.Library]map[string]int {
	const longestCall = 400 // tokens, which keeps the scan linear if a parenthesis is unclosed
	uses := map[*catalog.Library]map[string]int{}
	for i := 1; i+3 < len(checks.Tree.Source); i++ {
		t := checks.Tree.Source[i : i+4]
		if t[1].Text != "(" || t[3].Text != "(" || t[0].Kind != token.Ident ||
			!startsStatement(checks.Tree.Source[i-1], t[0]) {
			continue
		}
		library, api := catalog.LibraryOf(t[2].Text), checks.Host.Table.Function(t[2].Text)
		if library == nil || api != nil && api.Library == nil || !checks.mayCheck(t[0].Text) {
			continue
		}
		end := token.ClosingParen(checks.Tree.Source[:min(i+longestCall, len(checks.Tree.Source))],
			i+3)
		if end+1 < len(checks.Tree.Source) && checks.Tree.Source[end+1].Text == ")" {
			if uses[library] == nil {
				uses[library] = map[string]int{}
			}
			uses[library][t[0].Text]++
		}
	}
	return uses
}

func startsStatement(previous, t token.Token) bool {
	switch previous.Text {
	case ";", "{", "}":
		return true
	case ",", "(", "=":
		return false
	}
	return t.Has(token.LineStart)
}

func (checks *Checks) mayCheck(name string) bool {
	f := checks.Host.Table.Function(name)
	if f != nil {
		return f.Is(catalog.Checks)
	}
	return !slices.Contains([]string{"if", "while", "switch", "return", "void", "assert"}, name)
}

// checkedBy returns the library whose status a macro takes as its argument, or
// nil. The macro stores it in a variable of the status type, or passes it first
// to a function that takes that type.
func (checks *Checks) checkedBy(m *preproc.Macro) *catalog.Library {
	body := slices.DeleteFunc(slices.Clone(m.Body), func(t token.Token) bool { return t.Text == "(" || t.Text == ")" })
	i := slices.IndexFunc(body, func(t token.Token) bool { return t.Text == m.Params[0] })
	if i < 1 {
		return nil
	}
	if i >= 3 && body[i-1].Text == "=" {
		return catalog.LibraryOfStatus(body[i-3].Text)
	}
	o := checks.Info.Lookup(body[i-1].Text)
	if o != nil && len(o.Overloads) > 0 && len(o.Overloads[0].Decl.Params) > 0 {
		if name := o.Overloads[0].Decl.Params[0].Type.Name; name != nil {
			return catalog.LibraryOfStatus(name.Ident)
		}
	}
	return nil
}
