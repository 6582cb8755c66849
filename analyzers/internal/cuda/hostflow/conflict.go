package hostflow

import (
	"slices"
	"strings"
)

// Conflict returns unfinished work that races with an access by the host at this point, or nil.
func (p *Point) Conflict(pointer Pointer, write bool) *Call {
	for use := range p.State.Busy(pointer.Block) {
		if !use.Write && !write {
			continue
		}
		// Host and device may work on different parts, unless both start at the same place.
		start := p.State.Initially(pointer.Offset)
		oneRead := !write && use.Pointer.Whole() && start.Equal(pointer.Offset) && p.Iteration == nil
		if !start.Equal(use.Pointer.Offset) && !oneRead && pointer.Offset.Known() ||
			!pointer.Offset.Known() && !use.Pointer.Whole() {
			continue
		}
		if use.Call.Launch == nil || touches(use.Call.Launch, pointer, write, true) {
			return use.Call
		}
	}
	// A kernel can use a __managed__ variable, or a buffer that a struct points to, without being given it.
	if work := p.State.Running(); work != nil && p.State.Facts(pointer.Block).Use == nil &&
		touches(work.Launch, pointer, write, false) {
		return work
	}
	return nil
}

// touches reports whether a kernel writes what pointer points to or, if the host
// writes, reads it. For a kernel that is out of sight, it assumes so if it was given the memory.
func touches(launch *Launch, pointer Pointer, write, given bool) bool {
	run := launch.Run()
	if run == nil {
		return given && pointer.Field == ""
	}
	member := func(p Pointer) string { return p.Field[strings.LastIndexByte(p.Field, '.')+1:] }
	for _, access := range run.AccessesTo(pointer.Block) {
		if (access.Write || write) && member(access.Pointer) == member(pointer) {
			return true
		}
	}
	return slices.ContainsFunc(run.CallsOn(pointer.Block), func(call *Call) bool {
		return strings.HasPrefix(call.Name, "atomic") && len(call.Args) > 0 &&
			member(call.Args[0].Pointer) == member(pointer)
	})
}
