// Package notebook reads the code cells of a Jupyter notebook, each with its place in the file.
package notebook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// Cells returns the source of each code cell in an .ipynb file.
func Cells(text string) ([]sourcemap.Text, error) {
	r := reader{text: text, decoder: json.NewDecoder(strings.NewReader(text))}
	var cells []sourcemap.Text
	found := false
	r.object(func(key string) {
		if key != "cells" {
			r.skip()
			return
		}
		found = true
		r.list(func() {
			source, isCode := r.cell()
			if isCode {
				cells = append(cells, source)
			}
		})
	})
	switch {
	case errors.Is(r.err, io.EOF), errors.Is(r.err, io.ErrUnexpectedEOF):
		return nil, errors.New("it is cut off")
	case r.err != nil:
		return nil, fmt.Errorf("it is not valid JSON: %w", r.err)
	case !found:
		return nil, errors.New("it has no list of cells; if its format is older than 4, save it again with Jupyter")
	}
	return cells, nil
}

// Quote returns text as it stands inside a JSON string.
func Quote(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always can be
	return strings.TrimSuffix(b.String()[1:], "\"\n")
}

// A reader keeps the first error that it meets, and then reads nothing.
type reader struct {
	text    string
	decoder *json.Decoder
	err     error
}

func (r *reader) token() (t json.Token) {
	if r.err == nil {
		t, r.err = r.decoder.Token()
	}
	return t
}

func (r *reader) skip() {
	if r.err == nil {
		r.err = r.decoder.Decode(new(json.RawMessage))
	}
}

// items reads what a bracket opens.
func (r *reader) items(bracket json.Delim, item func()) {
	if r.token() != bracket && r.err == nil {
		r.err = fmt.Errorf("no %c before byte %d", bracket, r.decoder.InputOffset())
	}
	for r.err == nil && r.decoder.More() {
		item()
	}
	r.token()
}

func (r *reader) list(item func()) { r.items('[', item) }

func (r *reader) object(member func(key string)) {
	r.items('{', func() {
		key, _ := r.token().(string)
		member(key)
	})
}

func (r *reader) cell() (source sourcemap.Text, isCode bool) {
	var b sourcemap.Builder
	r.object(func(key string) {
		switch rest := strings.TrimLeft(r.text[r.decoder.InputOffset():], ": \t\r\n"); {
		case key == "cell_type":
			isCode = r.token() == "code"
		case key == "source" && strings.HasPrefix(rest, "["):
			r.list(func() { r.appendString(&b) })
		case key == "source":
			r.appendString(&b)
		default:
			r.skip()
		}
	})
	return b.Text(), isCode
}

func (r *reader) appendString(b *sourcemap.Builder) {
	before := int(r.decoder.InputOffset())
	_, isString := r.token().(string)
	if !isString {
		return
	}
	start := before + strings.IndexByte(r.text[before:], '"') + 1
	value := sourcemap.Of(r.text, lint.Span{Start: start, End: int(r.decoder.InputOffset()) - 1}).Rewrite(unescape)
	b.Copy(value, 0, len(value.S))
}

// unescape decodes the escape that starts rest, if one does.
func unescape(rest string) (length int, with string) {
	const unit = len(`\u0000`)
	switch {
	case rest[0] != '\\':
		return 0, ""
	case rest[1] != 'u':
		length = len(`\n`)
	case startsWithPair(rest):
		length = 2 * unit
	default:
		length = unit
	}
	_ = json.Unmarshal([]byte(`"`+rest[:length]+`"`), &with) // the decoder has accepted it
	return length, with
}

func startsWithPair(rest string) bool {
	var high, low rune
	_, err := fmt.Sscanf(rest, `\u%04x\u%04x`, &high, &low)
	return err == nil && utf16.IsSurrogate(high)
}
