package unitcache

import (
	"context"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// maxRevised bounds the functions that may be reanalysed in place before a full analysis is due.
// Each one keeps the whole text of its version alive.
const maxRevised = 32

// maxRedeclared is the same for edits outside bodies.
const maxRedeclared = 64

// A memo is what the analysis of one file, in one configuration, keeps between edits.
type memo struct {
	// owner is the path of the file, or of the folder whose files share the memo.
	owner string
	// config spells the configuration.
	config string
	// isShared is true if the owner is a folder.
	isShared bool
	preamble *preproc.Preamble
	// headers is the tree of the preamble's tokens. It lags behind them until an analysis needs it.
	headers syntax.Prefix
	// last is the latest analysis, or nil if that did not finish.
	last *version
}

// A version is one text of a file, with its analysis.
type version struct {
	text   string
	source []token.Token
	pass   *check.Pass
	// checked is true if all rules ran to completion.
	checked bool
	// revised holds the functions whose bodies were replaced since the last full analysis.
	revised map[*sema.Func]bool
	// redeclared counts the edits outside bodies since then.
	redeclared int
	// scratch is the array in which such an edit keeps the tokens from before it.
	scratch []token.Token
}

// A draft is a version that has only been preprocessed.
type draft struct {
	text   string
	source []token.Token
	unit   *preproc.Unit
	// base is the previous version, if it can be revised. All changed tokens then lie in change or, if that is nil,
	// in the body of edited. If no token changed, both are nil.
	base   *version
	change *syntax.Change
	edited *sema.Func
}

// preprocess starts a new version. It consumes the previous one, whose tokens it overwrites.
func (m *memo) preprocess(ctx context.Context, pass *lint.Pass, source []token.Token) *draft {
	d, last := &draft{text: pass.Doc.Text, source: source}, m.last
	m.last = nil
	if last == nil {
		d.unit = m.preamble.Run(ctx, pass.Doc, source, pass.Files)
		return d
	}
	e := compare(last.text, d.text)
	site, found := e.locate(last, source)
	if !found && last.redeclared < maxRedeclared {
		before := last.pass.Info.Unit
		last.scratch = append(last.scratch[:0], before.Tokens[before.Headers:]...)
		from, to, ok := e.bracesAround(last.pass.Info)
		if ok {
			d.unit = m.preamble.Rerun(ctx, pass.Doc, source, pass.Files, before, from, to)
		}
		if d.unit == nil {
			d.unit = m.preamble.Run(ctx, pass.Doc, source, pass.Files)
		}
		if haveSameDirectives(before, d.unit) {
			d.base, d.change = last, new(e.change(last.scratch, d.unit.Tokens[before.Headers:], before.Headers))
		}
		return d
	}
	found = found && (len(last.revised) < maxRevised || site.fn == nil || last.revised[site.fn])
	if found && site.fn != nil {
		braces, _ := site.fn.Decl.Braces()
		d.unit = m.preamble.Rerun(ctx, pass.Doc, source, pass.Files, last.pass.Info.Unit, braces.First, braces.Last)
	}
	if d.unit == nil {
		d.unit = m.preamble.Run(ctx, pass.Doc, source, pass.Files)
	}
	if found && site.confines(last.pass.Info.Unit, d.unit) {
		d.base, d.edited = last, site.fn
	}
	return d
}

// analyze returns a pass over d that reports to out. It revises d's base if it
// can, and otherwise starts from the headers.
func (m *memo) analyze(ctx context.Context, d *draft, out *lint.Pass, wanted func(lint.Span) bool) *check.Pass {
	if base := d.base; base != nil {
		revision, ok := d.revise(wanted)
		if ok {
			base.pass.Host.Revise(ctx, revision, out.Focus)
			if base.pass.Host.HasDeferred {
				out.NoteDeferredCode()
			}
			p := check.NewPass(out, base.pass.Host, d.source)
			if base.checked {
				p.Inherit(base.pass)
			}
			return p
		}
		d.base = nil
	}
	m.headers.Read(m.preamble.Tokens(), m.preamble.Ends())
	info := sema.Check(d.unit, m.headers.Extend(d.unit.Tokens), wanted)
	return check.NewPass(out, hostflow.Analyze(ctx, info, catalog.NewTable(out.Target.Functions)), d.source)
}

// revise brings the names of d's base up to date.
func (d *draft) revise(wanted func(lint.Span) bool) (*sema.Revision, bool) {
	info := d.base.pass.Info
	if d.change != nil {
		return info.Redeclare(d.unit, *d.change, wanted)
	}
	return info.Revise(d.unit, d.edited, wanted)
}

// save makes d, which p has checked, the base for the next edit.
func (m *memo) save(d *draft, p *check.Pass, checked bool) {
	m.last = &version{text: d.text, source: d.source, pass: p, checked: checked, revised: map[*sema.Func]bool{}}
	if d.base != nil {
		m.last.revised, m.last.redeclared, m.last.scratch = d.base.revised, d.base.redeclared, d.base.scratch
		m.last.revised[d.edited] = true
	}
	if d.base != nil && d.change != nil {
		m.last.redeclared++
	}
	p.Finish()
}
