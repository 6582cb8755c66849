package commands

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/commands/profiler"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

//go:embed tool_retired.md
var toolRetiredPage string

var toolRetired = &lint.Rule{
	ID: "tool-retired", Category: lint.Command, Severity: lint.Warning, Page: toolRetiredPage,
}

// removedIn gives the first major release of CUDA that lacks each tool.
var removedIn = map[string]int{profiler.Nvprof: 13, profiler.Memcheck: 12}

// successorJobs says how each successor does the retired tool's job.
var successorJobs = map[string]string{
	profiler.Nsys:      "`nsys profile --stats=true` records a timeline and prints the same kind of summary.",
	profiler.Ncu:       "Nsight Compute reads the counters, and has its own names for the metrics.",
	profiler.Sanitizer: "Its successor runs the same checks, with nearly the same options.",
}

func checkRetiredTools(pass *lint.Pass, s *script.Script) {
	if !slices.ContainsFunc(s.Commands, IsSubject) {
		return
	}
	toolkit, toolkitClue := toolkitOf(pass, s)
	gpu, gpuClue := oldestGPU(pass, s)
	adapts := !s.Quoted && versionTest.MatchString(s.Doc.Text)
	for _, cmd := range s.Commands {
		inv, ok := profiler.Parse(cmd)
		if !ok || removedIn[inv.Tool] == 0 || len(inv.Call.Args) == 0 {
			continue
		}
		_, imports := inv.Option("-i", "--import-profile")
		if imports || cmd.Answered || adapts {
			continue
		}
		t, removed := inv.Translate(gpu), removedIn[inv.Tool]
		span := inv.Call.Program.Span
		var f *lint.Finding
		switch nvprof := inv.Tool == profiler.Nvprof; {
		case toolkit.Major >= removed:
			f = pass.Report(toolRetired, span, "CUDA %s has no %s; use %s", toolkit, inv.Tool, t.Tool)
			f.Detail = fmt.Sprintf("It was removed in CUDA %d.", removed)
			toolkitClue.relate(pass, f, "the toolkit")
		case nvprof && gpu >= 80:
			f = pass.Report(toolRetired, span, "nvprof cannot profile an sm_%d GPU; use %s", gpu, t.Tool)
			f.Detail = "It collects nothing from compute capability 8.0 on."
			gpuClue.relate(pass, f, "the GPU")
		case nvprof && gpu == 75 && inv.CountsEvents():
			f = pass.Report(toolRetired, span, "nvprof cannot read the counters of an sm_75 GPU; use %s", t.Tool)
			f.Detail = "On compute capability 7.5 it can only trace."
			gpuClue.relate(pass, f, "the GPU")
		default:
			pass.Explain(span, func() string {
				return fmt.Sprintf("**%s**\n\nCUDA %d and later have no %[1]s. There, use `%[3]s`.",
					inv.Tool, removed, t.Tool)
			})
			continue
		}
		f.Deprecated, f.Remedy = true, successorJobs[t.Tool]
		f.Detail += DescribeLosses(t)
		if t.Edits != nil {
			offer(f, lint.Review, "Translate the command to "+t.Tool, t.Edits...)
		}
	}
}

// DescribeLosses returns Markdown, to follow a sentence, on how a translation differs from the command.
func DescribeLosses(t profiler.Translation) (text string) {
	if t.Obstacle != "" {
		return " The command has no translation: " + t.Obstacle + "."
	}
	if len(t.Dropped) > 0 {
		text += " The translation leaves out " + markdown.Code(strings.Join(t.Dropped, " ")) + "."
	}
	if len(t.Then) > 0 {
		text += fmt.Sprintf(" Afterwards, run `nsys stats --report %s` on the report.", strings.Join(t.Then, ","))
	}
	changes := DescribeMetricChanges(t.Metrics)
	if changes != "" {
		text += "\n\n" + changes
	}
	return text
}

// DescribeMetricChanges returns sentences of Markdown on the GPUs that rename or lack any of ncu's metrics.
func DescribeMetricChanges(metrics []string) string {
	var sentences []string
	for _, metric := range metrics {
		for _, change := range catalog.ChangesTo(metric) {
			var gpus []string
			for _, number := range change.On {
				gpus = append(gpus, fmt.Sprintf("sm_%d", number))
			}
			fate := "does not exist"
			now := change.Apply(metric)
			if now != "" {
				fate = "is `" + now + "`"
			}
			sentences = append(sentences, fmt.Sprintf("On %s, `%s` %s.", inWords(gpus), metric, fate))
		}
	}
	return strings.Join(sentences, " ")
}
