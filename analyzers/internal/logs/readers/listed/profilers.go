package listed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/profiler"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/advice"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

var metricName = lazy.New(`\w+`)

// adviseUnknownMetric gives ncu's name for a metric of nvprof's, or says which GPUs changed one of ncu's own.
func adviseUnknownMetric(cx *record.Context, f *lint.Finding, m message) {
	name := metricName.FindString(strings.TrimPrefix(m.holes["metric"], "regex:"))
	f.Message = "ncu has no metric " + logtext.Clip(name) + " for this GPU"
	gpu, _ := advice.GPU(cx, f)
	successors := catalog.SuccessorsOf(name, gpu.Number)
	if len(successors) == 0 {
		advice.Lead(f, "%s", commands.DescribeMetricChanges([]string{name}))
		return
	}
	list := strings.Join(successors, ",")
	f.Message = fmt.Sprintf("%s is nvprof's name; in ncu use %s", name, logtext.Clip(list))
	f.Detail = markdown.Paragraphs("ncu has none of nvprof's metric names. `ncu --query-metrics` lists its own.",
		commands.DescribeMetricChanges(successors))
	translate := func(inv *profiler.Invocation) []lint.Edit {
		o, ok := inv.Option("--metrics")
		if !ok {
			return nil
		}
		old, known := o.Value()
		metrics, lost := profiler.TranslateMetrics(old, gpu.Number)
		now := strings.Join(metrics, ",")
		if known && lost == nil && now != old {
			return []lint.Edit{inv.SetValue(o, now)}
		}
		return nil
	}
	if !advice.EditRun(cx, f, advice.RunOf(cx, f, profiler.Ncu, ""), "Use ncu's names for the metrics", translate) {
		advice.Show(f, "Ask for it by ncu's name", "--metrics "+list)
	}
}

func adviseFullPath(cx *record.Context, f *lint.Finding, m message) {
	tool := cmp.Or(strings.Trim(m.holes["tool"], "' "), profiler.Nvprof)
	fullPath := func(cmd *cmdline.Command) []lint.Edit { return commands.FullPath(cmd, tool) }
	if !advice.OfferEdit(cx, f, "Give sudo the full path of "+tool, fullPath) {
		advice.Show(f, "Let your own shell find "+tool, record.Run{}.Command("sudo", commands.Located(tool)))
	}
}

// adviseRetiredTool translates the command of nvprof or cuda-memcheck.
func adviseRetiredTool(cx *record.Context, f *lint.Finding, m message) {
	tool := profiler.Nvprof
	if strings.Contains(strings.ToLower(m.nearby.Line), "memcheck") {
		tool = profiler.Memcheck
	}
	t := advice.RunOf(cx, f, tool, pidOf(m.nearby.Line))
	gpu, _ := advice.GPU(cx, f)
	if t.Quoted != nil {
		f.Detail += commands.DescribeLosses(t.Quoted.Translate(gpu.Number))
	}
	translate := func(cmd *cmdline.Command) []lint.Edit {
		inv, ok := profiler.ParseAs(cmd, t.Run.Tool)
		if ok && (len(t.Run.App) == 0 || t.StartedBy(cmd) != nil) {
			return inv.Translate(gpu.Number).Edits
		}
		return nil
	}
	switch {
	case advice.OfferEdit(cx, f, "Translate the "+t.Run.Tool+" command", translate):
	case t.Run.Tool == profiler.Memcheck:
		advice.Show(f, "Use its successor", t.Run.Command(profiler.Sanitizer))
	default:
		advice.Show(f, "For a timeline and a summary", t.Run.Command("nsys profile --stats=true"))
		advice.Show(f, "For a kernel's metrics", t.Run.Command("ncu --set full"))
	}
}

var listedKernel = lazy.New(`(?:^|[ >:])\d+\. ([^\s(]+)`)

// adviseNothingProfiled looks in the quoted command for the reason that a profile is empty.
func adviseNothingProfiled(cx *record.Context, f *lint.Finding, m message) {
	tool := profiler.Nvprof
	if strings.Contains(m.nearby.Line, "==WARNING==") {
		tool = profiler.Ncu
	} else if f.Rule.ID == "profile-empty" && !strings.Contains(m.nearby.Line, "profiled") {
		tool = profiler.Nsys
	}
	t := advice.RunOf(cx, f, tool, "")
	start, _ := t.Option(f, "--profile-from-start")
	capture, _ := t.Option(f, "--capture-range", "-c")
	filter, filtered := t.Option(f, "-k", "--kernel-name", "--kernel-regex")
	var available []string
	for _, line := range m.nearby.Below {
		name := listedKernel.FindStringSubmatch(line)
		if name != nil && m.nearby.Mentions("available kernels") {
			available = append(available, name[1])
		}
	}
	switch {
	case start == "off" || start == "no" || tool == profiler.Nsys && capture == "cudaProfilerApi":
		f.Message = "nothing was recorded: the command waits for cudaProfilerStart, which the program probably " +
			"never called"
		f.Detail = "Call `cudaProfilerStart()` (in PyTorch, `torch.cuda.profiler.start()`) " +
			"in the process that uses the GPU, or drop the option."
		advice.EditRun(cx, f, t, "Profile from the start", func(inv *profiler.Invocation) []lint.Edit {
			names := []string{"--profile-from-start", "--capture-range"}
			if tool == profiler.Nsys {
				names = append(names, "-c")
			}
			o, _ := inv.Option(names...)
			edits, _ := inv.Call.Remove(o)
			return edits
		})
	case filtered && slices.Contains(available, filter):
		f.Message = "no kernel was profiled in this run; the program launched " +
			logtext.Clip(strings.Join(available, ", "))
		f.Detail = advice.MayBeEdited("names one of them") +
			" Otherwise check its other filters, such as `--launch-skip`."
	case filtered && len(available) > 0:
		suggestKernel(cx, f, t, filter, available)
	case len(available) > 0:
		f.Message = "no kernel matched ncu's filter; the program launched " +
			logtext.Clip(strings.Join(available, ", "))
	}
}

func suggestKernel(cx *record.Context, f *lint.Finding, t advice.ToolRun, filter string, available []string) {
	plain := func(s string) string { return strings.ToLower(strings.ReplaceAll(logtext.Clip(s), "_", "")) }
	distance := func(name string) int {
		if strings.Contains(plain(name), plain(filter)) {
			return 0
		}
		return levenshtein.ComputeDistance(plain(filter), plain(name))
	}
	nearest := slices.MinFunc(available, func(a, b string) int { return distance(a) - distance(b) })
	f.Message = fmt.Sprintf("no kernel is named %s", logtext.Clip(filter))
	if distance(nearest) > len(filter)/2 || !cmdline.IsName(nearest) {
		return
	}
	f.Message += "; did you mean " + nearest + "?"
	f.Detail = "`--kernel-name` must match the whole name, case included, unless it starts with `regex:`."
	f.Remedy = "Pass " + markdown.Code(nearest) + ", or a pattern."
	advice.EditRun(cx, f, t, "Profile "+nearest, func(inv *profiler.Invocation) []lint.Edit {
		o, ok := inv.Option("-k", "--kernel-name")
		if ok {
			value, _ := o.Value()
			if value == filter {
				return []lint.Edit{inv.SetValue(o, nearest)}
			}
		}
		return nil
	})
}
