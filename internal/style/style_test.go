// Package style_test holds the project's Go to those of its rules that no linter has.
package style_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// A look-up or a type assertion may stand before an if's condition. A call is work, and gets its own statement.
func TestNoCallHidesInAnIfHeader(t *testing.T) {
	files := token.NewFileSet()
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".") && path != "../.."
		if entry.IsDir() && (hidden || entry.Name() == "node_modules") {
			return filepath.SkipDir
		}
		if filepath.Ext(path) != ".go" {
			return nil
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for n := range ast.Preorder(file) {
			branch, ok := n.(*ast.IfStmt)
			if ok && branch.Init != nil && hasCall(branch.Init) {
				t.Errorf("%s: move the call before the if", files.Position(branch.Pos()))
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func hasCall(root ast.Node) bool {
	for n := range ast.Preorder(root) {
		if _, ok := n.(*ast.CallExpr); ok {
			return true
		}
	}
	return false
}
