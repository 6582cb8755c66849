package commands

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

//go:embed visible_devices_count.md
var visibleDevicesCountPage string

var visibleDevicesCount = &lint.Rule{
	ID: "visible-devices-count", Category: lint.Command, Severity: lint.Warning, Page: visibleDevicesCountPage,
}

var (
	slurmGPUs = lazy.New(`^(?:--gres[= ]gpu|--gpus(?:-per-node)?|-G)(?:[=: ][A-Za-z][\w.-]*)?[=: ](\d+)$`)
	processes = lazy.New(`^--nproc[_-]per[_-]node[= ](.+)$`)
)

func checkDeviceCounts(pass *lint.Pass, s *script.Script) {
	requested, request := findOption(s.Job, slurmGPUs)
	for cmd, a := range deviceLists(s) {
		n, err := strconv.Atoi(a.Value.Text)
		literal := err == nil && !a.Value.Opaque && n > 0
		launched, launch := findOption(cmd.Words, processes)

		var f *lint.Finding
		switch {
		case isGPUCount(a.Value):
			f = pass.Report(visibleDevicesCount, a.Span,
				"%s gets the number of GPUs, but takes their indexes, which start at 0", visibleDevices)
			f.Detail = "With N GPUs the indexes are 0 to N-1, so the value N hides them all."
			f.Fixes = []lint.Fix{{
				Title: "Or list the indexes of N GPUs", Level: lint.Shown,
				Text: visibleDevices + `=$(seq -s, 0 $((N - 1)))`,
			}}
			continue
		case literal && requested == a.Value.Text:
			f = pass.Report(visibleDevicesCount, a.Span,
				"%s=%d selects the one GPU with index %[2]d, but is probably meant as a count", visibleDevices, n)
			f.Detail = "It equals the number of GPUs that the job asks for. As an index, it names a GPU that the job " +
				"may not have been given. Slurm sets the variable itself."
			pass.Relate(f, request, "the job asks for its GPUs here")
		case literal && n > 1 && launched == a.Value.Text:
			f = pass.Report(visibleDevicesCount, a.Span, "%s=%d selects one GPU, but %[2]d processes are started",
				visibleDevices, n)
			f.Detail = fmt.Sprintf("The value is probably meant as a count. "+
				"Every process sees only the GPU with index %d, if there is one.", n)
			pass.Relate(f, launch, "the number of processes is set here")
		default:
			continue
		}
		list, ok := indexRange(0, n-1)
		if ok {
			offer(f, lint.Review, "Write "+list, cmd.Assign(a, list))
		}
	}
}

// findOption returns the value that pattern captures from one word or two, and their place.
func findOption(words []cmdline.Word, pattern *lazy.Regexp) (string, lint.Span) {
	for i := range words {
		for _, option := range [][]cmdline.Word{words[i : i+1], words[i:min(i+2, len(words))]} {
			m := pattern.FindStringSubmatch(strings.Join(cmdline.Texts(option), " "))
			if m != nil {
				return m[1], cmdline.SpanOf(option...)
			}
		}
	}
	return "", lint.Span{}
}

// isGPUCount reports whether w is Slurm's count of GPUs, or that of the lines in "nvidia-smi -L".
func isGPUCount(w cmdline.Word) bool {
	if w.Variable == "SLURM_GPUS_ON_NODE" {
		return true
	}
	if len(w.Pipeline) != 2 {
		return false
	}
	list, listed := w.Pipeline[0].Find("nvidia-smi")
	count, counted := w.Pipeline[1].Find("wc")
	onePerLine := func(w cmdline.Word) bool {
		return w.Is("-L") || w.Is("--list-gpus") || strings.HasPrefix(w.Text, "--query-gpu")
	}
	return listed && counted && slices.ContainsFunc(list.Args, onePerLine) && len(count.Args) == 1 &&
		count.Args[0].Is("-l")
}

// indexRange lists the indexes from first to last, unless no machine has so many GPUs.
func indexRange(first, last int) (string, bool) {
	const mostGPUs = 64
	if first > last || last >= mostGPUs {
		return "", false
	}
	var indexes []string
	for i := first; i <= last; i++ {
		indexes = append(indexes, strconv.Itoa(i))
	}
	return strings.Join(indexes, ","), true
}
