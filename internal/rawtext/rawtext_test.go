package rawtext_test

import (
	"strings"
	"testing"

	"github.com/warplint/warplint/internal/rawtext"
)

func TestIsBinary(t *testing.T) {
	for data, want := range map[string]bool{
		"\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x03\x00>\x00": true,
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR":                                  true,
		"\x00\x00\x00\x00":                                                     true,

		"":                           false,
		"\x1b[31mcaf\xe9\x1b[0m\x01": false,
		"o\x00k\x00\r\x00\n\x00":     false,
		"step 1\n" + strings.Repeat("\x00", 4000) + "step 2\n": false,
	} {
		got := rawtext.IsBinary(data)
		if got != want {
			t.Errorf("IsBinary(%.40q) = %v", data, got)
		}
	}
}

func TestMask(t *testing.T) {
	got := rawtext.Mask("é\xe9\ufffd\xe2\x80", '?')
	if got != "é?\ufffd??" {
		t.Errorf("Mask = %q", got)
	}
}
