package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// Windows refuses a rename over a file that another program has open, and every system one over a folder.
func TestARefusedRenameLeavesTheFileToBeOverwritten(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.cu")
	err := os.Mkdir(path, 0o777)
	info, statErr := os.Stat(path)
	if err != nil || statErr != nil {
		t.Fatal(err, statErr)
	}
	err = replace(path, []byte("new"), info)
	if !errors.Is(err, errNoCopy) {
		t.Errorf("replace gave %v, so Write would not write in place", err)
	}
	left, _ := os.ReadDir(dir)
	if len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestAFileThatIsOpenElsewhereIsWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.cu")
	err := os.WriteFile(path, []byte("the old text"), 0o666)
	reader, openErr := os.Open(path)
	if err != nil || openErr != nil {
		t.Fatal(err, openErr)
	}
	err = errors.Join(Write(path, []byte("new")), reader.Close())
	got, _ := os.ReadFile(path)
	if err != nil || string(got) != "new" {
		t.Errorf("the file holds %q, after the error %v", got, err)
	}
}
