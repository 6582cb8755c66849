package cli

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/warplint/warplint/server/internal/diskcache"
)

const (
	// cacheVariable names the folder for results, or is "off".
	cacheVariable = "WARPLINT_CACHE"
	cacheSize     = 256 << 20
)

// openCache returns the results of this build's earlier runs, or nil if there can be none. Listing tells apart
// the reports that list different fixes, since those are verified together.
func openCache(listing string) *diskcache.Cache {
	dir, err := os.Getenv(cacheVariable), error(nil)
	if dir == "" {
		dir, err = os.UserCacheDir()
		dir = filepath.Join(dir, "warplint")
	}
	if err != nil || dir == "off" {
		return nil
	}
	build, err := buildSum()
	if err != nil {
		return nil
	}
	return diskcache.New(dir, build+listing, cacheSize)
}

// buildSum tells this binary from others. A version would not, as every build from a checkout has the same.
func buildSum() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // it was only read
	sum := crc32.NewIEEE()
	size, err := io.Copy(sum, file)
	return fmt.Sprintln(size, sum.Sum32()), err
}
