//go:build unix

package workspace_test

import (
	"errors"
	"os"
	"slices"
	"syscall"
	"testing"

	"github.com/warplint/warplint/server/internal/workspace"
)

func TestPipesAndLinkCyclesAreLeftAlone(t *testing.T) {
	at := tree(t, map[string]string{"a.log": "text"})
	if err := errors.Join(syscall.Mkfifo(at("pipe.log"), 0o600), os.Symlink(".", at("loop")),
		os.Symlink("self.log", at("self.log"))); err != nil {
		t.Fatal(err)
	}
	files := workspace.NewSnapshot(nil)
	if _, err := files.ReadFile(at("pipe.log")); err == nil {
		t.Error("a pipe was read")
	}
	if names, _ := files.ReadDir(at(".")); !slices.Equal(names, []string{"a.log"}) {
		t.Errorf("ReadDir = %q", names)
	}
	var found []string
	for path := range files.Discover(at("loop"), true) {
		found = append(found, path)
	}
	if !slices.Equal(found, []string{at("loop/a.log")}) {
		t.Errorf("Discover = %q", found)
	}
}

func TestRewriteKeepsModeAndLink(t *testing.T) {
	at := tree(t, map[string]string{"run.sh": "old"})
	if err := errors.Join(os.Chmod(at("run.sh"), 0o750), os.Symlink("run.sh", at("link")),
		workspace.Rewrite(at("link"), "old", "new")); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(at("run.sh"))
	if info, err := os.Stat(at("run.sh")); err != nil || info.Mode() != 0o750 || string(data) != "new" {
		t.Errorf("the file holds %q, with %v, %v", data, info, err)
	}
	if _, err := os.Readlink(at("link")); err != nil {
		t.Error(err)
	}
}
