package figure_test

import (
	"testing"

	"github.com/warplint/warplint/analyzers/internal/figure"
)

func TestNumbers(t *testing.T) {
	for _, s := range []string{"1234567", "1,234,567", "1.234.567", "1 234 567", "1'234'567", "12,34,567"} {
		n, ok := figure.Count(s)
		if !ok || n != 1234567 {
			t.Errorf("Count(%q) = %v, %t", s, n, ok)
		}
	}
	for _, s := range []string{"1234.50", "1234,50", "1,234.50", "1.234,50", "1 234,50"} {
		n, ok := figure.Decimal(s)
		if !ok || n != 1234.5 {
			t.Errorf("Decimal(%q) = %v, %t", s, n, ok)
		}
	}
	for _, s := range []string{"", "<not counted>", "1.5e9", "-1.0"} {
		n, ok := figure.Decimal(s)
		if ok {
			t.Errorf("Decimal(%q) = %v", s, n)
		}
	}
}
