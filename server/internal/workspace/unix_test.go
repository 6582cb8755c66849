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
	err := errors.Join(syscall.Mkfifo(at("pipe.log"), 0o600), os.Symlink(".", at("loop")),
		os.Symlink("self.log", at("self.log")))
	if err != nil {
		t.Fatal(err)
	}
	files := workspace.NewSnapshot(nil)
	_, err = files.ReadFile(at("pipe.log"))
	if err == nil {
		t.Error("a pipe was read")
	}
	names, _ := files.ReadDir(at("."))
	if !slices.Equal(names, []string{"a.log"}) {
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
	err := errors.Join(os.Chmod(at("run.sh"), 0o750), os.Symlink("run.sh", at("link")),
		workspace.Rewrite(at("link"), "old", "new"))
	if err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(at("run.sh"))
	info, err := os.Stat(at("run.sh"))
	if err != nil || info.Mode() != 0o750 || string(data) != "new" {
		t.Errorf("the file holds %q, with %v, %v", data, info, err)
	}
	_, err = os.Readlink(at("link"))
	if err != nil {
		t.Error(err)
	}
}
