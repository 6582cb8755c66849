package scan

import (
	"bytes"
	"errors"
	"io"
	"unsafe"

	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
)

// A lineReader fills a buffer, and breaks the lines that would take too much of it.
type lineReader struct {
	r      io.Reader
	buffer []byte
	// base is the buffer's offset in the log, and breaks holds the offsets of the line ends that were put in.
	base   int
	breaks []int
}

// text returns the buffer without a copy, so it is valid only until the next fill or discard. Nothing may keep a
// part of it: package logtext copies each line that it hands out, and so does an excerpt.
func (in *lineReader) text() string {
	return unsafe.String(unsafe.SliceData(in.buffer), len(in.buffer))
}

func (in *lineReader) isFull() bool { return len(in.buffer) == cap(in.buffer) }

// fill reads until the buffer has more bytes or is full, and reports whether the input has ended.
func (in *lineReader) fill(more int) (last bool, _ error) {
	const longest = chunk / 2
	// The last line starts at lineStart or later. It is looked for only once it may be too long.
	lineStart, size := 0, min(len(in.buffer)+more, cap(in.buffer))
	for len(in.buffer) < size {
		filled := len(in.buffer)
		n, err := in.r.Read(in.buffer[filled:min(filled+longest/2, size)])
		in.buffer = in.buffer[:filled+n]
		if len(in.buffer)-lineStart > longest {
			lineStart += bytes.LastIndexAny(in.buffer[lineStart:], "\r\n") + 1
		}
		if len(in.buffer)-lineStart > longest {
			lineStart = in.breakLine() + 1
		}
		if errors.Is(err, io.EOF) {
			return true, nil
		}
		if err != nil {
			return true, err
		}
	}
	return false, nil
}

// breakLine turns a blank near the end of the buffer into a line end, and returns its offset. What
// follows it is still a very long line, and is read as one.
func (in *lineReader) breakLine() int {
	end := len(in.buffer) - 2*logtext.MaxLength
	start := end - logtext.MaxLength
	at := start + max(bytes.LastIndexAny(in.buffer[start:end], " \b"), 0)
	in.buffer[at] = '\r'
	in.breaks = append(in.breaks, in.base+at)
	return at
}

// discard drops the first n bytes of the buffer.
func (in *lineReader) discard(n int) {
	in.buffer = in.buffer[:copy(in.buffer, in.buffer[n:])]
	in.base += n
}
