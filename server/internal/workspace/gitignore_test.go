package workspace_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/server/internal/workspace"
)

// TestDiscoverAgreesWithGit asks git itself which files are not ignored.
func TestDiscoverAgreesWithGit(t *testing.T) {
	files := map[string]string{
		".gitignore": "# a.cu\n*.log\n!keep.log\n/top.cu  \nbuild/\ngen/**\n!gen/own.cu\n**/deep/*.sh\r\n" +
			"\\#x.cu\n{a,b}.cu\nrun[0-4].out\nmid/x.cu\nd.cu/\n",
		"src/.gitignore": "\ufeff!own.log\n/local.cu\nv[[:digit:]].cu\n!mine.cu\n",
		"my-rules":       "mine.cu\n",
	}
	for name := range strings.FieldsSeq(`a.cu top.cu run.log keep.log #x.cu {a,b}.cu run1.out run7.out d.cu
		mid/x.cu private.cu build/keep.log gen/a.cu gen/own.cu gen/sub/b.cu local.cu
		src/top.cu src/own.log src/other.log src/local.cu src/private.cu
		src/build/a.cu src/x/local.cu src/x/deep/a.sh src/x/deep/er/a.sh src/mid/x.cu
		src/v1.cu src/vx.cu mine.cu src/mine.cu`) {
		files[name] = ""
	}
	at := tree(t, files)
	git := func(dir string, args ...string) string {
		cmd := exec.Command("git", append([]string{"-C", at(dir)}, args...)...)
		cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("git %q: %v", args, err)
		}
		return string(out)
	}
	git(".", "init")
	git(".", "config", "core.excludesFile", at("my-rules"))
	err := os.WriteFile(at(".git/info/exclude"), []byte("private.cu\n"), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	discover := func(dir string, gitignore bool) (names []string) {
		for path := range workspace.NewSnapshot(nil).Discover(at(dir), gitignore) {
			name, _ := workspace.Within(at(dir), path)
			names = append(names, filepath.ToSlash(name))
		}
		return slices.Sorted(slices.Values(names))
	}

	for _, dir := range []string{".", "src"} {
		want := strings.Fields(git(dir, "ls-files", "--others", "--exclude-standard", "-x.gitignore", "-xmy-rules"))
		got := discover(dir, true)
		if !slices.Equal(got, want) {
			t.Errorf("in %s, found\n%q, and git found\n%q", dir, got, want)
		}
	}
	got := discover("src/build", true)
	if !slices.Equal(got, []string{"a.cu"}) {
		t.Errorf("in an ignored folder that is named, found %q", got)
	}
	got = discover(".", false)
	if len(got) != len(files)-3 {
		t.Errorf("without the rules, found %q", got)
	}
}
