package cost

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/markdown"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

// A hovered is the key that is claimed for an access once it has a hover.
type hovered struct{ access syntax.Node }

// explainAccesses adds a hover to each access whose pattern over a warp is known.
func explainAccesses(p *check.Pass, k *witness.Kernel) {
	if !p.Explains() {
		return
	}
	patterns := kernelpass.Search(p, k, witness.Patterns)
	hovers := kernelpass.Search(p, k, func(*witness.Kernel) accessHovers { return accessHovers{} })
	for _, pattern := range patterns {
		e := pattern.Event
		if _, subscript := e.Node.(*syntax.Index); !subscript || pattern.Lanes < 2 || !p.Claim(hovered{e.Node}) {
			continue
		}
		hover, isWritten := hovers[e]
		if !isWritten {
			hover = hoverOf(p, k, pattern)
			hovers[e] = hover
		}
		if hover != nil {
			p.Explain(array(e.Node), hover)
		}
	}
}

// accessHovers holds the results of hoverOf for one kernel.
type accessHovers map[*simt.Event]func() string

// hoverOf returns the hover of an access, or nil if there is nothing to say.
func hoverOf(p *check.Pass, k *witness.Kernel, pattern witness.Pattern) func() string {
	text := describe(p, pattern.Event, pattern)
	if text == "" {
		return nil
	}
	if !k.Known && pattern.Event.Offset.Has(term.ThreadY|term.ThreadZ) {
		text += " This assumes blocks of " + kernelpass.Shape(k.Shape) + " threads."
	}
	access, drawn := accessOf(pattern)
	return func() string {
		if !drawn {
			return text
		}
		return markdown.Paragraphs(text, access.picture())
	}
}

// array returns what an access subscripts, so that the hovers of nested accesses do not overlap.
func array(n syntax.Node) syntax.Node {
	for {
		index, ok := n.(*syntax.Index)
		if !ok {
			return n
		}
		n = index.X
	}
}

func describe(p *check.Pass, e *simt.Event, pattern witness.Pattern) string {
	switch {
	case pattern.Ways > 1:
		return fmt.Sprintf("**%[1]d-way bank conflict.** %[1]d threads of a warp use different words in the same bank "+
			"of shared memory, so they are serialised.", pattern.Ways)
	case pattern.Regular && pattern.Stride == 0 && e.Kind == simt.Read:
		return "**Broadcast.** Neighbouring threads in x read the same element, which is fetched once for them."
	case pattern.Regular && pattern.Stride == 0:
		return "**One address.** Neighbouring threads in x " + kernelpass.Verb(e) + " the same element."
	case pattern.Ways == 1:
		return "**No bank conflict.** No two threads of a warp use different words in the same bank of shared memory."
	case !pattern.Regular:
		return ""
	case e.Array.Shared:
		return "**Strided by " + markdown.Text(strideText(p, pattern)) +
			".** Whether the banks of shared memory conflict depends on that stride."
	case max(pattern.Stride, -pattern.Stride) == e.Size:
		return "**Coalesced.** Neighbouring threads in x touch neighbouring elements of global memory."
	}
	return "**Strided by " + markdown.Text(strideText(p, pattern)) +
		".** Neighbouring threads in x access global memory that many elements apart."
}

// strideText writes a stride in elements, with the names of the sizes in it.
func strideText(p *check.Pass, pattern witness.Pattern) string {
	e := pattern.Event
	if len(pattern.By) == 0 && pattern.Stride%e.Size == 0 {
		return strconv.FormatInt(pattern.Stride/e.Size, 10)
	}
	var names []string
	for _, size := range pattern.By {
		switch {
		case size.Name != "" && size.Name != term.Unnamed:
			names = append(names, strings.TrimPrefix(size.Name, "::"))
		case size.Node != nil:
			names = append(names, "("+p.Words.Code(size.Node)+")")
		}
	}
	if len(names) == 0 || !pattern.Whole {
		return "many"
	}
	return strings.Join(names, " * ")
}
