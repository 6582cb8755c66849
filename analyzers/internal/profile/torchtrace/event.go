package torchtrace

import (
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

// isOnDevice reports whether events of a category are a GPU's work.
func (c category) isOnDevice() bool { return c == kernel || c == memcpy || c == memset }

// needsArguments reports whether an event's arguments may matter. They do while its category is still to come.
func (c category) needsArguments() bool { return c == unnamed || c == apiCall || c.isOnDevice() }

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
		e.start, err = readTime(d)
	case "dur":
		e.duration, err = readTime(d)
	case "args":
		if !e.category.needsArguments() || d.Next() != jx.Object {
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

// readNumber takes a number, or a string that holds one. Any other value is 0.
func readNumber(d *jx.Decoder) (float64, error) {
	switch d.Next() {
	case jx.Number:
		return d.Float64()
	case jx.String:
		text, err := d.StrBytes()
		n, _ := strconv.ParseInt(string(text), 10, 64)
		return float64(n), err
	}
	return 0, d.Skip()
}

func readInteger(d *jx.Decoder) (int64, error) {
	const largest = 1 << 62
	n, err := readNumber(d)
	return int64(min(max(n, -largest), largest)), err
}

// readTime reads microseconds. The whole ones are scaled apart from their fraction, since a float64 cannot hold the
// nanoseconds since 1970.
func readTime(d *jx.Decoder) (time.Duration, error) {
	const latest = math.MaxInt64 / 4 / 1000
	n, err := readNumber(d)
	whole, fraction := math.Modf(min(max(n, 0), latest))
	return time.Duration(whole)*time.Microsecond + time.Duration(math.Round(fraction*1000)), err
}
