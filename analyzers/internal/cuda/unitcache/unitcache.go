// Package unitcache keeps the analysis of a translation unit between edits, so that a keystroke redoes only the
// work that it invalidates. It knows no rule.
//
// Its invariants:
//
//   - The cache changes the cost of an analysis, never its result. Whatever it cannot prove unchanged is recomputed.
//   - A preamble is reused only if the file opens with the same directives, and every header that they read or
//     looked for is unchanged.
//   - A file that nobody edits takes over the leading headers of another's preamble, with their tree, only as far as it
//     enters the same headers with the same macros, and all that those read or looked for is unchanged.
//   - An analysis is revised in place only if the edit lies within one function body, changes only comments and
//     white space between statements, or changes declarations that nothing but the bodies of functions refers to.
//   - An open [Session] owns its entry. Opening consumes the saved analysis, so a session that panics before
//     [Session.Save] leaves no half-revised state behind.
//   - Memory is bounded: a few preambles are kept, and the analyses of only the latest file and the one typed in.
package unitcache

import (
	"context"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Cache holds the tokens, preambles and analyses of recent files.
// The zero value is ready, and safe for concurrent use.
type Cache struct {
	headers preproc.Cache
	scans   scans
	memos   memos
	gate    gate
}

// Scan returns the tokens of the pass's document. After an edit, it rescans only the changed lines if it can.
func (c *Cache) Scan(pass *lint.Pass) *token.File { return c.scans.of(pass) }

// A Session is the analysis of one file in one configuration. It is not safe for concurrent use.
type Session struct {
	cache  *Cache
	memo   *memo
	draft  *draft
	ticket *ticket
}

// Open preprocesses the pass's document, whose tokens are source. The caller must close the session.
func (c *Cache) Open(ctx context.Context, pass *lint.Pass, source []token.Token, cfg preproc.Config) *Session {
	s := &Session{cache: c}
	if pass.FindingsOnly {
		s.ticket = c.gate.ticket()
	}
	defer func() {
		if s.draft == nil { // a panic must not hold up other files
			s.ticket.release()
		}
	}()
	cfg.Cache, cfg.Admit = &c.headers, s.ticket.admit
	s.memo = c.memos.take(ctx, pass, source, cfg)
	s.ticket.admit(len(s.memo.preamble.Tokens()))
	s.memo.preamble.Link(pass.Linked)
	s.draft = s.memo.preprocess(ctx, pass, source)
	return s
}

// Relink preprocesses the document again, with the files that the pass now links to it. Earlier results are void.
func (s *Session) Relink(ctx context.Context, pass *lint.Pass) {
	s.memo.preamble.Link(pass.Linked)
	s.draft = s.memo.preprocess(ctx, pass, s.draft.source)
}

// IsLargeUnit reports whether the session holds one of the few places for large units.
func (s *Session) IsLargeUnit() bool { return s.ticket != nil && s.ticket.held }

// Unit returns the preprocessed file. It is valid until Close.
func (s *Session) Unit() *preproc.Unit { return s.draft.unit }

// Analyze parses the unit, resolves its names and runs its host code. It returns a pass for the rules, which reports
// to out. Wanted selects, by their spans, the functions to analyse. Analyze may be called once,
// and once more after Relink.
func (s *Session) Analyze(ctx context.Context, out *lint.Pass, wanted func(lint.Span) bool) *check.Pass {
	return s.memo.analyze(ctx, s.draft, out, wanted)
}

// Save keeps p, the result of Analyze, as the base for the next edit. No rule may run on p afterwards.
// The rules' own results are reused only if checked is true, which means that every rule ran to completion.
func (s *Session) Save(p *check.Pass, checked bool) { s.memo.save(s.draft, p, checked) }

// Close returns the session's entry to the cache, which may then overwrite the unit's tokens.
func (s *Session) Close() {
	s.cache.memos.release(s.memo)
	s.ticket.release()
}
