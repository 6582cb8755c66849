//go:build unix

package workspace_test

import (
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/pkg/xattr"

	"github.com/warplint/warplint/server/internal/workspace"
)

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil || string(data) != want {
		t.Errorf("%s holds %q, %v; want %q", path, data, err, want)
	}
}

func TestWriteKeepsTheOwner(t *testing.T) {
	const someoneElse = 12345
	at := tree(t, map[string]string{"a.cu": "old"})
	if os.Chown(at("a.cu"), someoneElse, someoneElse) != nil {
		t.Skip("only root can give a file away")
	}
	err := workspace.Write(at("a.cu"), []byte("new"))
	var stat syscall.Stat_t
	err = errors.Join(err, syscall.Stat(at("a.cu"), &stat))
	if err != nil || stat.Uid != someoneElse || stat.Gid != someoneElse {
		t.Errorf("the owner is %d:%d, %v", stat.Uid, stat.Gid, err)
	}
	wantContent(t, at("a.cu"), "new")
}

func TestWriteKeepsExtendedAttributes(t *testing.T) {
	at := tree(t, map[string]string{"a.cu": "old"})
	if xattr.Set(at("a.cu"), "user.origin", []byte("here")) != nil {
		t.Skip("the file system has no extended attributes")
	}
	err := workspace.Write(at("a.cu"), []byte("new"))
	value, getErr := xattr.Get(at("a.cu"), "user.origin")
	if err != nil || string(value) != "here" {
		t.Errorf("the attribute is %q, %v, %v", value, err, getErr)
	}
}

func TestWriteKeepsHardLinks(t *testing.T) {
	at := tree(t, map[string]string{"a.cu": "the old text"})
	err := os.Link(at("a.cu"), at("b.cu"))
	for _, text := range []string{"short", "a text that is longer than the old"} {
		err = errors.Join(err, workspace.Write(at("a.cu"), []byte(text)))
		wantContent(t, at("b.cu"), text)
	}
	if err != nil {
		t.Error(err)
	}
}

func TestWriteCreatesTheFileBehindALink(t *testing.T) {
	at := tree(t, map[string]string{"other": ""})
	err := errors.Join(os.Symlink("baseline.json", at("link")), workspace.Write(at("link"), []byte("new")))
	if err != nil {
		t.Fatal(err)
	}
	wantContent(t, at("baseline.json"), "new")
}

// A limit on the size of files stands in for a full disk.
func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	at := tree(t, map[string]string{"plain": "old", "linked": "old"})
	var usual syscall.Rlimit
	err := errors.Join(os.Link(at("linked"), at("twin")), syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	signal.Ignore(syscall.SIGXFSZ)
	defer signal.Reset(syscall.SIGXFSZ)

	const limit = 1 << 20
	err = errors.Join(err, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: usual.Max}))
	plainErr := workspace.Write(at("plain"), make([]byte, 2*limit))
	linkedErr := workspace.Write(at("linked"), make([]byte, 2*limit))
	err = errors.Join(err, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	if err != nil || plainErr == nil || linkedErr == nil {
		t.Fatalf("the writes gave %v and %v; %v", plainErr, linkedErr, err)
	}
	wantContent(t, at("plain"), "old")
	wantContent(t, at("linked"), "old")
	left, _ := filepath.Glob(at(".warplint-*"))
	if len(left) > 0 {
		t.Errorf("%q were left behind", left)
	}
}
