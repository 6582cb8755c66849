package totals

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

const (
	gpuActivities = "GPU activities"
	apiCalls      = "API calls"
)

// A layout is the way that a header says the rows below it are laid out.
type layout struct {
	// parse reads a row of text, and columns one of CSV. Either may be nil: tabs may be the one or the other.
	parse   func(*Table, string) (Row, bool)
	columns *columns
	// numbers names the columns of numbers that start a row of a summary: "%", "total", "calls", "avg", "med", "min",
	// "max" or "stddev".
	numbers []string
	// units holds the unit of the total, or of a trace's durations, and then that of the other times. It is 0 where
	// each time has its own.
	units [2]time.Duration
	// lists is what the rows are, where their names do not say.
	lists profile.Kind
	// between counts the columns between the numbers and the name.
	between int
}

var (
	summaryHeader = lazy.New(`^(?:Type )?Time ?\(%\) (?:Total )?Time(?: \((\S+)\))? (Num Calls|Calls|Instances|` +
		`Count|Operations) (Av.*) (Name|Operation|Range)$`)
	summaryColumn = lazy.New(`Av|Med|Min|Max|StdDev`)
	traceHeader   = lazy.New(`^Start(?: ?\(\S+\))? Duration(?: ?\((\S+)\))? .*(Grid|GrdX).* Name\b`)
	label         = lazy.New(`^([A-Z][A-Za-z ()]*?):? \d`)
	// traceName follows the numbers of the context and the stream.
	traceName      = lazy.New(` (?:\d+|-) (?:\d+|-) ([A-Za-z_\[].*?)(?: \[\d+\])?$`)
	traceRegisters = lazy.New(`\) \(\d+ \d+ \d+\) (\d+) `)
	torchRow       = lazy.New(`^(.+?) (\d+[.,]\d+)% (\S+s) (?:\d+[.,]\d+%|` +
		`0) \S+s \S+s(?: (\S+s) (\d+[.,]\d+)% \S+s \S+s)?(?: -?[\d.,]+ [KMGT]?[bB])* (\d+)(?: |$)`)
)

func nvprofLayout() *layout {
	l := &layout{numbers: []string{"%", "total", "calls", "avg", "min", "max"}}
	l.parse = l.summaryRow
	return l
}

// parseHeader returns the layout that line announces, or nil if it is no header.
func parseHeader(line, delimited string) *layout {
	if !strings.Contains(line, "Time") && !strings.Contains(line, "Duration") && !strings.Contains(line, "Self CPU") {
		return nil
	}
	l, named := parseTextHeader(line), findColumns(delimited)
	if named != nil {
		l = cmp.Or(l, new(layout))
		l.columns, l.lists = named, named.lists()
	}
	return l
}

func parseTextHeader(line string) *layout {
	l := new(layout)
	m := traceHeader.FindStringSubmatch(line)
	if m != nil {
		l.parse, l.units[0] = l.traceRow, figure.TimeUnit(m[1])
		return l
	}
	if strings.HasPrefix(line, "Name Self CPU") {
		l.parse = torchTableRow
		return l
	}
	m = summaryHeader.FindStringSubmatch(line)
	if m == nil {
		return nil
	}
	l.parse, l.numbers = l.summaryRow, []string{"%", "total", "calls"}
	for _, column := range summaryColumn.FindAllString(m[3], -1) {
		l.numbers = append(l.numbers, strings.Replace(strings.ToLower(column), "av", "avg", 1))
	}
	if strings.Contains(line, "Total Time") || strings.Contains(line, "Average") { // nsys
		l.units[0] = figure.TimeUnit(m[1])
		if m[1] == "" {
			l.units[0] = time.Nanosecond
		}
		l.units[1] = l.units[0]
	}
	if m[2] == "Instances" && m[4] != "Range" {
		l.lists = profile.Kernel
	}
	l.between = strings.Count(m[3], "Category") + strings.Count(m[3], "Style") + 3*strings.Count(m[3], "XYZ")
	return l
}

