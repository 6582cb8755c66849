package charset

import (
	"bufio"
	"errors"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

const chunkSize = 128 << 10

// NewReader returns the text that in holds, decoded as it arrives. Where
// [Decode] chooses between UTF-8 and Latin-1 once, it chooses for each chunk.
func NewReader(in io.Reader) (io.Reader, error) {
	r := &reader{in: bufio.NewReaderSize(in, chunkSize)}
	sample, err := r.in.Peek(sampleSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	_, r.enc, err = Decode(sample)
	if err != nil {
		return nil, err
	}
	_, err = r.in.Discard(len(r.enc.bom))
	return r, err
}

type reader struct {
	in  *bufio.Reader
	enc Encoding
	// ready is decoded, and not yet read. It may lie in the buffer of in.
	ready []byte
}

func (r *reader) Read(p []byte) (int, error) {
	if len(r.ready) == 0 {
		chunk, err := r.in.Peek(chunkSize)
		switch {
		case err == nil:
			chunk = r.enc.whole(chunk)
		case len(chunk) == 0 || !errors.Is(err, io.EOF):
			return 0, err
		}
		r.ready = r.enc.decodeChunk(chunk)
		_, _ = r.in.Discard(len(chunk)) // they are in its buffer
	}
	n := copy(p, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}

func (e Encoding) isUTF16() bool { return e.form == formUTF16LE || e.form == formUTF16BE }

// whole returns a full chunk without a character that may go on in the next.
func (e Encoding) whole(chunk []byte) []byte {
	if e.isUTF16() {
		last := rune(e.byteOrder().Uint16(chunk[len(chunk)-2:]))
		if utf16.IsSurrogate(last) && last < 0xdc00 {
			return chunk[:len(chunk)-2]
		}
		return chunk
	}
	for end := len(chunk) - 1; end > len(chunk)-utf8.UTFMax; end-- {
		if utf8.RuneStart(chunk[end]) {
			return chunk[:end]
		}
	}
	return chunk
}

func (e Encoding) decodeChunk(chunk []byte) []byte {
	switch {
	case e.isUTF16():
	case utf8.Valid(chunk):
		return chunk
	case e.bom != "" || mostlyUTF8(chunk):
		e.form = formUTF8
	default:
		e.form = formLatin1
	}
	return []byte(e.decode(chunk))
}
