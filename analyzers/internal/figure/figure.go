// Package figure reads numbers as tools print them, in any locale, and writes them for a message.
package figure

import (
	"strconv"
	"strings"
	"time"
)

// Count reads a whole number, with its digits grouped in any locale's way.
func Count(s string) (float64, bool) {
	n, err := strconv.ParseUint(s, 10, 64)
	if err != nil {
		n, err = strconv.ParseUint(ungroup(s), 10, 64)
	}
	return float64(n), err == nil
}

// Decimal reads a number that was printed with a fraction, so that its last
// point or comma is the decimal mark. One with neither is whole.
func Decimal(s string) (float64, bool) {
	mark := strings.LastIndexAny(s, ".,")
	if mark < 0 {
		return Count(s)
	}
	plain := ungroup(s[:mark]) + "." + s[mark+1:]
	n, err := strconv.ParseFloat(plain, 64)
	return n, err == nil && strings.Trim(plain, "0123456789") == "."
}

var separators = strings.NewReplacer(",", "", ".", "", " ", "", "'", "", "\u00a0", "", "\u202f", "")

func ungroup(s string) string { return separators.Replace(s) }

// Grouped writes a whole number with commas between its thousands.
func Grouped(n float64) string {
	s := strconv.FormatFloat(n, 'f', 0, 64)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Number reads a number that may or may not have a fraction. A lone mark before
// exactly three digits groups them if it is not the log's decimal mark.
func Number(s string, decimalMark byte) (float64, bool) {
	mark := strings.LastIndexAny(s, ".,")
	switch {
	case strings.ContainsAny(s, "eE"):
		n, err := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64)
		return n, err == nil && n >= 0
	case mark >= 0 && len(s)-mark == 4 && s[0] != '0' &&
		(s[mark] != decimalMark || strings.IndexByte(s, s[mark]) < mark):
		return Count(s)
	}
	return Decimal(s)
}

// DecimalMark returns the decimal mark that a line's numbers show, or 0 if they show none.
func DecimalMark(line string) byte {
	for field := range strings.FieldsFuncSeq(line, func(r rune) bool {
		return !strings.ContainsRune("0123456789.,'", r)
	}) {
		field = strings.Trim(field, ".,")
		mark := strings.LastIndexAny(field, ".,")
		if mark >= 0 && len(field)-mark != 4 && strings.IndexByte(field, field[mark]) == mark {
			return field[mark]
		}
	}
	return 0
}

// Short writes n with three significant digits, or all those before its point.
func Short(n float64) string {
	if n >= 99.5 {
		return Grouped(n)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// Counted writes a count and its noun, which takes an s or an es in the plural.
func Counted(n float64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if strings.HasSuffix(noun, "ch") || strings.HasSuffix(noun, "s") {
		noun += "e"
	}
	return Grouped(n) + " " + noun + "s"
}

// Size reads an amount of memory, such as "1.50 GiB", "256.00MiB" or "1,024 bytes", in bytes.
// Like the tools that print them, it takes MB for MiB.
func Size(s string) (float64, bool) {
	number := strings.TrimRight(s, " BKMGTbeikmgsty")
	unit := strings.ToUpper(strings.TrimSpace(s[len(number):])) + "B"
	power := strings.IndexByte("BKMGT", unit[0])
	if power <= 0 {
		return Count(number)
	}
	n, ok := Number(number, '.')
	return n * float64(int64(1)<<(10*power)), ok
}

// Bytes writes an amount of memory in the unit that suits it.
func Bytes(n float64) string {
	if n < 1<<10 {
		return Counted(n, "byte")
	}
	units := []string{"KiB", "MiB", "GiB", "TiB"}
	for n /= 1 << 10; n >= 1<<10 && len(units) > 1; n /= 1 << 10 {
		units = units[1:]
	}
	return Short(n) + " " + units[0]
}

// Duration writes d to five figures, in the largest unit up to the second that suits it.
func Duration(d time.Duration) string {
	for _, unit := range []struct {
		name string
		size time.Duration
	}{{"s", time.Second}, {"ms", time.Millisecond}, {"µs", time.Microsecond}} {
		if d >= unit.size {
			rounded, _ := strconv.ParseFloat(strconv.FormatFloat(float64(d)/float64(unit.size), 'g', 5, 64), 64)
			return strconv.FormatFloat(rounded, 'f', -1, 64) + " " + unit.name
		}
	}
	return strconv.FormatInt(d.Nanoseconds(), 10) + " ns"
}

// Brief is like Duration, to three figures.
func Brief(d time.Duration) string {
	unit := time.Nanosecond
	for d/unit >= 1000 {
		unit *= 10
	}
	return Duration(d.Round(unit))
}

// Percent writes a percentage as a whole number, unless that would be 0.
func Percent(p float64) string {
	if p > 0 && p < 1 {
		return strconv.FormatFloat(max(p, 0.1), 'f', 1, 64) + "%"
	}
	return strconv.FormatFloat(p, 'f', 0, 64) + "%"
}

var timeUnits = map[string]time.Duration{
	"ns": time.Nanosecond, "us": time.Microsecond, "µs": time.Microsecond, "μs": time.Microsecond,
	"ms": time.Millisecond, "s": time.Second, "sec": time.Second,
	"nsecond": time.Nanosecond, "usecond": time.Microsecond, "msecond": time.Millisecond, "second": time.Second,
}

// TimeUnit returns the unit of time with a name such as "us" or "usecond", or 0.
func TimeUnit(name string) time.Duration { return timeUnits[name] }
