package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A sourceFile is a .cu or .cuh file of the tree.
type sourceFile struct{ path, text string }

var errNoTree = errors.New("it needs -tree")

func sources(tree string) (files []sourceFile, _ error) {
	err := filepath.WalkDir(tree, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".cu" && filepath.Ext(path) != ".cuh" {
			return err
		}
		data, err := os.ReadFile(path)
		files = append(files, sourceFile{path, string(data)})
		return err
	})
	return files, err
}

func (b *bench) checkTrees() error {
	if len(b.trees) == 0 {
		return errNoTree
	}
	for _, tree := range b.trees {
		err := b.checkTree(tree)
		if err != nil {
			return err
		}
	}
	return nil
}

// largest returns at most count of files.
func largest(files []sourceFile, count int) []sourceFile {
	slices.SortStableFunc(files, func(a, b sourceFile) int { return len(b.text) - len(a.text) })
	return files[:min(count, len(files))]
}

// checkTree checks a tree with an empty cache, and then again.
func (b *bench) checkTree(tree string) error {
	emptied := os.RemoveAll(b.cache())
	first, firstErr := execute(nil, b.warplint, "check", tree)
	second, secondErr := execute(nil, b.warplint, "check", tree)
	before, beforeErr := b.before("check", tree)
	err := errors.Join(emptied, firstErr, secondErr, beforeErr)
	if err != nil {
		return err
	}
	compare("`check` on "+filepath.Base(tree), first, "Baseline", before)
	compare("The same again, from the cache", second, "The first", first)
	return nil
}

func (b *bench) openFiles() error {
	const count = 20
	if len(b.trees) == 0 {
		return errNoTree
	}
	files, err := sources(b.trees[0])
	if err != nil {
		return err
	}
	files = largest(files, count)
	var costs [2]cost
	for i, program := range b.builds() {
		c := b.serve(program, b.trees[0])
		for _, file := range files {
			c.open(file.path, "cuda", file.text)
		}
		c.settle()
		costs[i].cpu = c.cpu()
		costs[i].peakMB, err = c.close()
		if err != nil {
			return err
		}
	}
	compare(fmt.Sprintf("Opening the %d largest files of %s", len(files), filepath.Base(b.trees[0])), costs[0],
		"Baseline", costs[1])
	return nil
}
