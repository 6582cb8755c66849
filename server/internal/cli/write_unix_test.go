//go:build unix

package cli_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestASignalLeavesWholeFilesAndNoOthers(t *testing.T) {
	// Their names fill the pipe of standard error, so the command cannot finish before the signal.
	const files, before = 500, "int wait() { return cudaThreadSynchronize(); }\n"
	dir := t.TempDir()
	for i := range files {
		err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("%0200d.cu", i)), []byte(before), 0o600)
		if err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), "warplint", "check", "--no-cache", "--fix", ".")
	cmd.Dir = dir
	pipe, err := cmd.StderrPipe()
	err = errors.Join(err, cmd.Start())
	if err != nil {
		t.Fatal(err)
	}
	stderr := bufio.NewReader(pipe)
	first, err := stderr.ReadString('\n')
	err = errors.Join(err, cmd.Process.Signal(syscall.SIGTERM))
	rest, readErr := io.ReadAll(stderr)
	_ = cmd.Wait() // the code says it all
	stopped := cmd.ProcessState.ExitCode() == 2 && strings.Contains(string(rest), "interrupted")
	if err != nil || readErr != nil || !stopped {
		t.Fatalf("the command ended with %v; %v, %v", cmd.ProcessState, err, readErr)
	}

	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		want := before
		if strings.Contains(first+string(rest), entry.Name()) {
			want = strings.Replace(before, "Thread", "Device", 1)
		}
		data, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		if string(data) != want {
			t.Errorf("%s holds %q, want %q", entry.Name(), data, want)
		}
	}
	if len(entries) != files {
		t.Errorf("the folder holds %d files, want %d", len(entries), files)
	}
}
