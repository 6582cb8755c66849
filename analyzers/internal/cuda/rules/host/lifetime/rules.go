// Package lifetime holds the rules about acquiring and releasing memory and handles.
package lifetime

import (
	"embed"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

//go:embed *.md
var pages embed.FS

// Rules returns the rules in the order in which they run.
func Rules() []*check.Rule {
	return []*check.Rule{mismatchedFree, doubleFree, useAfterFree, lateDestructor, resourceLeak}
}

// concernsCUDA reports whether b comes from CUDA, is released by it, or is host
// memory that is staged for it. Other host memory is another tool's business.
func concernsCUDA(trace *hostflow.Trace, b *hostflow.Block) bool {
	return b.Resource != nil && !b.Resource.IsHostHeap() ||
		slices.ContainsFunc(trace.CallsOn(b), func(call *hostflow.Call) bool {
			return call.Launch != nil || call.IsCUDA() && len(call.API.Params) > 0 || call.API.Takes(catalog.Free) &&
				!call.API.Releases().IsHostHeap()
		})
}

// released returns the past participle for what release does.
func released(release *hostflow.Call) string {
	switch {
	case release.API.Is(catalog.Resets):
		return "destroyed by " + release.Name
	case release.API == nil:
		return "freed with its vector"
	case strings.Contains(release.Name, "Destroy"):
		return "destroyed"
	case strings.Contains(release.Name, "Unregister"):
		return "unregistered"
	}
	return "freed"
}

// releaseOf returns the call that has released b before at, or nil. The
// severity says whether it has on every path.
func releaseOf(p *check.Pass, at *hostflow.Point, b *hostflow.Block) (*hostflow.Call, lint.Severity) {
	facts := at.State.Facts(b)
	release, severity := facts.Release, lint.Error
	if facts.Life != hostflow.Released {
		release, severity = at.State.SometimesReleased(b), lint.Warning
		// A branch that lacks its return gets one finding, however many resources it releases before the join.
		if release != nil && (releasesInMacro(p, release) || p.Repeats(p.Trace.Func, at.Node)) {
			return nil, lint.Off
		}
	}
	if release == nil || p.Faulty(release.Node) || !concernsCUDA(p.Trace, b) || revivedByGraph(p, b, release, at) {
		return nil, lint.Off
	}
	return release, severity
}

// revivedByGraph reports whether b may be memory that a graph allocates, which
// comes back at the same address with each launch.
func revivedByGraph(p *check.Pass, b *hostflow.Block, release *hostflow.Call, at *hostflow.Point) bool {
	if b.Acquirer != nil && b.Acquirer.State.Capture() == nil {
		return false
	}
	return p.Tree.Mentions("cudaGraphAddMemAllocNode", "cuGraphAddMemAllocNode") ||
		slices.ContainsFunc(hostflow.After(p.Trace.Calls, release.Seq), func(c *hostflow.Call) bool {
			return c.Seq < at.Seq && launchesGraph(c)
		})
}

// onSomePath ends a message about a release of the given severity.
func onSomePath(severity lint.Severity) string {
	if severity == lint.Error {
		return ""
	}
	return " on one path"
}

func launchesGraph(call *hostflow.Call) bool {
	return call.IsCUDA() && strings.HasSuffix(call.Name, "GraphLaunch") && len(call.Args) > 0
}

// blameCopy explains a release by the destructor of an argument's copy.
func blameCopy(p *check.Pass, f *check.Finding, release *hostflow.Call) {
	for frame := release.Frame; frame != nil; frame = frame.Caller {
		if frame.Copied != nil {
			f.Relate(frame.Copied, "passed by value here").
				Explain("Passing %s by value copies its pointers, and the copy's destructor frees them. "+
					"Pass a reference.",
					markdown.Code(p.Words.Code(frame.Copied)))
		}
	}
}

// releasesInMacro reports whether a macro releases on one path, as one that cleans up after an error does.
func releasesInMacro(p *check.Pass, release *hostflow.Call) bool {
	return !p.Tree.Editable(release.Node)
}
