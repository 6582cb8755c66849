package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A compiler runs nvcc, and keeps its verdicts in a folder.
type compiler struct {
	nvcc, version, cache string
}

func newCompiler(nvcc string) (*compiler, error) {
	version, err := output(exec.Command(nvcc, "--version"))
	if err != nil {
		return nil, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	c := &compiler{nvcc, string(version), filepath.Join(cache, "warplint-corpus")}
	return c, os.MkdirAll(c.cache, 0o700)
}

// complaint returns what nvcc says of a file that does not compile, and otherwise "".
func (c *compiler) complaint(t *tree, name string) (string, error) {
	args := arguments(t, name)
	key := sha256.New()
	fmt.Fprintln(key, c.version, args)
	for _, input := range t.inputs(name) {
		fmt.Fprintf(key, "%q %q\n", input, t.files[input])
	}
	entry := filepath.Join(c.cache, fmt.Sprintf("%x", key.Sum(nil)))
	verdict, err := os.ReadFile(entry)
	if err == nil {
		return string(verdict), nil
	}

	cmd := exec.Command(c.nvcc, args...)
	cmd.Dir = t.dir
	said, err := cmd.CombinedOutput()
	if err != nil {
		if cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
			return "", errors.Join(fmt.Errorf("compiling %s", name), err)
		}
		verdict = fmt.Appendf(said, "%v", err)
	}
	return string(verdict), os.WriteFile(entry, verdict, 0o600)
}

// arguments compiles C and C++ as such. All else is CUDA, and goes as far as PTX,
// for which the front end checks the host's code as well as the device's.
func arguments(t *tree, name string) []string {
	args := []string{"-x", "cu", "--ptx", "-arch=sm_90", "-rdc=true", "--extended-lambda"}
	if slices.Contains([]string{".c", ".cc", ".cpp"}, path.Ext(name)) {
		args = []string{"-c"}
	}
	for _, file := range t.names() {
		dir := path.Dir(file)
		shared := slices.Contains([]string{"common", "inc", "include"}, strings.ToLower(path.Base(dir)))
		if shared && !slices.Contains(args, "-I"+dir) {
			args = append(args, "-I"+dir)
		}
	}
	return append(args, "-w", "-o", os.DevNull, "./"+name)
}

var includedName = regexp.MustCompile(`#\s*include\s*["<]([^">]+)`)

// inputs returns name and every file that it may include, judged by base names.
func (t *tree) inputs(name string) []string {
	inputs, names := []string{name}, t.names()
	for i := 0; i < len(inputs); i++ {
		for _, match := range includedName.FindAllSubmatch(t.files[inputs[i]], -1) {
			base := path.Base(string(bytes.TrimSpace(match[1])))
			for _, file := range names {
				if path.Base(file) == base && !slices.Contains(inputs, file) {
					inputs = append(inputs, file)
				}
			}
		}
	}
	return inputs
}
