package lifetime

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var mismatchedFree = &check.Rule{
	Rule:   lint.Describe(pages, "mismatched-free", lint.Correctness, lint.Error),
	OnCall: checkFree,
	OnFile: checkElementFamilies,
}

func checkFree(p *check.Pass, call *hostflow.Call) {
	arg := call.Arg(catalog.Free)
	if arg == nil || arg.Pointer.Block == nil {
		return
	}
	b, expected := arg.Pointer.Block, call.API.Releases()
	name := p.Words.Name(arg)
	switch offset, fixed := arg.Pointer.Offset.Const(); {
	case isPlainHostCode(expected, b):
	case b.MappedFrom != nil:
		f := p.Report(arg.Expr, "%s is mapped from a graphics resource, and must not be freed", name).Origin(b)
		deletable(p, call, f)
	case b.Variable != nil && b.Space != catalog.AnySpace || b.Container && b.Space != catalog.AnySpace:
		f := p.Report(arg.Expr, "%s was not allocated by CUDA: it is the storage of %s", name, p.Words.BlockName(b)).
			Origin(b)
		object := syntax.Addressed(arg.Expr)
		if object != nil && p.Info.TypeOf(object).Kind == sema.Pointer {
			f.Fix(lint.Safe, "Pass "+p.Words.Code(object), p.Edit.Replace(arg.Expr, p.Words.Text(object)))
		} else {
			deletable(p, call, f)
		}
	case b.Resource == nil && expected.Family == "device" && check.IsCUDAArray(arg.Type):
		p.Report(call.Node, "%s cannot release %s, which is declared as a CUDA array; use cudaFreeArray", call.Name,
			name).As(lint.Warning)
	case b.Resource == nil:
	case b.Resource.Family != expected.Family && isOtherSideOfChoice(p, call, b):
	case b.Resource.Family != expected.Family:
		f := p.Report(call.Node, "%s cannot release %s, which is %s; use %s", call.Name, name, origin(b),
			p.Calls.Releaser(b)).Origin(b).Presuming(b)
		if p.IsHIP() && b.Space == catalog.Pinned && expected.Family == "device" {
			f.Message = fmt.Sprintf("%s is not meant for %s, which is %s; use %s", call.Name, name, origin(b),
				p.Calls.Releaser(b))
			f.As(lint.Info).Explain("HIP's manual calls that an error, though AMD's runtime may accept it.")
		}
		stmt, _ := p.Tree.Statement(call.Node)
		if stmt != nil && p.Tree.Alone(call.Expr) {
			// It is a guess, since another variable or another allocator may have been meant.
			code := p.Calls.ReleaseOf(b, p.Words.Text(syntax.Uncast(arg.Expr)), call.Node)
			f.Fix(lint.Review, "Release it with "+p.Calls.Releaser(b), p.Edit.ReplaceStatement(stmt, code))
		}
	case fixed && offset != 0 && arg.Pointer.Field == "":
		p.Report(arg.Expr, "%s points %d bytes into %s; only the start of an allocation can be freed", name, offset,
			p.Words.BlockName(b)).
			Origin(b)
	}
}

func origin(b *hostflow.Block) string {
	noun := b.Resource.Noun
	if !strings.HasSuffix(noun, "memory") {
		noun = "the " + noun
	}
	if call, ok := b.Origin.(*syntax.Call); ok && call.Callee() != nil {
		return noun + " from " + call.Callee().Ident
	}
	return noun + " from " + b.Resource.Key
}

func deletable(p *check.Pass, call *hostflow.Call, f *check.Finding) {
	if p.Tree.Alone(call.Expr) {
		f.Fix(lint.Review, "Delete this call", p.Edit.Delete(call.Node))
	}
}

// isPlainHostCode reports whether free or delete is given host memory, which is another tool's business.
func isPlainHostCode(expected *catalog.Resource, b *hostflow.Block) bool {
	return expected.IsHostHeap() && (b.Space == catalog.Host || b.Space == catalog.AnySpace)
}

// isOtherSideOfChoice reports whether another function allocated b, and this one releases it rightly on another branch.
// The code then knows of two kinds of memory, of which one is out of sight.
func isOtherSideOfChoice(p *check.Pass, call *hostflow.Call, b *hostflow.Block) bool {
	if !b.IsInferred() || !call.Conditional() {
		return false
	}
	holder := holderOf(p, call.Arg(catalog.Free).Expr)
	return holder != nil && slices.ContainsFunc(p.Trace.Calls, func(other *hostflow.Call) bool {
		arg := other.Arg(catalog.Free)
		return arg != nil && holderOf(p, arg.Expr) == holder && other.Conditional() &&
			other.API.Releases().Family == b.Resource.Family
	})
}
