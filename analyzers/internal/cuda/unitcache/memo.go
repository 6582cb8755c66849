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

// A memo is what the analysis of one file, in one configuration, keeps between edits.
type memo struct {
	// owner is the path of the file, or of the folder whose files share the memo.
	owner, key string
	preamble   *preproc.Preamble
	// headers is the tree of the preamble's tokens. It is nil until they are parsed.
	headers *syntax.File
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
}

// A draft is a version that has only been preprocessed.
type draft struct {
	text   string
	source []token.Token
	unit   *preproc.Unit
	// base is the previous version if all changed tokens lie in the body of edited, and otherwise nil.
	// If no token changed, edited is nil.
	base   *version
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
	site, found := compare(last.text, d.text).locate(last, source)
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
		if shift, ok := base.pass.Info.Revise(d.unit, d.edited, wanted); ok {
			base.pass.Host.Revise(ctx, d.edited, shift)
			p := check.NewPass(out, base.pass.Host, d.source)
			if base.checked {
				p.Inherit(base.pass)
			}
			return p
		}
		d.base = nil
	}
	if m.headers == nil {
		m.headers = syntax.ParsePrefix(m.preamble.Tokens())
	}
	info := sema.Check(d.unit, m.headers.Extend(d.unit.Tokens), wanted)
	return check.NewPass(out, hostflow.Analyze(ctx, info, catalog.NewTable(out.Target.Functions)), d.source)
}

// save makes d, which p has checked, the base for the next edit.
func (m *memo) save(d *draft, p *check.Pass, checked bool) {
	m.last = &version{d.text, d.source, p, checked, map[*sema.Func]bool{}}
	if d.base != nil {
		m.last.revised = d.base.revised
		m.last.revised[d.edited] = true
	}
	p.Finish()
}
