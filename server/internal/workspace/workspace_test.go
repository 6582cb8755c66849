package workspace_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/workspace"
)

// tree makes files in a new folder, and returns a function that gives their paths.
func tree(t *testing.T, files map[string]string) func(name string) string {
	root := t.TempDir()
	at := func(name string) string { return filepath.Join(root, name) }
	for name, text := range files {
		err := os.MkdirAll(filepath.Dir(at(name)), 0o755)
		if err != nil {
			t.Fatal(err)
		}
		err = os.WriteFile(at(name), []byte(text), 0o644)
		if err != nil {
			t.Fatal(err)
		}
	}
	return at
}

func TestBuffersHideTheDisk(t *testing.T) {
	at := tree(t, map[string]string{"a.h": "disk", "c.h": "\xff\xfec\x00", "sub/d.h": ""})
	files := workspace.NewSnapshot(map[string]string{at("a.h"): "buffer", at("b.h"): "unsaved"})
	for name, want := range map[string]string{"a.h": "buffer", "b.h": "unsaved", "c.h": "c"} {
		text, err := files.ReadFile(at(name))
		if err != nil || text != want {
			t.Errorf("ReadFile(%s) = %q, %v", name, text, err)
		}
	}
	names, err := files.ReadDir(at("."))
	if err != nil || !slices.Equal(names, []string{"a.h", "b.h", "c.h"}) {
		t.Errorf("ReadDir = %q, %v", names, err)
	}
	_, err = files.ReadFile(at("sub"))
	if err == nil {
		t.Error("a folder was read as a file")
	}
}

func TestPlan(t *testing.T) {
	at := tree(t, map[string]string{
		".warplint.toml":     "toolkit = 11\nexclude = ['gen']",
		"sub/.warplint.toml": "platform = 'wsl'",
	})
	scope := workspace.Scope{Root: at(".")}
	scope.Defaults.Target = analyzers.Target{Toolkit: analyzers.Version{Major: 12}, Platform: analyzers.Linux}
	files := workspace.NewSnapshot(nil)
	for path, want := range map[string]string{
		at("x/a.cu"): "11.0 linux", at("sub/x/a.cu"): "12.0 wsl", "": "11.0 linux",
	} {
		target := files.Plan(path, scope).Options.Target
		got := target.Toolkit.String() + " " + string(target.Platform)
		if got != want {
			t.Errorf("the target of %q is %s, want %s", path, got, want)
		}
	}

	scope.Overrides.Target.Toolkit.Major = 13
	plan := files.Plan(at("gen/a.cu"), scope)
	if !plan.Excluded || plan.Options.Target.Toolkit.Major != 13 ||
		!slices.Equal(plan.Inputs[:2], []string{at("gen/.warplint.toml"), at(".warplint.toml")}) ||
		!slices.Equal(plan.Options.Target.IncludePaths, []string{at("."), at("include")}) {
		t.Errorf("plan = %+v", plan)
	}
}

func TestRewrite(t *testing.T) {
	for name, tt := range map[string]struct{ data, before, want, refusal string }{
		"UTF-16":              {"\xff\xfea\x00", "a", "\xff\xfe\xe9\x00\r\x00\n\x00", ""},
		"UTF-16BE":            {"\xfe\xff\x00a", "a", "\xfe\xff\x00\xe9\x00\r\x00\n", ""},
		"UTF-8 with a mark":   {"\ufeffa", "a", "\ufeffé\r\n", ""},
		"UTF-16 with no mark": {"a\x00", "a", "a\x00", "NULs"},
		"a later edit":        {"b", "a", "b", "changed"},
		"damaged":             {"\xff\xfe\x00\xd8", "\ufffd", "\xff\xfe\x00\xd8", "invalid"},
	} {
		at := tree(t, map[string]string{"a": tt.data})
		err := workspace.Rewrite(at("a"), tt.before, "é\r\n")
		if (err == nil) != (tt.refusal == "") || err != nil && !strings.Contains(err.Error(), tt.refusal) {
			t.Errorf("%s: error = %v, want %q", name, err, tt.refusal)
		}
		data, _ := os.ReadFile(at("a"))
		if string(data) != tt.want {
			t.Errorf("%s: the file holds %q, want %q", name, data, tt.want)
		}
		left, _ := os.ReadDir(at("."))
		if len(left) != 1 {
			t.Errorf("%s: the folder holds %v", name, left)
		}
	}
}

func TestACacheSeesEveryChange(t *testing.T) {
	at := tree(t, nil)
	var cache workspace.Cache
	old, now := time.Now().Add(-time.Hour), time.Now()
	for _, version := range []struct {
		text     string
		modified time.Time
	}{{"one", old}, {"longer", old}, {"latest", now}, {"a tick", now}} {
		err := errors.Join(os.WriteFile(at("a.h"), []byte(version.text), 0o600),
			os.Chtimes(at("a.h"), now, version.modified))
		if err != nil {
			t.Fatal(err)
		}
		text, err := cache.Snapshot(nil).ReadFile(at("a.h"))
		if text != version.text {
			t.Errorf("read %q, %v; want %q", text, err, version.text)
		}
	}
}
