package lsp

import (
	"fmt"
	"path/filepath"
	"slices"
	"unique"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
	"go.uber.org/zap"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/config"
	"github.com/warplint/warplint/server/internal/position"
	"github.com/warplint/warplint/server/internal/workspace"
)

// codeNotChecked marks a file or a folder that a scan could not analyse.
const codeNotChecked = "not-checked"

// A scannedFile is what a scan knows of one file, or of a folder that it cannot list.
type scannedFile struct {
	folder folder
	// inputs are the paths on which its findings depend. Most are shared with other files.
	inputs   []unique.Handle[string]
	findings int
	// checked is false for a file that is passed over, such as a binary one.
	checked, unread bool
}

// A listing is what "warplint check" would read now.
type listing struct {
	files map[string]folder
	// unreadable holds the folders that cannot be listed.
	unreadable map[string]error
	faulty     []*config.File
	problems   []string
}

// round brings a scan up to date. Only one round runs at a time.
func (s *scanner) round(sc *scan, call *invocation) summary {
	s.store.mu.Lock()
	news, runner, folders := sc.pending, s.store.newRunner(), s.store.settings.clone()
	sc.pending, sc.due = changes{}, false
	s.store.mu.Unlock()

	problems := orZero(sc.reported).Problems
	outdated := sc.outdated(&news, folders)
	if len(problems) > 0 || news.relists(folders, sc.files) { // any change may have fixed a problem
		s.store.cache.ForgetListings()
		l := sc.list(runner.Files, folders)
		problems = l.problems
		s.adopt(sc, l, outdated)
	}
	inputs := sc.inputs(outdated)
	defer s.client.showProgress(call, "Checking the workspace", runner, len(inputs))()
	s.check(sc, runner, inputs)

	result := summary{Problems: problems}
	for _, file := range sc.files {
		result.Findings += file.findings
		if file.unread {
			result.Unread++
		} else if file.checked {
			result.Files++
		}
	}
	if sc.life.Err() == nil {
		s.reportScan(sc, result)
	}
	return result
}

// outdated returns the known files that some changes concern.
func (sc *scan) outdated(news *changes, folders *settings) map[string]bool {
	outdated, movesSources := map[string]bool{}, news.movesSources()
	affected := func(input unique.Handle[string]) bool { return news.affects(input.Value()) }
	for path, file := range sc.files {
		edited := news.affects(path) || slices.ContainsFunc(file.inputs, affected)
		reconfigured := news.settings && !file.folder.equal(folders.folderOf(path))
		mayLeadElsewhere := movesSources && file.findings > 0 && mayBeLog(path)
		if news.everything || edited || reconfigured || mayLeadElsewhere {
			outdated[path] = true
		}
	}
	return outdated
}

func mayBeLog(path string) bool { return !analyzers.IsCode(path) }

// list finds the files. Like the command, it finds none under a configuration that has a
// mistake, since findings under other rules than the user meant would mislead.
func (sc *scan) list(files *workspace.Snapshot, folders *settings) listing {
	l := listing{files: map[string]folder{}, unreadable: map[string]error{}}
	if len(folders.folders) == 0 {
		l.problems = append(l.problems, "No folder is open, so there is no workspace to check.")
	}
	for _, f := range folders.folders {
		if !f.editor.Enable {
			l.problems = append(l.problems, filepath.Base(f.path)+" is not checked: warplint.enable is off.")
			continue
		}
		for path, err := range files.Discover(f.path, true) {
			switch {
			case sc.life.Err() != nil:
				return l
			case folders.folderOf(path).path != f.path: // folders may nest
			case err != nil:
				l.unreadable[path] = err
			default:
				l.files[path] = f
				l.vet(files, path, f)
			}
		}
	}
	if len(l.faulty) > 0 {
		l.files, l.unreadable = nil, nil
	}
	if len(l.files)+len(l.unreadable)+len(l.problems) == 0 {
		l.problems = []string{"There is no source file, script or log that is neither excluded nor ignored by git."}
	}
	return l
}

// vet records a file's configuration if it is invalid.
func (l *listing) vet(files *workspace.Snapshot, path string, f folder) {
	file, _ := files.Config(path, f.path)
	if file == nil || len(file.Problems) == 0 || slices.Contains(l.faulty, file) {
		return
	}
	l.faulty = append(l.faulty, file)
	l.problems = append(l.problems, fmt.Sprintf("%s has a mistake, so nothing is checked: %s",
		workspace.Name(f.path, file.Doc.Path), file.Problems[0].Message))
}

