package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWithoutMatchesEachFindingOnce(t *testing.T) {
	a, b := finding{Rule: "a"}, finding{Rule: "b"}
	got := without([]finding{a, a, b}, []finding{a, b, b}, finding.String)
	if !slices.Equal(got, []finding{a}) {
		t.Errorf("got %v, want one a", got)
	}
}

func TestExportWritesSourcesOfOneCommit(t *testing.T) {
	clones := t.TempDir()
	clone := filepath.Join(clones, "owner+name")
	commit := func(files map[string]string) {
		for name, text := range files {
			err := errors.Join(os.MkdirAll(clone, 0o700),
				os.WriteFile(filepath.Join(clone, name), []byte(text), 0o600))
			if err != nil {
				t.Fatal(err)
			}
		}
		for _, args := range [][]string{
			{"init"}, {"add", "."}, {
				"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "step",
			},
		} {
			_, err := git(clone, "", args...)
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	commit(map[string]string{"a.cu": "old\n", "b.h": "header", "c.py": "script", "notes.txt": "no source"})
	commit(map[string]string{"a.cu": "new\n"})

	dir, err := export(clones, "owner/name", "HEAD^", ".", ".py")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for name, want := range map[string]string{"a.cu": "old\n", "b.h": "header", "c.py": "script", "notes.txt": ""} {
		got, _ := os.ReadFile(filepath.Join(dir, name))
		if string(got) != want {
			t.Errorf("%s = %q, want %q", name, got, want)
		}
	}
	_, err = export(clones, "owner/absent", "HEAD", ".")
	if err == nil || !strings.Contains(err.Error(), "owner+absent") {
		t.Errorf("a missing clone gives %v", err)
	}
}
