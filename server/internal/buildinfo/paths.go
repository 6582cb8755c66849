package buildinfo

import (
	"iter"
	"path/filepath"
)

// Ancestors yields dir and each folder above it.
func Ancestors(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for d := dir; yield(d) && d != filepath.Dir(d); {
			d = filepath.Dir(d)
		}
	}
}
