package preproc

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Preamble is the state after the directives that open a file. Typing seldom
// changes them, and they bring in nearly all of a unit's tokens.
//
// A run that starts from a Preamble appends its tokens in place, so only one
// unit may use it at a time.
type Preamble struct {
	// path names the file that it was read for.
	path string
	// text is the part of the file that the directives were read from.
	text string
	// consumed counts the file's tokens there.
	consumed int
	// includes holds those tokens if they are only #include lines. Any file that opens with them fits, whatever
	// its comments.
	includes     []token.Token
	conditionals []conditional
	state        *preprocessor
}

// A reading is one attempt to read a file, with its result.
type reading struct {
	path, text string
	found      bool
}

// ReadPreamble runs the directives that open doc, whose tokens are given.
func ReadPreamble(ctx context.Context, doc *lint.Document, tokens []token.Token, cfg Config) *Preamble {
	p := newPreprocessor(ctx, doc, cfg)
	p.Tokens = cfg.Cache.spare(false)
	return p.readPreamble(doc, tokens)
}

// Succeed is like [ReadPreamble], but takes over the memory of pre, and the headers that both open with. Pre must have
// been read with the same macros and include paths. Neither it nor its units may be used again.
func (pre *Preamble) Succeed(ctx context.Context, doc *lint.Document, tokens []token.Token, cfg Config) *Preamble {
	p := newPreprocessor(ctx, doc, cfg)
	p.Tokens, p.earlier = pre.array(), pre.state
	return p.readPreamble(doc, tokens)
}

func (p *preprocessor) readPreamble(doc *lint.Document, tokens []token.Token) *Preamble {
	f := &file{doc: doc, rest: tokens}
	p.open, p.inPreamble = []string{doc.Path}, true
	includes := openingIncludes(tokens)
	for f.atDirective() && (includes == nil || len(tokens)-len(f.rest) < len(includes)) {
		p.directive(f)
	}
	pre := &Preamble{
		path: doc.Path, consumed: len(tokens) - len(f.rest), includes: slices.Clone(includes),
		conditionals: f.conditionals, state: p,
	}
	if pre.consumed > 0 {
		pre.text = doc.Text[:tokens[pre.consumed-1].End]
	}
	p.ctx, p.cfg.Files, p.cfg.Admit, p.cfg.Reclaim = nil, nil, nil, nil
	p.spare, p.earlier, p.inPreamble = nil, nil, false
	return pre
}

// openingIncludes returns the #include lines that open a file. It returns nil if there are none, or if
// other directives stand between them.
func openingIncludes(tokens []token.Token) (includes []token.Token) {
	mixed := false
	for f := (file{rest: tokens}); f.atDirective(); {
		line := f.line()
		switch {
		case len(line) < 2 || line[1].Text != "include":
			mixed = true
		case mixed:
			return nil
		default:
			includes = tokens[:len(includes)+len(line)]
		}
	}
	return includes
}

// Tokens returns the tokens of the headers that the preamble includes.
func (pre *Preamble) Tokens() []token.Token { return slices.Clip(pre.state.Tokens) }

// Ends returns the number of tokens after each of the preamble's #include lines.
func (pre *Preamble) Ends() (ends []int) {
	for _, include := range pre.state.Includes {
		ends = append(ends, include.Position)
	}
	return ends
}

// Room returns the capacity of the preamble's token array, which its runs share.
func (pre *Preamble) Room() int { return cap(pre.state.Tokens) }

// Discard gives the memory of the tokens back to the cache. Neither the preamble nor its units may be used again.
func (pre *Preamble) Discard() { pre.state.cfg.Cache.recycle(pre.state.Tokens) }

// Fits reports whether doc opens with the same directives, and every file that
// they read, or looked for, is as it was. It may be another file of the same folder.
func (pre *Preamble) Fits(doc *lint.Document, tokens []token.Token, files lint.Files) bool {
	if doc.Path != pre.path &&
		(filepath.Dir(doc.Path) != filepath.Dir(pre.path) || pre.concerns(doc.Path) || pre.concerns(pre.path)) {
		return false
	}
	if !pre.opens(doc, tokens) {
		return false
	}
	return areUnchanged(pre.state.readings, files) && findTheSame(pre.state.searches, files)
}

