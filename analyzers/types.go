package analyzers

import "github.com/warplint/warplint/analyzers/internal/lint"

type (
	// A Document is one text under analysis: its Path (empty if it has no
	// file), the editor's Language id (optional) and its UTF-8 Text.
	Document = lint.Document
	// A Notebook is the context of a document that is one of its cells.
	Notebook = lint.Notebook
	// A Span is the half-open byte range [Start, End) of a document.
	Span = lint.Span
	// Files gives an analysis the documents beside its own, such as headers.
	Files = lint.Files
	// A Workspace finds the files of the project that a document belongs to.
	Workspace = lint.Finder

	// A Target describes the build that code is judged against.
	Target = lint.Target
	// A Version is a release of the CUDA toolkit.
	Version = lint.Version
	// A Platform is the operating system that a program runs on.
	Platform = lint.Platform

	// A Rule is one kind of fault.
	Rule = lint.Rule
	// A Category groups rules, so that they can be configured together.
	Category = lint.Category
	// A Severity says how much a finding matters. A greater one matters more.
	Severity = lint.Severity

	// A Finding is one fault in a document.
	Finding = lint.Finding
	// Related is a place that bears on a finding.
	Related = lint.Related
	// A Fix is one way to repair a finding.
	Fix = lint.Fix
	// A FixLevel says how freely a fix may be applied.
	FixLevel = lint.FixLevel
	// An Edit replaces a span of a document.
	Edit = lint.Edit
	// A Hover explains a span of a document.
	Hover = lint.Hover

	// A Symbol is an entry of a document's outline: a kernel, or a run in a log.
	Symbol = lint.Symbol
	// A Place is a place in source, as a log names it.
	Place = lint.Place
	// A Reference is a span of a log that names a place in source.
	Reference = lint.Reference
	// A Measurement is what a log says of one kernel.
	Measurement = lint.Measurement

	// Stats says how much of a document was understood.
	Stats = lint.Stats
	// Coverage says what was and was not checked in one kernel.
	Coverage = lint.Coverage
	// A Gap is something that was not checked, with what the user can do about it.
	Gap = lint.Gap
	// A Kind is the sort of text that a document holds.
	Kind = lint.Kind
	// A Failure is a panic that an analysis survived.
	Failure = lint.Failure
)

// The severities, least first.
const (
	Off     = lint.Off
	Hint    = lint.Hint
	Info    = lint.Info
	Warning = lint.Warning
	Error   = lint.Error
)

// The fix levels: applied in bulk, applied on request, and only shown.
const (
	Safe   = lint.Safe
	Review = lint.Review
	Shown  = lint.Shown
)

// The kinds of document.
const (
	Unrelated = lint.Unrelated
	Source    = lint.Source
	Output    = lint.Output
	Script    = lint.Script
)

// The values of [Stats].Language.
const (
	HIP    = lint.HIP
	Python = lint.Python
)

// The platforms.
const (
	Linux   = lint.Linux
	Windows = lint.Windows
	WSL     = lint.WSL
)

// ParseVersion reads a toolkit version such as "12" or "12.4".
func ParseVersion(s string) (Version, error) { return lint.ParseVersion(s) }
