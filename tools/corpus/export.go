package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

var sourceExtensions = []string{".cu", ".cuh", ".c", ".cc", ".cpp", ".h", ".hpp", ".inl"}

// export writes the C++ files below folder, and those with any further extensions, as they are at a commit, to a new
// temporary folder, which the caller removes.
func export(clones, repository, commit, folder string, further ...string) (string, error) {
	extensions := slices.Concat(sourceExtensions, further)
	clone := filepath.Join(clones, strings.Replace(repository, "/", "+", 1))
	listing, err := git(clone, "", "ls-tree", "-r", "-z", "--name-only", commit, "--", folder)
	if err != nil {
		return "", err
	}
	names := slices.DeleteFunc(strings.Split(string(listing), "\x00"), func(name string) bool {
		return !slices.Contains(extensions, path.Ext(name)) || !filepath.IsLocal(name) ||
			strings.Contains(name, "\n")
	})
	var request strings.Builder
	for _, name := range names {
		fmt.Fprintf(&request, "%s:%s\n", commit, name)
	}
	blobs, err := git(clone, request.String(), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "corpus")
	for _, name := range names {
		header, rest, _ := bytes.Cut(blobs, []byte("\n"))
		size, missing := strconv.Atoi(string(header))
		blobs = rest
		if missing == nil && err == nil {
			file := filepath.Join(dir, name)
			err = errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, rest[:size], 0o600))
			blobs = rest[size+1:]
		}
	}
	return dir, err
}

func git(clone, input string, args ...string) ([]byte, error) {
	cmd := exec.Command("git", append([]string{"-C", clone}, args...)...)
	cmd.Stdin = strings.NewReader(input)
	return output(cmd)
}

// output is like cmd.Output, but its error says what the command complained of.
func output(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	exit, ok := errors.AsType[*exec.ExitError](err)
	if ok {
		err = fmt.Errorf("%s: %w: %s", cmd, err, bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}
