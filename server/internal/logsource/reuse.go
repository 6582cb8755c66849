package logsource

import (
	"maps"
	"reflect"

	"github.com/warplint/warplint/analyzers"
)

// A kept is a cached analysis of a source file, with the inputs that decide whether it is still valid.
type kept struct {
	analysis   *analyzers.Analysis
	target     analyzers.Target
	severities map[string]analyzers.Severity
	// inputs has the text of each file that it read, and "" for each that it missed.
	inputs map[string]string
}

// analysisOf returns a file's analysis, from the cache if it can, so that a keystroke in one file does not
// analyse all that the log names. It returns nil if the search was cancelled.
func (s *Search) analysisOf(doc *analyzers.Document, opts analyzers.Options) *analyzers.Analysis {
	entry, _ := s.tracker.analyses.Load(doc.Path)
	k, ok := entry.(*kept)
	if ok && k.analysis.Document().Text == doc.Text &&
		reflect.DeepEqual(k.target, opts.Target) &&
		maps.Equal(k.severities, opts.Severities) && maps.Equal(k.inputs, s.textsOf(k.analysis.Inputs())) {
		return k.analysis
	}
	a, err := s.analyze(doc, opts)
	if err != nil {
		return nil
	}
	s.tracker.analyses.Store(doc.Path, &kept{a, opts.Target, opts.Severities, s.textsOf(a.Inputs())})
	return a
}

func (s *Search) textsOf(paths []string) map[string]string {
	texts := make(map[string]string, len(paths))
	for _, path := range paths {
		texts[path], _ = s.files.ReadFile(path)
	}
	return texts
}
