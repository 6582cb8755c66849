package lsp

import (
	"cmp"
	"path/filepath"

	"go.lsp.dev/protocol"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/config"
)

// addIgnores offers the ways to silence a finding, narrowest first.
func (m *menu) addIgnores(f *analyzers.Finding) {
	title := "Ignore " + f.Rule.ID
	edit, ok := m.res.analysis.IgnoreOnLine(f)
	if ok {
		m.addQuickFix(f, title+" on this line").Edit = m.workspaceEdit(edit)
	}
	comment, takesComments := m.res.analysis.IgnoreInFile(f)
	if takesComments {
		m.addQuickFix(f, title+" in this file").Edit = m.workspaceEdit(comment)
	}
	file := m.config()
	if file == nil {
		return
	}
	if !takesComments {
		edit, ok := file.IgnorePath(m.res.buffer.path, f.Rule.ID)
		if ok {
			m.addConfigEdit(f, title+" in this file", edit)
		}
	}
	edit, ok = file.TurnOff(f.Rule.ID)
	if ok {
		m.addConfigEdit(f, title+" in this project", edit)
	}
}

// config returns the configuration file in force, or an empty one where it
// should be made. It returns nil if there is no such place.
func (m *menu) config() *config.File {
	switch res := m.res; {
	case res.config != nil:
		return res.config
	case res.scope.Root == "" && res.buffer.home() == "":
		return nil
	default:
		folder := cmp.Or(res.scope.Root, filepath.Dir(res.buffer.home()))
		return config.Parse(filepath.Join(folder, config.FileName), "")
	}
}

func (m *menu) addConfigEdit(f *analyzers.Finding, title string, edit analyzers.Edit) {
	t := m.locator.target(edit.Doc)
	var change *protocol.WorkspaceEdit
	switch {
	case m.res.config != nil:
		change = m.workspaceEdit(edit)
		if change == nil {
			return
		}
	case m.client.caps.createFiles:
		change = &protocol.WorkspaceEdit{DocumentChanges: []protocol.DocumentChange{&protocol.CreateFile{Kind: "create",
			URI: t.uri}}}
		m.appendEdits(change, edit)
	default:
		m.addQuickFix(f, title).Command = newCommand(title, commandCreateConfig, string(t.uri), analyzers.Apply(edit))
		return
	}
	action := m.addQuickFix(f, title)
	action.Edit = change
	if m.client.caps.extras.SaveCommand { // or the command line would not see the edit
		action.Command = newCommand(title, commandSaveFile, string(t.uri))
	} else if t.version == nil {
		action.Command = newCommand(title, commandConfigEdited, string(t.uri), analyzers.Apply(edit))
	}
}
