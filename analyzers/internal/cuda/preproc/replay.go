package preproc

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// Files of one project often open with the same headers, and then go their own ways. So a preamble logs what each of
// its #include lines did, and the next one replays that for as long as it enters the same headers in the same state.
// Their tokens are already in place, since it takes over the array.

// An effect is one change that a directive makes to the state of a run.
type effect struct {
	kind effectKind
	// name is that of a macro or a header.
	name  string
	macro *Macro
}

type effectKind uint8

const (
	defines effectKind = iota
	undefines
	readsOnce
	misses
	packs
)

func (p *preprocessor) apply(e effect) {
	if p.inPreamble {
		p.effects = append(p.effects, e)
	}
	switch e.kind {
	case defines:
		p.Macros[e.name] = e.macro
		p.defined.Add(e.name)
	case undefines:
		delete(p.Macros, e.name)
		p.decided[e.name] = true
		p.KeepsAsserts = p.KeepsAsserts || e.name == "NDEBUG"
	case readsOnce:
		p.once[e.name] = true
	case misses:
		if !slices.Contains(p.Missing, e.name) {
			p.Missing = append(p.Missing, e.name)
		}
	case packs:
		p.Packs = true
	}
	if p.atOpening() && (e.kind == defines || e.kind == undefines) {
		p.isPeculiar = true
	}
}

// atOpening reports whether the directive that is being run is one of those that open the main file.
func (p *preprocessor) atOpening() bool { return p.inPreamble && len(p.open) == 1 }

// An inclusion is the reading of one header that the main file includes, with all that it includes in turn.
type inclusion struct {
	// name is the header's, as the directive spells it.
	name     string
	from, to progress
}

// A progress says how far a run has come: the lengths of its lists, and what its macros have produced.
type progress struct {
	tokens, docs, readings, searches, effects int
	expansion
}

func (p *preprocessor) progress() progress {
	return progress{len(p.Tokens), len(p.Docs), len(p.readings), len(p.searches), len(p.effects), p.expansion}
}

// enterFromOpening is enter for an #include that opens the main file.
func (p *preprocessor) enterFromOpening(name string, h *header) {
	from := p.progress()
	if p.canReplay(h) {
		p.replay()
	} else {
		p.earlier = nil
		p.enter(h)
	}
	p.isPeculiar = p.isPeculiar || len(p.Limits) > 0 || mentions(p.readings[from.readings:], p.open[0])
	if !p.isPeculiar {
		p.inclusions = append(p.inclusions, inclusion{name, from, p.progress()})
	}
}

// canReplay reports whether entering h would do just what the earlier preamble did at this point.
func (p *preprocessor) canReplay(h *header) bool {
	old := p.earlier
	if old == nil || p.isPeculiar || len(p.inclusions) == len(old.inclusions) {
		return false
	}
	next := old.inclusions[len(p.inclusions)]
	doc, readings := old.Docs[next.from.docs], old.readings[next.from.readings:next.to.readings]
	return doc.Path == h.doc.Path && doc.Text == h.doc.Text && next.from.expansion == p.expansion &&
		!mentions(readings, p.open[0]) && areUnchanged(readings, p.cfg.Files) &&
		findTheSame(old.searches[next.from.searches:next.to.searches], p.cfg.Files)
}

func (p *preprocessor) replay() {
	old := p.earlier
	next := old.inclusions[len(p.inclusions)]
	from, to := next.from, next.to
	p.Tokens, p.inherited, p.expansion = p.Tokens[:to.tokens], to.tokens, to.expansion
	p.Docs = append(p.Docs, old.Docs[from.docs:to.docs]...)
	p.readings = append(p.readings, old.readings[from.readings:to.readings]...)
	p.searches = append(p.searches, old.searches[from.searches:to.searches]...)
	p.open = append(p.open, old.Docs[from.docs].Path)
	for _, e := range old.effects[from.effects:to.effects] {
		p.apply(e)
	}
	p.open = p.open[:1]
}

func mentions(readings []reading, path string) bool {
	return slices.ContainsFunc(readings, func(r reading) bool { return r.path == path })
}

// Inherited counts the leading tokens that are those of the preamble which this one succeeded.
func (pre *Preamble) Inherited() int { return pre.state.inherited }

// Offers estimates, from the names of headers alone, how many tokens a file could inherit from the preamble.
func (pre *Preamble) Offers(tokens []token.Token) int {
	var reached progress
	ahead := pre.state.inclusions
	for f := (file{rest: tokens}); f.atDirective() && len(ahead) > 0; {
		line := f.line()
		if len(line) < 2 || line[1].Text != "include" {
			continue
		}
		name, _ := includedName(line[2:])
		ending := filepath.FromSlash("/" + name)
		isNamed := func(doc *lint.Document) bool { return strings.HasSuffix(doc.Path, ending) }
		switch {
		case name == ahead[0].name:
			reached, ahead = ahead[0].to, ahead[1:]
		case isNeverRead(name), isSystemHeader(name), slices.ContainsFunc(pre.state.Docs[:reached.docs], isNamed):
		default:
			return reached.tokens
		}
	}
	return reached.tokens
}
