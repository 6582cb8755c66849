package spell_test

import (
	"strings"
	"testing"

	"github.com/warplint/warplint/server/internal/spell"
)

func TestUnknown(t *testing.T) {
	few := []string{"off", "warning", "include-paths"}
	many := strings.Fields("alpha beta gamma delta epsilon zeta eta theta iota")
	for _, tt := range []struct {
		word  string
		names []string
		want  string
	}{
		{"wraning", few, `did you mean "warning"?`},
		{"warn", few, `did you mean "warning"?`},
		{"OFF", few, `did you mean "off"?`},
		{"includePaths", few, `did you mean "include-paths"?`},
		{"silent", few, "use one of off, warning, include-paths"},
		{"", few, "use one of off, warning, include-paths"},
		{"epsxxxx", many, `the nearest is "epsilon"`},
	} {
		got := spell.Unknown("name", tt.word, tt.names).Error()
		if !strings.HasSuffix(got, tt.want) {
			t.Errorf("Unknown(%q) = %s, want it to end with %s", tt.word, got, tt.want)
		}
	}
}
