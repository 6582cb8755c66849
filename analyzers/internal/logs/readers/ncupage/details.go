// Package ncupage reads the pages that Nsight Compute prints, as text or CSV.
//
// It takes cleaned lines, with numbers in any locale. A page may start or end
// anywhere, and a metric that it lacks is unknown, never zero.
package ncupage

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cells"
	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/profile"
	"github.com/warplint/warplint/analyzers/internal/profile/ncu"
)

// A details is the page of one run of a kernel. Its lines count from 0, in the order that they were added.
type details struct {
	// kernel is as it was printed, and empty if the page starts below it. Capability is as "9.0".
	kernel, capability string
	metrics            []metric
	paragraphs         []paragraph

	lines int
	// columns is the header of a page in CSV, and id tells its launches apart.
	columns     cells.Header
	id          string
	decimalMark byte
	// open is true while a paragraph may go on.
	open         bool
	countsSource bool
	// ruled is true once a table has begun. InRawTable is true within one of raw metrics, whose values may be any text.
	ruled, inRawTable bool
}

// A metric is one row of a section's table.
type metric struct {
	line              int
	name, unit, value string
}

// A paragraph is a piece of ncu's advice.
type paragraph struct {
	// first and last are its lines.
	first, last int
	text        string
	// speedup is the percentage of the kernel's time that ncu thinks can be saved, or 0.
	speedup float64
	// informs is true if it only describes.
	informs bool
}

var (
	header = lazy.New(`^(.+?)(?: \(\d[^)]*\) ?x ?\(\d[^)]*\)|` +
		`, \d{4}-\w{3}-\d\d [\d:]+)?, (?:Block Size .*, )?(?:Context \d+, Stream \d+|Device \d+)(?:.*CC (\d+[.,]\d))?`)
	advice = lazy.New(`^(OPT|INF|WRN|ERR)(?: |$)(?:Est(?:\.|imated) (Local )?Speedup: ([\d.,e-]+) ?%)?`)
	row    = lazy.New(`^([A-Za-z#].*?)(?: (%|[\w/]*(?:byte|cycle|second|warp|block|thread|inst|sector|hz|request|` +
		`branches|cluster)[\w/]*|[num]?s|SM))? ` +
		`(\d[\d.,']*(?: \d{3}(?:[.,]\d+)?)*|\(!\) \S+|(?:Cache|Policy|cudaFunc)\w+|all|n/a)$`)
	// rawRow is a metric by its own name, as on the raw page.
	rawRow = lazy.New(`^([\w.]*(?:__|memory_l)[\w.]*)(?: ([a-zA-Z%][\w/%]*))? (\S.*)$`)
	filler = lazy.New(`^([- ]{5,}$|Metric Name |Warning: Data collection|NVTX |<default domain>)`)
)

// add reads the page's next line. It returns false if the line is not part of this launch's page.
func (l *details) add(line logtext.Line) bool {
	ok := l.addRecord(line.Delimited().S) || l.id == "" && l.addText(line.S)
	if ok {
		l.lines++
	}
	return ok
}

func (l *details) addText(line string) bool {
	wasOpen := l.open
	l.open = false
	if strings.Contains(line, ", Context ") || strings.Contains(line, ", Device ") {
		m := header.FindStringSubmatch(line)
		if m == nil || l.lines > 0 {
			return false
		}
		l.kernel, l.capability = m[1], m[2]
		return true
	}
	section, ok := strings.CutPrefix(line, "Section: ")
	if ok {
		l.countsSource = l.countsSource || section == sourceSection
		return true
	}
	m := advice.FindStringSubmatch(line)
	if m != nil {
		a := paragraph{first: l.lines, last: l.lines, text: strings.TrimSpace(line[len(m[0]):]), informs: m[1] == "INF"}
		if m[2] == "" {
			a.speedup, _ = figure.Number(m[3], figure.DecimalMark(m[3]+"0000"))
		}
		l.paragraphs, l.open = append(l.paragraphs, a), continues(line)
		return true
	}
	if filler.MatchString(line) {
		l.ruled, l.inRawTable = true, false
		l.open = strings.HasPrefix(line, "----- ") && len(l.paragraphs) > 0 &&
			l.paragraphs[len(l.paragraphs)-1].last == l.lines-1
		return true
	}
	if wasOpen && !strings.HasPrefix(line, "==") && !strings.HasPrefix(line, "$") {
		a := &l.paragraphs[len(l.paragraphs)-1]
		const longest = 4 << 10
		a.text, a.last, l.open = strings.TrimSpace(a.text+" "+line), l.lines, continues(line) && len(a.text) < longest
		return true
	}
	m = rawRow.FindStringSubmatch(line)
	l.inRawTable = l.inRawTable || m != nil && l.ruled
	if m == nil && !l.inRawTable {
		m = row.FindStringSubmatch(line)
	}
	if m != nil {
		l.addMetric(m[1], m[2], m[3])
	}
	return m != nil || l.inRawTable && !strings.HasPrefix(line, "==")
}

