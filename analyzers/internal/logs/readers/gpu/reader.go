// Package gpu learns the GPU's compute capability from its name, wherever a log gives one.
package gpu

import (
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
)

var (
	phrases = []string{"geforce ", "tesla ", "nvidia rtx", "nvidia titan", "nvidia a1", "nvidia a3", "nvidia a4",
		"nvidia a8", "nvidia h1", "nvidia h2", "nvidia h8", "nvidia l4", "nvidia b2", "nvidia b3", "nvidia gh200",
		"nvidia gb"}
)

// Reader reads the names of GPUs.
var Reader = scan.Reader{Phrases: phrases, Read: read}

func read(s *scan.Scanner, line logtext.Line) bool {
	capability, name := catalog.CapabilityOf(line.S)
	if name != "" {
		at := strings.Index(line.S, name)
		s.Learn(record.CapabilityFact, strconv.Itoa(capability), line.Span(at, at+len(name)))
	}
	return false
}
