// Package lint is the vocabulary that the front ends share: documents, rules,
// findings and fixes.
//
// Every offset counts bytes of a document's UTF-8 text. The package knows no
// language, no editor and no file system.
package lint

// A Document is one text under analysis. It never changes.
type Document struct {
	// Path is the file's path on this system. It is empty for text that has no
	// file, such as an unsaved buffer or standard input.
	Path string
	// Language is the editor's language id, such as "cuda-cpp", or empty.
	// It is a hint only.
	Language string
	// Text is UTF-8 without a byte order mark. Its line ends are the file's own, and so are any invalid bytes.
	Text string
	// ReadOnly is true for a log that the user cannot edit, so that its corrected commands are offered for copying.
	ReadOnly bool
	// LineNumbers is nil unless the text is an excerpt of the file. It then
	// holds the number, counted from 1, that each of its lines has there.
	LineNumbers []int
	// FeedNumbers is like LineNumbers, but counts as grep does: a carriage return, with which a
	// progress bar is drawn again, starts no line. It is nil if the file has no line feed.
	FeedNumbers []int
	// Notebook is nil unless the document is one cell of a notebook that an editor has open.
	Notebook *Notebook
}

// A Notebook holds the texts of its code cells, in order. Own is the index of the document's.
type Notebook struct {
	Cells []string
	Own   int
}

// A Span is the half-open byte range [Start, End) of a document.
type Span struct {
	Start, End int
}

// Contains reports whether the byte at offset lies in s.
func (s Span) Contains(offset int) bool { return s.Start <= offset && offset < s.End }

// Meets reports whether s and other overlap or touch.
func (s Span) Meets(other Span) bool { return s.Start <= other.End && other.Start <= s.End }

// Files gives an analysis the documents beside its own, such as headers.
// Implementations are safe for concurrent use, and prefer an open buffer to
// the file on disk.
type Files interface {
	// ReadFile returns the decoded text of the regular file at path.
	ReadFile(path string) (string, error)
	// ReadDir returns the sorted names of the regular files directly in dir.
	ReadDir(dir string) ([]string, error)
}

// A Finder searches the workspace around a document. A pass's Files is one too.
// Implementations are safe for concurrent use.
type Finder interface {
	// Named returns the paths of the files whose last name is name. The caller may change the list.
	Named(name string) []string
}
