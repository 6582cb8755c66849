package race

import (
	"fmt"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var sharedUnwritten = &check.Rule{
	Rule:   lint.Describe(pages, "shared-unwritten", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkUnwritten),
}

func checkUnwritten(p *check.Pass, k *witness.Kernel) {
	for _, u := range kernelpass.Search(p, k, witness.FindUnwritten) {
		read := u.Read
		if p.Claimed(devflow.DeclOf(read.Array)) || !p.Claim(read.Node) {
			continue
		}
		element := kernelpass.Element(p, read, u.Reader)
		if read.Offset.Has(term.Opaque | term.Data) {
			element = "an element of " + read.Array.Name
		}
		what, why := fmt.Sprintf("%s %ss %s", kernelpass.Thread(u.Reader), kernelpass.Verb(read),
			element), "which no thread has written"
		if u.Flag {
			why = "which holds garbage unless some thread sets it"
		} else if u.Test != nil {
			action := "skips its write"
			if u.Writer.Value(u.Write.Alive) == 0 {
				action = "has returned without writing it"
			}
			why = fmt.Sprintf("but %s %s%s", kernelpass.ThreadOfBlock(u.Writer), action,
				kernelpass.Given(u.Writer, u.Test))
		}
		if u.Stale {
			what += " in the last iteration"
		}
		f := kernelpass.Report(p, read, "%s, %s", what, why).
			Relate(kernelpass.Test(u.Test), "the condition that the writer fails")
		if u.Write != nil {
			f.Relate(u.Write.Node, "the write")
		}
		if u.Use != nil {
			f.Relate(u.Use.Node, "the garbage reaches global memory here")
		}
		kernelpass.Severity(kernelpass.Setting(f, k), u.Doubt)
		if u.Stale {
			f.Explain("The element keeps its value from an earlier tile.").
				Advise("Store a neutral value, such as 0, where the data has ended.")
			continue
		}
		f.Fix(lint.Review, "Set "+read.Array.Name+" to zero first", clearArray(p, k, read.Array))
	}
}

// clearArray fills a scalar or a plain array of numbers with zeros, right after its declaration.
func clearArray(p *check.Pass, k *witness.Kernel, array *simt.Array) check.Change {
	if array.Bytes == nil || array.Dynamic || len(array.Extents) > 1 || k.Trace.Uses&(term.ThreadY|term.ThreadZ) != 0 ||
		!devflow.KernelOf(k.Trace).Decl.Covers(devflow.DeclOf(array).Range) {
		return nil
	}
	stmt, parent := p.Tree.Statement(devflow.DeclOf(array))
	typ, fill := devflow.ArrayType(array), "if (threadIdx.x == 0) "+array.Name+" = 0;"
	if typ.Kind == sema.Array {
		typ, fill = typ.Elem,
			fmt.Sprintf("for (unsigned slot = threadIdx.x; slot < %s; slot += blockDim.x) %s[slot] = 0;",
				p.Edit.Operand(typ.Len), array.Name)
	}
	if parent != devflow.KernelOf(k.Trace).Body() || !typ.IsInteger() && typ.Kind != sema.Floating ||
		returnsBefore(devflow.KernelOf(k.Trace).Body(), stmt) {
		return nil
	}
	return p.Edit.InsertAfter(stmt, fill, "__syncthreads();")
}

func returnsBefore(body *syntax.Block, stmt syntax.Stmt) bool {
	found := false
	syntax.Walk(body, func(n syntax.Node) bool {
		j, ok := n.(*syntax.Jump)
		found = found || ok && j.Keyword == "return" && j.First < stmt.Tokens().First
		return !found
	})
	return found
}
