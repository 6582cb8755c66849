// Package nvcc reads how a script compiles CUDA: nvcc's flags, wherever
// variables hold them, and the lists of architectures that build systems take.
//
// A flag that comes through a variable with more than one assignment may or may
// not reach the compiler, and is marked so. The package judges nothing.
package nvcc

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/internal/nvccflag"
)

// maxFlags bounds the flags of one command, and maxDepth the variables that one comes through.
const maxFlags, maxDepth = 1000, 4

// A Flag is an argument of nvcc.
type Flag struct {
	cmdline.Word
	// Doubtful is true if the script may not always pass it.
	Doubtful bool
}

// A Build is one run of nvcc.
type Build struct {
	Call  cmdline.Call
	Flags []Flag
	// Partial is true if an unknown word may hold more flags.
	Partial bool
}

var (
	field     = lazy.New(`[^\s\\"';]+`)
	reference = lazy.New(`^\$[({]?(\w+)[)}]?$|^%(\w+)%$`)
)

// Builds returns the runs of nvcc in s.
func Builds(s *script.Script) (all []*Build) {
	var assigned map[string][]cmdline.Assignment
	for _, cmd := range s.Commands {
		call, ok := cmd.Find("nvcc")
		inner := cmd.Innermost()
		if !ok && inner.Program.Variable == "NVCC" {
			call, ok = inner, true
		}
		if !ok {
			continue
		}
		if assigned == nil {
			assigned = assignments(s)
		}
		b := &Build{Call: call}
		for _, w := range call.Args {
			b.expand(Flag{Word: w}, assigned, 0)
		}
		_, ok = b.Flag(nvccflag.OptionsFile)
		if ok {
			b.Partial = true
		}
		all = append(all, b)
	}
	return all
}

func assignments(s *script.Script) map[string][]cmdline.Assignment {
	all := map[string][]cmdline.Assignment{}
	for _, cmd := range s.Commands {
		for _, a := range cmd.Env {
			all[a.Name] = append(all[a.Name], a)
		}
	}
	return all
}

// expand adds a flag, or those that its variable holds.
func (b *Build) expand(f Flag, assigned map[string][]cmdline.Assignment, depth int) {
	values := assigned[f.Variable]
	if f.Variable == "" || len(values) == 0 || depth == maxDepth || len(b.Flags) > maxFlags {
		// These unknown words hide no flags: Make's $^ and the like, an option's value, and a path.
		isFile := f.Text == script.Unknown || strings.HasPrefix(f.Text, "-") || strings.Contains(f.Text, ".")
		b.Partial = b.Partial || f.Opaque && !isFile
		b.Flags = append(b.Flags, f)
		return
	}
	for _, a := range values {
		text := b.Call.Doc.Text[a.Value.Span.Start:a.Value.Span.End]
		b.Partial = b.Partial || a.Span == lint.Span{} || a.Value.Pipeline != nil
		for _, at := range field.FindAllStringIndex(text, maxFlags) {
			w := cmdline.Word{
				Span: lint.Span{Start: a.Value.Span.Start + at[0], End: a.Value.Span.Start + at[1]},
				Text: text[at[0]:at[1]],
			}
			w.Opaque = strings.ContainsAny(w.Text, "$%`")
			m := reference.FindStringSubmatch(w.Text)
			if m != nil {
				w.Variable = m[1] + m[2]
			}
			if w.Variable != a.Name && len(b.Flags) <= maxFlags {
				b.expand(Flag{w, f.Doubtful || len(values) > 1 || a.Appends}, assigned, depth+1)
			}
		}
	}
}

// options yields the options that b's flags spell, each with the index of its first flag.
func (b *Build) options() iter.Seq2[int, nvccflag.Option] {
	args := make([]string, len(b.Flags))
	for i, f := range b.Flags {
		args[i] = f.Text
	}
	return nvccflag.All(args)
}

// Flag returns the first flag that spells one of the options.
func (b *Build) Flag(names ...nvccflag.Name) (Flag, bool) {
	for i, option := range b.options() {
		if slices.Contains(names, option.Name) {
			return b.Flags[i], true
		}
	}
	return Flag{}, false
}

// Debug returns the flag that turns off the optimisation of device code.
func (b *Build) Debug() (Flag, bool) {
	f, ok := b.Flag(nvccflag.DeviceDebug)
	_, optimised := b.Flag(nvccflag.DeviceOpt)
	return f, ok && !optimised
}

// LacksLines reports whether b is known to compile CUDA source without line information.
func (b *Build) LacksLines() bool {
	_, has := b.Flag(nvccflag.LineInfo, nvccflag.DeviceDebug)
	return !has && !b.Partial && slices.ContainsFunc(b.Flags, func(f Flag) bool {
		return strings.HasSuffix(f.Text, ".cu")
	})
}

// AddLines returns the edit that makes b record line information. There must be a flag.
func (b *Build) AddLines() lint.Edit { return b.Call.InsertBefore(b.Call.Args[0], "-lineinfo") }

// Makes reports whether b writes the program at a path.
func (b *Build) Makes(program string) bool {
	output := "a.out"
	for _, option := range b.options() {
		if option.Name == nvccflag.Output {
			output = option.Value
		}
	}
	name := func(file string) string {
		return strings.TrimSuffix(path.Clean(strings.ReplaceAll(file, `\`, "/")), ".exe")
	}
	_, unlinked := b.Flag(nvccflag.Compile, nvccflag.DeviceCompile, nvccflag.PTX, nvccflag.Cubin, nvccflag.Version)
	return !unlinked && name(output) == name(program) && !strings.Contains(output, script.Unknown)
}

// MakerOf returns the build of the program that cmd runs: the last one above cmd, or else the only one.
func MakerOf(builds []*Build, cmd *cmdline.Command, program string) (maker *Build) {
	makers := slices.DeleteFunc(slices.Clone(builds), func(b *Build) bool { return !b.Makes(program) })
	for _, b := range makers {
		// Make's recipes have no order.
		if b.Call.Span().Start < cmd.Span().Start ||
			len(makers) == 1 && b.Call.Escape != nil && b.Call.Escape("$") != "$" {
			maker = b
		}
	}
	return maker
}
