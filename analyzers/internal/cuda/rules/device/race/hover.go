package race

import (
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/markdown"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

// A hovered is the key that is claimed for a barrier once it has a hover.
type hovered struct{ barrier syntax.Node }

// explainBarriers adds a hover to each barrier that is known to keep accesses to shared memory apart.
func explainBarriers(p *check.Pass, k *witness.Kernel) {
	if !p.Explains() {
		return
	}
	for _, s := range kernelpass.Search(p, k, witness.Separations) {
		barrier, races := s.Barrier, s.Races
		if !p.Tree.Editable(barrier.Node) || !p.Claim(hovered{barrier.Node}) {
			continue
		}
		items := make([]separated, len(races))
		for i, r := range races {
			items[i] = separated{placeOf(p, r.First), placeOf(p, r.Second), sentence(p, k, &r)}
		}
		p.Explain(barrier.Node, func() string { return describeBarrier(items) })
	}
}

// A separated is two accesses that a barrier keeps apart, with the race that they would have.
type separated struct {
	first, second place
	race          string
}

func describeBarrier(items []separated) string {
	var b strings.Builder
	b.WriteString("**This barrier separates**\n")
	for _, item := range items {
		fmt.Fprintf(&b, "\n- the %s and the %s. Without it, %s.", item.first, item.second, markdown.Text(item.race))
	}
	return b.String()
}

// A place is an access as a hover names it. Its line is counted only if the hover is shown.
type place struct {
	verb, code string
	// before is the main file's text up to the access, unless that lies in a header.
	before   string
	inHeader bool
}

func placeOf(p *check.Pass, e *simt.Event) place {
	w := p.Info.Written(e.Node)
	return place{kernelpass.Verb(e), p.Words.Code(e.Node), w.Doc.Text[:w.Span.Start], w.Doc != p.Doc}
}

func (a place) String() string {
	if a.inHeader {
		return fmt.Sprintf("%s of %s in a header", a.verb, markdown.Code(a.code))
	}
	line := 1
	for at := 0; lines.End(a.before, at) < len(a.before); at = lines.Next(a.before, at) {
		line++
	}
	return fmt.Sprintf("%s of %s on line %d", a.verb, markdown.Code(a.code), line)
}
