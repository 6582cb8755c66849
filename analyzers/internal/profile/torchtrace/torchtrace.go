// Package torchtrace reads the traces of PyTorch's profiler, which are Chrome trace events in JSON.
//
// It reads a stream once, and keeps a few dozen bytes of each event that can explain anything.
package torchtrace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-faster/jx"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

const bufferSize = 256 << 10

// Recognises reports whether a text starts like a trace.
func Recognises(head string) bool {
	has := func(key string) bool { return strings.Contains(head, `"`+key+`"`) }
	return strings.HasPrefix(strings.TrimSpace(head), "{") &&
		(has("traceEvents") || has("schemaVersion") && has("deviceProperties"))
}

// A reader fills a run.
type reader struct {
	ctx      context.Context
	run      *profile.Run
	recorder *profile.Recorder
	// event is the one being read, and events counts those before it.
	event  event
	events int
	// own says of each Python frame that was seen whether it is one of the user's functions.
	own map[string]bool
}

// Read reads a trace in UTF-8.
func Read(ctx context.Context, text io.Reader) (*profile.Run, error) {
	r := &reader{
		ctx: ctx, run: &profile.Run{Tool: profile.PyTorch}, recorder: profile.NewRecorder(), own: map[string]bool{},
	}
	source := &source{text: text}
	err := jx.Decode(source, bufferSize).ObjBytes(r.readField)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil:
		return r.run, r.recorder.Finish(r.run)
	case errors.Is(source.err, io.EOF), errors.Is(source.err, io.ErrUnexpectedEOF):
		return nil, profile.ErrCutOff
	case source.err != nil:
		return nil, fmt.Errorf("is damaged: %w", source.err)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return nil, fmt.Errorf("is damaged: after %s, it is not the JSON of a trace (%w)",
		figure.Counted(float64(r.events), "event"), err)
}

// A source remembers the error that the decoder met when it asked for more, which tells a file that ends too soon
// from one with wrong bytes.
type source struct {
	text         io.Reader
	pending, err error
}

func (s *source) Read(p []byte) (n int, _ error) {
	if s.pending == nil {
		n, s.pending = s.text.Read(p)
	}
	if n == 0 {
		s.err = s.pending
	}
	return n, s.err
}

func (r *reader) readField(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "traceEvents":
		return d.Arr(r.readEvent)
	case "deviceProperties":
		return d.Arr(func(d *jx.Decoder) error { return d.ObjBytes(r.readDevice) })
	case "distributedInfo":
		return d.ObjBytes(r.readJob)
	case "baseTimeNanoseconds":
		base, err := readInteger(d)
		r.run.Began = time.Unix(0, base)
		return err
	}
	return d.Skip()
}

// readDevice keeps the first GPU. A machine's are nearly always alike.
func (r *reader) readDevice(d *jx.Decoder, key []byte) (err error) {
	gpu := &r.run.GPU
	switch {
	case string(key) == "name" && gpu.Name == "":
		gpu.Name, err = d.Str()
	case string(key) == "computeMajor" && gpu.Major == 0:
		gpu.Major, err = d.Int()
	default:
		err = d.Skip()
	}
	return err
}

func (r *reader) readJob(d *jx.Decoder, key []byte) (err error) {
	switch string(key) {
	case "rank":
		r.run.Rank, err = d.Int()
	case "world_size":
		r.run.Ranks, err = d.Int()
	default:
		err = d.Skip()
	}
	return err
}

func (r *reader) readEvent(d *jx.Decoder) error {
	const checkEvery = 1 << 12
	if r.events%checkEvery == 0 && r.ctx.Err() != nil {
		return r.ctx.Err()
	}
	r.event = event{name: r.event.name[:0]}
	err := d.ObjBytes(r.event.readField)
	if err == nil {
		r.events++
		r.record(&r.event)
	}
	return err
}