func (l *layout) summaryRow(t *Table, line string) (Row, bool) {
	section := t.section
	m := label.FindStringSubmatch(line)
	if m != nil {
		section, line = m[1], line[len(m[0])-1:]
	}
	fields := strings.SplitN(strings.Replace(line, " %", "%", 1), " ", len(l.numbers)+l.between+1)
	if len(fields) <= len(l.numbers)+l.between {
		return Row{}, false
	}
	row, ok := l.readNumbers(fields)
	if !ok {
		return row, false
	}
	row.Name = fields[len(fields)-1]
	category := ""
	if l.between == 1 {
		category = fields[len(l.numbers)]
	}
	return t.classify(row, l, l.units[0] > 0, section, category), true
}

// classify gives a row its kind and its section. A table of nsys may have a category for it, and one of nvprof a
// section.
func (t *Table) classify(row Row, l *layout, nsys bool, section, category string) Row {
	switch {
	case nsys && category == "CUDA_API":
		row.Kind, row.Section = profile.API, "this table"
	case nsys:
		row.Kind, row.Section = kindOf(row.Name, l.lists), "this table"
	case section == apiCalls, section == "" && apiName.MatchString(row.Name):
		row.Kind, row.Section, t.section = profile.API, apiCalls, apiCalls
	case section == "" || section == gpuActivities:
		row.Kind, row.Section, t.section = kindOf(row.Name, profile.Kernel), gpuActivities, gpuActivities
	default:
		row.Section, t.section = section, section
	}
	return row
}

func (l *layout) readNumbers(fields []string) (row Row, ok bool) {
	mark := figure.DecimalMark(fields[0])
	for i, column := range l.numbers {
		field := fields[i]
		switch column {
		case "%":
			row.Percent, ok = figure.Decimal(strings.TrimSuffix(field, "%"))
		case "calls":
			row.Calls, ok = figure.Count(field)
		case "total":
			row.Time, ok = parseDuration(field, l.units[0], mark)
		case "min":
			row.Min, ok = parseDuration(field, l.units[1], mark)
		case "max":
			row.Max, ok = parseDuration(field, l.units[1], mark)
		}
		if !ok {
			return row, false
		}
	}
	return row, row.Calls > 0
}

func (l *layout) traceRow(_ *Table, line string) (Row, bool) {
	fields, name := strings.SplitN(line, " ", 3), traceName.FindStringSubmatch(line)
	if len(fields) < 3 || name == nil {
		return Row{}, false
	}
	registers := append(traceRegisters.FindStringSubmatch(line), "", "")[1]
	return tracedRow(name[1], fields[1], registers, l.units[0], '.')
}

// tracedRow returns the row of one launch or copy.
func tracedRow(name, duration, registers string, unit time.Duration, decimalMark byte) (row Row, ok bool) {
	row.Name = name
	row.Time, ok = parseDuration(duration, unit, decimalMark)
	row.Kind, row.Calls, row.Min, row.Max = kindOf(row.Name, profile.Kernel), 1, row.Time, row.Time
	count, _ := figure.Decimal(registers)
	row.Registers = int(min(count, math.MaxUint8))
	return row, ok || duration == "-"
}

func torchTableRow(_ *Table, line string) (Row, bool) {
	m := torchRow.FindStringSubmatch(line)
	if m == nil {
		return Row{}, false
	}
	row := Row{Total: profile.Total{Name: m[1]}, Section: "Self CPU"}
	row.Percent, _ = figure.Decimal(m[2])
	row.Time, _ = parseDuration(m[3], 0, '.')
	row.OnGPU, _ = parseDuration(m[4], 0, '.')
	row.Calls, _ = figure.Count(m[6])
	// A range of the user's has a row on the GPU too, which spans its kernels.
	onlyGPU := row.Time == 0 && row.OnGPU > 0
	row.Kind = kindOf(row.Name, profile.Operator)
	if onlyGPU && row.Kind == profile.Operator && (strings.ContainsAny(row.Name, "(<") ||
		strings.HasSuffix(row.Name, "...") ||
		slices.ContainsFunc([]string{"kernel", "gemm", "triton_", "nvjet"},
			func(part string) bool { return strings.Contains(strings.ToLower(row.Name), part) })) {
		row.Kind = profile.Kernel
	}
	if onlyGPU && row.Kind != profile.Operator {
		row.Time, row.Section = row.OnGPU, "Self CUDA"
		row.Percent, _ = figure.Decimal(m[5])
	}
	return row, row.Calls > 0
}
