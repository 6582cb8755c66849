package check

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// Releaser returns the function or the operator that releases the resource b.
func (p *Pass) Releaser(b *hostflow.Block) string {
	release := b.Resource.Release
	if call, ok := b.Origin.(*syntax.Call); ok && call.Callee() != nil {
		origin := call.Callee().Ident
		if catalog.LibraryOf(origin) == catalog.Driver() && b.Resource.DriverRelease != "" {
			release = b.Resource.DriverRelease
		}
		if own := p.ownRelease(b.Resource); own != "" && p.Table.IsOwn(origin) {
			release = own
		}
	}
	return release
}

// ReleaseOf returns the statement that releases b, which the code name names, as it would be written at n.
func (p *Pass) ReleaseOf(b *hostflow.Block, name string, n syntax.Node) string {
	release := p.Releaser(b)
	if strings.HasPrefix(release, "delete") {
		return release + " " + name + ";"
	}
	call, library := release+"("+name+")", catalog.LibraryOf(release)
	if library == nil {
		return call + ";"
	}
	c := p.ownChecker(library, n, call)
	if c == nil {
		return "(void)" + call + ";" // a release is no reason to bring in a macro that exits
	}
	return c.statement(call)
}

func (p *Pass) ownRelease(r *catalog.Resource) string {
	for _, f := range p.Table.Own() {
		if len(f.Params) == 1 && f.Params[0].Role == catalog.Free && f.Params[0].Resource.Family == r.Family {
			return f.Name
		}
	}
	return ""
}

// Handle returns the code that names b in the function that acquired it.
func (p *Pass) Handle(b *hostflow.Block) string {
	if a := b.Acquirer; a != nil && a.Frame.Site() == nil && a.Arg(catalog.New) != nil {
		out := syntax.Uncast(a.Arg(catalog.New).Expr)
		if address, ok := out.(*syntax.Unary); ok && address.Op == "&" {
			return p.Code(syntax.Unparen(address.X))
		}
		return "*" + p.Operand(out)
	}
	if assign, ok := b.Given.(*syntax.Assign); ok {
		return p.Code(assign.X)
	}
	return p.BlockName(b)
}

// ReleaseAt releases what leaks at one exit of the trace's function, just before that exit.
func (p *Pass) ReleaseAt(trace *hostflow.Trace, leaks ...*hostflow.Leak) Change {
	exit := leaks[0].Node
	var code []string
	for _, leak := range leaks {
		b := leak.Block
		leftItsLoop := b.Acquirer != nil && b.Acquirer.Iteration != nil && !leak.Within(b.Acquirer.Iteration)
		if leftItsLoop || !p.InScope(b.Owner, exit) || !p.CompiledWith(b.Handover(), exit) ||
			p.MentionsIn(exit, b.Owner.Name) {
			return nil
		}
		code = append(code, p.ReleaseOf(b, p.Handle(b), exit))
	}
	if _, atEnd := exit.(*syntax.Bad); atEnd {
		return p.InsertAtEnd(trace.Func.Body(), code...)
	}
	if !p.Editable(exit) {
		return nil
	}
	return p.InsertBefore(exit, code...)
}

// Hoist moves an acquisition, with its variable, to before its loop, and its
// release, which may be nil, to after it.
func (p *Pass) Hoist(acquire, release *hostflow.Call) Change {
	loop, handle := acquire.Iteration.Loop, acquire.Acquired.Owner
	stmt, parent := p.Statement(acquire.Node)
	if stmt == nil || parent != loop.Body || handle == nil || handle.Decl == nil || !p.Alone(acquire.Expr) ||
		slices.ContainsFunc(acquire.Args[1:], func(arg hostflow.Arg) bool { return !p.Visible(arg.Expr, loop) }) {
		return nil
	}
	if !p.compiledTogether(stmt, loop) || release != nil && !p.compiledTogether(release.Node, loop) {
		return nil
	}
	before, changes := []string{p.StatementText(stmt)}, []Change{p.Delete(stmt)}
	if !p.InScope(handle, loop) {
		if declaration, ok := p.Parent(handle.Decl).(*syntax.Decl); !ok || len(declaration.Vars) != 1 {
			return nil
		}
		before, changes = append([]string{p.StatementText(handle.Decl)}, before...), append(changes,
			p.Delete(handle.Decl))
	}
	var after []string
	if release != nil {
		if release.Frame != acquire.Frame || !p.Alone(release.Expr) {
			return nil
		}
		after, changes = []string{p.StatementText(release.Node)}, append(changes, p.Delete(release.Node))
	}
	return Join(append(changes, p.InsertAround(loop, before, after))...)
}
