package charset_test

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/warplint/warplint/server/internal/charset"
)

func TestRoundTrip(t *testing.T) {
	for name, tt := range map[string]struct{ data, text string }{
		"empty":               {"", ""},
		"UTF-8":               {"é😀\r\n", "é😀\r\n"},
		"UTF-8 with a BOM":    {"\xef\xbb\xbfa\n", "a\n"},
		"UTF-16LE with a BOM": {"\xff\xfea\x00\x3d\xd8\x00\xde", "a😀"},
		"UTF-16BE with a BOM": {"\xfe\xff\x00a\x00\xe9", "aé"},
		"UTF-16LE":            {"a\x00\xe9\x00\r\x00\n\x00", "aé\r\n"},
		"UTF-16BE":            {"\x00a\x00\xe9\x00\n", "aé\n"},
		"Latin-1":             {"caf\xe9 \x93q\x94 \x81", "café “q” \u0081"},
		"a stray NUL":         {strings.Repeat("a log line\n", 9) + "\x00", strings.Repeat("a log line\n", 9) + "\x00"},
	} {
		t.Run(name, func(t *testing.T) {
			text, enc, err := charset.Decode([]byte(tt.data))
			if err != nil || text != tt.text {
				t.Fatalf("Decode = %q, %v; want %q", text, err, tt.text)
			}
			if data, err := enc.Encode(text); err != nil || string(data) != tt.data {
				t.Errorf("Encode = %q, %v; want %q", data, err, tt.data)
			}
		})
	}
}

func TestCutOffUTF8StaysUTF8(t *testing.T) {
	if text, _, _ := charset.Decode([]byte("“a” \xe2\x80")); text != "“a” \ufffd\ufffd" {
		t.Errorf("Decode = %q", text)
	}
}

func TestBinary(t *testing.T) {
	for _, data := range []string{
		"\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x03\x00>\x00", "\x00\x00\x00\x00",
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR",
	} {
		if _, _, err := charset.Decode([]byte(data)); !errors.Is(err, charset.ErrBinary) {
			t.Errorf("Decode(%q): error = %v", data, err)
		}
	}
}

func TestLatin1RefusesOtherCharacters(t *testing.T) {
	_, enc, _ := charset.Decode([]byte("caf\xe9"))
	if data, err := enc.Encode("→"); err == nil {
		t.Errorf("Encode = %q, want an error", data)
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"a", "\xff\xfe\x00\xd8a", "\xef\xbb\xbf\xff", "\xe9\x81"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text, enc, _ := charset.Decode(data)
		if _, err := enc.Encode(text); err != nil || !utf8.ValidString(text) {
			t.Errorf("Decode = %q, which encodes with error %v", text, err)
		}
	})
}
