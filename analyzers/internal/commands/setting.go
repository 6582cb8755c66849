package commands

import (
	"iter"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/nvcc"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var (
	// toolkitMention matches a module, an image or a folder that is named for its toolkit.
	toolkitMention = lazy.New(`(?i)(?:\bcuda(?:toolkit)?[/:-]v?|\\CUDA\\v)(\d{1,2}\.\d)`)
	// versionTest matches the ways in which a script adapts to its toolkit.
	versionTest = lazy.New(`(?i)VERSION_(LESS|GREATER)|(CUDA|NVCC)\w*_(VER|MAJOR)|list-gpu-(arch|code)|(command -v|` +
		`which) nvprof`)
	slurmModel = lazy.New(`(?i)(?:gpu:|--gpus(?:-per-node)?=|--constraint=)([a-z]\d{1,3}s?)\b`)
)

// A clue is a part of a script that shows what it runs on. Its span is empty if the configuration says so.
type clue struct {
	span lint.Span
}

func (c clue) relate(pass *lint.Pass, f *lint.Finding, message string) {
	if c.span != (lint.Span{}) {
		pass.Relate(f, c.span, message)
	}
}

// toolkitOf returns the one toolkit that s names, or else the configured one, or zero.
func toolkitOf(pass *lint.Pass, s *script.Script) (toolkit lint.Version, source clue) {
	if s.Quoted {
		return toolkit, source // a log may be from any machine
	}
	for _, m := range toolkitMention.FindAllStringSubmatchIndex(s.Doc.Text, -1) {
		_, commented := slices.BinarySearchFunc(s.Comments.Spans, m[0], func(comment lint.Span, at int) int {
			return max(comment.Start-at, 0) + min(comment.End-1-at, 0)
		})
		switch named, err := lint.ParseVersion(s.Doc.Text[m[2]:m[3]]); {
		case err != nil || commented:
		case toolkit.IsZero():
			toolkit, source = named, clue{lint.Span{Start: m[0], End: m[1]}}
		case named.Major != toolkit.Major:
			return lint.Version{}, clue{}
		}
	}
	if toolkit.IsZero() {
		return pass.Target.Toolkit, source
	}
	return toolkit, source
}

// oldestGPU returns the oldest architecture that s runs on or builds for, or else the oldest configured one, or 0.
func oldestGPU(pass *lint.Pass, s *script.Script) (oldest int, source clue) {
	for _, w := range s.Job {
		m := slurmModel.FindStringSubmatch(w.Text)
		if m != nil {
			capability, _ := catalog.CapabilityOf("NVIDIA " + strings.ToUpper(m[1]))
			if capability > 0 {
				return capability, clue{w.Span}
			}
		}
	}
	for _, list := range nvcc.Lists(s) {
		for _, t := range list.Targets {
			if oldest == 0 || t.Number < oldest {
				oldest, source = t.Number, clue{t.Span}
			}
		}
	}
	if oldest == 0 && len(pass.Target.Architectures) > 0 && !s.Quoted {
		return slices.Min(pass.Target.Architectures), clue{}
	}
	return oldest, source
}

// withExports yields each command of s, with the variables for GPU programs that those above it have exported.
// A script that does not run from top to bottom, such as a Makefile or a list of tasks, exports nothing.
func withExports(s *script.Script) iter.Seq2[*cmdline.Command, []cmdline.Assignment] {
	return func(yield func(*cmdline.Command, []cmdline.Assignment) bool) {
		var exported []cmdline.Assignment
		for _, cmd := range s.Commands {
			if !yield(cmd, exported) {
				return
			}
			if len(cmd.Words) > 0 && !cmd.Words[0].Is("export") && !cmd.Words[0].Is("setenv") {
				continue
			}
			for _, a := range cmd.Env {
				const most = 32
				had := slices.ContainsFunc(exported, func(e cmdline.Assignment) bool { return e.Name == a.Name })
				exported = slices.DeleteFunc(slices.Clone(exported), func(e cmdline.Assignment) bool {
					return e.Name == a.Name
				})
				if (a.Exported || had && a.Span != lint.Span{}) && steersGPU(a.Name) && cmd.Dialect != cmdline.Direct &&
					len(exported) < most {
					exported = append(exported, a)
				}
			}
		}
	}
}
