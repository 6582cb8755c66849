// Package profiler reads and edits the command lines of the tools that run an
// application: nvprof, nsys, ncu, compute-sanitizer and cuda-memcheck.
//
// Each takes options up to the first word that is none, and hands the rest to
// the application. Where an opaque word or an unknown option hides that point,
// the application is unknown and nothing is called misplaced.
package profiler

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// The option that configures unified-memory profiling, and its two values.
const (
	UnifiedMemory = "--unified-memory-profiling"
	Off           = "off"
	PerProcess    = "per-process-device"
)

// The tools.
const (
	Nvprof    = "nvprof"
	Nsys      = "nsys"
	Ncu       = "ncu"
	Sanitizer = "compute-sanitizer"
	Memcheck  = "cuda-memcheck"
)

// An Invocation is one run of a tool. Its Args leave out nsys's subcommand.
type Invocation struct {
	Call cmdline.Call
	Tool string
	// Options holds the options that are known to reach the tool.
	Options []Option
	// App holds the application and its arguments. It is empty if they are unknown.
	App []cmdline.Word
}

// An Option is an option's name, and its value if that is a word of its own.
type Option []cmdline.Word

// Name returns the option's name, without any "=value".
func (o Option) Name() string {
	name, _, _ := strings.Cut(o[0].Text, "=")
	return name
}

// Value returns the option's value, and false if it is opaque.
func (o Option) Value() (string, bool) {
	if len(o) > 1 {
		return o[1].Text, !o[1].Opaque
	}
	_, value, _ := strings.Cut(o[0].Text, "=")
	return value, !o[0].Opaque
}

// LacksValue reports whether an option takes a value, but no word follows to be one.
func (inv *Invocation) LacksValue(o Option) bool {
	return options[inv.Tool][o.Name()].valued && len(o) == 1 && o.Name() == o[0].Text
}

// TookApplication reports whether the word that is read as the option's value
// looks like a program, so that the value itself must have been left out.
func (o Option) TookApplication() bool {
	return len(o) > 1 && (strings.ContainsAny(o[1].Text, `./\`) || cmdline.IsInterpreter(o[1].Text))
}

// Parse returns the run of a tool in cmd.
func Parse(cmd *cmdline.Command) (*Invocation, bool) {
	for _, tool := range []string{Nvprof, Nsys, Ncu, Sanitizer, Memcheck} {
		inv, ok := ParseAs(cmd, tool)
		if ok {
			return inv, true
		}
	}
	return nil, false
}

// ParseAs returns the run of the given tool in cmd.
func ParseAs(cmd *cmdline.Command, tool string) (*Invocation, bool) {
	call, ok := cmd.Find(tool)
	if !ok {
		return nil, false
	}
	inv := &Invocation{Call: call, Tool: tool}
	if tool == Nsys {
		if len(call.Args) == 0 || !call.Args[0].Is("profile") && !call.Args[0].Is("launch") {
			return inv, true
		}
		inv.Call.Args = call.Args[1:]
	}
	for args := inv.Call.Args; len(args) > 0; {
		switch first := args[0]; {
		case first.Is("--"):
			inv.App = args[1:]
			return inv, true
		case !strings.HasPrefix(first.Text, "-"):
			if !first.Opaque || isPath(first) {
				inv.App = args
			}
			return inv, true
		}
		option, known := inv.nextOption(args)
		if !known {
			break
		}
		inv.Options, args = append(inv.Options, option), args[len(option):]
	}
	return inv, true
}

// isPath reports whether an opaque word is a path, and so cannot expand to options.
func isPath(w cmdline.Word) bool {
	return w.Pipeline == nil && (w.Program() != "" || strings.HasPrefix(w.Text, "./") || strings.HasPrefix(w.Text, "/"))
}

func (inv *Invocation) nextOption(args []cmdline.Word) (option Option, known bool) {
	option = Option(args[:1])
	spec, known := options[inv.Tool][option.Name()]
	if spec.valued && option.Name() == args[0].Text && len(args) > 1 && !strings.HasPrefix(args[1].Text, "--") {
		option = Option(args[:2])
	}
	return option, known || option.Name() != args[0].Text // with "=", it is one word whatever it means
}

// Option returns the last option that has one of the names.
func (inv *Invocation) Option(names ...string) (Option, bool) {
	for _, o := range slices.Backward(inv.Options) {
		if slices.Contains(names, o.Name()) {
			return o, true
		}
	}
	return nil, false
}

// optionsEnd returns the word before which a last option can go.
func (inv *Invocation) optionsEnd() cmdline.Word {
	return inv.Call.Args[min(len(slices.Concat(inv.Options...)), len(inv.Call.Args)-1)]
}

// AddOptions returns the edit that puts plain words before the application, which must be known.
func (inv *Invocation) AddOptions(plain ...string) lint.Edit {
	return inv.Call.InsertBefore(inv.optionsEnd(), plain...)
}

// SetValue returns the edit that gives an option a plain value.
func (inv *Invocation) SetValue(o Option, value string) lint.Edit {
	switch {
	case len(o) == 1 && inv.Tool != Nvprof && o.Name() != o[0].Text:
		return inv.Call.Replace(o[0], o.Name()+"="+value)
	case len(o) == 1:
		return inv.Call.Replace(o[0], o.Name(), value)
	case o.Name() == UnifiedMemory && o.TookApplication():
		return inv.Call.InsertBefore(o[1], value)
	}
	return inv.Call.Replace(o[1], value)
}

// UnifiedMemoryOff reports whether nvprof is told not to profile unified memory.
func (inv *Invocation) UnifiedMemoryOff() bool {
	return slices.ContainsFunc(inv.Options, func(o Option) bool {
		return len(o) > 1 && o[0].Is(UnifiedMemory) && o[1].Is(Off)
	})
}

// TurnOffUnifiedMemory returns the edits that tell nvprof not to profile unified
// memory. It returns none if the command may do so already, or cannot be edited.
func (inv *Invocation) TurnOffUnifiedMemory() []lint.Edit {
	named := func(o Option) bool { return o.Name() == UnifiedMemory }
	if len(inv.App) == 0 || inv.UnifiedMemoryOff() {
		return nil
	}
	i := slices.IndexFunc(inv.Options, named)
	if i >= 0 {
		_, known := inv.Options[i].Value()
		if !known {
			return nil
		}
		return []lint.Edit{inv.SetValue(inv.Options[i], Off)}
	}
	stray := slices.DeleteFunc(inv.Misplaced(Certain), func(o Option) bool { return !named(o) })
	removals, _ := inv.Call.Remove(slices.Concat(stray...))
	return append([]lint.Edit{inv.AddOptions(UnifiedMemory, Off)}, removals...)
}
