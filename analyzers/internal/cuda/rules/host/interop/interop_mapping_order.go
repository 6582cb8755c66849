package interop

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var mappingOrder = &check.Rule{
	Rule:   lint.Describe(pages, "interop-mapping-order", lint.Correctness, lint.Error),
	OnCall: checkMapping,
}

func checkMapping(p *check.Pass, call *hostflow.Call) {
	for _, resource := range call.Graphics {
		checkResourceState(p, call, resource)
	}
	if !call.IsCUDA() {
		return
	}
	inputs := call.Inputs()
	for i := range inputs {
		for pointer := range inputs[i].Pointers {
			if pointer.Block.MappedFrom != nil {
				checkMappedPointer(p, call, &inputs[i], pointer.Block)
			}
		}
	}
}

func checkResourceState(p *check.Pass, call *hostflow.Call, resource *hostflow.Block) {
	facts, name := call.State.Facts(resource), p.Words.BlockName(resource)
	if facts.Life == hostflow.Released || p.Repeats(resource, call.Node) {
		return
	}
	switch {
	case call.API == nil && facts.Graphics.Mapped == hostflow.Yes && facts.Graphics.Map != nil:
		p.Report(call.Node, "%s uses the buffer while %s is still mapped for CUDA", call.Name, name).
			As(lint.Warning).Relate(facts.Graphics.Map.Node, "mapped here").Covers(resource)
	case call.API.Takes(catalog.Mapped) && (facts.Graphics.Mapped == hostflow.No || neverMapped(p, resource)):
		f := p.Report(call.Node, "%s is not mapped, so %s fails", name, call.Name).Origin(resource).Covers(resource)
		if facts.Graphics.Unmap != nil {
			f.Relate(facts.Graphics.Unmap.Node, "unmapped here")
		}
		arg := call.Arg(catalog.Graphics)
		if p.Info.ObjectOf(arg.Expr) != nil {
			f.Fix(lint.Review, "Map it first",
				p.Edit.InsertBefore(call.Node,
					p.Checks.Checked(call.Node,
						sameAPI(call, "cudaGraphicsMapResources")+"(1, &"+p.Words.Text(arg.Expr)+", 0)")))
		}
	case call.API.Is(catalog.Unmaps) && facts.Graphics.Mapped == hostflow.No:
		p.Report(call.Node, "%s is not mapped, so %s fails", name, call.Name).Origin(resource).Covers(resource)
	case call.API.Is(catalog.Maps) && facts.Graphics.Mapped == hostflow.Yes && facts.Graphics.Map != nil:
		p.Report(call.Node, "%s is still mapped, so mapping it again fails", name).
			Relate(facts.Graphics.Map.Node, "mapped here").Covers(resource)
	}
}

func checkMappedPointer(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg, b *hostflow.Block) {
	now, then := call.State.Facts(b.MappedFrom), b.Acquirer.State.Facts(b.MappedFrom)
	if p.Repeats(b.MappedFrom, arg.Expr) {
		return
	}
	switch unmap := now.Graphics.Unmap; {
	case now.Graphics.Mapped == hostflow.No && unmap != nil:
		f := p.Report(arg.Expr, "%s uses %s after its resource was unmapped, which is undefined",
			p.Words.CallName(call),
			p.Words.Name(arg)).
			As(lint.Warning).Relate(unmap.Node, "unmapped here").Relate(b.Origin, "fetched here").Covers(b.MappedFrom)
		uses := p.Trace.CallsOn(b)
		last := uses[len(uses)-1]
		if unmap.Frame == last.Frame && unmap.Iteration == last.Iteration && p.Tree.Alone(unmap.Expr) {
			f.Fix(lint.Review, "Unmap after the last use", p.Edit.Move(unmap.Node, last.Node))
		}
	case now.Graphics.Map != nil && then.Graphics.Map != nil && now.Graphics.Map != then.Graphics.Map:
		p.Report(arg.Expr, "%s was fetched in an earlier mapping, and may have moved", p.Words.Name(arg)).
			As(lint.Warning).Relate(b.Origin, "fetched here").Relate(now.Graphics.Map.Node, "mapped again here").
			Covers(b.MappedFrom)
	}
}

// neverMapped reports whether resource is a member or a global that nothing can have mapped. EGL's images need no
// mapping.
func neverMapped(p *check.Pass, resource *hostflow.Block) bool {
	if resource.Storage == nil || resource.Resource == nil || mayBeMappedUnseen(p, resource) {
		return false
	}
	return !p.Tree.Mentions("cudaGraphicsMapResources", "cuGraphicsMapResources", "cudaGraphicsEGLRegisterImage",
		"cuGraphicsEGLRegisterImage")
}

// mayBeMappedUnseen reports whether the handle escapes, or a header that might map it was not read.
func mayBeMappedUnseen(p *check.Pass, resource *hostflow.Block) bool {
	return resource.Storage.Escaped || len(p.Info.Unit.Missing) > 0
}
