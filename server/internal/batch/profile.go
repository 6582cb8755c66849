package batch

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	_ "modernc.org/sqlite" // the driver for the exports of Nsight Systems

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/workspace"
)

// formatOf tells a profile by its first bytes.
func formatOf(path string, head []byte) analyzers.ProfileFormat {
	format := analyzers.ProfileFormatOf(path, string(head))
	text, err := workspace.Decode(head)
	if format == analyzers.NoProfile && err == nil {
		return analyzers.ProfileFormatOf(path, text)
	}
	return format
}

// unpack calls read with a file's bytes, which are unpacked if its name or its first bytes say that it is gzipped.
func (r *Runner) unpack(path string, read func(io.Reader) error) error {
	file, err := r.Files.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	buffered := bufio.NewReader(file)
	magic, _ := buffered.Peek(2)
	if string(magic) != "\x1f\x8b" { // a browser may unpack a download, and keep its name
		return read(buffered)
	}
	unpacked, err := gzip.NewReader(buffered)
	if err != nil {
		return fmt.Errorf("is a damaged gzip file: %w", err)
	}
	return read(unpacked)
}

// head returns a file's first bytes. One that cannot be read has none, and fails again when it is checked.
func (r *Runner) head(path string) (head []byte) {
	_ = r.unpack(path, func(in io.Reader) (err error) {
		head, err = io.ReadAll(io.LimitReader(in, analyzers.ProfileHeadSize))
		return err
	})
	return head
}

// readProfileFile analyses a file that is a trace, a report or a database.
func (r *Runner) readProfileFile(
	ctx context.Context, path string, head []byte, opts analyzers.Options,
) (a *analyzers.Analysis, err error) {
	format := formatOf(path, head)
	switch {
	case r.Files.Size(path) == 0:
		_, err = r.Files.ReadOnce(path)
		return nil, cmp.Or(err, errors.New("is empty: the profiler did not finish writing it"))
	case format == analyzers.Database:
		a, err = r.readDatabase(ctx, path, head, opts)
	default:
		err = r.unpack(path, func(in io.Reader) (err error) {
			a, err = readProfileStream(ctx, path, format, counted{in, r}, opts)
			return err
		})
	}
	if errors.Is(err, analyzers.ErrProfileVersion) || errors.Is(err, analyzers.ErrNoProfile) {
		return r.asBinaryReport(ctx, path, opts, err)
	}
	return a, err
}

// asBinaryReport returns the analysis that says how to export a profiler's report, which is known by its name.
// For any other file it returns cause.
func (r *Runner) asBinaryReport(
	ctx context.Context, path string, opts analyzers.Options, cause error,
) (*analyzers.Analysis, error) {
	a, err := r.Engine.Analyze(ctx, &analyzers.Document{Path: path}, opts)
	if err == nil && a.Stats().Kind == analyzers.Output {
		return a, nil
	}
	return nil, cause
}

var errPackedDatabase = errors.New("is a SQLite database, which can be read only as a plain file")

func readProfileStream(
	ctx context.Context, path string, format analyzers.ProfileFormat, in io.Reader, opts analyzers.Options,
) (*analyzers.Analysis, error) {
	switch format {
	case analyzers.NcuReport:
		return analyzers.ReadNcuReport(ctx, path, in, opts)
	case analyzers.Database:
		return nil, errPackedDatabase
	}
	text, err := workspace.DecodeStream(in)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = analyzers.ErrProfileCutOff
	}
	if err != nil {
		return nil, err
	}
	return analyzers.ReadTrace(ctx, path, text, opts)
}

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

// isRendered reports whether a profile's analysis is of its summary, and not of its text.
func isRendered(format analyzers.ProfileFormat) bool {
	return format != analyzers.NoProfile && format != analyzers.NcuPage
}

// ErrExportNeeded means that a profile has to be exported by its profiler. It is wrapped with the command for that.
var ErrExportNeeded = errors.New("can be read only by its profiler")

// Profile returns the analysis of a profile, which is a file of any format or a folder with the traces of one job.
// A rank's trace is read with those of the other ranks beside it. Of a folder, the rank that the others wait for
// counts.
func (r *Runner) Profile(ctx context.Context, path string, opts analyzers.Options) (*analyzers.Analysis, error) {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return r.profileOfFolder(ctx, path, opts)
	}
	a, err := r.read(ctx, Input{Path: path}, opts)
	switch {
	case err != nil:
		return nil, err
	case a.Stats().Unchecked != "":
		return nil, errors.New("was not read. " + a.Stats().Unchecked)
	case !a.IsProfile() && analyzers.IsProfile(path) && len(a.Findings()) > 0 && len(a.Findings()[0].Fixes) > 0:
		return nil, fmt.Errorf("%w; export it with: %s", ErrExportNeeded, a.Findings()[0].Fixes[0].Text)
	case !a.IsProfile():
		return nil, fmt.Errorf("%w: it holds no trace, and no table of nsys, ncu, nvprof or PyTorch",
			analyzers.ErrNoProfile)
	case !a.IsSummary() || !a.MayNeedJob():
		return a, nil
	}
	for _, job := range analyzers.Jobs(append(r.tracesIn(ctx, filepath.Dir(path), path, opts), a)) {
		if slices.Contains(job, a) {
			return a.Within(job), ctx.Err()
		}
	}
	return a, ctx.Err()
}

func (r *Runner) profileOfFolder(ctx context.Context, dir string, opts analyzers.Options) (*analyzers.Analysis, error) {
	traces := r.tracesIn(ctx, dir, "", opts)
	jobs := analyzers.Jobs(traces)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(traces) == 1:
		return traces[0], nil
	case len(jobs) != 1:
		return nil, fmt.Errorf("holds %d readable PyTorch traces, which are not the ranks of one job; name a file",
			len(traces))
	}
	job := analyzers.Together(jobs[0])
	return jobs[0][slices.Index(job, analyzers.SlowestRank(job))].Within(jobs[0]), nil
}

// tracesIn reads the traces in a folder. If beside names one, it reads only the others, and only those of jobs.
// A trace that cannot be read is left out, and the summary then counts its rank as missing.
func (r *Runner) tracesIn(
	ctx context.Context, dir, beside string, opts analyzers.Options,
) (traces []*analyzers.Analysis) {
	names, _ := r.Files.ReadDir(dir)
	for _, name := range names {
		path := filepath.Join(dir, name)
		if path == beside || !strings.Contains(strings.ToLower(name), ".json") || ctx.Err() != nil {
			continue
		}
		head := r.head(path)
		if formatOf(path, head) != analyzers.TorchTrace || beside != "" &&
			!bytes.Contains(head, []byte("distributedInfo")) {
			continue
		}
		a, err := r.readProfileFile(ctx, path, head, opts)
		if err == nil {
			traces = append(traces, a)
		}
	}
	return traces
}
