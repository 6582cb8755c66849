package lsp

import (
	"encoding/json"
	"reflect"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/warplint/warplint/server/internal/config"
	"github.com/warplint/warplint/server/internal/workspace"
)

// section is the name of warplint's part of the editor's settings.
const section = "warplint"

// settings holds what the editor has said. For each key, workspace/configuration wins over
// didChangeConfiguration, and that over the initialization options.
type settings struct {
	initial, pushed config.Section
	folders         []folder
	// outside stands for the files that lie in no workspace folder.
	outside folder
	// pulls counts the requests for settings, so that only the last one's answer is used.
	pulls int
	// reported holds the problems that the user has been told of.
	reported []string
}

// A folder is a workspace folder, with its settings.
type folder struct {
	uri    uri.URI
	path   string
	pulled config.Section
	editor config.Editor
}

func (f folder) scope() workspace.Scope {
	return workspace.Scope{Root: f.path, Defaults: f.editor.Settings}
}

// equal reports whether files are checked alike in two folders.
func (f folder) equal(g folder) bool {
	return f.path == g.path && f.editor.Enable == g.editor.Enable &&
		reflect.DeepEqual(f.editor.Settings, g.editor.Settings)
}

// clone returns folders that later changes leave alone.
func (s *settings) clone() *settings {
	return &settings{folders: slices.Clone(s.folders), outside: s.outside}
}

func (s *settings) roots() (paths []string) {
	for _, f := range s.folders {
		paths = append(paths, f.path)
	}
	return paths
}

// folderOf returns the innermost folder that holds path. Text with no file
// belongs to the first.
func (s *settings) folderOf(path string) folder {
	if path == "" && len(s.folders) > 0 {
		return s.folders[0]
	}
	best := s.outside
	for _, f := range s.folders {
		_, ok := workspace.Within(f.path, path)
		if ok && len(f.path) > len(best.path) {
			best = f
		}
	}
	return best
}

// all returns the folders, after the one that stands for none.
func (s *settings) all() []*folder {
	all := []*folder{&s.outside}
	for i := range s.folders {
		all = append(all, &s.folders[i])
	}
	return all
}

func addFolders(folders []folder, added ...protocol.WorkspaceFolder) []folder {
	for _, f := range added {
		path := pathOf(f.URI)
		if path != "" && !slices.ContainsFunc(folders, func(f folder) bool { return f.path == path }) {
			folders = append(folders, folder{uri: f.URI, path: path})
		}
	}
	return folders
}

// readSection takes the section itself, or an object that holds it by name.
func readSection(raw protocol.LSPAny) (_ config.Section, ok bool) {
	var outer, inner config.Section
	if json.Unmarshal(raw, &outer) != nil {
		return nil, false
	}
	if json.Unmarshal(outer[section], &inner) == nil {
		return inner, true
	}
	return outer, outer != nil
}

// A configurator keeps the store's settings in step with the editor's, and applies them.
// Its methods run with store.mu held.
type configurator struct {
	tasks    *tasks
	log      *zap.Logger
	logLevel zap.AtomicLevel
	client   *client
	store    *store
	checker  *checker
	scanner  *scanner
}

func (c *configurator) didChangeConfiguration(params *protocol.DidChangeConfigurationParams) error {
	pushed, ok := readSection(params.Settings)
	if ok {
		c.store.settings.pushed = pushed
		c.applySettings()
	}
	c.pullSettings()
	return nil
}

func (c *configurator) didChangeWorkspaceFolders(params *protocol.DidChangeWorkspaceFoldersParams) error {
	for _, removed := range params.Event.Removed {
		c.store.settings.folders = slices.DeleteFunc(c.store.settings.folders, func(f folder) bool {
			return f.path == pathOf(removed.URI)
		})
	}
	c.store.settings.folders = addFolders(c.store.settings.folders, params.Event.Added...)
	c.applySettings()
	c.pullSettings()
	return nil
}

// pullSettings asks for the settings of each folder. The caller holds store.mu.
func (c *configurator) pullSettings() {
	if !c.client.caps.configuration {
		return
	}
	var params protocol.ConfigurationParams
	for _, f := range c.store.settings.all() {
		item := protocol.ConfigurationItem{Section: new(section)}
		if f.uri != "" {
			item.ScopeURI = new(f.uri)
		}
		params.Items = append(params.Items, item)
	}
	c.store.settings.pulls++
	pull := c.store.settings.pulls

	c.tasks.background(func() {
		var answers []protocol.LSPAny
		if !c.client.call(protocol.MethodWorkspaceConfiguration, &params, &answers) {
			return
		}
		c.store.mu.Lock()
		defer c.store.mu.Unlock()
		if pull != c.store.settings.pulls {
			return
		}
		for i, f := range c.store.settings.all() {
			if i < len(answers) {
				f.pulled, _ = readSection(answers[i])
			}
		}
		c.applySettings()
	})
}

// applySettings checks again each document whose settings changed. The caller holds store.mu.
func (c *configurator) applySettings() {
	c.resolveSettings()
	c.reportSettings()
	for _, doc := range c.store.documents {
		if !doc.run.folder.equal(c.store.settings.folderOf(doc.buffer.home())) {
			c.checker.schedule(doc)
		}
	}
	c.scanner.rescanSettings()
}

func (c *configurator) resolveSettings() {
	for _, f := range c.store.settings.all() {
		f.editor = config.ParseEditor(f.path, c.store.settings.initial, c.store.settings.pushed, f.pulled)
	}
	level, err := zapcore.ParseLevel(c.store.settings.outside.editor.LogLevel)
	if err == nil {
		c.logLevel.SetLevel(level)
	}
}

// reportSettings tells the user of each bad setting, once for as long as it lasts.
func (c *configurator) reportSettings() {
	var problems []string
	for _, f := range c.store.settings.all() {
		for _, problem := range f.editor.Problems {
			if !slices.Contains(problems, problem) && !slices.Contains(c.store.settings.reported, problem) {
				c.log.Warn(problem)
				c.tasks.background(func() { c.client.showMessage(protocol.MessageTypeWarning, problem) })
			}
			problems = append(problems, problem)
		}
	}
	c.store.settings.reported = problems
}
