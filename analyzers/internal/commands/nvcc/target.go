package nvcc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/internal/nvccflag"
)

// A Syntax is a way to list architectures.
type Syntax int

// The syntaxes.
const (
	// Flags is nvcc's: "-gencode arch=compute_80,code=sm_80" or "-arch=sm_80".
	Flags Syntax = iota
	// CMake is "80-real;90".
	CMake
	// Torch is "8.0;9.0+PTX".
	Torch
)

// A Target is one entry of a list of architectures.
type Target struct {
	// Number is 86 for sm_86.
	Number int
	// Span covers the whole entry, and Digits each place in it that gives the number.
	Span   lint.Span
	Digits []lint.Span
	// Machine and PTX say which kinds of code it asks for. Specific is true of sm_90a and its like, which never run on
	// a later GPU.
	Machine, PTX, Specific bool
}

// A List holds the targets that one command or one assignment names.
type List struct {
	Doc     *lint.Document
	Syntax  Syntax
	Targets []Target
	// Whole is true if no other words can add to the list.
	Whole bool
}

// gap separates an option from its value, in a script or in a log with colours.
const gap = `(?:[= \t\x{a0}]|\\\r?\n|\x1b\[[\d;]*m)+`

var (
	patterns = map[Syntax]*lazy.Regexp{
		Flags: lazy.New(`(?:-gencode|--generate-code)` + gap +
			`\\?["']?arch=compute_\d+[af]?\\?,\\?["']?code=[\\"'\[]*` +
			`(?:(?:sm|compute|lto)_\d+[af]?,?)+[\\"'\]]*?(?:["']|\])*|(?:-arch|--gpu-architecture)` + gap +
			`(?:sm|compute)_\d+[af]?(?: +--?(?:gpu-)?code` + gap + `[\w,]+)?`),
		CMake: lazy.New(`\b\d{2,3}[af]?(?:-real|-virtual)?\b`),
		Torch: lazy.New(`\b\d{1,2}\.\d[af]?(?:\+PTX)?`),
	}
	number = lazy.New(`\d[\d.]*([af]?)`)
)

// ListsArchitectures reports whether text is, or assigns, a build system's variable for them.
func ListsArchitectures(text string) bool { return syntaxOf(text) != Flags }

func syntaxOf(text string) Syntax {
	name, _, _ := strings.Cut(strings.TrimPrefix(text, "-D"), "=")
	name, _, _ = strings.Cut(name, ":")
	switch name {
	case "CMAKE_CUDA_ARCHITECTURES", "CUDA_ARCHITECTURES", "CUDAARCHS":
		return CMake
	case "TORCH_CUDA_ARCH_LIST":
		return Torch
	}
	return Flags
}

// Lists returns the lists of architectures in s.
func Lists(s *script.Script) (all []List) {
	add := func(syntax Syntax, span lint.Span, whole bool) {
		text := s.Doc.Text[span.Start:span.End]
		list := List{Doc: s.Doc, Syntax: syntax, Whole: whole && (syntax == Flags || !strings.ContainsAny(text, "$%"))}
		for _, at := range patterns[syntax].FindAllStringIndex(text, maxFlags) {
			list.Targets = append(list.Targets, readTarget(syntax, text[at[0]:at[1]], span.Start+at[0]))
		}
		if len(list.Targets) > 0 {
			all = append(all, list)
		}
	}
	assigned := assignments(s)
	for _, cmd := range s.Commands {
		for _, a := range cmd.Assignments() {
			add(syntaxOf(a.Name), a.Value.Span, syntaxOf(a.Name) != Flags && !a.Appends && len(assigned[a.Name]) <= 1)
		}
		for _, w := range cmd.Words {
			if strings.HasPrefix(w.Text, "-D") && ListsArchitectures(w.Text) {
				add(syntaxOf(w.Text), w.Span, true)
			}
		}
	}
	for _, b := range Builds(s) {
		if len(b.Call.Args) > 0 {
			add(Flags, cmdline.SpanOf(b.Call.Args...), false)
		}
	}
	return all
}

// Targets returns the architectures that b's flags name, wherever they are written.
func (b *Build) Targets() List {
	list := List{Doc: b.Call.Doc, Whole: !b.Partial}
	for i, option := range b.options() {
		f := b.Flags[i]
		// A function of Make, such as $(foreach …), is one opaque word that may hold such options.
		hidden := f.Opaque && (strings.Contains(f.Text, "-gen") || strings.Contains(f.Text, "-arch"))
		if option.Name != nvccflag.GenerateCode && option.Name != nvccflag.Architecture && !hidden {
			continue
		}
		const longest = 200
		text := b.Call.Doc.Text[f.Span.Start:min(f.Span.Start+longest, len(b.Call.Doc.Text))]
		at := patterns[Flags].FindStringIndex(text)
		if at == nil || at[0] > 1 || f.Doubtful || f.Listed ||
			i+1 < len(b.Flags) && b.Flags[i+1].Opaque && !strings.Contains(f.Text, "=") {
			list.Whole = false
			continue
		}
		list.Targets = append(list.Targets, readTarget(Flags, text[at[0]:at[1]], f.Span.Start+at[0]))
	}
	return list
}

