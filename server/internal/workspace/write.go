package workspace

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// errNoCopy means that no new file can stand in for the old one.
var errNoCopy = errors.New("the file cannot be replaced by a copy")

// Revise returns the bytes of a file whose text is before, and the bytes that give after in the same encoding.
func Revise(path, before, after string) (old, revised []byte, err error) {
	old, err = readRegular(path)
	if err != nil {
		return nil, nil, err
	}
	text, err := Decode(old)
	if text == after { // the file has two names, and was fixed under the other
		return old, old, nil
	}
	if err != nil || text != before {
		return nil, nil, errors.New("it changed while it was being checked")
	}
	same, err := encodeLike(old, text)
	if err != nil || !bytes.Equal(same, old) {
		return nil, nil, errors.New("it has NULs, or bytes that are invalid in UTF-16, and they would be lost")
	}
	revised, err = encodeLike(old, after)
	return old, revised, err
}

// Rewrite changes a file's text from before to after, in the file's encoding, as [Write] does.
func Rewrite(path, before, after string) error {
	old, revised, err := Revise(path, before, after)
	if err != nil || bytes.Equal(old, revised) {
		return err
	}
	return Write(path, revised)
}

// Write makes data the content of the file at path, or behind the symbolic link there.
// It keeps the file's owner, mode, extended attributes and links.
//
// A reader sees the old file or the new one, never a part of either, unless a copy
// would lose one of those or cannot be renamed. The file is then overwritten, once there is room for data.
func Write(path string, data []byte) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return replace(linkTarget(path), data, nil)
	case err != nil:
		return err
	case !info.Mode().IsRegular(): // such as /dev/stdout
		return os.WriteFile(path, data, 0o666)
	case info.Mode()&0o222 == 0:
		return errors.New("it is read-only")
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0) // a folder's permission is not enough to change a file
	if err != nil {
		return err
	}
	linked, err := hasHardLinks(file)
	err = errors.Join(err, file.Close())
	if err != nil {
		return err
	}
	if !linked {
		err = replace(linkTarget(path), data, info)
		if !errors.Is(err, errNoCopy) {
			return err
		}
	}
	return overwrite(path, data, info.Size())
}

// replace writes a new file beside path, and renames it. Old describes the file at path, or is nil.
func replace(path string, data []byte, old fs.FileInfo) error {
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = 0o600 // until it has the old one's
	}
	name := filepath.Join(filepath.Dir(path), ".warplint-"+rand.Text())
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if old != nil && errors.Is(err, fs.ErrPermission) {
		return errNoCopy
	}
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err == nil && old != nil && copyAttributes(path, old, temp) != nil {
		err = errNoCopy
	}
	err = errors.Join(err, temp.Sync(), temp.Close())
	if err == nil {
		err = os.Rename(name, path)
		if err != nil && old != nil { // as on Windows, while another program has the file open
			err = errNoCopy
		}
	}
	if err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}

// overwrite writes in place. It grows the file first, so that a full disk leaves the old content.
func overwrite(path string, data []byte, size int64) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	common := min(size, int64(len(data)))
	_, err = file.WriteAt(data[common:], common)
	err = errors.Join(err, file.Sync())
	if err != nil {
		return errors.Join(err, file.Truncate(size), file.Close())
	}
	_, err = file.WriteAt(data[:common], 0)
	return errors.Join(err, file.Truncate(int64(len(data))), file.Sync(), file.Close())
}

// Create writes a new file. It fails if there is one at path.
func Create(path, text string) error {
	reserved, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	err = errors.Join(reserved.Close(), replace(path, []byte(text), nil))
	if err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
