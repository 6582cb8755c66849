package batch

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/workspace"
)

// streamAbove is the size in bytes above which a log is streamed, not held.
const streamAbove = 4 << 20

// read analyses one input alone.
func (r *Runner) read(ctx context.Context, in Input, opts analyzers.Options) (a *analyzers.Analysis, err error) {
	if in.Stream != nil {
		return r.readStream(ctx, in.Stream, opts)
	}
	if in.text != "" {
		return r.Engine.Analyze(ctx, &analyzers.Document{Path: in.Path, Text: in.text}, opts)
	}
	isCode := analyzers.IsCode(in.Path)
	var head []byte
	format := analyzers.NoProfile
	if !isCode {
		head = r.head(in.Path)
		format = formatOf(in.Path, head)
	}
	if isRendered(format) {
		return r.readProfileFile(ctx, in.Path, head, opts)
	}
	if in.Discovered && analyzers.IsProfile(in.Path) && strings.Contains(filepath.Base(in.Path), ".json") {
		return nil, analyzers.ErrNoProfile // and no log either
	}
	isPage := format == analyzers.NcuPage && !isGzipped(in.Path)
	if isCode || isPage || !in.stream && !isGzipped(in.Path) && r.Files.Size(in.Path) <= streamAbove {
		var text string
		text, err = r.Files.ReadOnce(in.Path)
		if err == nil {
			return r.Engine.Analyze(ctx, &analyzers.Document{Path: in.Path, Text: text}, opts)
		}
	} else {
		a, err = r.digestFile(ctx, in.Path, opts)
	}
	if errors.Is(err, workspace.ErrBinary) {
		return r.asBinaryReport(ctx, in.Path, opts, err)
	}
	return a, err
}

func (r *Runner) readStream(
	ctx context.Context, stream io.Reader, opts analyzers.Options,
) (*analyzers.Analysis, error) {
	stream = counted{stream, r}
	head, err := io.ReadAll(io.LimitReader(stream, streamAbove+1))
	if err != nil {
		return nil, err
	}
	whole := io.MultiReader(bytes.NewReader(head), stream)
	format := formatOf("", head[:min(len(head), analyzers.ProfileHeadSize)])
	if isRendered(format) {
		return readProfileStream(ctx, "", format, whole, opts)
	}
	if len(head) > streamAbove {
		return r.digest(ctx, "", whole, opts)
	}
	text, err := workspace.Decode(head)
	if err != nil {
		return nil, err
	}
	return r.Engine.Analyze(ctx, &analyzers.Document{Text: text}, opts)
}

func (r *Runner) digestFile(ctx context.Context, path string, opts analyzers.Options) (*analyzers.Analysis, error) {
	file, err := r.Files.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	if !isGzipped(path) {
		return r.digest(ctx, path, counted{file, r}, opts)
	}
	var a *analyzers.Analysis
	text, err := gzip.NewReader(file)
	if err == nil {
		a, err = r.digest(ctx, path, counted{text, r}, opts)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return nil, errCutOff
	}
	return a, err
}

var errCutOff = errors.New("is a gzip file that is cut off; pipe it through zcat to check what is there")

func isGzipped(path string) bool { return strings.EqualFold(filepath.Ext(path), ".gz") }

func (r *Runner) digest(
	ctx context.Context, path string, stream io.Reader, opts analyzers.Options,
) (*analyzers.Analysis, error) {
	text, err := workspace.DecodeStream(stream)
	if err != nil {
		return nil, err
	}
	return r.Engine.Digest(ctx, path, text, opts)
}

// A counted is a stream whose bytes show in a runner's progress.
type counted struct {
	stream io.Reader
	runner *Runner
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.stream.Read(p)
	c.runner.streamed.Add(int64(n))
	return n, err
}
