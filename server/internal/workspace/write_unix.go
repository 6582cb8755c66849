//go:build unix

package workspace

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/pkg/xattr"
)

func hasHardLinks(file *os.File) (bool, error) {
	info, err := file.Stat()
	if err != nil {
		return false, err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1, nil
}

// copyAttributes gives a new file the owner, the extended attributes and the mode of the one at path.
func copyAttributes(path string, old fs.FileInfo, to *os.File) error {
	stat, ok := old.Sys().(*syscall.Stat_t)
	if ok {
		err := to.Chown(int(stat.Uid), int(stat.Gid))
		if err != nil {
			return err
		}
	}
	names, err := xattr.List(path)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	for _, name := range names {
		value, err := xattr.Get(path, name)
		if err == nil {
			err = xattr.FSet(to, name, value)
		}
		if err != nil {
			return err
		}
	}
	return to.Chmod(old.Mode()) // last, since a change of owner clears the set-user-ID bit
}
