package main

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Scripts stand in for the build and for nvcc, which rejects a file that says "broken".
func TestFixesFailsOnHarm(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs a shell")
	}
	clones, tools := t.TempDir(), t.TempDir()
	script := func(name, code string) string {
		path := filepath.Join(tools, name)
		err := os.WriteFile(path, []byte("#!/bin/sh\n"+code+"\n"), 0o700) //nolint:gosec // it must be executable
		if err != nil {
			t.Fatal(err)
		}
		return path
	}
	clone := filepath.Join(clones, "owner+name")
	err := errors.Join(os.Mkdir(clone, 0o700), os.WriteFile(filepath.Join(clone, "a.cu"), []byte("old\n"), 0o600))
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com"}
	for _, args := range [][]string{{"init"}, {"add", "."}, append(identity, "commit", "-m", "step")} {
		_, gitErr := git(clone, "", args...)
		err = errors.Join(err, gitErr)
	}
	if err != nil {
		t.Fatal(err)
	}
	c := &compiler{nvcc: script("nvcc", "! grep broken a.cu"), cache: t.TempDir()}

	for code, want := range map[string]tally{
		"true":               {},
		"echo new > a.cu":    {changed: 1, compiled: 1},
		"echo broken > a.cu": {changed: 1, compiled: 1, broken: 1},
		"echo more >> a.cu":  {changed: 1, compiled: 1, unsettled: 1},
	} {
		var out strings.Builder
		err := fixes(&out, clones, script("build", code), "owner/name\tHEAD\t.\n", c)
		harmed := want.broken+want.unsettled > 0
		if errors.Is(err, errHarm) != harmed || !strings.Contains(out.String(), "in all: "+want.String()) {
			t.Errorf("%s: %v, after:\n%s", code, err, &out)
		}
	}
}