// continues reports whether a paragraph may go on below line. ncu breaks its lines at about 110 characters.
func continues(line string) bool { return len(line) > 95 || !strings.HasSuffix(line, ".") }

const sourceSection = "Source Counters"

// isHeader reports whether h is that of a details page in CSV.
func isHeader(h cells.Header) bool { return h.Has("ID", "Kernel Name", "Metric Name", "Metric Value") }

// usualColumns returns the header that ncu writes above a row, for an excerpt that lacks it.
func usualColumns(line string) cells.Header {
	const leastCells, grid = 12, 8
	h := cells.ParseHeader(line)
	if len(h.Names) < leastCells {
		return cells.Header{}
	}
	launch := "Kernel Time,Context,Stream"
	if strings.HasPrefix(h.Names[grid], "(") {
		launch = "Context,Stream,Block Size,Grid Size,Device,CC"
	}
	h.Names = strings.Split("ID,Process ID,Process Name,Host Name,Kernel Name,"+launch+",Section Name,Metric Name,"+
		"Metric Unit,Metric Value,Rule Name,Rule Type,Rule Description,Estimated Speedup Type,Estimated Speedup", ",")
	return h
}

// addRecord reads a row of CSV.
func (l *details) addRecord(line string) bool {
	if l.lines > 0 && l.id == "" {
		return false
	}
	if l.columns.Names == nil {
		l.columns = usualColumns(line)
	}
	if l.columns.Names == nil {
		return false
	}
	row := cells.Split(line, l.columns.Separator)
	cell := func(name string) string { return cells.At(row, l.columns.Index(name)) }
	_, numbered := figure.Decimal(cell("ID"))
	if !numbered || cell("Kernel Name") == "" || l.lines > 0 && cell("ID") != l.id {
		return false
	}
	l.id, l.kernel, l.capability = cell("ID"), cell("Kernel Name"), cell("CC")
	l.countsSource = l.countsSource || cell("Section Name") == sourceSection
	if cell("Metric Name") != "" {
		l.addMetric(cell("Metric Name"), cell("Metric Unit"), cell("Metric Value"))
		return true
	}
	p := paragraph{first: l.lines, last: l.lines, text: cell("Rule Description"), informs: cell("Rule Type") == "INF"}
	if cell("Estimated Speedup Type") == "global" {
		p.speedup, _ = figure.Decimal(cell("Estimated Speedup"))
	}
	l.paragraphs = append(l.paragraphs, p)
	return true
}

func (l *details) addMetric(name, unit, value string) {
	l.metrics = append(l.metrics, metric{l.lines, name, unit, value})
	if l.decimalMark == 0 {
		l.decimalMark = figure.DecimalMark(value)
	}
}

// launch returns what the page measures. Its marks are the page's lines.
func (l *details) launch() *profile.Launch {
	launch := &profile.Launch{Kernel: l.kernel, CountsSource: l.countsSource}
	for _, m := range l.metrics {
		value, ok := figure.Number(m.value, l.decimalMark)
		if ok {
			ncu.SetMetric(launch, m.name, m.unit, value, m.line)
		}
	}
	for _, p := range l.paragraphs {
		if !p.informs {
			ncu.AddAdvice(launch, p.text, p.speedup, p.first)
		}
	}
	return launch
}
