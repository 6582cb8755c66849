package logsource

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/position"
	"github.com/warplint/warplint/server/internal/workspace"
)

// A source is a file that a log may name.
type source struct {
	doc      *analyzers.Document
	version  *version
	moves    func() moves
	plan     func() workspace.Plan
	analysis func() *analyzers.Analysis
}

// A version is a file as it was when a log first led to it.
type version struct {
	// ran is the text that the program was presumably built from. The log's line numbers refer to it.
	ran *position.Map
	// newer is true if the file was saved after the log was, so that even that text may be too new.
	newer bool
}

// copyTime is how much later than a log its source may be written, when both are checked out or copied together.
const copyTime = 2 * time.Second

// versionOf prefers the saved file to text, since edits that are not saved cannot have run.
func (s *Search) versionOf(path, text string) *version {
	saved, err := workspace.NewSnapshot(nil).ReadOnce(path)
	if err == nil {
		text = saved
	}
	newer := !s.written.IsZero() && workspace.ModTime(path).Sub(s.written) > copyTime
	return &version{position.NewMap(text), newer}
}

// source returns nil for a file that cannot be read.
func (s *Search) source(path string) *source {
	if src, ok := s.sources[path]; ok {
		return src
	}
	s.sources[path], s.inputs = nil, append(s.inputs, path)
	if s.files.Size(path) > maxSourceSize {
		return nil
	}
	text, err := s.files.ReadFile(path)
	if err != nil {
		return nil
	}
	first, ok := s.tracker.firstSeen.Load(path)
	if !ok {
		first, _ = s.tracker.firstSeen.LoadOrStore(path, s.versionOf(path, text))
	}
	src := &source{doc: &analyzers.Document{Path: path, Text: text}}
	src.version, _ = first.(*version)
	src.moves = sync.OnceValue(func() moves { return movesBetween(src.version.ran.Text(), text) })
	src.plan = sync.OnceValue(func() workspace.Plan { return s.files.Plan(path, s.scope) })
	src.analysis = sync.OnceValue(func() *analyzers.Analysis {
		if !analyzers.IsSource(path) && !analyzers.IsPython(path) {
			return nil
		}
		a := s.analysisOf(src.doc, src.plan().Options)
		if a != nil {
			s.inputs = slices.Concat(s.inputs, src.plan().Inputs, a.Inputs())
		}
		return a
	})
	s.sources[path] = src
	return src
}

// maxSourceSize bounds the files that are read as source, since a log may name another, huge log.
const maxSourceSize = 16 << 20

// changedAround reports whether the code around a span may not be what ran: the file is newer than
// the log, or the span's kernel has been edited.
func (src *source) changedAround(span analyzers.Span) bool {
	i := src.kernelAt(span.Start)
	if src.version.newer || i < 0 {
		return src.version.newer
	}
	kernel := src.kernels()[i].Span
	return !strings.Contains(src.version.ran.Text(), src.doc.Text[kernel.Start:kernel.End])
}

// kernelAt returns the index of the kernel that holds offset, or -1.
func (src *source) kernelAt(offset int) int {
	return slices.IndexFunc(src.kernels(), func(k analyzers.Symbol) bool { return k.Span.Contains(offset) })
}

// kernels returns the kernels that the file defines.
func (src *source) kernels() []analyzers.Symbol {
	a := src.analysis()
	if a != nil {
		return a.Outline()
	}
	return nil
}