func readTarget(syntax Syntax, text string, offset int) Target {
	if syntax == Flags && strings.Count(text, `"`)%2 == 1 || strings.Count(text, "'")%2 == 1 {
		text = text[:len(text)-1] // the quote closes a whole list of flags
	}
	t := Target{Span: lint.Span{Start: offset, End: offset + len(text)}}
	for _, m := range number.FindAllStringSubmatchIndex(text, -1) {
		t.Digits = append(t.Digits, lint.Span{Start: offset + m[0], End: offset + m[2]})
		t.Number, _ = strconv.Atoi(strings.ReplaceAll(text[m[0]:m[2]], ".", ""))
		t.Specific = t.Specific || m[3] > m[2]
	}
	switch cut := strings.LastIndex(text, "code"); {
	case syntax == CMake:
		t.Machine, t.PTX = !strings.HasSuffix(text, "-virtual"), !strings.HasSuffix(text, "-real")
	case syntax == Torch:
		t.Machine, t.PTX = true, strings.HasSuffix(text, "+PTX")
	case cut >= 0:
		t.Machine, t.PTX = strings.Contains(text[cut:], "sm_"), strings.Contains(text[cut:], "compute_")
	default: // -arch=sm_80 stands for both
		t.Machine, t.PTX = strings.Contains(text, "sm_"), true
	}
	return t
}

// Newest returns the target with the greatest number. There must be one.
func (l List) Newest() Target {
	return slices.MaxFunc(l.Targets, func(a, b Target) int { return a.Number - b.Number })
}

// HasPTX reports whether a target asks for PTX.
func (l List) HasPTX() bool {
	return slices.ContainsFunc(l.Targets, func(t Target) bool { return t.PTX })
}

// AddPTX returns the edit that asks for PTX of the newest target as well.
func (l List) AddPTX() lint.Edit {
	t := l.Newest()
	edit := lint.Edit{Doc: l.Doc, Span: lint.Span{Start: t.Span.End, End: t.Span.End}}
	n := strconv.Itoa(t.Number)
	switch l.Syntax {
	case CMake:
		edit.Span.Start -= len("-real")
	case Torch:
		edit.NewText = "+PTX"
	default:
		edit.NewText = " -gencode arch=compute_" + n + ",code=compute_" + n
		if !strings.Contains(l.Doc.Text[t.Span.Start:t.Span.End], "-gen") {
			edit.NewText = ",compute_" + n // after -code
		}
	}
	return edit
}

// Retarget returns the edits that make t name another architecture.
func (l List) Retarget(t Target, architecture int) (edits []lint.Edit) {
	text := strconv.Itoa(architecture)
	if l.Syntax == Torch {
		text = text[:len(text)-1] + "." + text[len(text)-1:]
	}
	for _, span := range t.Digits {
		edits = append(edits, lint.Edit{Doc: l.Doc, Span: span, NewText: text})
	}
	return edits
}

// Without returns the edits that take the unwanted targets out of the list, or
// that change them to the given architecture if none would be left.
func (l List) Without(unwanted func(Target) bool, otherwise int) (edits []lint.Edit) {
	first := slices.IndexFunc(l.Targets, func(t Target) bool { return !unwanted(t) })
	if first < 0 {
		first = len(l.Targets) - 1
		edits = l.Retarget(l.Targets[first], otherwise)
	}
	for i, t := range l.Targets {
		if !unwanted(t) || i == first {
			continue
		}
		// Remove a separator too: the following one for a leading entry, and otherwise the preceding one.
		var gap lint.Span
		if i < first {
			gap = lint.Span{Start: t.Span.End, End: l.Targets[i+1].Span.Start}
		} else {
			gap = lint.Span{Start: l.Targets[i-1].Span.End, End: t.Span.Start}
		}
		span := t.Span
		if strings.Trim(l.Doc.Text[gap.Start:gap.End], " \t\r\n\\;,\"") == "" {
			span = lint.Span{Start: min(span.Start, gap.Start), End: max(span.End, gap.End)}
		}
		edits = append(edits, lint.Edit{Doc: l.Doc, Span: span})
	}
	return edits
}
