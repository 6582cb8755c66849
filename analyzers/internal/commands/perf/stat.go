// Package perf reads and edits the command line of Linux's "perf stat", and
// knows what the events that measure memory traffic count.
//
// An event is known by its name alone; one given as a raw code has no role.
package perf

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// OriginEvents lists the events that split a Client controller's traffic by origin.
const OriginEvents = "uncore_imc/gt_requests/,uncore_imc/ia_requests/,uncore_imc/io_requests/"

// OriginTitle is the title of the fix that adds them, and says who has them.
const OriginTitle = "Split the traffic by origin (Linux 5.9+; Intel client CPUs from Sandy Bridge to Comet, " +
	"Ice and Rocket Lake)"

// The options of "perf stat" that take a value.
const valuedLetters = "CDeGIMoprtx"

var valuedNames = strings.Fields(`--cgroup --control --cpu --cputype --delay --event --field-separator --filter
	--for-each-cgroup --interval-count --interval-print --log-fd --metrics --output --pfm-events --pid --post --pre
	--repeat --td-level --tid --timeout`)

// A Stat is one run of "perf stat".
type Stat struct {
	Call   cmdline.Call
	Events []Event
	// Lists holds the words that name the events.
	Lists []cmdline.Word
	// Workload holds the measured program and its arguments.
	Workload []cmdline.Word
	// Partial is true if an opaque word may hold more events.
	Partial bool
}

// Parse returns the run of "perf stat" in cmd.
func Parse(cmd *cmdline.Command) (*Stat, bool) {
	call, ok := cmd.Find("perf")
	if !ok || len(call.Args) == 0 || !call.Args[0].Is("stat") {
		return nil, false
	}
	stat := &Stat{Call: call}
	args := call.Args[1:]
	for len(args) > 0 && strings.HasPrefix(args[0].Text, "-") {
		word := args[0]
		args = args[1:]
		if word.Is("--") {
			stat.Workload = args
			return stat, true
		}
		name, value, follows := splitOption(word.Text)
		if follows && len(args) > 0 {
			word, value, args = args[0], args[0].Text, args[1:]
		}
		if name == "-e" || name == "--event" {
			stat.Lists = append(stat.Lists, word)
			stat.Events = append(stat.Events, parseList(value)...)
			stat.Partial = stat.Partial || word.Opaque
		}
	}
	stat.Workload = args
	stat.Partial = stat.Partial || len(args) > 0 && args[0].Program() == ""
	return stat, true
}

// splitOption reads "--event=x", "-ae" or "-x,". It reports whether the value is the next word.
func splitOption(text string) (name, value string, follows bool) {
	if strings.HasPrefix(text, "--") {
		name, value, attached := strings.Cut(text, "=")
		return name, value, !attached && slices.Contains(valuedNames, name)
	}
	i := strings.IndexAny(text, valuedLetters)
	if i < 0 {
		return text, "", false
	}
	return "-" + text[i:i+1], text[i+1:], i+1 == len(text)
}

// parseList splits a list of events at the commas that are not inside "pmu/…/".
func parseList(list string) []Event {
	var events []Event
	inside := false
	for _, name := range strings.FieldsFunc(list, func(r rune) bool {
		inside = inside != (r == '/')
		return !inside && strings.ContainsRune(",{} ", r)
	}) {
		events = append(events, ParseEvent(name))
	}
	return events
}

// First returns the first event that has the role.
func (s *Stat) First(role Role) (Event, bool) {
	i := slices.IndexFunc(s.Events, func(e Event) bool { return e.Role == role })
	if i < 0 {
		return Event{}, false
	}
	return s.Events[i], true
}

// SplitByOrigin returns the edits that add OriginEvents. It returns none if the
// command may have one of them already, or its controller has none.
func (s *Stat) SplitByOrigin() []lint.Edit {
	reads, _ := s.First(Reads)
	if reads.Controller != Client || s.Partial ||
		slices.ContainsFunc(s.Events, func(e Event) bool { return e.Role >= FromGraphics }) {
		return nil
	}
	return []lint.Edit{s.Call.InsertAfter(s.Lists[len(s.Lists)-1], "-e", OriginEvents)}
}