// adopt replaces the scan's files by a listing's, and marks the created and deleted ones as outdated.
func (s *scanner) adopt(sc *scan, l listing, outdated map[string]bool) {
	for path := range sc.files {
		if _, listed := l.files[path]; !listed && l.unreadable[path] == nil {
			delete(sc.files, path)
			outdated[path] = true // for the rest of its job
			s.publishScanned(sc, path, nil)
		}
	}
	for path, f := range l.files {
		if sc.files[path] == nil || outdated[path] {
			sc.files[path], outdated[path] = &scannedFile{folder: f}, true
		}
	}
	for path, err := range l.unreadable {
		delete(outdated, path)
		sc.files[path] = &scannedFile{unread: true}
		s.publishScanned(sc, path, []protocol.Diagnostic{s.notChecked(path, workspace.Cause(err).Error())})
	}

	s.publisher.mu.Lock()
	defer s.publisher.mu.Unlock()
	s.store.mu.Lock()
	if s.current == sc {
		s.publisher.scanFaulty = l.faulty
	}
	s.store.mu.Unlock()
	s.publisher.publishConfigs()
}

// inputs returns the outdated files that still exist, each log with those that may be of
// its job, in the order in which the command reads them.
func (sc *scan) inputs(outdated map[string]bool) (inputs []batch.Input) {
	series := map[string]bool{}
	for path := range outdated {
		series[analyzers.SeriesOf(path)] = true
	}
	delete(series, "")
	for path, file := range sc.files {
		isFile := file.folder.path != ""
		if isFile && (outdated[path] || len(series) > 0 && series[analyzers.SeriesOf(path)]) {
			inputs = append(inputs, batch.Input{Path: path, Scope: file.folder.scope(), Discovered: true})
		}
	}
	slices.SortFunc(inputs, func(a, b batch.Input) int { return workspace.ComparePaths(a.Path, b.Path) })
	return inputs
}

// check analyses some of the scan's files, and publishes as it goes.
func (s *scanner) check(sc *scan, runner *batch.Runner, inputs []batch.Input) {
	passedOver := map[string]bool{}
	for _, in := range inputs {
		sc.files[in.Path], passedOver[in.Path] = &scannedFile{folder: sc.files[in.Path].folder}, true
	}
	for o := range runner.Run(sc.life, inputs) {
		delete(passedOver, o.Input.Path)
		s.publishScanned(sc, o.Input.Path, s.record(sc.files[o.Input.Path], o))
	}
	for path := range passedOver {
		s.publishScanned(sc, path, nil)
	}
}

// record notes an outcome, and returns what a list of problems shows of it.
func (s *scanner) record(file *scannedFile, o *batch.Outcome) (diagnostics []protocol.Diagnostic) {
	inputs := o.Plan.Inputs
	if o.Err == nil {
		inputs = slices.Concat(inputs, o.Analysis.Inputs())
	}
	for _, input := range inputs {
		file.inputs = append(file.inputs, unique.Make(input))
	}
	s.store.mu.Lock()
	s.watcher.watchOutside(o.Input.Path, inputs)
	s.store.mu.Unlock()

	if o.Err != nil {
		file.unread = true
		return []protocol.Diagnostic{s.notChecked(o.Input.Path, workspace.Cause(o.Err).Error())}
	}
	listed := slices.DeleteFunc(slices.Clone(o.Findings), isHint)
	file.checked, file.findings = true, len(listed)
	if len(listed) > 0 {
		doc := o.Analysis.Document()
		own := &buffer{
			uri: uri.File(o.Input.Path), path: o.Input.Path, lines: position.NewMap(doc.Text), numbers: doc.LineNumbers,
		}
		diagnostics = newLocator(s.client, s.store, own).diagnostics(listed)
	}
	switch failures, why := o.Analysis.Failures(), o.Analysis.Stats().Unchecked; {
	case len(failures) > 0:
		file.unread = true
		diagnostics = append(diagnostics, s.notChecked(o.Input.Path, "an internal error: "+failures[0].Cause))
	case why != "": // listed only if the command would fail on it
		file.checked, file.unread = false, o.File(filepath.Base).Fatal
		if file.unread {
			diagnostics = append(diagnostics, s.notChecked(o.Input.Path, why))
		}
	}
	return diagnostics
}

func isHint(f *analyzers.Finding) bool { return f.Severity == analyzers.Hint }

func (s *scanner) notChecked(path, cause string) protocol.Diagnostic {
	s.log.Warn("cannot check a file", zap.String("path", path), zap.String("cause", cause))
	message := fmt.Sprintf("%s was not checked: %s", filepath.Base(path), cause)
	return newDiagnostic(protocol.Range{}, analyzers.Warning, codeNotChecked, message)
}

// publishScanned replaces what a scan shows on a file, unless the scan has ended.
func (s *scanner) publishScanned(sc *scan, path string, diagnostics []protocol.Diagnostic) {
	s.publisher.mu.Lock()
	defer s.publisher.mu.Unlock()
	s.store.mu.Lock()
	visible := s.current == sc && s.publisher.setScanned(path, diagnostics)
	s.store.mu.Unlock()
	if visible {
		s.publisher.republish(path)
	}
}
