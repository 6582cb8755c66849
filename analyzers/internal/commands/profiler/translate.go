package profiler

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Translation is a retired tool's command, as its successor takes it.
type Translation struct {
	// Tool is the successor.
	Tool string
	// Edits is nil if a part of the command is unknown, or if there is an Obstacle.
	Edits []lint.Edit
	// Obstacle says in a clause why no one command of the successor does the same.
	Obstacle string
	// Dropped names the options and metrics that are left out, and Then the nsys reports that replace others.
	Dropped, Then []string
	// Metrics holds the metrics that ncu is asked for.
	Metrics []string
}

var plainFolder = lazy.New(`^[\w./-]*/bin/$`)

// Translate returns the command of nvprof or cuda-memcheck for today's tools,
// on a GPU of the given architecture, which is 0 if it is unknown.
func (inv *Invocation) Translate(architecture int) Translation {
	t := &translator{inv: inv, architecture: architecture, given: map[string]string{}}
	t.unknown = len(inv.App) == 0
	program, translate := []string{Nsys, "profile", "--stats=true"}, t.forNsys
	switch {
	case inv.Tool == Memcheck:
		program, translate = []string{Sanitizer}, t.forSanitizer
	case inv.CountsEvents():
		program, translate = []string{Ncu}, t.forNcu
	}
	t.out.Tool = program[0]
	folder := strings.TrimSuffix(inv.Call.Program.Text, inv.Tool)
	if plainFolder.MatchString(folder) {
		program[0] = folder + program[0] // a toolkit keeps them side by side
	}
	translate()

	slices.SortFunc(t.removed, func(a, b cmdline.Word) int { return a.Span.Start - b.Span.Start })
	removals, ok := inv.Call.Remove(t.removed)
	t.edit(removals...)
	if !ok || t.unknown || t.out.Obstacle != "" {
		t.out.Edits = nil
		return t.out
	}
	t.replaceProgram(program)
	return t.out
}

// replaceProgram writes the successor's name and first arguments. In JSON those go with the other
// arguments, as a task keeps its program apart.
func (t *translator) replaceProgram(words []string) {
	if !t.inv.Call.Program.Listed || len(words) == 1 {
		t.out.Edits = slices.Insert(t.out.Edits, 0, t.inv.Call.Replace(t.inv.Call.Program, words...))
		return
	}
	first := t.inv.Call.InsertBefore(t.inv.Call.Args[0], words[1:]...)
	at := first.Span.Start
	i := slices.IndexFunc(t.out.Edits, func(e lint.Edit) bool { return e.Span.Start <= at && at < e.Span.End })
	if i < 0 {
		t.edit(first)
	} else {
		t.out.Edits[i].NewText = first.NewText + t.out.Edits[i].NewText
	}
	t.out.Edits = slices.Insert(t.out.Edits, 0, t.inv.Call.Replace(t.inv.Call.Program, words[0]))
}

type translator struct {
	inv          *Invocation
	architecture int
	out          Translation
	// given holds the value of each of the successor's options so far, as it takes each only once.
	given   map[string]string
	removed []cmdline.Word
	// unknown is true if a part of the command that matters could not be read.
	unknown bool
}

func (t *translator) edit(edits ...lint.Edit) { t.out.Edits = append(t.out.Edits, edits...) }

// omit removes an option that asks for what the successor does anyway.
func (t *translator) omit(o Option) { t.removed = append(t.removed, o...) }

// drop removes an option, and records the loss.
func (t *translator) drop(o Option) {
	t.lose(o.Name())
	t.omit(o)
}

func (t *translator) lose(names ...string) {
	for _, name := range names {
		if !slices.Contains(t.out.Dropped, name) {
			t.out.Dropped = append(t.out.Dropped, name)
		}
	}
}

// claim reserves the successor's option of that name for o, and reports whether it was free.
// If o only repeats it, o is removed.
func (t *translator) claim(o Option, name, value string) bool {
	earlier, repeated := t.given[name]
	if !repeated {
		t.given[name] = value
		return true
	}
	if earlier != value {
		t.out.Obstacle = t.out.Tool + " takes `" + name + "` only once, so each value needs a run of its own"
	}
	t.omit(o)
	return false
}

