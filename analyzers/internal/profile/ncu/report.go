// Package ncu reads what Nsight Compute measured: its report files, its raw and source pages in CSV, and the
// paragraphs of its advice.
//
// A report is a magic number, a header and a list of blocks, as "Report File Format" in Nsight Compute's Customization
// Guide describes. Headers and the entries of a block are protobuf messages, each after its length.
package ncu

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/warplint/warplint/analyzers/internal/profile"
)

// Magic starts every report.
const Magic = "NVR\x00"

// knownVersion is that of every release from 2023.3 to 2026.1.
const knownVersion = 7

// The numbers of the fields that are read, by message.
const (
	fileVersion = 1

	blockSources, blockResults, blockStrings, blockSize = 1, 2, 4, 5
	blockRanges, blockCommandLists, blockGraphs         = 7, 8, 9
	tableString                                         = 1

	sourceReference, sourceBinary, sourceRelocations = 1, 4, 9
	relocatedFunction                                = 1
	functionAddress, functionSymbol                  = 2, 3

	resultName, resultMetric, resultSource, resultRule = 7, 13, 15, 19
	metricName, metricValue, metricInstance            = 1, 2, 3
	instanceAddress, instanceValue                     = 1, 2
	valueText, valueFloat, valueDouble, valueAddress   = 1, 2, 3, 5

	ruleBody, bodyItem        = 3, 1
	itemMessage, itemSpeedup  = 1, 10
	messageText, messageType  = 1, 2
	speedupType, speedupValue = 1, 2
)

// The values of messageType and speedupType that matter.
const (
	warning, optimisation = 2, 4
	wholeKernel           = 2
)

// A reportReader fills a run.
type reportReader struct {
	decoder
	in   io.Reader
	run  *profile.Run
	keep func(metric string) bool
	// names holds the strings of all blocks so far.
	names []string
	// early holds the metrics whose names come in a later block.
	early []earlyMetric
	// modules holds the line table of each binary, by its reference.
	modules map[uint64]lineTable
	// others counts the results that are no kernels: ranges, graphs and command lists.
	others uint64
}

type earlyMetric struct {
	launch *profile.Launch
	name   uint64
	value  float64
}

// ReadReport reads a report. It keeps the metrics that keep asks for.
func ReadReport(ctx context.Context, in io.Reader, keep func(metric string) bool) (*profile.Run, error) {
	buffered := bufio.NewReader(in)
	r := &reportReader{
		in: buffered, run: &profile.Run{Tool: profile.Compute}, keep: keep, modules: map[uint64]lineTable{},
	}
	magic := r.read(uint64(len(Magic)))
	if r.err == nil && string(magic) != Magic {
		return nil, errors.New("is damaged: it does not start as a report of Nsight Compute does, as when a download " +
			"or a text conversion has altered it")
	}
	version := r.get(r.readMessage(), fileVersion).number
	if r.err == nil && version != knownVersion {
		return nil, fmt.Errorf("%w (%d)", profile.ErrVersion, version)
	}
	for r.err == nil && ctx.Err() == nil {
		_, err := buffered.Peek(1)
		if errors.Is(err, io.EOF) {
			break
		}
		r.readBlock()
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return r.finish()
}

// finish returns the run, or says why there is none.
func (r *reportReader) finish() (*profile.Run, error) {
	switch {
	case errors.Is(r.err, io.EOF), errors.Is(r.err, io.ErrUnexpectedEOF):
		return nil, profile.ErrCutOff
	case r.err != nil:
		return nil, fmt.Errorf("is damaged: %w", r.err)
	case len(r.run.Launches) == 0 && r.others > 0:
		return nil, errors.New("holds only ranges or graphs, which warplint does not read; profile kernels, with " +
			"--replay-mode kernel")
	case len(r.run.Launches) == 0:
		return nil, profile.ErrNoWork
	}
	for _, m := range r.early {
		if m.name < uint64(len(r.names)) && r.keep(r.names[m.name]) {
			m.launch.Set(r.names[m.name], m.value, 0)
		}
	}
	if r.others > 0 {
		r.run.LeftOut = "The report's ranges and graphs were not read, only its kernels."
	}
	return r.run, nil
}

// read returns the next bytes. Its buffer grows with what arrives, since a damaged length may be huge.
func (r *reportReader) read(length uint64) []byte {
	if r.err != nil {
		return nil
	}
	var data bytes.Buffer
	_, r.err = io.CopyN(&data, r.in, int64(min(length, math.MaxUint32)))
	return data.Bytes()
}

func (r *reportReader) readMessage() []byte {
	length := r.read(4)
	if r.err != nil {
		return nil
	}
	return r.read(uint64(binary.LittleEndian.Uint32(length)))
}

func (r *reportReader) readBlock() {
	header := r.readMessage()
	if r.err != nil {
		return
	}
	for name := range r.each(r.get(header, blockStrings).bytes, tableString) {
		r.names = append(r.names, string(name))
	}
	file := r.in
	payload := &io.LimitedReader{R: file, N: int64(r.get(header, blockSize).number & math.MaxUint32)}
	r.in = payload
	for n := r.get(header, blockSources).number; n > 0 && r.err == nil; n-- {
		r.readModule(r.readMessage())
	}
	for n := r.get(header, blockResults).number; n > 0 && r.err == nil; n-- {
		r.readResult(r.readMessage())
	}
	if errors.Is(r.err, io.EOF) && payload.N == 0 {
		r.err = errors.New("a block is shorter than its entries")
	}
	r.others += r.get(header, blockRanges).number + r.get(header, blockCommandLists).number +
		r.get(header, blockGraphs).number
	r.read(uint64(payload.N))
	r.in = file
}

func (r *reportReader) readModule(source []byte) {
	addresses := map[uint32]uint64{}
	for function := range r.each(r.get(source, sourceRelocations).bytes, relocatedFunction) {
		addresses[uint32(r.get(function, functionSymbol).number)] = r.get(function, functionAddress).number
	}
	r.modules[r.get(source, sourceReference).number] = readLineTable(r.get(source, sourceBinary).bytes, addresses)
}
