package listed

import (
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/advice"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/messages"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

// A message is a line that an entry of the catalog of messages matched.
type message struct {
	holes  messages.Holes
	nearby logtext.Nearby
	// decoded says which constant a number on the line stands for, or is "".
	decoded string
}

// An adviser completes the finding of a message, once the whole log is read.
type adviser func(*record.Context, *lint.Finding, message)

// advisers holds the code that entries name as their advice.
var advisers = map[string]adviser{
	"architecture":     func(cx *record.Context, f *lint.Finding, _ message) { advice.Architecture(cx, f) },
	"driver":           func(cx *record.Context, f *lint.Finding, _ message) { advice.Driver(cx, f) },
	"devices":          func(cx *record.Context, f *lint.Finding, _ message) { advice.Devices(cx, f) },
	"sanitize":         func(cx *record.Context, f *lint.Finding, _ message) { advice.Sanitizer(cx, f) },
	"rejected-target":  adviseRejectedTarget,
	"host-compiler":    adviseHostCompiler,
	"shared-size":      adviseSharedSize,
	"undefined-symbol": adviseUndefinedSymbol,
	"missing-library":  adviseMissingLibrary,
	"torch-memory":     adviseTorchMemory,
	"requested-memory": adviseRequestedMemory,
	"assertion":        adviseAssertion,
	"full-path":        adviseFullPath,
	"retired-tool":     adviseRetiredTool,
	"nothing-profiled": adviseNothingProfiled,
	"unknown-metric":   adviseUnknownMetric,
	"unified-failed":   adviseUnifiedFailure,
	"unified-off":      adviseUnifiedOff,
	"unified-one-gpu":  adviseOneGPU,
	"crashed":          adviseCrash,
}
