package lifetime

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// checkOmissions informs of a member that a linked file allocates, and that the clean-up of its siblings omits.
func checkOmissions(p *check.Pass) {
	if len(p.Info.Linked) == 0 {
		return
	}
	for _, omission := range p.Host.Omissions() {
		o, cleanUp := omission.Member, omission.Sibling.Frame.Func
		allocation := linkedAllocation(p, o)
		isInherited := cleanUp.Record != nil && cleanUp.Record != o.Record && mayHaveBases(cleanUp.Record)
		if allocation == nil || isInherited || p.Repeats(o, nil) {
			continue
		}
		u := usageInFile(p, o)
		releases := func(f *sema.Func) bool { return !p.Info.InMainFile(f.Decl) && mayTakeOver(p, f, o.Name) }
		if !u.keeps() || u.lends(stored) || u.lends(listed) || usageIn(p, o, cleanUp.Decl).lends(passed) ||
			slices.ContainsFunc(slices.Concat(p.Info.Linked, o.Record.Methods), releases) {
			continue
		}
		p.ReportAt(nil, cleanUp.Decl.Name, "%s releases other members of %s, but not %s", cleanUp.Name,
			cmp.Or(o.Record.Name, "the struct"), o.Name).
			As(lint.Info).Covers(o).
			Relate(allocation, "allocated here").Relate(omission.Sibling.Node, "another is released here").
			Assuming("The evidence is that no file of the project which uses CUDA names it in a release.")
	}
}

// linkedAllocation returns a call in a linked file that allocates o, or nil.
func linkedAllocation(p *check.Pass, o *sema.Object) *syntax.Call {
	for _, f := range p.Info.Linked {
		isNamed := func(t token.Token) bool { return t.Text == o.Name }
		if !slices.ContainsFunc(p.Info.Unit.Tokens[f.Decl.First:f.Decl.Last], isNamed) {
			continue
		}
		for _, n := range f.Nodes() {
			call, _ := n.(*syntax.Call)
			if call != nil && len(call.Args) > 0 && p.Info.ObjectOf(root(call.Args[0])) == o &&
				p.Host.API(call).Takes(catalog.New) {
				return call
			}
		}
	}
	return nil
}
