package workspace

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/warplint/warplint/internal/rawtext"
)

// ErrBinary is the error for bytes that are not text.
var ErrBinary = errors.New("is a binary file, not text")

// Decode returns the text of a file. A byte order mark names its encoding, and is left out. Without one the bytes
// pass through, so text in a legacy encoding is not valid UTF-8. NULs are left out too: no terminal shows them,
// and UTF-16 with no mark is then plain text.
func Decode(data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", err
	}
	text := string(decoded)
	if rawtext.IsBinary(text) {
		return "", ErrBinary
	}
	return strings.ReplaceAll(text, "\x00", ""), nil
}

// DecodeStream is like [Decode], for text that is decoded as it arrives.
func DecodeStream(data io.Reader) (io.Reader, error) {
	const readSize = 128 << 10 // the decoder alone would ask the system for 4 KiB at a time
	decoded := transform.NewReader(bufio.NewReaderSize(data, readSize), unicode.BOMOverride(transform.Nop))
	text := bufio.NewReaderSize(decoded, rawtext.SampleSize)
	sample, err := text.Peek(rawtext.SampleSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if rawtext.IsBinary(string(sample)) {
		return nil, ErrBinary
	}
	return withoutNULs{text}, nil
}

type withoutNULs struct{ text io.Reader }

func (r withoutNULs) Read(p []byte) (int, error) {
	n, err := r.text.Read(p)
	if bytes.IndexByte(p[:n], 0) >= 0 {
		n = copy(p, bytes.ReplaceAll(p[:n], []byte{0}, nil))
	}
	return n, err
}

// encodeLike returns text with the byte order mark that starts original, in the encoding that the mark names.
func encodeLike(original []byte, text string) ([]byte, error) {
	switch {
	case bytes.HasPrefix(original, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	case bytes.HasPrefix(original, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	case bytes.HasPrefix(original, []byte("\ufeff")):
		return []byte("\ufeff" + text), nil
	}
	return []byte(text), nil
}
