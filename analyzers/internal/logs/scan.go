package logs

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/fallback"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/prefilter"
)

// A reader is shown each line that holds one of its phrases, unless an earlier
// reader has taken the line. It keeps nothing between calls but in the record.
type reader struct {
	// phrases are as package prefilter takes them.
	phrases []string
	// read reports whether it takes the line.
	read func(*scanner, logtext.Line) bool
}

type readerIndex struct {
	readers []reader
	phrases []string
	filter  *prefilter.Set
	// owners holds the index of each phrase's reader.
	owners []int
}

// index puts the readers of facts first, then those of whole reports, then single messages, and the most general last.
var index = sync.OnceValue(func() *readerIndex {
	x := &readerIndex{readers: slices.Concat([]reader{
		{gpuBrands, (*scanner).readGPU},
		{commands.Phrases(), (*scanner).readTyped},
		{runPhrases, (*scanner).readRun},
		{sanitizerPhrases, (*scanner).readSanitizer},
		{ncuPhrases, (*scanner).readNcu},
		{tablePhrases, (*scanner).readTable},
		{[]string{"metric description"}, (*scanner).readMetrics},
		{[]string{"unified memory profiling result", "page fault groups"}, (*scanner).readMigrations},
		{[]string{"bytes stack frame"}, (*scanner).readPtxas},
		{perfPhrases, (*scanner).readPerf},
		{driverPhrases, (*scanner).readStack},
		{[]string{"nvrm: xid"}, (*scanner).readXid},
		{collectivePhrases, (*scanner).readCollective},
	}, knownReaders(false), []reader{
		{[]string{"): error", "): warning", "): catastrophic error"}, (*scanner).readDiagnostic},
		{errorPhrases(), (*scanner).readError},
	}, knownReaders(true), []reader{{fallback.Marks(), (*scanner).readUnlisted}})}
	for i, r := range x.readers {
		x.phrases = append(x.phrases, r.phrases...)
		x.owners = append(x.owners, slices.Repeat([]int{i}, len(r.phrases))...)
	}
	x.filter = prefilter.New(x.phrases)
	return x
})

// Phrases returns what a scan looks for, in lower case and sorted. Case does not count in a log.
func Phrases() []string { return slices.Compact(slices.Sorted(slices.Values(index().phrases))) }

// A scanner fills a record from the lines in a window.
type scanner struct {
	*record
	*readerIndex
	window *logtext.Window
	// at is the offset of the first line that is still to be scanned.
	at int
	// streaming is true if the text is not kept, so that hovers would have nothing to explain.
	streaming bool

	// line locates the line that is being shown, and shape holds its shape.
	line  lint.Span
	shape []byte
	// familiar gives, for the shapes of lines that keep coming, the cause that they repeat.
	familiar map[string]int
}

func newScanner(text string) *scanner {
	return &scanner{
		record: newRecord(), readerIndex: index(), window: &logtext.Window{Text: text}, familiar: map[string]int{},
	}
}

// release lets go of the text, which the lines that the record holds would keep alive.
func (s *scanner) release() { *s.window = logtext.Window{} }

func (s *scanner) scanAll(ctx context.Context, end int) {
	for s.at < end && ctx.Err() == nil {
		s.scan(min(s.at+chunk, end))
	}
}

// scan reads the lines that start before end.
func (s *scanner) scan(end int) {
	text, base := s.window.Text, s.window.Base
	if s.at == 0 {
		s.onSubject = mentionsGPU(text)
	}
	stop := lines.Next(text, end-1-base)
	var wanted []int
	var extent lint.Span
	for at, phrase := range s.filter.All(text, s.at-base, stop) {
		if base+at >= extent.End {
			s.show(extent, wanted)
			extent, wanted = s.window.Extent(base+at), wanted[:0]
		}
		if !slices.Contains(wanted, s.owners[phrase]) {
			wanted = append(wanted, s.owners[phrase])
		}
	}
	s.show(extent, wanted)
	s.at = base + stop
}

// show gives the line in extent to the readers that want it.
func (s *scanner) show(extent lint.Span, wanted []int) {
	if len(wanted) == 0 || extent.End <= s.done[""] {
		return
	}
	onlyUnlisted := len(wanted) == 1 && wanted[0] == len(s.readers)-1
	if onlyUnlisted && !s.mayBeUnlisted(extent) {
		return
	}
	defer s.capCauses(len(s.causes), len(s.repeats))
	defer func() {
		if cause := recover(); cause != nil && s.failure == nil {
			s.failure = &lint.Failure{Cause: fmt.Sprint(cause), Stack: string(debug.Stack())}
		}
	}()
	line := s.window.At(extent.Start)
	if s.taken(line) {
		return
	}
	slices.Sort(wanted)
	s.line, s.shape = line.Raw, appendShape(s.shape[:0], line.Full.S, wanted)
	if i, ok := s.familiar[string(s.shape)]; ok {
		s.reports++
		s.countRepeat(i, line.Origin, line.Raw)
		return
	}
	for _, i := range wanted {
		if s.readers[i].read(s, line) {
			return
		}
	}
}

// appendShape appends what a line has in common with its repeats: its readers, and its text with each number reduced to
// 0 or 1.
func appendShape(shape []byte, line string, readers []int) []byte {
	for _, i := range readers {
		shape = append(shape, byte(i), byte(i>>8))
	}
	shape = append(shape, ' ')
	for i := range len(line) {
		switch c, last := line[i], &shape[len(shape)-1]; {
		case c < '0' || c > '9':
			shape = append(shape, c)
		case *last == '0' || *last == '1':
			*last = max(*last, min(c, '1'))
		default:
			shape = append(shape, min(c, '1'))
		}
	}
	return shape
}

// recognise has lines of the current one's shape counted without being read, once
// their fault has come often. The reader vouches that neither their numbers nor their neighbours matter.
func (s *scanner) recognise(key causeKey) {
	if i, seen := s.byKey[key]; seen && s.causes[i].count > maxRelated && len(s.familiar) < maxEntries {
		s.familiar[string(s.shape)] = i
	}
}

// taken reports whether line is part of a report that was already read.
func (s *scanner) taken(line logtext.Line) bool {
	return line.Raw.Start < max(s.done[line.Origin], s.done[""])
}

// take keeps the lines of first's origin, up to last, from the other readers.
func (s *scanner) take(first, last logtext.Line) {
	const mostOrigins = 4096
	if len(s.done) > mostOrigins {
		clear(s.done)
	}
	s.done[first.Origin] = last.Raw.End
}

// note adds a hover that belongs to no finding.
func (s *scanner) note(span lint.Span, markdown func() string) {
	if !s.streaming && s.hasRoom(len(s.notes), maxNotes, "lines that can be explained have a hover") {
		s.notes = append(s.notes, lint.Note{Span: span, Markdown: markdown})
	}
}

// calm adds a hover that says why a line is no cause for alarm.
func (s *scanner) benign(span lint.Span, title, text string) {
	s.note(span, func() string { return "**" + title + "**\n\n" + text })
}
