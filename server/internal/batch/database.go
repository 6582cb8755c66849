package batch

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver for the exports of Nsight Systems

	"github.com/warplint/warplint/analyzers"
)

var errPackedDatabase = errors.New("is a SQLite database, which can be read only as a plain file")

func (r *Runner) readDatabase(
	ctx context.Context, path string, head []byte, opts analyzers.Options,
) (*analyzers.Analysis, error) {
	isExport := bytes.Contains(head, []byte("StringIds")) // the first table that nsys makes
	switch {
	case isGzipped(path):
		return nil, errPackedDatabase
	case isExport && r.Files.Size(path) < databaseSize(head):
		return nil, analyzers.ErrProfileCutOff
	}
	// An immutable database takes no lock, and leaves no journal beside it.
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro&immutable=1",
	}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	defer func() { _ = db.Close() }() // it was only read
	a, err := analyzers.ReadDatabase(ctx, path, db, opts)
	if err != nil && !isExport && ctx.Err() == nil && !errors.Is(err, analyzers.ErrNoProfile) {
		err = fmt.Errorf("%w, or %w", analyzers.ErrNoProfile, err)
	}
	return a, err
}

// databaseSize returns the size in bytes that a database's header gives.
func databaseSize(head []byte) int64 {
	const pageSizeAt, pagesAt, headerSize = 16, 28, 100
	if len(head) < headerSize {
		return headerSize
	}
	pageSize := int64(binary.BigEndian.Uint16(head[pageSizeAt:]))
	if pageSize == 1 {
		pageSize = 1 << 16
	}
	return pageSize * int64(binary.BigEndian.Uint32(head[pagesAt:]))
}
