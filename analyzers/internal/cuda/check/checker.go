package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// findCheckers lists each library's checkers: those that the file uses, the
// most used first, then the project's, then those that are only defined.
func (p *Pass) findCheckers() map[*catalog.Library][]string {
	checkers := map[*catalog.Library][]string{}
	for library, uses := range p.checkerUses() {
		checkers[library] = slices.SortedFunc(maps.Keys(uses), func(a, b string) int {
			return cmp.Or(uses[b]-uses[a], strings.Compare(a, b))
		})
	}
	for _, f := range p.Table.Own() {
		if f.Is(catalog.Checks) {
			checkers[catalog.Runtime()] = append(checkers[catalog.Runtime()], f.Name)
		}
	}
	var defined []*preproc.Macro
	for _, m := range p.Unit.Macros {
		if len(m.Params) == 1 && p.checkedBy(m) != nil {
			defined = append(defined, m)
		}
	}
	slices.SortFunc(defined, func(a, b *preproc.Macro) int {
		return cmp.Or(len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name))
	})
	for _, m := range defined {
		library := p.checkedBy(m)
		checkers[library] = append(checkers[library], m.Name)
	}
	return checkers
}

// checkerUses counts the statements of the form CHECKER(cudaCall(...)).
func (p *Pass) checkerUses() map[*catalog.Library]map[string]int {
	const longestCall = 400
	uses := map[*catalog.Library]map[string]int{}
	for i := 1; i+3 < len(p.Source); i++ {
		t := p.Source[i : i+4]
		if t[1].Text != "(" || t[3].Text != "(" || t[0].Kind != token.Ident || !startsStatement(p.Source[i-1], t[0]) {
			continue
		}
		library, api := catalog.LibraryOf(t[2].Text), p.Table.Function(t[2].Text)
		if library == nil || api != nil && api.Library == nil || !p.mayCheck(t[0].Text) {
			continue
		}
		if end := token.ClosingParen(p.Source[:min(i+longestCall, len(p.Source))], i+3); end+1 < len(p.Source) &&
			p.Source[end+1].Text == ")" {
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

func (p *Pass) mayCheck(name string) bool {
	if f := p.Table.Function(name); f != nil {
		return f.Is(catalog.Checks)
	}
	return !slices.Contains([]string{"if", "while", "switch", "return", "void", "assert"}, name)
}

// checkedBy returns the library whose status a macro takes as its argument, or
// nil. The macro stores it in a variable of the status type, or passes it first
// to a function that takes that type.
func (p *Pass) checkedBy(m *preproc.Macro) *catalog.Library {
	body := slices.DeleteFunc(slices.Clone(m.Body), func(t token.Token) bool { return t.Text == "(" || t.Text == ")" })
	i := slices.IndexFunc(body, func(t token.Token) bool { return t.Text == m.Params[0] })
	if i < 1 {
		return nil
	}
	if i >= 3 && body[i-1].Text == "=" {
		return catalog.LibraryOfStatus(body[i-3].Text)
	}
	if o := p.Lookup(body[i-1].Text); o != nil && len(o.Overloads) > 0 && len(o.Overloads[0].Decl.Params) > 0 {
		if name := o.Overloads[0].Decl.Params[0].Type.Name; name != nil {
			return catalog.LibraryOfStatus(name.Ident)
		}
	}
	return nil
}
