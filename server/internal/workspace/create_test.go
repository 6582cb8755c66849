package workspace_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/warplint/warplint/server/internal/workspace"
)

func TestCreateReplacesNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), ".warplint.toml")
	first, second := workspace.Create(path, "first"), workspace.Create(path, "second")
	text, _ := os.ReadFile(path)
	if first != nil || !errors.Is(second, fs.ErrExist) || string(text) != "first" {
		t.Errorf("errors %v and %v left %q", first, second, text)
	}
}

func TestAFileThatChangedIsNotRewritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.cu")
	created := workspace.Create(path, "edited since")
	err := workspace.Rewrite(path, "as checked", "fixed")
	text, _ := os.ReadFile(path)
	if created != nil || err == nil || string(text) != "edited since" {
		t.Errorf("errors %v and %v left %q", created, err, text)
	}
}
