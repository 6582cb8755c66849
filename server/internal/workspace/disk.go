package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// maxFileSize is the most that is read from one file or stream, in bytes.
const maxFileSize = 512 << 20

var (
	errTooLarge   = fmt.Errorf("is larger than the limit of %d MiB", maxFileSize>>20)
	errNotRegular = errors.New("is not a regular file")
)

// load returns the decoded text of a regular file. It opens nothing else, since
// opening a pipe or a device can block for ever.
func load(path string) (string, error) {
	data, err := readRegular(path)
	if err != nil {
		return "", err
	}
	return Decode(data)
}

func readRegular(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errNotRegular
	case info.Size() > maxFileSize:
		return nil, errTooLarge
	case info.Size() == 0: // also the files of /proc, some of which never end
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := readAll(file, int(info.Size()))
	return data, errors.Join(err, file.Close())
}

func readAll(r io.Reader, sizeHint int) ([]byte, error) {
	buf := bytes.NewBuffer(make([]byte, 0, sizeHint+bytes.MinRead))
	_, err := buf.ReadFrom(io.LimitReader(r, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if buf.Len() > maxFileSize {
		return nil, errTooLarge
	}
	return buf.Bytes(), nil
}

// Cause returns err without the system call and the path that it may name.
func Cause(err error) error {
	failed, ok := errors.AsType[*fs.PathError](err)
	if ok {
		return failed.Err
	}
	return err
}

// isRegular reports whether a folder's entry is a regular file, or a link to one.
func isRegular(path string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.Type().IsRegular()
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
