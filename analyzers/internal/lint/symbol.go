package lint

import "time"

// A Symbol is an entry of a document's outline: a kernel, or a run in a log.
type Symbol struct {
	// Name is a kernel's, in the form that Place gives it, or a run's command.
	Name   string
	Detail string
	// Kernel is false for a run.
	Kernel bool
	// Span covers the whole entry, and NameSpan the part of it to select.
	Span, NameSpan Span
	Children       []Symbol
}

// A Place is a place in source, as a log names it. Any part may be missing.
type Place struct {
	// File is written as in the log, which may come from another machine.
	File string
	// Line counts from 1.
	Line int
	// Kernel has its namespaces, but no return type, template arguments or parameters.
	Kernel string
}

// A Reference is a span of a log that names a place in source.
type Reference struct {
	Span Span
	Place
}

// A Measurement is what a log says of one kernel, or of one line of source. Zero means that it says nothing.
type Measurement struct {
	// Kernel is in the form that Place gives it.
	Kernel string
	Span   Span
	// Time is the total of all Calls.
	Time  time.Duration
	Calls int
	// Registers is the count for each thread, and SpillBytes the size of the spill stores.
	Registers, SpillBytes int
	// File and Line are set for a line, as in a Place.
	File string
	Line int
	// Figures says in plain text what was measured.
	Figures string
}
