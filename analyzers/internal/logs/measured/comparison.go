package measured

import (
	"fmt"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// ComparisonText writes a comparison for a terminal.
func ComparisonText(c *profile.Comparison) string {
	const mostMetrics = 4
	p := new(page)
	p.line(c.Headline)
	change := func(c profile.Change) string {
		text := fmt.Sprintf("%8s → %-8s  %s: %s", timeText(c.Before), timeText(c.After), c.Name, c.Verdict())
		if len(c.Why) > 0 {
			text += "; " + strings.Join(c.Why[:min(len(c.Why), mostMetrics)], ", ")
		}
		return text
	}
	cause := func(c profile.Cause) string { return fmt.Sprintf("%s [%s]", c.Heading(), c.Bottleneck) }
	table(p, "Causes that ended", c.Ended, cause)
	table(p, "New causes", c.Begun, cause)
	table(p, "Causes that remain", c.Remaining, cause)
	table(p, "Where the time changed", c.Shares, change)
	table(p, "Kernels that changed", c.Kernels, change)
	if len(c.Notes) > 0 {
		p.WriteString("\n")
		p.paragraph("", strings.Join(c.Notes, " "))
	}
	return p.String()
}

// timeText writes a time, or a dash for none.
func timeText(d time.Duration) string {
	if d == 0 {
		return "-"
	}
	return figure.Brief(d)
}
