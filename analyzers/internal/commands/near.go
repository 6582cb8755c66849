package commands

import (
	"path/filepath"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// maxNeighbours bounds the scripts that are opened for one document.
const maxNeighbours = 500

// Near reads the scripts in the folder of the pass's document and in its ".vscode",
// and then those of the workspace. A script is known by its name.
func Near(pass *lint.Pass) []*script.Script {
	var paths []string
	folder := filepath.Dir(pass.Doc.Path)
	if pass.Doc.Path != "" {
		for _, dir := range []string{folder, filepath.Join(folder, ".vscode")} {
			names, _ := pass.Files.ReadDir(dir) // a folder that cannot be listed has no scripts to offer
			for _, name := range names {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	if pass.Scripts != nil {
		paths = slices.Concat(paths, pass.Scripts())
	}
	var found []*script.Script
	opened := map[string]bool{}
	for _, path := range paths {
		doc := &lint.Document{Path: path}
		if len(opened) == maxNeighbours || opened[path] || !script.Claims(doc) {
			continue
		}
		opened[path] = true
		text, err := pass.Files.ReadFile(path)
		if err == nil && mentionsSubject(text) {
			doc.Text = text
			found = append(found, script.Read(doc))
		}
	}
	return found
}
