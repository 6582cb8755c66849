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
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	if err != nil {
		return "", err
	}
	if rawtext.IsBinary(text) {
		return "", ErrBinary
	}
	return strings.ReplaceAll(text, "\x00", ""), nil
}

// DecodeStream is like [Decode], for text that is decoded as it arrives.
func DecodeStream(data io.Reader) (io.Reader, error) {
	text := bufio.NewReaderSize(data, rawtext.SampleSize)
	sample, err := text.Peek(rawtext.SampleSize)
	if markOf(sample) != "" { // else large reads go straight to the caller's buffer
		decoded := transform.NewReader(text, unicode.BOMOverride(transform.Nop))
		text = bufio.NewReaderSize(decoded, rawtext.SampleSize)
		sample, err = text.Peek(rawtext.SampleSize)
	}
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

// The byte order marks.
const utf16LE, utf16BE, utf8Mark = "\xff\xfe", "\xfe\xff", "\ufeff"

// markOf returns the byte order mark that starts data, or "".
func markOf(data []byte) string {
	for _, mark := range []string{utf16LE, utf16BE, utf8Mark} {
		if bytes.HasPrefix(data, []byte(mark)) {
			return mark
		}
	}
	return ""
}

// encodeLike returns text with the byte order mark that starts original, in the encoding that the mark names.
func encodeLike(original []byte, text string) ([]byte, error) {
	mark := markOf(original)
	switch mark {
	case utf16LE:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	case utf16BE:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	}
	return []byte(mark + text), nil
}
