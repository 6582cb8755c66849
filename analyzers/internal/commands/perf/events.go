package perf

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
)

// LineBytes is the size of a cache line on Intel CPUs, and so what one miss or
// one raw count of the memory controller stands for.
const LineBytes = 64

// A Role says what an event counts.
type Role int

// The roles.
const (
	Other Role = iota
	// CoreMiss counts the cache lines that cores had to fetch from beyond the last-level cache.
	CoreMiss
	// Reads and Writes count the memory controller's traffic, whoever caused it.
	Reads
	Writes
	// FromGraphics, FromCores and FromDevices split the controller's requests by origin.
	FromGraphics
	FromCores
	FromDevices
)

// A Controller is a family of Intel memory controllers, as the kernel presents them.
type Controller int

// The controllers.
const (
	// Client is "uncore_imc", the only one that can split its traffic by origin.
	Client Controller = iota + 1
	// FreeRunning is that of client CPUs from Tiger Lake on.
	FreeRunning
	// Server is that of Xeons, with one PMU for each channel.
	Server
)

// An Event is what a name says of a counter.
type Event struct {
	// Name is the event as it was written.
	Name       string
	Role       Role
	Controller Controller
	// Family and Part say which CoreMiss events add up. Those of one family and
	// different parts count different misses; any others may overlap.
	Family, Part string
	// UserOnly is true if the event leaves out the kernel's work.
	UserOnly bool
}

var (
	retiredMiss = lazy.New(`^mem_load(_uops)?(_misc)?_retired\.(l3|llc)_miss$|^mem_load(_uops)?_(l3|` +
		`llc)_miss_retired\.local_dram$`)
	offcoreMiss = lazy.New(`^(?:offcore_response(?:_[01])?|ocr)[.:](\w+)[.:](?:l3_miss|llc_miss|(?:local_)?dram)`)
	userOnly    = lazy.New(`[:/][pPHGSDW]*u[pPHGSDW]*$`)

	controllerEvents = map[string]Event{
		"data_reads":         {Role: Reads, Controller: Client},
		"data_writes":        {Role: Writes, Controller: Client},
		"gt_requests":        {Role: FromGraphics, Controller: Client},
		"ia_requests":        {Role: FromCores, Controller: Client},
		"io_requests":        {Role: FromDevices, Controller: Client},
		"data_read":          {Role: Reads, Controller: FreeRunning},
		"data_write":         {Role: Writes, Controller: FreeRunning},
		"cas_count_read":     {Role: Reads, Controller: Server},
		"cas_count_write":    {Role: Writes, Controller: Server},
		"unc_m_cas_count.rd": {Role: Reads, Controller: Server},
		"unc_m_cas_count.wr": {Role: Writes, Controller: Server},
	}
)

// ParseEvent reads a name such as "LLC-load-misses:u" or "uncore_imc/data_reads/".
func ParseEvent(written string) Event {
	pmu, name := "", strings.ToLower(written)
	parts := strings.Split(name, "/")
	if len(parts) == 3 {
		pmu, name = parts[0], parts[1]
	}
	bare, _, _ := strings.Cut(name, ":")
	event, known := controllerEvents[bare]
	if known && (strings.HasPrefix(pmu, "uncore_imc") || strings.HasPrefix(bare, "unc_m_")) {
		event.Name = written
		return event
	}

	e := Event{Name: written, Role: CoreMiss, Part: pmu, UserOnly: userOnly.MatchString(written)}
	switch offcore := offcoreMiss.FindStringSubmatch(name); {
	case bare == "llc-load-misses" || bare == "llc-store-misses" || bare == "llc-prefetch-misses":
		e.Family, e.Part = "generic", pmu+bare
	case bare == "cache-misses" || bare == "longest_lat_cache.miss":
		e.Family = "architectural"
	case retiredMiss.MatchString(bare):
		e.Family = "retired"
	case offcore == nil:
		return Event{Name: written}
	case offcore[1] == "all_reads" || offcore[1] == "all_requests" || offcore[1] == "reads_to_core":
		e.Family = offcore[1]
	case offcore[1] == "all_data_rd" || offcore[1] == "all_code_rd" || offcore[1] == "all_rfo":
		e.Family, e.Part = "offcore totals", pmu+offcore[1]
	case strings.HasPrefix(offcore[1], "all_"):
		e.Family = offcore[1]
	default:
		e.Family, e.Part = "offcore", pmu+offcore[1]
	}
	return e
}
