package preproc

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A linking is the other source files that a unit reads after its main file.
type linking struct {
	paths []string
	// starts holds the index in Docs of each file that could be read.
	starts   []uint16
	readings []reading
}

// PartOf says which source file a token's file belongs to: 0 for the main file and its headers, 1 for the first
// linked file and the headers that it adds, and so on.
func (u *Unit) PartOf(file uint16) int {
	part, _ := slices.BinarySearch(u.linked.starts, file+1)
	return part
}

// IsLinked reports whether a token's file is one of the linked files, and not a header of theirs.
func (u *Unit) IsLinked(file uint16) bool { return slices.Contains(u.linked.starts, file) }

// Link chooses the source files that later runs read after the main file.
func (pre *Preamble) Link(paths []string) { pre.state.cfg.linked = paths }

// readLinked appends the linked files. Headers are shared with them, but the macros that a source file
// defines end with it, unless the main file is a header. Nothing that they define, or lack, is the unit's.
// Opener is the file whose opening directives stand for the main file's.
func (p *preprocessor) readLinked(opener string) {
	p.linked = linking{paths: p.cfg.linked}
	if len(p.cfg.linked) == 0 {
		return
	}
	macros, missing, limits, packs, keepsAsserts := p.Macros, p.Missing, p.Limits, p.Packs, p.KeepsAsserts
	p.Macros, p.readings, p.open = maps.Clone(macros), nil, []string{p.Docs[0].Path}
	clear(p.absent) // the readings must name each
	previous := p.Docs[0].Path
	for _, path := range p.cfg.linked {
		h := p.header(path)
		if h == nil || p.ctx.Err() != nil || p.hasRead(path) || len(p.Docs) >= maxFiles {
			continue
		}
		if !isHeader(previous) && !includes(h, previous) {
			maps.DeleteFunc(p.Macros, func(_ string, m *Macro) bool { return m.path == previous || m.path == opener })
		}
		index := uint16(len(p.Docs))
		p.Docs, p.linked.starts, previous = append(p.Docs, h.doc), append(p.linked.starts, index), path
		p.read(&file{doc: h.doc, index: index, rest: h.tokens})
	}
	p.linked.readings = p.readings
	p.Macros, p.Missing, p.Limits, p.Packs, p.KeepsAsserts = macros, missing, limits, packs || p.Packs, keepsAsserts
}

func (p *preprocessor) hasRead(path string) bool {
	return slices.ContainsFunc(p.Docs, func(doc *lint.Document) bool { return doc.Path == path })
}

// keepLinked takes over the linked files of the last run, whose tokens are still in place. It returns false if
// they have changed.
func (p *preprocessor) keepLinked(last *Unit) bool {
	if !slices.Equal(p.cfg.linked, last.linked.paths) || !areUnchanged(last.linked.readings, p.cfg.Files) {
		return false
	}
	p.linked = last.linked
	if len(p.linked.starts) == 0 {
		return true
	}
	if len(p.Docs) != int(p.linked.starts[0]) {
		return false
	}
	p.Docs, p.Packs = append(p.Docs, last.Docs[len(p.Docs):]...), last.Packs
	return true
}

func isHeader(path string) bool {
	return !slices.Contains([]string{".cu", ".c", ".cc", ".cpp", ".cxx", ".hip"}, filepath.Ext(path))
}

// includes reports whether h seems to include the source file at path, as older projects do with their kernels.
func includes(h *header, path string) bool {
	return strings.Contains(h.doc.Text, filepath.Base(path)+`"`)
}
