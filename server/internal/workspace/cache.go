package workspace

import (
	"os"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/buildinfo"
)

// A Cache holds what is too costly to work out again for each snapshot. Its zero
// value is ready to use. It is safe for concurrent use.
type Cache struct {
	texts     FileCache[string]
	databases FileCache[*buildinfo.Database]
	cmake     FileCache[*buildinfo.CMakeFile]
	kernels   FileCache[[]string]
	facts     FileCache[*analyzers.FileFacts]
	listings  atomic.Pointer[memo[*listing]]
}

// ForgetListings is for when files may have come or gone.
func (c *Cache) ForgetListings() { c.listings.Store(nil) }

const (
	// coarsestTick is that of FAT.
	coarsestTick = 2 * time.Second
	// maxCached is the number of files at which a FileCache starts again.
	maxCached = 1 << 15
)

// A FileCache holds one value for each file, for as long as the file stays the
// same. Its zero value is ready to use. It is safe for concurrent use.
type FileCache[T any] struct {
	mu      sync.Mutex
	entries map[string]cached[T]
}

type cached[T any] struct {
	stamp stamp
	value func() (T, error)
}

// A stamp tells one state of a file from another: by its buffer, if it has one.
type stamp struct {
	buffer   string
	size     int64
	modified time.Time
	// seenBy is set for a file so new that it could change again within the same
	// tick of the file system's clock. Its value holds for that snapshot alone.
	seenBy weak.Pointer[Snapshot]
}

// Get returns the value for the file at path, as files sees it.
func (c *FileCache[T]) Get(files *Snapshot, path string, compute func() (T, error)) (value T, _ error) {
	text, open := files.buffers[path]
	now := stamp{buffer: text}
	if !open {
		info, err := os.Stat(path)
		if err != nil {
			return value, err
		}
		now = stamp{size: info.Size(), modified: info.ModTime()}
		if files.taken.Sub(now.modified).Abs() < coarsestTick {
			now.seenBy = weak.Make(files)
		}
	}
	c.mu.Lock()
	e, ok := c.entries[path]
	if !ok || e.stamp != now {
		if c.entries == nil || len(c.entries) >= maxCached {
			c.entries = map[string]cached[T]{}
		}
		e = cached[T]{now, sync.OnceValues(compute)}
		c.entries[path] = e
	}
	c.mu.Unlock()
	return e.value()
}