// write puts plain words, which start with one of the successor's options, in the place of o.
func (t *translator) write(o Option, plain ...string) {
	name, _, _ := strings.Cut(plain[0], "=")
	if t.claim(o, name, strings.Join(plain, " ")) {
		t.edit(t.inv.Call.Replace(o[0], plain...))
		t.omit(o[1:])
	}
}

// carry gives o the successor's name for it, and leaves its value as it is written.
func (t *translator) carry(o Option, name string) {
	value, _ := o.Value()
	switch {
	case !t.claim(o, name, value) || name == o.Name():
	case o.Name() == o[0].Text:
		t.edit(t.inv.Call.Replace(o[0], name))
	default:
		t.unknown = true // joined by "=", which the retired tools do not document
	}
}

// choice returns the value of an option whose translation depends on it.
func (t *translator) choice(o Option) string {
	value, known := o.Value()
	t.unknown = t.unknown || !known
	return value
}

// nsysTraces gives what nsys must trace to do the job of each option, unless that is off.
var nsysTraces = map[string]string{
	"--trace": "cuda", "--annotate-mpi": "mpi", "--cpu-thread-tracing": "osrt",
	"--openacc-profiling": "openacc", "--openmp-profiling": "openmp",
}

// nsysReports gives the report of "nsys stats" that prints what each option does.
var nsysReports = map[string]string{
	"--print-gpu-trace": "cuda_gpu_trace", "--print-api-trace": "cuda_api_trace",
	"--print-openacc-summary": "openacc_sum", "--print-openmp-summary": "openmp_sum",
}

func (t *translator) forNsys() {
	traces := []string{"cuda", "nvtx"}
	var tracing []Option
	for _, o := range t.inv.Options {
		trace := nsysTraces[o.Name()]
		switch {
		case trace == "":
			t.optionForNsys(o)
		case t.choice(o) == Off:
			t.omit(o)
		default:
			tracing = append(tracing, o)
			if !slices.Contains(traces, trace) {
				traces = append(traces, trace)
			}
		}
	}
	for _, o := range tracing {
		t.write(o, "--trace="+strings.Join(traces, ","))
	}
}

func (t *translator) optionForNsys(o Option) {
	switch name := o.Name(); name {
	case "-o", "--export-profile":
		t.carry(o, "-o")
	case "-t", "--timeout":
		t.carry(o, "--duration")
	case "-f", "--force-overwrite":
		t.write(o, "--force-overwrite=true")
	case "--profile-from-start":
		// By default nsys would end the program at the first cudaProfilerStop.
		t.writeIf(o, Off, "--capture-range=cudaProfilerApi", "--capture-range-end=repeat")
	case UnifiedMemory:
		t.writeIf(o, PerProcess, "--cuda-um-cpu-page-faults=true", "--cuda-um-gpu-page-faults=true")
	case "--track-memory-allocations":
		t.writeIf(o, "on", "--cuda-memory-usage=true")
	case "--cpu-profiling":
		t.writeIf(o, Off, "--sample=none")
	case "-s", "--print-summary", "--print-gpu-summary", "--print-api-summary", "--profile-child-processes":
		t.omit(o)
	default:
		if report, ok := nsysReports[name]; ok {
			t.out.Then = append(t.out.Then, report)
			t.omit(o)
		} else {
			t.drop(o)
		}
	}
}

// writeIf translates an option with one value that matters. Its other value is the successor's default.
func (t *translator) writeIf(o Option, value string, plain ...string) {
	if t.choice(o) == value {
		t.write(o, plain...)
	} else {
		t.omit(o)
	}
}

func (t *translator) forSanitizer() {
	for _, o := range t.inv.Options {
		switch name := o.Name(); name {
		case "--filter":
			t.edit(t.inv.Call.Replace(o[0], "--kernel-name")) // which takes the same keys, and may be repeated
			t.unknown = t.unknown || len(o) == 1
		case "--binary-patching", "--check-deprecated-instr", "--flush-to-disk":
			t.drop(o)
		case "--track-unused-memory", "--force-blocking-launches":
			t.writeIf(o, "yes", name) // these no longer take a value
		default:
			t.carry(o, name)
		}
	}
}
