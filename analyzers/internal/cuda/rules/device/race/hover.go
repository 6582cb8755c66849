package race

import (
	"fmt"
	"slices"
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
		items := make([]string, len(races))
		for i, r := range races {
			items[i] = fmt.Sprintf("- the %s of %s and the %s of %s. Without it, %s.",
				kernelpass.Verb(r.First), place(p, r.First), kernelpass.Verb(r.Second), place(p, r.Second),
				markdown.Text(sentence(p, k, &r)))
		}
		p.Explain(barrier.Node, func() string { return "**This barrier separates**\n\n" + strings.Join(items, "\n") })
	}
}

func place(p *check.Pass, e *simt.Event) string {
	code, w := markdown.Code(p.Words.Code(e.Node)), p.Info.Written(e.Node)
	if w.Doc != p.Doc {
		return code + " in a header"
	}
	starts := check.Shared(p, func(p *check.Pass) lineStarts {
		var starts lineStarts
		for at := 0; at < len(p.Doc.Text); at = lines.Next(p.Doc.Text, at) {
			starts = append(starts, at)
		}
		return starts
	})
	line, _ := slices.BinarySearch(starts, w.Span.Start+1)
	return fmt.Sprintf("%s on line %d", code, line)
}

// lineStarts holds the offset of each line of the main file.
type lineStarts []int
