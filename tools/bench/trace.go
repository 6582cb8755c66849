package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

// sampleTrace is a real trace of four training steps, with Python's frames.
const sampleTrace = "testdata/profiles/metric.pt.trace.json.gz"

// varying matches the fields that must differ between the copies of an event.
var varying = regexp.MustCompile(`"(ts|correlation)": (\d+)`)

// writeTrace writes a trace of about size bytes, which is the sample's events over and over, each time later.
func writeTrace(path string, size int) error {
	packed, err := os.ReadFile(sampleTrace)
	if err != nil {
		return err
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	sample, err := io.ReadAll(unpacked)
	if err != nil {
		return err
	}
	const opening = `"traceEvents": [`
	start, end := bytes.Index(sample, []byte(opening))+len(opening), bytes.LastIndexByte(sample, ']')
	events := sample[start:end]
	fields := varying.FindAllSubmatchIndex(events, -1)

	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	const period = 270_000 // microseconds that the sample lasts, and more correlations than it has
	next := sample[:start:start]
	for n := 0; n*len(events) < size; n++ {
		done := 0
		for _, at := range fields {
			value, _ := strconv.Atoi(string(events[at[4]:at[5]]))
			next = strconv.AppendInt(append(next, events[done:at[4]]...), int64(value+n*period), 10)
			done = at[5]
		}
		_, _ = out.Write(append(next, events[done:]...)) // Flush reports any error
		next = append(next[:0], ',')
	}
	_, err = out.Write(sample[end:])
	return errors.Join(err, out.Flush(), file.Close())
}

func (b *bench) readTrace() error {
	path := filepath.Join(b.temp, "large.pt.trace.json")
	err := writeTrace(path, b.traceMB*1e6)
	if err != nil {
		return err
	}
	ours, ourErr := execute(nil, b.warplint, "profile", path)
	theirs, theirErr := execute(nil, "python3", "-c",
		"import json, os, sys; t = json.load(open(sys.argv[1])); os._exit(0)",
		path)
	err = errors.Join(ourErr, theirErr)
	if err != nil {
		return err
	}
	describe := func(c cost) string { return fmt.Sprintf("%s, %s of CPU, %.0f MB", ms(c.wall), ms(c.cpu), c.peakMB) }
	row(fmt.Sprintf("`profile` on a %d MB trace", b.traceMB), describe(ours), "Python's `json.load`: "+describe(theirs),
		fmt.Sprintf("%.1f times as fast", ratio(theirs.wall, ours.wall)))
	return nil
}
