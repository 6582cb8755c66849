package token_test

import (
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

func TestScan(t *testing.T) {
	for text, want := range map[string]string{
		"k<<<g,b>>>(x);":           "k <<< g , b > > > ( x ) ;",
		"1.5e-3f+0x1p+2 1'000ull":  "1.5e-3f + 0x1p+2 1'000ull",
		"a /* b */ c // d\\\ne\nf": "a c f",
		`R"x(a)" b)x" u8"c\"" 'd'`: `R"x(a)" b)x" u8"c\"" 'd'`,
		"\"open\nnext":             "\"open next",
		"a->b::c...d":              "a -> b :: c ... d",
		"größe /* open":            "größe",
	} {
		var got []string
		for _, tok := range token.Scan(text).Tokens {
			got = append(got, tok.Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("Scan(%q) = %q, want %s", text, got, want)
		}
	}
}

func TestASplicedLineGoesOn(t *testing.T) {
	tokens := token.Scan("a \\\r\nb\rc").Tokens
	if tokens[1].Has(token.LineStart) || !tokens[2].Has(token.LineStart) {
		t.Errorf("tokens = %+v", tokens)
	}
}

func TestInteger(t *testing.T) {
	for text, want := range map[string]int64{"42": 42, "0x10u": 16, "010": 8, "0b11": 3, "1'000LL": 1000} {
		got, _, ok := token.Integer(text)
		if !ok || got != want {
			t.Errorf("Integer(%q) = %d, %t", text, got, ok)
		}
	}
	n, _, ok := token.Integer("1e3")
	if ok {
		t.Errorf("Integer(1e3) = %d", n)
	}
}

func FuzzScan(f *testing.F) {
	f.Add("k<<<1, 2>>>(\"a\\\n\", R\"(b)\"); // c\\")
	f.Fuzz(func(t *testing.T, text string) {
		end := int32(0)
		for _, tok := range token.Scan(text).Tokens {
			if tok.Start < end || tok.Text == "" || text[tok.Start:tok.End] != tok.Text {
				t.Fatalf("token %+v follows offset %d", tok, end)
			}
			end = tok.End
		}
	})
}
