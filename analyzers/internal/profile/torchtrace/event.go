package torchtrace

import (
	"bytes"
	"math"
	"strconv"
	"time"

	"github.com/go-faster/jx"
)

// A category is a sort of event.
type category uint8

const (
	// unnamed is an event's category until it has been read.
	unnamed category = iota
	ignored
	kernel
	memcpy
	memset
	apiCall
	operator
	annotation
	frame
)

// categoryOf knows the names of PyTorch 1.9 and later.
func categoryOf(name []byte) category {
	switch string(name) {
	case "kernel", "Kernel":
		return kernel
	case "gpu_memcpy", "Memcpy":
		return memcpy
	case "gpu_memset", "Memset":
		return memset
	case "cuda_runtime", "cuda_driver", "Runtime":
		return apiCall
	case "cpu_op", "Operator":
		return operator
	case "user_annotation":
		return annotation
	case "python_function":
		return frame
	}
	return ignored
}

// An event holds the fields that matter of one trace event, which may come in any order.
type event struct {
	category category
	// complete is true of an event with a duration.
	complete        bool
	name            []byte
	process, thread int64
	start, duration time.Duration

	correlation, device, bytes, registers int64
	scratch                               []byte
}

func (e *event) readField(d *jx.Decoder, key []byte) (err error) {
	if e.category == ignored {
		return d.Skip()
	}
	var text []byte
	switch string(key) {
	case "ph":
		text, err = d.StrBytes()
		e.complete = string(text) == "X"
	case "cat":
		text, err = d.StrBytes()
		e.category = categoryOf(text)
	case "name":
		e.name, err = d.StrAppend(e.name[:0])
	case "pid":
		e.process, err = readInteger(d)
	case "tid":
		e.thread, err = readInteger(d)
	case "ts":
		e.start, err = e.readTime(d)
	case "dur":
		e.duration, err = e.readTime(d)
	case "args":
		if e.category > apiCall || d.Next() != jx.Object {
			return d.Skip()
		}
		return d.ObjBytes(e.readArgument)
	default:
		err = d.Skip()
	}
	return err
}

func (e *event) readArgument(d *jx.Decoder, key []byte) (err error) {
	switch string(key) {
	case "correlation":
		e.correlation, err = readInteger(d)
	case "device":
		e.device, err = readInteger(d)
	case "bytes":
		e.bytes, err = readInteger(d)
	case "registers per thread":
		e.registers, err = readInteger(d)
	default:
		err = d.Skip()
	}
	return err
}

// readInteger takes a number, or a string that holds one. Any other value is 0.
func readInteger(d *jx.Decoder) (int64, error) {
	var text []byte
	var err error
	if d.Next() == jx.String {
		text, err = d.StrBytes()
	} else {
		text, err = d.Raw()
	}
	n, _ := strconv.ParseInt(string(bytes.TrimSpace(text)), 10, 64)
	return n, err
}

// readTime reads microseconds. The whole ones are read apart from their fraction, since a float64 cannot hold a time
// since 1970 to the nanosecond.
func (e *event) readTime(d *jx.Decoder) (time.Duration, error) {
	const latest = math.MaxInt64 / 4 / 1000
	text, err := d.Raw()
	text = bytes.Trim(text, "\" \t\r\n")
	if bytes.ContainsAny(text, "eE") {
		us, _ := strconv.ParseFloat(string(text), 64)
		return time.Duration(min(max(us, 0), latest) * 1000), err
	}
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	us, _ := strconv.ParseInt(string(whole), 10, 64)
	e.scratch = append(append(e.scratch[:0], fraction...), "000"...)
	ns, _ := strconv.ParseUint(string(e.scratch[:3]), 10, 16)
	return time.Duration(min(max(us, 0), latest)*1000 + int64(ns)), err
}
