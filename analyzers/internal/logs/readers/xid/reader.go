// Package xid reads the Xid errors that NVIDIA's driver writes to the kernel's log.
package xid

import (
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

var (
	xidLine    = lazy.New(`NVRM: Xid \(([^)]*)\):? (\d+)`)
	xidProcess = lazy.New(`name=([^,]+),`)
	xidAddress = lazy.New(`faulted @ (0x[0-9a-f_]+)`)

	culprits = map[catalog.Culprit]struct{ gist, advice string }{
		catalog.XidProgram: {"usually a bug in the application, not the hardware",
			"Run the application under `compute-sanitizer`. Suspect the driver or the hardware only if different " +
				"programs give it, or it stays with one GPU."},
		catalog.XidHardware: {"this points to the hardware, not the program",
			"Take the GPU out of service, and test it with `dcgmi diag -r 3`. If it recurs, " +
				"send the output of `nvidia-bug-report.sh` to the vendor."},
		catalog.XidDriver: {"this points to the driver or its firmware, or else the hardware",
			"Try another driver version, and undo any overclocking. If it recurs, report it with the output of " +
				"`nvidia-bug-report.sh`."},
		catalog.XidAftermath: {"this is no fault in itself", ""},
	}
)

// Reader reads the driver's Xid lines.
var Reader = scan.Reader{Phrases: []string{"nvrm: xid"}, Read: read}

func read(s *scan.Scanner, line logtext.Line) bool {
	m := xidLine.FindStringSubmatchIndex(line.S)
	if m == nil {
		return false
	}
	gpu, digits := line.S[m[2]:m[3]], line.S[m[4]:m[5]]
	// Each line of syslog has the same origin, and dmesg's time is none.
	c := s.Fault(rules.XidLogged, gpu+" "+digits, "", line.Span(m[0], m[1]))
	if c == nil {
		return true
	}
	number, _ := strconv.Atoi(digits)
	xid, ok := catalog.XidOf(number)
	if !ok {
		c.Say("the driver logged Xid %s for a GPU; NVIDIA's Xid catalog says what it means", logtext.Clip(digits))
		return true
	}
	culprit := culprits[xid.Culprit]
	c.Say("Xid %d: %s; %s", number, xid.Meaning, culprit.gist)
	facts := "The GPU is " + markdown.Code(gpu) + "."
	process := xidProcess.FindStringSubmatch(line.S)
	if process != nil && !strings.Contains(process[1], "unknown") {
		facts += " The process was " + markdown.Code(process[1]) + "."
	}
	address := xidAddress.FindStringSubmatch(line.S)
	if address != nil && strings.Trim(address[1], "0x_") == "" {
		facts += " The address is 0, so the pointer was null."
	}
	c.Explain("%s", facts)
	c.Advise(strings.TrimSpace(xid.Advice + " " + culprit.advice))
	switch {
	case xid.Culprit == catalog.XidAftermath:
		c.Severity, c.Role = lint.Info, record.Vague
	case number == 43:
		c.Role = record.Fault | record.Symptom
	case number == 63 || number == 92 || number == 121:
		c.Severity = lint.Warning
	default:
		c.Role = record.Fault
	}
	return true
}
