package profiler

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// logChannels gives ncu's names for the special values of nvprof's --log-file.
var logChannels = map[string]string{"%1": "stdout", "%2": "stderr"}

// counterOptions lists the options with which nvprof reads hardware counters.
var counterOptions = []string{
	"-m", "--metrics", "-e", "--events", "--analysis-metrics", "-a", "--source-level-analysis",
}

func readsCounters(o Option) bool { return slices.Contains(counterOptions, o.Name()) }

// CountsEvents reports whether nvprof is asked for hardware counters, and not for a trace.
func (inv *Invocation) CountsEvents() bool {
	_, queries := inv.Option("--query-metrics", "--query-events")
	return queries || slices.ContainsFunc(inv.Options, readsCounters)
}

func (t *translator) forNcu() {
	var lists []Option
	for i, o := range t.inv.Options {
		name := o.Name()
		if (name == "-m" || name == "--metrics") && t.choice(o) != "all" {
			lists = append(lists, o)
			continue
		}
		t.optionForNcu(o)
		// In nvprof these apply only to the counters after them.
		scopes := name == "--kernels" || name == "--devices"
		before, after := t.inv.Options[:i], t.inv.Options[i:]
		if scopes && slices.ContainsFunc(before, readsCounters) && slices.ContainsFunc(after, readsCounters) {
			t.out.Obstacle = "ncu applies one filter to all metrics, so each `" + name + "` needs a run of its own"
		}
	}
	t.joinMetrics(lists)

	collects := t.given["--metrics"]+t.given["--set"]+t.given["--section"]+t.given["--query-metrics"] != ""
	if !collects && !t.unknown {
		t.out.Obstacle = "none of its events or metrics has a known counterpart; `ncu --query-metrics` lists ncu's"
	}
}

// joinMetrics translates all lists of metrics into the one that ncu takes.
func (t *translator) joinMetrics(lists []Option) {
	for _, o := range lists {
		metrics, lost := TranslateMetrics(t.choice(o), t.architecture)
		t.out.Metrics = appendNew(t.out.Metrics, metrics)
		_, known := o.Value()
		if known {
			t.lose(lost...)
		}
	}
	for _, o := range lists {
		if len(t.out.Metrics) == 0 {
			t.omit(o)
		} else {
			t.write(o, "--metrics", strings.Join(t.out.Metrics, ","))
		}
	}
}

func (t *translator) optionForNcu(o Option) {
	value, _ := o.Value()
	switch name := o.Name(); name {
	case "-m", "--metrics", "--analysis-metrics":
		t.write(o, "--set", "full")
	case "-a", "--source-level-analysis":
		t.write(o, "--section", "SourceCounters")
	case "--query-metrics":
		t.write(o, name)
	case "--kernels":
		t.translateKernels(o)
	case "-o", "--export-profile":
		t.carry(o, "-o")
	case "-f", "--force-overwrite":
		t.carry(o, "-f")
	case "--csv", "--profile-from-start":
		t.carry(o, name)
	case "--devices":
		t.carryUnless(value == "all", o, t.omit)
	case "--replay-mode":
		t.carryUnless(value == "disabled", o, t.drop)
	case "--quiet":
		_, exported := t.inv.Option("-o", "--export-profile")
		_, logged := t.inv.Option("--log-file")
		t.carryUnless(!exported || logged, o, t.drop) // ncu takes it only with a report, and with no log
	case "--log-file":
		channel := logChannels[value]
		t.carryUnless(channel != "" && t.inv.Call.Dialect != cmdline.Cmd, o, func(o Option) {
			t.write(o, name, channel)
		})
	case "--demangling":
		t.writeIf(o, Off, "--print-kernel-base", "mangled")
	case "-s", "--print-summary", "--print-gpu-summary":
		t.write(o, "--print-summary", "per-kernel")
	case "--profile-child-processes":
		t.write(o, "--target-processes", "all")
	case "--print-gpu-trace", UnifiedMemory:
		t.omit(o)
	default:
		t.drop(o)
	}
}

// carryUnless keeps o as it is, unless ncu would refuse or misread it.
func (t *translator) carryUnless(differs bool, o Option, instead func(Option)) {
	if differs {
		instead(o)
	} else {
		t.carry(o, o.Name())
	}
}

// translateKernels makes ncu match a part of the kernel's name, as nvprof does. That takes "regex:".
func (t *translator) translateKernels(o Option) {
	value, known := o.Value()
	last := o[len(o)-1]
	start := strings.Index(t.inv.Call.Doc.Text[last.Span.Start:last.Span.End], value)
	parts := strings.Split(value, ":") // context, stream, name and invocation
	name, before := "--kernel-name", 0
	switch {
	case start < 0 || len(o) == 1:
		t.unknown = true
		return
	case len(parts) == 4:
		name, before = "--kernel-id", len(parts[0]+parts[1])+len("::")
	case len(parts) > 1 || !known:
		t.unknown = true
		return
	}
	if !t.claim(o, name, value) {
		return
	}
	t.edit(t.inv.Call.Replace(o[0], name))
	if len(parts) == 1 || parts[2] != "" {
		at := last.Span.Start + start + before
		t.edit(lint.Edit{Doc: t.inv.Call.Doc, Span: lint.Span{Start: at, End: at}, NewText: "regex:"})
	}
}

// TranslateMetrics returns ncu's metrics on an architecture for a list of nvprof's,
// and those that have no counterpart there. It keeps ncu's own.
func TranslateMetrics(list string, architecture int) (metrics, lost []string) {
	for metric := range strings.SplitSeq(list, ",") {
		successors := catalog.SuccessorsOf(metric, architecture)
		if strings.Contains(metric, "__") && cmdline.IsName(strings.ReplaceAll(metric, ".", "")) {
			successors = []string{metric}
		}
		if len(successors) == 0 {
			lost = append(lost, metric)
		}
		metrics = appendNew(metrics, successors)
	}
	return metrics, lost
}

// appendNew appends those of more that list lacks.
func appendNew(list, more []string) []string {
	for _, s := range more {
		if !slices.Contains(list, s) {
			list = append(list, s)
		}
	}
	return list
}
