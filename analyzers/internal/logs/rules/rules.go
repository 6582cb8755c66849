// Package rules declares the rules for logs, with their pages, and the source rules that can explain each failure.
package rules

import (
	"embed"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

//go:embed pages/*.md
var pages embed.FS

// all holds every rule that newRule has made.
var all []*lint.Rule

// newRule panics if the rule has no page, which any test shows.
func newRule(id string, severity lint.Severity) *lint.Rule {
	page, err := pages.ReadFile("pages/" + id + ".md")
	if err != nil {
		panic(err)
	}
	all = append(all, &lint.Rule{ID: id, Category: lint.Log, Severity: severity, Page: string(page)})
	return all[len(all)-1]
}

// All returns the rules for tool output.
func All() []*lint.Rule { return slices.Clone(all) }

// Named returns the rule with an id. It panics if there is none, which any test shows.
func Named(id string) *lint.Rule {
	return all[slices.IndexFunc(all, func(r *lint.Rule) bool { return r.ID == id })]
}

// A rule without a name here is reported only by its id: by the data in package messages, or as a
// profile's bottleneck.
var (
	// Programs.
	CudaCallFailed      = newRule("cuda-call-failed", lint.Error)
	KernelFaulted       = newRule("kernel-faulted", lint.Error)
	DeviceAssertFailed  = newRule("device-assert-failed", lint.Error)
	OutOfMemory         = newRule("gpu-out-of-memory", lint.Error)
	ArchitectureMissing = newRule("architecture-missing", lint.Error)
	CollectiveStuck     = newRule("collective-stuck", lint.Error)
	InteropFailed       = newRule("gl-interop-failed", lint.Error)
	GlDriverCrash       = newRule("gl-driver-crash", lint.Error)
	DriverCrash         = newRule("driver-crash", lint.Error)
	_                   = newRule("library-call-failed", lint.Error)
	_                   = newRule("nccl-failed", lint.Error)
	_                   = newRule("framework-failed", lint.Error)

	// Machines.
	DriverMismatch = newRule("driver-mismatch", lint.Error)
	GpuUnavailable = newRule("gpu-unavailable", lint.Error)
	XidLogged      = newRule("xid-logged", lint.Error)
	_              = newRule("library-not-loaded", lint.Error)
	_              = newRule("container-without-gpu", lint.Error)
	_              = newRule("sudo-command-not-found", lint.Error)
	_              = newRule("tool-not-found", lint.Error)

	// Builds.
	CompileFailed  = newRule("compile-failed", lint.Error)
	RegistersSpill = newRule("registers-spilled", lint.Info)
	_              = newRule("link-failed", lint.Error)
	_              = newRule("toolchain-unusable", lint.Error)
	_              = newRule("architecture-rejected", lint.Error)

	// Checkers.
	InvalidAccess    = newRule("sanitizer-invalid-access", lint.Error)
	RaceReported     = newRule("sanitizer-race", lint.Error)
	UninitializedUse = newRule("sanitizer-uninitialized", lint.Error)
	BarrierError     = newRule("sanitizer-barrier", lint.Error)
	LeakReported     = newRule("sanitizer-leak", lint.Warning)
	_                = newRule("checker-failed", lint.Error)

	// Profilers.
	BinaryReport = newRule("binary-report", lint.Info)
	_            = newRule("counters-denied", lint.Error)
	_            = newRule("profiler-failed", lint.Error)
	_            = newRule("profile-empty", lint.Warning)
	_            = newRule("nvprof-application-crashed", lint.Error)
	_            = newRule("unified-memory-profiling-failed", lint.Error)
	_            = newRule("unified-memory-profiling-unsupported", lint.Warning)

	// Profiles.
	PageFaults    = newRule("profile-page-faults", lint.Info)
	SmallGrid     = newRule("profile-small-grid", lint.Info)
	LowOccupancy  = newRule("profile-low-occupancy", lint.Info)
	Uncoalesced   = newRule("profile-uncoalesced", lint.Info)
	BankConflicts = newRule("profile-bank-conflicts", lint.Info)
	ProfileAdvice = newRule("profile-advice", lint.Info)
	_             = newRule("profile-host-bound", lint.Info)
	_             = newRule("profile-sync-bound", lint.Info)
	_             = newRule("profile-pageable-copy", lint.Info)
	_             = newRule("profile-transfer-bound", lint.Info)
	_             = newRule("profile-launch-bound", lint.Info)
	_             = newRule("profile-allocation-bound", lint.Info)
	_             = newRule("profile-tensor-cores-unused", lint.Info)
	_             = newRule("profile-communication-bound", lint.Info)
	_             = newRule("profile-slow-rank", lint.Info)

	// perf.
	PerfTrafficMismatch = newRule("perf-traffic-mismatch", lint.Warning)
	PerfNotCounted      = newRule("perf-not-counted", lint.Warning)
	PerfMultiplexed     = newRule("perf-multiplexed", lint.Info)
	_                   = newRule("perf-failed", lint.Error)
)
