package diskcache_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/warplint/warplint/server/internal/diskcache"
)

const size = 1 << 20

func key(n int) [sha256.Size]byte { return sha256.Sum256(fmt.Append(nil, n)) }

func entriesIn(dir string) []string {
	paths, _ := filepath.Glob(filepath.Join(dir, "*", "*", "*"))
	return paths
}

func TestAnEntryIsSeenOnlyWithItsSalt(t *testing.T) {
	dir := t.TempDir()
	diskcache.New(dir, "one build", size).Put(key(1), []byte("result"))
	same, other := diskcache.New(dir, "one build", size), diskcache.New(dir, "another", size)
	if string(same.Get(key(1))) != "result" || same.Get(key(2)) != nil || other.Get(key(1)) != nil {
		t.Errorf("got %q, %q and %q", same.Get(key(1)), same.Get(key(2)), other.Get(key(1)))
	}
}

func TestDamageNeverGivesOtherBytes(t *testing.T) {
	dir, data := t.TempDir(), []byte("a result that is long enough to have a middle")
	c := diskcache.New(dir, "", size)
	c.Put(key(1), data)
	path := entriesIn(dir)[0]
	sound, _ := os.ReadFile(path)
	for i := range sound {
		flipped := bytes.Clone(sound)
		flipped[i] ^= 4
		for _, damaged := range [][]byte{sound[:i], flipped} {
			err := os.WriteFile(path, damaged, 0o600)
			got := c.Get(key(1))
			if err != nil || got != nil && !bytes.Equal(got, data) {
				t.Fatalf("with damage at %d, got %q, %v", i, got, err)
			}
		}
	}
	c.Put(key(1), data)
	if !bytes.Equal(c.Get(key(1)), data) {
		t.Error("the entry was not repaired")
	}
}

func TestAFolderThatCannotBeMadeHoldsNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	err := os.WriteFile(file, nil, 0o600)
	c := diskcache.New(file, "", size)
	c.Put(key(1), []byte("result"))
	c.Close()
	if err != nil || c.Get(key(1)) != nil {
		t.Errorf("got %q, %v", c.Get(key(1)), err)
	}
}

func TestTheSizeIsBounded(t *testing.T) {
	const block = 4 << 10
	dir := t.TempDir()
	c := diskcache.New(dir, "", size)
	for n := range 3 * size / block {
		c.Put(key(n), []byte("result"))
	}
	c.Close()
	held := len(entriesIn(dir)) * block
	if held > size || held < size/2 {
		t.Errorf("the folder holds %d bytes", held)
	}
}

func TestTwoRunsAtOnceSeeWholeEntries(t *testing.T) {
	dir := t.TempDir()
	results := [][]byte{bytes.Repeat([]byte("one "), 500), []byte("two")}
	var runs sync.WaitGroup
	for _, result := range results {
		runs.Go(func() {
			c := diskcache.New(dir, "", size)
			for range 200 {
				c.Put(key(1), result)
				got := c.Get(key(1))
				if got != nil && !bytes.Equal(got, results[0]) && !bytes.Equal(got, results[1]) {
					t.Errorf("got %q", got)
				}
			}
		})
	}
	runs.Wait()
}
