package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

func (b *bench) keystroke() error {
	if b.file == "" || b.cudaPath == "" {
		return errors.New("it needs -file and -cuda-path")
	}
	data, err := os.ReadFile(b.file)
	if err != nil {
		return err
	}
	// The edits add statements at the end of a function in the middle of the file.
	text, root := string(data), filepath.Dir(b.file)
	middle := len(text)/2 + strings.Index(text[len(text)/2:], "\n}")
	line := strings.Count(text[:middle], "\n") + 1
	typeInto := func(c *client, edits int) (time.Duration, float64, error) {
		c.open(b.file, "cuda", text)
		times := make([]time.Duration, edits)
		for i := range times {
			times[i] = c.insert(b.file, i+2, line, ";")
		}
		peak, err := c.close()
		return median(times), peak, err
	}

	flags := []string{"-xcuda", "-std=c++17", "--cuda-gpu-arch=sm_80", "--cuda-path=" + b.cudaPath}
	for _, dir := range b.includes {
		flags = append(flags, "-I"+dir)
	}
	ours, ourPeak, ourErr := typeInto(connect(root, object{"includePaths": b.includes}, b.warplint, "serve"), 41)
	theirs, theirPeak, theirErr := typeInto(connect(root, object{"fallbackFlags": flags}, "clangd-19",
		"--background-index=false"), 9)
	if err := errors.Join(ourErr, theirErr); err != nil {
		return err
	}
	row(fmt.Sprintf("Keystroke to diagnostics, %d lines", strings.Count(text, "\n")),
		fmt.Sprintf("%s, %.0f MB", ms(ours), ourPeak),
		fmt.Sprintf("clangd: %s, %.0f MB", ms(theirs), theirPeak),
		fmt.Sprintf("%.0f times as fast", ratio(theirs, ours)))
	return nil
}

// A sourceFile is a .cu file of the tree.
type sourceFile struct{ path, text string }

var errNoTree = errors.New("it needs -tree")

func sources(tree string) (files []sourceFile, lines int, _ error) {
	err := filepath.WalkDir(tree, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".cu" {
			return err
		}
		data, err := os.ReadFile(path)
		files, lines = append(files, sourceFile{path, string(data)}), lines+strings.Count(string(data), "\n")
		return err
	})
	return files, lines, err
}

func (b *bench) checkTrees() error {
	if len(b.trees) == 0 {
		return errNoTree
	}
	for _, tree := range b.trees {
		if err := b.checkTree(tree); err != nil {
			return err
		}
	}
	return nil
}

// patience is how many times warplint's time cppcheck gets. On some files it takes minutes.
const patience = 60

func (b *bench) checkTree(tree string) error {
	files, lines, err := sources(tree)
	if err != nil {
		return err
	}
	var paths []string
	for _, file := range files {
		paths = append(paths, file.path)
	}
	ours, err := typical(5, b.warplint, slices.Concat([]string{"check"}, paths)...)
	if err != nil {
		return err
	}
	cppcheck := []string{
		"cppcheck", "--quiet", "--language=c++", "--enable=warning,performance,portability",
		fmt.Sprint("-j", runtime.NumCPU()),
	}
	theirs, err := execute(nil, "timeout",
		slices.Concat([]string{fmt.Sprint(patience * ours.wall.Seconds())}, cppcheck, paths)...)
	beside := fmt.Sprintf("cppcheck: %s, on %.1f cores", ms(theirs.wall), ratio(theirs.cpu, theirs.wall))
	speed := fmt.Sprintf("%.0f times as fast", ratio(theirs.wall, ours.wall))
	const timedOut = 124
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == timedOut {
		beside, speed = "cppcheck: stopped after "+ms(theirs.wall), "over "+speed
	} else if err != nil {
		return err
	}
	row(fmt.Sprintf("`check` on %s: %d files, %d lines", filepath.Base(tree), len(files), lines),
		fmt.Sprintf("%s, on %.1f cores", ms(ours.wall), ratio(ours.cpu, ours.wall)), beside, speed)
	return nil
}

func (b *bench) openFiles() error {
	const count = 100
	if len(b.trees) == 0 {
		return errNoTree
	}
	files, _, err := sources(b.trees[0])
	if err != nil || len(files) < count {
		return cmp.Or(err, fmt.Errorf("the tree has only %d .cu files", len(files)))
	}
	slices.SortStableFunc(files, func(a, b sourceFile) int { return len(b.text) - len(a.text) })
	c, lines := connect(b.trees[0], nil, b.warplint, "serve"), 0
	for _, file := range files[:count] {
		c.open(file.path, "cuda", file.text)
		lines += strings.Count(file.text, "\n")
	}
	peak, err := c.close()
	if err == nil {
		row(fmt.Sprintf("The server with the %d largest files of %s open, %d lines", count, filepath.Base(b.trees[0]),
			lines),
			fmt.Sprintf("%.0f MB", peak), "", "")
	}
	return err
}
