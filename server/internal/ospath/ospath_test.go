package ospath

import (
	"path/filepath"
	"testing"
)

func TestResolve(t *testing.T) {
	root := t.TempDir()
	want := filepath.Join(root, "src", "a.cu")
	for _, path := range []string{"../src/a.cu", filepath.ToSlash(root) + "/src/./a.cu", want} {
		got := Resolve(filepath.Join(root, "build"), path)
		if got != want {
			t.Errorf("Resolve(%q) = %q, want %q", path, got, want)
		}
	}
}

func TestADriveHasOneSpelling(t *testing.T) {
	for _, test := range []struct{ dir, path, want string }{
		{`c:\p\build`, `C:\p\a.cu`, `c:\p\a.cu`},
		{`C:\p\build`, `c:\p\a.cu`, `C:\p\a.cu`},
		{`c:\p\build`, `D:\p\a.cu`, `D:\p\a.cu`},
		{`c:\p\build`, `\\host\share\a.cu`, `\\host\share\a.cu`},
		{"/p/build", "/P/a.cu", "/P/a.cu"},
		{"", `C:\a.cu`, `C:\a.cu`},
	} {
		got := withDriveOf(test.dir, test.path)
		if got != test.want {
			t.Errorf("in %s, %s is spelt %s, want %s", test.dir, test.path, got, test.want)
		}
	}
}
