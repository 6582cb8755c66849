package report

import (
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/position"
)

// A File is one checked file. It is not safe for concurrent use.
type File struct {
	// Name is the file's path as the user would write it.
	Name string
	// Key names the file in fingerprints. It is the same on every machine.
	Key      string
	Findings []Finding
	Stats    Stats
	// Known counts the findings that a baseline has hidden.
	Known int
	// Fatal is true if what was not checked of the file makes the run fail.
	Fatal bool

	doc  *analyzers.Document
	maps map[*analyzers.Document]*position.Map
	// feedMaps is like maps, for lines that only a line feed ends.
	feedMaps map[*analyzers.Document]*position.Map
	// legacyDecoder is only called for a file with findings.
	legacyDecoder func() func(string) string
}

// A Finding is one that can be known again in a later run.
type Finding struct {
	*analyzers.Finding

	Fingerprint string
	// RepeatFingerprints holds one for each of the finding's Repeats.
	RepeatFingerprints []string
}

// NewFile returns the file whose text is doc.
func NewFile(name, key string, doc *analyzers.Document, findings []*analyzers.Finding, stats Stats) *File {
	file := &File{Name: name, Key: key, Stats: stats, doc: doc}
	file.maps, file.feedMaps = map[*analyzers.Document]*position.Map{}, map[*analyzers.Document]*position.Map{}
	file.legacyDecoder = sync.OnceValue(func() func(string) string { return legacyDecoder(doc.Text) })
	seen := map[string]int{}
	for _, f := range findings {
		file.Findings = append(file.Findings, file.identify(key, f, seen))
	}
	return file
}

// A place is a span as reports give it.
type place struct {
	Path      string `json:"path"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
}

// place locates a span of doc, which is file or one that file's findings refer to.
func (o Options) place(file *File, doc *analyzers.Document, span analyzers.Span) place {
	name := file.Name
	if doc.Path != file.doc.Path {
		name = o.Name(doc.Path)
	}
	start := o.position(file, doc, span.Start)
	end := o.position(file, doc, span.End)
	return place{name, start.Line + 1, start.Column + 1, end.Line + 1, end.Column + 1}
}

// position returns where an offset of doc lies in its file.
func (o Options) position(file *File, doc *analyzers.Document, offset int) position.Position {
	lines, numbers := file.lines(doc), doc.LineNumbers
	switch {
	case o.EditorLines || analyzers.IsCode(doc.Path):
	case doc.FeedNumbers != nil:
		numbers = doc.FeedNumbers
	case numbers == nil:
		lines = file.feedLines(doc)
	}
	at := lines.Position(offset, position.CodePoints)
	at.Line = position.Original(at.Line, numbers)
	return at
}

// feedLines returns a log's lines as grep counts them. A progress bar redraws itself after a
// carriage return, which starts no line unless the file has no line feed at all.
func (f *File) feedLines(doc *analyzers.Document) *position.Map {
	if f.feedMaps[doc] == nil {
		f.feedMaps[doc] = f.lines(doc)
		if strings.Contains(doc.Text, "\n") {
			f.feedMaps[doc] = f.lines(doc).ByLineFeeds()
		}
	}
	return f.feedMaps[doc]
}

// line returns the line on which span starts, and the part of span on it.
func (f *File) line(doc *analyzers.Document, span analyzers.Span) (before, inside, after string) {
	lines := f.lines(doc)
	start, end := lines.Line(lines.Position(span.Start, position.Bytes).Line)
	from := min(max(span.Start, start), end)
	to := min(max(span.End, from), end)
	return doc.Text[start:from], doc.Text[from:to], doc.Text[to:end]
}

func (f *File) lines(doc *analyzers.Document) *position.Map {
	if f.maps[doc] == nil {
		f.maps[doc] = position.NewMap(doc.Text)
	}
	return f.maps[doc]
}
