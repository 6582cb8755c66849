package check

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// A CallWriter writes the CUDA calls that fixes add: releases, waits and streams.
type CallWriter struct {
	Host   *hostflow.Program
	Tree   *Tree
	Words  *Words
	Edit   *Editor
	Checks *Checks
}

// Releaser returns the function or the operator that releases the resource b.
func (calls *CallWriter) Releaser(b *hostflow.Block) string {
	release := b.Resource.Release
	if call, ok := b.Origin.(*syntax.Call); ok && call.Callee() != nil {
		origin := call.Callee().Ident
		if catalog.LibraryOf(origin) == catalog.Driver() && b.Resource.DriverRelease != "" {
			release = b.Resource.DriverRelease
		}
		own := calls.ownRelease(b.Resource)
		if own != "" && calls.Host.Table.IsOwn(origin) {
			release = own
		}
	}
	return release
}

// ReleaseOf returns the statement that releases b through the expression name, as it would be written at n.
func (calls *CallWriter) ReleaseOf(b *hostflow.Block, name string, n syntax.Node) string {
	release := calls.Releaser(b)
	if strings.HasPrefix(release, "delete") {
		return release + " " + name + ";"
	}
	call, library := release+"("+name+")", catalog.LibraryOf(release)
	if library == nil {
		return call + ";"
	}
	c := calls.Checks.ownChecker(library, n, call)
	if c == nil {
		return "(void)" + call + ";" // a release does not justify adding a macro that exits
	}
	return c.statement(call)
}

func (calls *CallWriter) ownRelease(r *catalog.Resource) string {
	for _, f := range calls.Host.Table.Own() {
		if len(f.Params) == 1 && f.Params[0].Role == catalog.Free && f.Params[0].Resource.Family == r.Family {
			return f.Name
		}
	}
	return ""
}

// Handle returns the code that names b in the function that acquired it.
func (calls *CallWriter) Handle(b *hostflow.Block) string {
	if a := b.Acquirer; a != nil && a.Frame.Site() == nil && a.Arg(catalog.New) != nil {
		out := syntax.Uncast(a.Arg(catalog.New).Expr)
		if address, ok := out.(*syntax.Unary); ok && address.Op == "&" {
			return calls.Words.Code(syntax.Unparen(address.X))
		}
		return "*" + calls.Edit.Operand(out)
	}
	if assign, ok := b.Given.(*syntax.Assign); ok {
		return calls.Words.Code(assign.X)
	}
	return calls.Words.BlockName(b)
}

// ReleaseAt releases what leaks at one exit of the trace's function, just before that exit.
func (calls *CallWriter) ReleaseAt(trace *hostflow.Trace, leaks ...*hostflow.Leak) Change {
	exit := leaks[0].Node
	var code []string
	for _, leak := range leaks {
		b := leak.Block
		leftItsLoop := b.Acquirer != nil && b.Acquirer.Iteration != nil && !leak.Within(b.Acquirer.Iteration)
		if leftItsLoop || !calls.Tree.InScope(b.Owner, exit) || !calls.Tree.CompiledWith(b.Handover(), exit) ||
			calls.Tree.MentionsIn(exit, b.Owner.Name) {
			return nil
		}
		code = append(code, calls.ReleaseOf(b, calls.Handle(b), exit))
	}
	if _, atEnd := exit.(*syntax.Bad); atEnd {
		return calls.Edit.InsertAtEnd(trace.Func.Body(), code...)
	}
	if !calls.Tree.Editable(exit) {
		return nil
	}
	return calls.Edit.InsertBefore(exit, code...)
}

// Hoist moves an acquisition, with its variable, to before its loop, and its
// release, which may be nil, to after it.
func (calls *CallWriter) Hoist(acquire, release *hostflow.Call) Change {
	loop, handle := acquire.Iteration.Loop, acquire.Acquired.Owner
	stmt, parent := calls.Tree.Statement(acquire.Node)
	if stmt == nil || parent != loop.Body || handle == nil || handle.Decl == nil || !calls.Tree.Alone(acquire.Expr) ||
		slices.ContainsFunc(acquire.Args[1:],
			func(arg hostflow.Arg) bool { return !calls.Tree.Visible(arg.Expr, loop) }) {
		return nil
	}
	if !calls.Tree.compiledTogether(stmt, loop) || release != nil && !calls.Tree.compiledTogether(release.Node, loop) {
		return nil
	}
	before, changes := []string{calls.Edit.StatementText(stmt)}, []Change{calls.Edit.Delete(stmt)}
	if !calls.Tree.InScope(handle, loop) {
		declaration, ok := calls.Tree.Parent(handle.Decl).(*syntax.Decl)
		if !ok || len(declaration.Vars) != 1 {
			return nil
		}
		before, changes = append([]string{calls.Edit.StatementText(handle.Decl)}, before...), append(changes,
			calls.Edit.Delete(handle.Decl))
	}
	var after []string
	if release != nil {
		if release.Frame != acquire.Frame || !calls.Tree.Alone(release.Expr) {
			return nil
		}
		after, changes = []string{calls.Edit.StatementText(release.Node)}, append(changes,
			calls.Edit.Delete(release.Node))
	}
	return Join(append(changes, calls.Edit.InsertAround(loop, before, after))...)
}
