package lint

// A Kind is the sort of text that a document holds.
type Kind string

// The kinds.
const (
	// Unrelated text says nothing about GPUs or profilers, and is not analysed.
	Unrelated Kind = "unrelated"
	// Source is CUDA, HIP, C, C++ or Python.
	Source Kind = "source"
	// Output is what tools printed: a log, or prose that quotes one.
	Output Kind = "log"
	// Script is a file of commands, such as a shell script or a Makefile.
	Script Kind = "script"
)

// The languages of source that no CUDA toolkit compiles.
const (
	HIP    = "HIP"
	Python = "Python"
)

// Stats says how much of a document was understood, so that silence can be
// told from ignorance.
type Stats struct {
	Kind Kind

	// Functions and Kernels count the host functions and the kernels defined
	// in a source file.
	Functions, Kernels int
	// DeviceFunctions counts the functions that only device code can call.
	DeviceFunctions int
	// Statements counts its statements and declarations, and Skipped those of
	// them that could not be read.
	Statements, Skipped int
	// Coverage says what was checked in each kernel.
	Coverage []Coverage
	// MissingIncludes lists the quoted includes that were not found.
	MissingIncludes []string
	// Toolkit is the release that source was judged against.
	Toolkit Version
	// ToolkitAssumed is true when the target named no toolkit.
	ToolkitAssumed bool
	// Language is HIP or Python for such source, and otherwise empty.
	Language string

	// Reports counts the tool reports recognised in a log, such as a profile
	// or a call stack.
	Reports int
	// Commands counts the commands that were examined in a script or a log.
	Commands int

	// Limits names, in a sentence each, what cut the analysis short.
	Limits []string
	// Unchecked is the one of them that says why nothing could be checked, or is empty.
	Unchecked string
	// Dropped is the worst severity among the findings that a limit left out, or Off.
	Dropped Severity
}

// A Failure is a panic inside warplint. It cost the findings of one rule, or
// of the whole document if Rule is nil.
type Failure struct {
	Rule  *Rule
	Cause string
	Stack string
}
