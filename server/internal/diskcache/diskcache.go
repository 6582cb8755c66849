// Package diskcache keeps bytes in a folder, from one run to the next. It knows nothing of what they mean.
//
// It never fails: what cannot be written is lost, and what cannot be read is missing. An entry is one gzip file,
// whose checksum shows if it is damaged, half written, or written by two runs at once. So no lock is needed.
package diskcache

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// shards is the number of subfolders. Each has its share of the size, so that a run trims only those it wrote to.
	shards = 64
	// block is the least that a file takes on disk, in bytes.
	block = 4 << 10
	// maxUnpacked bounds an entry before it is compressed, in bytes.
	maxUnpacked = 64 << 20
)

// A Cache is one run's view of the folder. It is safe for concurrent use.
type Cache struct {
	dir, salt string
	// room is the size of a shard, in bytes.
	room int64
	// written counts the bytes that each shard has got since it was trimmed.
	written          [shards]atomic.Int64
	writers, readers sync.Pool
}

// New returns a cache in dir of about size bytes. It sees only the entries that were put with the same salt.
func New(dir, salt string, size int64) *Cache {
	return &Cache{dir: dir, salt: salt, room: size / shards}
}

func (c *Cache) locate(key [sha256.Size]byte) (shard int, path string) {
	name := sha256.Sum256(append(key[:], c.salt...))
	shard = int(name[0] % shards)
	return shard, filepath.Join(c.folder(shard), hex.EncodeToString(name[:]))
}

func (c *Cache) folder(shard int) string { return filepath.Join(c.dir, "results", strconv.Itoa(shard)) }

// Get returns what was put under key, or nil.
func (c *Cache) Get(key [sha256.Size]byte) []byte {
	_, path := c.locate(key)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > c.room {
		return nil
	}
	packed, _ := os.ReadFile(path) // a part of it fails the checksum
	now := time.Now()
	if now.Sub(info.ModTime()) > time.Hour {
		_ = os.Chtimes(path, now, now) // it is then evicted later
	}
	return c.unpack(packed)
}

func (c *Cache) unpack(packed []byte) []byte {
	r, ok := c.readers.Get().(*gzip.Reader)
	if !ok {
		r = new(gzip.Reader)
	}
	defer c.readers.Put(r)
	err := r.Reset(bytes.NewReader(packed))
	if err != nil {
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(r, maxUnpacked))
	if err != nil || len(data) == maxUnpacked {
		return nil
	}
	return data
}

// Put stores data under key.
func (c *Cache) Put(key [sha256.Size]byte, data []byte) {
	shard, path := c.locate(key)
	packed := c.pack(data)
	size := max(int64(len(packed)), block)
	if size > c.room/2 {
		return
	}
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	_ = os.Remove(path) // it may be a link, or have the wrong owner
	_ = os.WriteFile(path, packed, 0o600)
	if c.written[shard].Add(size) > c.room/4 {
		c.trim(shard)
	}
}

func (c *Cache) pack(data []byte) []byte {
	w, ok := c.writers.Get().(*gzip.Writer)
	if !ok {
		w, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed)
	}
	defer c.writers.Put(w)
	var packed bytes.Buffer
	w.Reset(&packed)
	_, _ = w.Write(data) // a buffer takes anything
	_ = w.Close()
	return packed.Bytes()
}

// Close brings the folder back within its size.
func (c *Cache) Close() {
	for shard := range shards {
		if c.written[shard].Load() > 0 {
			c.trim(shard)
		}
	}
}

// trim removes the entries of a shard that were used longest ago, until the rest fit.
func (c *Cache) trim(shard int) {
	c.written[shard].Store(0)
	entries, _ := os.ReadDir(c.folder(shard))
	var files []fs.FileInfo
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && len(info.Name()) == 2*sha256.Size {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	left := c.room
	for _, file := range files {
		left -= (file.Size() + block - 1) / block * block
		if left < 0 {
			_ = os.Remove(filepath.Join(c.folder(shard), file.Name()))
		}
	}
}
