package race

import (
	"fmt"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/device/kernel"
	"github.com/warplint/warplint/analyzers/internal/cuda/device/scene"
	"github.com/warplint/warplint/analyzers/internal/cuda/device/term"
	"github.com/warplint/warplint/analyzers/internal/cuda/device/witness"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var sharedUnwritten = &check.Rule{
	Rule:   check.Describe(pages, "shared-unwritten", lint.Correctness, lint.Warning),
	OnFile: scene.Each(checkUnwritten),
}

func checkUnwritten(p *check.Pass, k *witness.Kernel) {
	for _, u := range scene.Search(p, k, (*witness.Kernel).Unwritten) {
		read := u.Read
		if scene.Claimed(p, read.Array.Decl) || !scene.Claim(p, read.Node) {
			continue
		}
		element := scene.Element(p, read, u.Reader)
		if read.Offset.Has(term.Opaque | term.Data) {
			element = "an element of " + read.Array.Name
		}
		what, why := fmt.Sprintf("%s %ss %s", scene.Thread(u.Reader), scene.Verb(read), element), "which no thread has written"
		if u.Flag {
			why = "which holds garbage unless some thread sets it"
		} else if u.Test != nil {
			action := "skips its write"
			if u.Writer.Value(u.Write.Alive) == 0 {
				action = "has returned without writing it"
			}
			why = fmt.Sprintf("but %s %s%s", scene.ThreadOfBlock(u.Writer), action, scene.Given(u.Writer, u.Test))
		}
		f := scene.Report(p, read, "%s, %s", what, why).Relate(scene.Test(u.Test), "the condition that the writer fails")
		if u.Write != nil {
			f.Relate(u.Write.Node, "the write")
		}
		if u.Use != nil {
			f.Relate(u.Use.Node, "the garbage reaches global memory here")
		}
		scene.Severity(scene.Setting(f, k), u.Doubt).Fix(lint.Review, "Set "+read.Array.Name+" to zero first", clearArray(p, k, read.Array))
	}
}

// clearArray fills a scalar or a plain array of numbers with zeros, right after its declaration.
func clearArray(p *check.Pass, k *witness.Kernel, array *kernel.Array) check.Change {
	if array.Bytes == nil || array.Dynamic || len(array.Extents) > 1 || k.Uses&(term.ThreadY|term.ThreadZ) != 0 || !k.Func.Decl.Covers(array.Decl.Range) {
		return nil
	}
	stmt, parent := p.Statement(array.Decl)
	typ, fill := array.Type, "if (threadIdx.x == 0) "+array.Name+" = 0;"
	if typ.Kind == sema.Array {
		typ, fill = typ.Elem, fmt.Sprintf("for (unsigned slot = threadIdx.x; slot < %s; slot += blockDim.x) %s[slot] = 0;", p.Operand(typ.Len), array.Name)
	}
	if parent != k.Func.Body() || !typ.IsInteger() && typ.Kind != sema.Floating || returnsBefore(k.Func.Body(), stmt) {
		return nil
	}
	return p.InsertAfter(stmt, fill, "__syncthreads();")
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
