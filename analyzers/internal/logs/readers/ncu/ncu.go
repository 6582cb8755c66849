// Package ncu reads the details page of Nsight Compute, as text or CSV, and
// boils its advice down to causes.
//
// It takes cleaned lines, with numbers in any locale. A page may start or end
// anywhere, and a metric that it lacks is unknown, never zero.
package ncu

import (
	"slices"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/profile"
)

// A Launch is the page of one run of a kernel. Its lines count from 0, in the order that they were added.
type Launch struct {
	// Kernel is as it was printed, and empty if the page starts below it. Capability is as "9.0".
	Kernel, Capability string
	Metrics            []Metric
	Advice             []Advice

	lines int
	// id tells the launches of a CSV page apart.
	id          string
	decimalMark byte
	// open is true while a paragraph of advice may go on.
	open     bool
	sections []string
}

// A Metric is one row of a section's table.
type Metric struct {
	Line              int
	Name, Unit, Value string
}

// Advice is one of ncu's paragraphs.
type Advice struct {
	// First and Last are its lines.
	First, Last int
	Text        string
	// Speedup is the percentage of the kernel's time that ncu thinks can be saved, or 0.
	Speedup float64
	// Informs is true if it only describes.
	Informs bool
}

var (
	header = lazy.New(`^(.+?)(?: \(\d[^)]*\) ?x ?\(\d[^)]*\)|` +
		`, \d{4}-\w{3}-\d\d [\d:]+)?, (?:Block Size .*, )?(?:Context \d+, Stream \d+|Device \d+)(?:.*CC (\d+[.,]\d))?`)
	advice = lazy.New(`^(OPT|INF|WRN|ERR)(?: |$)(?:Est(?:\.|imated) (Local )?Speedup: ([\d.,e-]+) ?%)?`)
	row    = lazy.New(`^([A-Za-z#].*?)(?: (%|[\w/]*(?:byte|cycle|second|warp|block|thread|inst|sector|hz|request|` +
		`branches|cluster)[\w/]*|[num]?s|SM))? ` +
		`(\d[\d.,']*(?: \d{3}(?:[.,]\d+)?)*|\(!\) \S+|(?:Cache|Policy|cudaFunc)\w+|all|n/a)$`)
	filler = lazy.New(`^([- ]{5,}$|Metric Name |Warning: Data collection|NVTX |<default domain>)`)
)

// Add reads the page's next line. It returns false if the line is not part of this launch's page.
func (l *Launch) Add(line string) bool {
	ok := l.addText(line)
	if ok {
		l.lines++
	}
	return ok
}

func (l *Launch) addText(line string) bool {
	if strings.HasPrefix(line, `"`) ||
		strings.Count(line, ",")+strings.Count(line, ";") > 10 && '0' <= line[0] && line[0] <= '9' && !l.open {
		return l.addCells(logtext.Cells(line, 11))
	}
	wasOpen := l.open
	l.open = false
	if strings.Contains(line, ", Context ") || strings.Contains(line, ", Device ") {
		m := header.FindStringSubmatch(line)
		if m == nil || l.lines > 0 {
			return false
		}
		l.Kernel, l.Capability = m[1], m[2]
		return true
	}
	if section, ok := strings.CutPrefix(line, "Section: "); ok {
		l.sections = append(l.sections, section)
		return true
	}
	if m := advice.FindStringSubmatch(line); m != nil {
		a := Advice{First: l.lines, Last: l.lines, Text: strings.TrimSpace(line[len(m[0]):]), Informs: m[1] == "INF"}
		if m[2] == "" {
			a.Speedup, _ = figure.Number(m[3], figure.DecimalMark(m[3]+"0000"))
		}
		l.Advice, l.open = append(l.Advice, a), continues(line)
		return true
	}
	if filler.MatchString(line) {
		l.open = strings.HasPrefix(line, "----- ") && len(l.Advice) > 0 && l.Advice[len(l.Advice)-1].Last == l.lines-1
		return true
	}
	if wasOpen && !strings.HasPrefix(line, "==") && !strings.HasPrefix(line, "$") {
		a := &l.Advice[len(l.Advice)-1]
		const longest = 4 << 10
		a.Text, a.Last, l.open = strings.TrimSpace(a.Text+" "+line), l.lines, continues(line) && len(a.Text) < longest
		return true
	}
	m := row.FindStringSubmatch(line)
	if m != nil {
		l.addMetric(m[1], m[2], m[3])
	}
	return m != nil
}

// continues reports whether a paragraph may go on below line. ncu breaks its lines at about 110 characters.
func continues(line string) bool { return len(line) > 95 || !strings.HasSuffix(line, ".") }

// addCells reads a row of CSV. The columns before the section's differ between versions.
func (l *Launch) addCells(cells []string) bool {
	const kernel = 4
	if cells == nil || l.lines > 0 && cells[0] != l.id || strings.Trim(cells[0], "0123456789") != "" {
		return false
	}
	l.id, l.Kernel = cells[0], cells[kernel]
	section := 8 // after the time, the context and the stream
	if i := slices.IndexFunc(cells[kernel+1:], func(cell string) bool { return strings.HasPrefix(cell, "(") }); i >= 0 {
		section = kernel + 1 + i + 4
	}
	cells = append(cells, make([]string, 16)...)
	if section > 8 {
		l.Capability = cells[section-1]
	}
	l.sections = append(l.sections, cells[section])
	if cells[section+1] != "" {
		l.addMetric(cells[section+1], cells[section+2], cells[section+3])
		return true
	}
	a := Advice{First: l.lines, Last: l.lines, Text: cells[section+6], Informs: cells[section+5] == "INF"}
	if cells[section+7] == "global" {
		a.Speedup, _ = figure.Decimal(cells[section+8])
	}
	l.Advice = append(l.Advice, a)
	return true
}

func (l *Launch) addMetric(name, unit, value string) {
	l.Metrics = append(l.Metrics, Metric{l.lines, name, unit, value})
	if l.decimalMark == 0 {
		l.decimalMark = figure.DecimalMark(value)
	}
}

// value returns the first metric that has one of the names and a number.
func (l *Launch) value(names ...string) (float64, Metric, bool) {
	for _, m := range l.Metrics {
		if slices.Contains(names, m.Name) && (m.Unit == "%" || m.Name != "Memory Throughput") {
			if n, ok := figure.Number(m.Value, l.decimalMark); ok {
				return n, m, true
			}
		}
	}
	return 0, Metric{}, false
}

// Duration returns how long the kernel ran, or 0.
func (l *Launch) Duration() time.Duration {
	n, m, _ := l.value("Duration", "gpu__time_duration.sum")
	return time.Duration(min(n*float64(profile.Unit(m.Unit)), float64(1000*time.Hour)))
}

// Registers returns the count for each thread, or 0.
func (l *Launch) Registers() int {
	n, _, _ := l.value("Registers Per Thread", "launch__registers_per_thread")
	return int(min(n, 255))
}

// utilisation returns the greater of the memory and compute throughputs, in percent of the peak, or 0.
func (l *Launch) utilisation() float64 {
	memory, _, _ := l.value("Memory Throughput", "Memory [%]", "SOL Memory")
	compute, _, _ := l.value("Compute (SM) Throughput", "Compute (SM) [%]", "SM [%]")
	return max(memory, compute)
}
