package unitcache

import (
	"sync/atomic"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// scans keeps the tokens of the text that was edited last. The zero value is ready, and safe for concurrent use.
type scans struct{ last atomic.Pointer[scan] }

type scan struct {
	doc  *lint.Document
	file *token.File
}

// of returns the tokens of the pass's document.
func (s *scans) of(pass *lint.Pass) *token.File {
	doc, last := pass.Doc, s.last.Load()
	var file *token.File
	if last != nil && last.doc.Path == doc.Path {
		e := compare(last.doc.Text, doc.Text)
		file = last.file.Rescan(doc.Text, e.start, e.oldEnd, e.newEnd-e.oldEnd)
	} else {
		file = token.Scan(doc.Text)
	}
	if !pass.FindingsOnly {
		s.last.Store(&scan{doc, file})
	}
	return file
}
