// Package run records the line with which nvprof, ncu or a sanitizer starts a run.
package run

import (
	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
)

var (
	phrases = []string{
		"nvprof is profiling process", "connected to process", "= compute-sanitizer", "= cuda-memcheck",
	}
	runStart = lazy.New(`==\d+== (NVPROF) is profiling process (\d+), command: (.+)|` +
		`==(PROF)== Connected to process (\d+)(?: \((.+)\))?|^=+ (COMPUTE-SANITIZER|CUDA-MEMCHECK)()()$`)
	toolNames = map[string]string{
		"NVPROF": "nvprof", "PROF": "ncu", "COMPUTE-SANITIZER": "compute-sanitizer", "CUDA-MEMCHECK": "cuda-memcheck",
	}
)

// Reader reads the line with which a tool starts a run.
var Reader = scan.Reader{Phrases: phrases, Read: read}

func read(s *scan.Scanner, line logtext.Line) bool {
	m := runStart.FindStringSubmatch(line.S)
	if m == nil {
		return false
	}
	for m = m[1:]; m[0] == ""; {
		m = m[3:]
	}
	s.Record.Reports++
	s.ForgetShapes() // the same message about another application is another fault
	if s.Record.HasRoom(len(s.Record.Runs), record.MaxEntries, "runs are told apart") {
		s.Record.Runs = append(s.Record.Runs, record.Run{
			Span: line.Whole(), Tool: toolNames[m[0]], PID: m[1],
			App: cmdline.SplitEcho(m[2]), Windows: cmdline.LooksWindows(m[2]),
		})
	}
	return true
}
