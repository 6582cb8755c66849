package workspace

import (
	"os"
	"time"
)

// ModTime returns when the file at path was last written, or zero if there is none.
func ModTime(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
