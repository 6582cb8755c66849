// Package preproc runs the C preprocessor over a file and its local headers.
//
// It never fails. A header that cannot be found is noted and left out, and an
// unknown macro stays an identifier. Every token remembers the written text
// that it stands for, so that a finding or a fix can be mapped back.
//
// One run is one real configuration: a macro that nothing defines is undefined,
// as it is for a compiler. The run lists the branches that it left out only for
// that reason, so that the caller can make another run in which they are taken.
package preproc

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// Limits, far above what real code needs.
const (
	maxIncludeDepth = 64
	maxFiles        = 4096
	maxMacroDepth   = 256
	// maxTokens is the size of a unit past which it takes no more headers. The largest of CUTLASS have two million.
	maxTokens = 3_000_000
	// maxExpanded bounds the tokens that all macros of one run may produce.
	maxExpanded = 4_000_000
	// maxPerUse bounds those of one use in which macros nest more than deepUse deep, as ones that double do.
	// Nested dispatch macros can produce more, but nest less.
	maxPerUse, deepUse = maxExpanded / 8, 20
)

// Config is the environment of a run.
type Config struct {
	// Defines holds macros as -D takes them: "NAME", "NAME=value" or "F(x)=x".
	Defines []string
	// Undefined lists macros that are known to be undefined, not merely unseen.
	Undefined    []string
	IncludePaths []string
	// WarpSize is the value of warpSize, if that is not 32. The unit passes it on.
	WarpSize int64
	// Files supplies headers. If it is nil, none is read.
	Files lint.Files
	// Cache may be nil.
	Cache *Cache
	// Keep reports names whose macros are ignored, so that they reach the parser.
	Keep func(name string) bool
	// Presumed, unless it is nil, reports names that a condition takes to be 1, unless they are defined or undefined.
	Presumed func(name string) bool
	// Rename, unless it is nil, returns a header's tokens with other names.
	Rename func([]token.Token) []token.Token
	// Admit, unless it is nil, is told the size in tokens that the preamble is about to reach. It may wait.
	Admit func(tokens int)
	// Reclaim, unless it is nil, is asked for a large preamble that is no longer wanted, when this one needs
	// as large an array. It may return nil.
	Reclaim func() *Preamble

	linked []string
}

// A Unit is a preprocessed file.
type Unit struct {
	// Tokens ends with one EOF token.
	Tokens []token.Token
	// Headers counts the leading tokens that came from the preamble.
	Headers int
	// Docs holds the main file, then its headers, and then any linked files with theirs.
	// Token.File indexes it.
	Docs []*lint.Document
	// Macros holds each macro's last definition.
	Macros map[string]*Macro
	// Includes lists the main file's #include directives.
	Includes []Include
	// Directives holds the text of each directive of the main file that was run, except the pragmas that are ignored.
	Directives []string
	// Missing lists the quoted includes, of any file, that were not found.
	Missing []string
	// Skipped lists the main file's branches that were not taken.
	Skipped []Branch
	// Limits names, in a sentence each, what cut the run short.
	Limits []string
	// Packs is true if any file has a #pragma pack.
	Packs bool
	// KeepsAsserts is true if the main file or one of its headers has an #undef NDEBUG.
	KeepsAsserts bool
	// WarpSize is that of the Config.
	WarpSize int64

	linked linking
	// uses lists the expansions in the main file, and used caches the words in those macros' bodies.
	uses []use
	used map[string]bool
	// marks holds, for each directive after the preamble, the number of tokens before it.
	marks []int
	// braceInFailedCall is true if a macro's argument list was unclosed or of the wrong length, and held an opening
	// brace. An edit between braces may then change the expansion outside them.
	braceInFailedCall bool
}

// A use is one expansion, with its offset.
type use struct {
	macro *Macro
	at    int32
}

// UsedMacrosName reports whether a macro that was expanded in the main file has name in its body.
func (u *Unit) UsedMacrosName(name string) bool {
	if u.used == nil {
		u.used = map[string]bool{}
		seen := map[*Macro]bool{}
		for _, use := range u.uses {
			if !seen[use.macro] {
				seen[use.macro] = true
				for _, t := range use.macro.Body {
					u.used[t.Text] = true
				}
			}
		}
	}
	return u.used[name]
}

