package space

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// checkCapturedThis looks for device lambdas that reach the members of a host object.
func checkCapturedThis(p *check.Pass) {
	onDevice := func(x *syntax.Lambda) bool { return x.Func.Specs.Has(syntax.Device) && !x.Func.Specs.Has(syntax.Host) }
	check.Pick(p, onDevice, func(f *sema.Func, x *syntax.Lambda) {
		if f.Record == nil || f.Specs.Has(syntax.Device|syntax.Global) || mayBeManaged(p, f.Record) ||
			copiesObject(p, x) {
			return
		}
		member := firstMember(p, x)
		if member == nil {
			return
		}
		p.Report(member, "the lambda reaches %s through this, which points to host memory", member.Ident).
			Explain("`[=]` captures the pointer `this`, and not the members.").
			Advise("Copy the member to a local variable and use that, or capture `*this`.")
	})
}

// mayBeManaged reports whether objects of a class may lie where the device can reach them.
func mayBeManaged(p *check.Pass, r *sema.Record) bool {
	isOperatorNew := func(f *sema.Func) bool {
		return strings.HasPrefix(f.Name, "operator") && strings.Contains(f.Name, "new")
	}
	return r.Decl == nil || len(r.Decl.Bases) > 0 || p.Tree.Mentions("cudaMallocManaged") || reachesPageable(p) ||
		slices.ContainsFunc(r.Methods, isOperatorNew)
}

// copiesObject reports whether a lambda captures *this.
func copiesObject(p *check.Pass, x *syntax.Lambda) bool {
	tokens := p.Info.Unit.Tokens[x.First:x.Func.Body().First]
	i := slices.IndexFunc(tokens, func(t token.Token) bool { return t.Text == "this" })
	return i > 0 && tokens[i-1].Text == "*"
}

// firstMember returns the first member of *this that a lambda's body evaluates, or nil.
func firstMember(p *check.Pass, x *syntax.Lambda) (member *syntax.Name) {
	syntax.Walk(x.Func.Body(), func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Type:
			return false
		case *syntax.Unary:
			return n.Op != "sizeof" && member == nil
		case *syntax.Member:
			this, ok := n.X.(*syntax.Name)
			if ok && this.Ident == "this" && member == nil && isField(p.Info.ObjectOf(n)) {
				member = n.Name
			}
		case *syntax.Name:
			if member == nil && isField(p.Info.Object(n)) && !isOfLocalUnion(p.Info.Object(n), x) {
				member = n
			}
		}
		return member == nil
	})
	return member
}

func isField(o *sema.Object) bool { return o != nil && o.Kind == sema.Field }

// isOfLocalUnion reports whether a field belongs to an anonymous union that a lambda itself declares.
func isOfLocalUnion(field *sema.Object, x *syntax.Lambda) bool {
	return field.Decl != nil && x.Covers(field.Decl.Range)
}
