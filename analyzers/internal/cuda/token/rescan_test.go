package token_test

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

func TestRescanAgreesWithScan(t *testing.T) {
	pieces := []string{
		"name", "1.5", " ", "\n", "\r\n", "\n  x;\n", "/*", "*/", "//", `"`, "'", "\\", `R"(`, `)"`, "<<", "=", "#",
		"long_enough_to_pass_the_lookahead\n",
	}
	random := rand.New(rand.NewPCG(3, 3))
	some := func(most int) string {
		var b strings.Builder
		for range random.IntN(most) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	for range 20_000 {
		before, cut, typed, after := some(30), some(3), some(3), some(30)
		text := before + typed + after
		got := token.Scan(before+cut+after).Rescan(text, len(before), len(before)+len(cut), len(typed)-len(cut))
		want := token.Scan(text)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%q for %q between %q and %q:\ngot  %v\nwant %v", typed, cut, before, after, got, want)
		}
	}
}
