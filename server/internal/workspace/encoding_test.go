package workspace_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/warplint/warplint/server/internal/workspace"
)

func TestDecode(t *testing.T) {
	for name, tt := range map[string]struct{ data, text string }{
		"empty":                 {"", ""},
		"one byte":              {"a", "a"},
		"UTF-8":                 {"é😀\r\n", "é😀\r\n"},
		"UTF-8 with a mark":     {"\xef\xbb\xbfa\xff\n", "a\xff\n"},
		"UTF-16LE with a mark":  {"\xff\xfea\x00\x3d\xd8\x00\xde", "a😀"},
		"UTF-16BE with a mark":  {"\xfe\xff\x00a\x00\xe9", "aé"},
		"UTF-16LE with no mark": {"o\x00k\x00\r\x00\n\x00", "ok\r\n"},
		"UTF-16BE with no mark": {"\x00o\x00k\x00\n", "ok\n"},
		"Latin-1":               {"caf\xe9 \x93q\x94", "caf\xe9 \x93q\x94"},
		"a long run of NULs":    {"a\n" + strings.Repeat("\x00", 1<<20) + "b\n", "a\nb\n"},
	} {
		text, err := workspace.Decode([]byte(tt.data))
		if err != nil || text != tt.text {
			t.Errorf("%s: Decode = %q, %v; want %q", name, text, err, tt.text)
		}
		stream, err := workspace.DecodeStream(iotest.HalfReader(strings.NewReader(tt.data)))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		streamed, err := io.ReadAll(stream)
		if err != nil || string(streamed) != tt.text {
			t.Errorf("%s: DecodeStream gives %q, %v; want %q", name, streamed, err, tt.text)
		}
	}
}