func findTheSame(searches []search, files lint.Files) bool {
	return !slices.ContainsFunc(searches, func(s search) bool {
		return searchWorkspace(files, s.dir, s.name) != s.found
	})
}

// opens reports whether doc would have the same directives in its preamble.
func (pre *Preamble) opens(doc *lint.Document, tokens []token.Token) bool {
	includes := openingIncludes(tokens)
	if includes != nil || pre.includes != nil {
		return slices.EqualFunc(includes, pre.includes, func(a, b token.Token) bool {
			return a.Text == b.Text && (a.Flags == b.Flags || a.Has(token.LineStart) && b.Has(token.LineStart))
		})
	}
	n := pre.consumed
	if !strings.HasPrefix(doc.Text, pre.text) || n > len(tokens) || n > 0 && int(tokens[n-1].End) != len(pre.text) {
		return false
	}
	goesOn := n < len(tokens) && (!tokens[n].Has(token.LineStart) || tokens[n].Text == "#")
	return !goesOn && !pre.state.endedInBranch
}

func areUnchanged(readings []reading, files lint.Files) bool {
	for _, r := range readings {
		text, err := files.ReadFile(r.path)
		if r.found != (err == nil) || text != r.text {
			return false
		}
	}
	return true
}

// concerns reports whether the directives may behave differently in the file at path than in others of its folder.
func (pre *Preamble) concerns(path string) bool {
	return path == "" || pre.state.once[path] || mentions(pre.state.readings, path)
}

// Run preprocesses the rest of doc, which the preamble must fit.
func (pre *Preamble) Run(ctx context.Context, doc *lint.Document, tokens []token.Token, files lint.Files) *Unit {
	rest := len(tokens) - pre.consumed
	forMacros := rest / 4 // an estimate of what expansion adds
	pre.state.Tokens = slices.Grow(pre.state.Tokens, rest+forMacros+1)
	p, f := pre.resume(ctx, doc, tokens, files)
	p.read(f)
	p.readLinked(pre.path)
	end := int32(len(doc.Text))
	return pre.finish(p, append(p.Tokens, token.Token{Start: end, End: end, Flags: token.LineStart}))
}

func (pre *Preamble) resume(
	ctx context.Context, doc *lint.Document, tokens []token.Token, files lint.Files,
) (*preprocessor, *file) {
	p := pre.state.clone()
	p.ctx, p.cfg.Files, p.Docs[0], p.open = ctx, files, doc, nil
	if pre.includes != nil {
		p.Includes = slices.Clone(p.Includes)
		opening := file{rest: tokens}
		for i := range p.Includes {
			p.Includes[i].Span = spanOf(opening.line())
		}
	}
	return p, &file{doc: doc, rest: tokens[pre.consumed:], conditionals: slices.Clone(pre.conditionals)}
}

func (pre *Preamble) finish(p *preprocessor, tokens []token.Token) *Unit {
	p.Tokens, p.Headers = tokens, len(pre.state.Tokens)
	pre.state.Tokens = tokens[:p.Headers] // the next run needs as much room
	return p.Unit
}

// clone returns a copy of p that shares only the tokens' array.
func (p *preprocessor) clone() *preprocessor {
	c := *p
	c.Unit = &Unit{
		Tokens: p.Tokens, Docs: slices.Clone(p.Docs), Macros: maps.Clone(p.Macros), Includes: slices.Clip(p.Includes),
		Missing: slices.Clip(p.Missing), Skipped: slices.Clone(p.Skipped), Limits: slices.Clip(p.Limits),
		Directives: slices.Clip(p.Directives), Packs: p.Packs, KeepsAsserts: p.KeepsAsserts, WarpSize: p.WarpSize,
	}
	c.active, c.searches, c.absent = nil, nil, map[string]bool{}
	c.decided, c.once, c.resolved, c.readings = maps.Clone(p.decided), maps.Clone(p.once), maps.Clone(p.resolved), nil
	return &c
}
