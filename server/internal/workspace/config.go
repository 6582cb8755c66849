package workspace

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/warplint/warplint/server/internal/config"
)

// Config returns the configuration file of the document at path, or nil, and the
// paths that it tried.
func (s *Snapshot) Config(path, root string) (_ *config.File, tried []string) {
	switch {
	case path != "":
		return s.findConfig(filepath.Dir(path))
	case root != "":
		return s.findConfig(root)
	}
	return nil, nil
}

// findConfig returns the configuration file in dir or nearest above it, and the
// paths that it tried.
func (s *Snapshot) findConfig(dir string) (_ *config.File, tried []string) {
	found, _ := s.configSearches.get(dir, s.searchConfig)
	return found.file, slices.Clone(found.tried)
}

// A configSearch holds the results of findConfig.
type configSearch struct {
	file  *config.File
	tried []string
}

func (s *Snapshot) searchConfig(dir string) (configSearch, error) {
	path := filepath.Join(dir, config.FileName)
	file, err := s.configs.get(path, s.parseConfig)
	var above []string
	if err != nil && dir != filepath.Dir(dir) {
		file, above = s.findConfig(filepath.Dir(dir))
	}
	return configSearch{file, append([]string{path}, above...)}, nil
}

// parseConfig fails only if there is no such file. One that cannot be read is
// a configuration with a problem, so that it is never passed over in silence.
func (s *Snapshot) parseConfig(path string) (*config.File, error) {
	text, err := s.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, err
	}
	file := config.Parse(path, text)
	if err != nil {
		file.Problems = append(file.Problems, config.Problem{Message: Cause(err).Error()})
	}
	return file, nil
}
