package profile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Bottleneck is a kind of cause. Its value is the id of the rule that reports it.
type Bottleneck string

// The bottlenecks of a run.
const (
	HostBound     Bottleneck = "profile-host-bound"
	SyncBound     Bottleneck = "profile-sync-bound"
	PageableCopy  Bottleneck = "profile-pageable-copy"
	Transfers     Bottleneck = "profile-transfer-bound"
	LaunchBound   Bottleneck = "profile-launch-bound"
	Allocations   Bottleneck = "profile-allocation-bound"
	PageFaults    Bottleneck = "profile-page-faults"
	NoTensorCores Bottleneck = "profile-tensor-cores-unused"
	Communication Bottleneck = "profile-communication-bound"
	SlowRank      Bottleneck = "profile-slow-rank"
)

// The bottlenecks of a kernel.
const (
	SmallGrid     Bottleneck = "profile-small-grid"
	Uncoalesced   Bottleneck = "profile-uncoalesced"
	BankConflicts Bottleneck = "profile-bank-conflicts"
	Spills        Bottleneck = "registers-spilled"
	LowOccupancy  Bottleneck = "profile-low-occupancy"
	OtherAdvice   Bottleneck = "profile-advice"
)

// A Cause is one reason that a run is slow.
type Cause struct {
	Bottleneck Bottleneck
	// Title names the cause in a few words with no numbers, so that it is the same in two runs.
	Title string
	// Message is plain text. Detail, Caveat and Remedy are Markdown, and may be empty.
	Message, Detail, Caveat, Remedy string
	// Gain is the most that a repair could save over the whole run, and Share that as a percentage of the run.
	// Each is 0 if it is unknown.
	Gain  time.Duration
	Share float64
	// Kernel is the one that a kernel's bottleneck is in, in the form that [lint.Place] gives it.
	Kernel string
	// Places lists the source behind it, the costliest first.
	Places []lint.Place
	// Mark is where the profile shows it best. Folded has the advice that says the same, or follows from it.
	Mark   Mark
	Folded []Mark
}

// Heading names the cause, and its kernel if it has one.
func (c Cause) Heading() string {
	heading := strings.ToUpper(c.Title[:1]) + c.Title[1:]
	if c.Kernel != "" {
		heading += " in " + shorten(c.Kernel)
	}
	return heading
}

// Sentence returns the message as one. A name that starts it keeps its case.
func (c Cause) Sentence() string {
	first, _, _ := strings.Cut(c.Message, " ")
	if c.Kernel != "" || strings.Contains(first, "(") {
		return c.Message + "."
	}
	return strings.ToUpper(c.Message[:1]) + c.Message[1:] + "."
}

// Diagnose returns the causes of a run's slowness, with the most to gain first.
func Diagnose(r *Run) []Cause {
	causes := diagnoseLaunches(r.Launches)
	if r.Timeline != nil {
		causes = append(causes, diagnoseTimeline(r)...)
	} else {
		causes = append(causes, diagnoseTotals(r)...)
	}
	slices.SortStableFunc(causes, func(a, b Cause) int {
		return cmp.Or(cmp.Compare(b.Gain, a.Gain), cmp.Compare(b.Share, a.Share))
	})
	return causes
}