type preprocessor struct {
	*Unit
	ctx context.Context //nolint:containedctx // lives for one call of Run
	cfg Config
	// decided holds the names that are undefined for certain.
	decided map[string]bool
	// once holds the paths of the headers that must not be read again.
	once     map[string]bool
	resolved map[includeKey]*header
	// absent holds the paths at which this run found no file. Most are tried from many folders.
	absent map[string]bool
	// defined has the name of every macro that was ever defined.
	defined token.Sieve
	// active lists the macros whose expansions are being read, outermost first.
	active []*Macro
	// spare holds the arrays of expansions that have been read, to be used again.
	spare [][]token.Token
	open  []string // the paths of the files being read, outermost first
	expansion
	depth int
	// readings lists the files that were read or looked for.
	readings []reading
	searches []search
	// inPreamble is true while the directives that open the main file are run.
	inPreamble bool
	// endedInBranch is true if the main file ended inside a branch that was being skipped.
	endedInBranch bool

	// effects logs those of the preamble, and inclusions lists the headers that another preamble could replay.
	effects    []effect
	inclusions []inclusion
	// isPeculiar is true once the state depends on the main file, and not just on the headers that were entered.
	isPeculiar bool
	// earlier is the state of the preamble that is being replayed, or nil. Inherited counts the tokens that it gave.
	earlier   *preprocessor
	inherited int
}

// An expansion measures what macros have produced, for the limits on that.
type expansion struct {
	// expanded counts the tokens that macros have produced, and beforeUse those before the outermost expansion.
	expanded, beforeUse int
	// isDeep is true once macros have nested more than deepUse deep in that expansion.
	isDeep bool
}

// Run preprocesses doc, whose tokens are given.
func Run(ctx context.Context, doc *lint.Document, tokens []token.Token, cfg Config) *Unit {
	return ReadPreamble(ctx, doc, tokens, cfg).Run(ctx, doc, tokens, cfg.Files)
}

func newPreprocessor(ctx context.Context, doc *lint.Document, cfg Config) *preprocessor {
	p := &preprocessor{
		Unit: &Unit{
			Docs:     []*lint.Document{doc},
			Macros:   map[string]*Macro{},
			WarpSize: cfg.WarpSize,
		},
		ctx:      ctx,
		cfg:      cfg,
		decided:  map[string]bool{},
		once:     map[string]bool{},
		absent:   map[string]bool{},
		resolved: map[includeKey]*header{},
	}
	for _, name := range cfg.Undefined {
		p.decided[name] = true
	}
	for _, define := range cfg.Defines {
		name, value, ok := strings.Cut(define, "=")
		if !ok {
			value = "1"
		}
		p.define(token.Scan(name + " " + value).Tokens)
	}
	return p
}

// A file is the unread part of one document.
type file struct {
	doc   *lint.Document
	index uint16
	rest  []token.Token
	// conditionals holds the open #if groups, innermost last.
	conditionals []conditional
}

func (f *file) atDirective() bool {
	return len(f.rest) > 0 && f.rest[0].Has(token.LineStart) && f.rest[0].Text == "#"
}

// line takes the tokens of the directive that f is at, from its "#" on.
func (f *file) line() []token.Token {
	n := 1
	for n < len(f.rest) && !f.rest[n].Has(token.LineStart) {
		n++
	}
	line := f.rest[:n]
	f.rest = f.rest[n:]
	return line
}

func (p *preprocessor) read(f *file) {
	p.open = append(p.open, f.doc.Path)
	(&input{p: p, file: f}).drain(&p.Tokens)
	p.open = p.open[:len(p.open)-1]
}

func (p *preprocessor) directive(f *file) {
	if f.index == 0 {
		p.marks = append(p.marks, len(p.Tokens))
	}
	line := f.line()
	if len(line) < 2 {
		return
	}
	span := spanOf(line)
	ignored := line[1].Text == "pragma" && (len(line) == 2 || line[2].Text != "once" && line[2].Text != "pack")
	if f.index == 0 && !ignored {
		p.Directives = append(p.Directives, f.doc.Text[span.Start:span.End])
	}
	switch args := line[2:]; line[1].Text {
	case "define":
		p.define(args)
	case "undef":
		if len(args) > 0 {
			p.apply(effect{kind: undefines, name: args[0].Text})
		}
	case "include":
		p.include(f, line)
	case "pragma":
		if len(args) > 0 && args[0].Text == "once" {
			p.apply(effect{kind: readsOnce, name: f.doc.Path})
		}
		if len(args) > 0 && args[0].Text == "pack" {
			p.apply(effect{kind: packs})
		}
	case "if", "ifdef", "ifndef":
		f.conditionals = append(f.conditionals, conditional{start: int(line[0].Start)})
		p.branch(f, line)
	case "elif", "elifdef", "elifndef", "else":
		if len(f.conditionals) > 0 {
			p.branch(f, line)
		}
	case "endif":
		f.conditionals = f.conditionals[:max(len(f.conditionals)-1, 0)]
	}
}

func (p *preprocessor) limit(format string, args ...any) {
	sentence := fmt.Sprintf(format, args...)
	if !slices.Contains(p.Limits, sentence) {
		p.Limits = append(p.Limits, sentence)
	}
}
