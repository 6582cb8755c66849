package commands

import (
	_ "embed"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/profiler"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

//go:embed sanitizer_caching_allocator.md
var sanitizerCachingAllocatorPage string

var sanitizerCachingAllocator = &lint.Rule{
	ID: "sanitizer-caching-allocator", Category: lint.Command, Severity: lint.Warning,
	Page: sanitizerCachingAllocatorPage,
}

const noCaching = "PYTORCH_NO_CUDA_MEMORY_CACHING"

var importsTorch = lazy.New(`(?m)^\s*(import|from) torch\b`)

func checkCachingAllocator(pass *lint.Pass, s *script.Script) {
	if slices.ContainsFunc(s.Commands, func(cmd *cmdline.Command) bool {
		_, set := lastAssignment(cmd.Assignments(), noCaching)
		return set
	}) {
		return
	}
	for _, cmd := range s.Commands {
		inv, ok := profiler.Parse(cmd)
		if !ok || inv.Tool != profiler.Sanitizer && inv.Tool != profiler.Memcheck || len(inv.App) == 0 {
			continue
		}
		o, ok := inv.Option("--tool")
		if ok {
			tool, _ := o.Value()
			if tool != "memcheck" && tool != "initcheck" {
				continue
			}
		}
		if !usesTorch(pass, inv.App) {
			continue
		}
		f := pass.Report(sanitizerCachingAllocator, inv.Call.Program.Span,
			"PyTorch's caching allocator hides overruns from %s", inv.Tool)
		f.Detail = "An access past the end of a tensor usually stays inside one of the allocator's large blocks, " +
			"where it looks valid."
		if s.Quoted {
			f.Severity = lint.Info // it may have been exported earlier in the session
		}
		if cmd.Dialect == cmdline.POSIX {
			offer(f, lint.Review, "Turn off the caching allocator", cmd.InsertBefore(cmd.Words[0], noCaching+"=1"))
		}
	}
}

// usesTorch reports whether app is a Python program that is known to use PyTorch.
func usesTorch(pass *lint.Pass, app []cmdline.Word) bool {
	program := app[0].Program()
	if program == "torchrun" {
		return true
	}
	return (strings.HasPrefix(program, "python") || program == "pytest") &&
		slices.ContainsFunc(app[1:], func(w cmdline.Word) bool {
			if strings.Contains(w.Text, "torch") || w.Opaque || !strings.HasSuffix(w.Text, ".py") ||
				pass.Doc.Path == "" ||
				!filepath.IsLocal(w.Text) {
				return strings.Contains(w.Text, "torch")
			}
			// A missing file imports nothing.
			text, _ := pass.Files.ReadFile(filepath.Join(filepath.Dir(pass.Doc.Path), w.Text))
			return importsTorch.MatchString(text) && !strings.Contains(text, noCaching)
		})
}
