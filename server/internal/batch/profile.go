package batch

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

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
