package porting

import (
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var removedAPI = &check.Rule{
	Rule:   lint.Describe(pages, "removed-api", lint.Portability, lint.Warning),
	OnFile: checkRemovals,
}

func checkRemovals(p *check.Pass) {
	checkReferences(p, p.Info.File.Own())
	check.Pick(p, namesRemoval, func(_ *sema.Func, n syntax.Node) {
		switch n := n.(type) {
		case *syntax.Name:
			checkFunction(p, n)
		case *syntax.Member:
			checkProperty(p, n)
		}
	})
}

func namesRemoval(n syntax.Node) (removed bool) {
	switch n := n.(type) {
	case *syntax.Name:
		removed = removalOf(n) != nil
	case *syntax.Member:
		_, removed = catalog.RemovedProperties()[n.Name.Ident]
	}
	return removed
}

func checkReferences(p *check.Pass, decls []syntax.Stmt) {
	for _, decl := range decls {
		if !p.Info.InMainFile(decl) {
			continue
		}
		switch decl := decl.(type) {
		case *syntax.Namespace:
			checkReferences(p, decl.Decls)
		case *syntax.Decl:
			for _, v := range decl.Vars {
				checkReference(p, v)
			}
		}
	}
}

// references is the one cause behind a file's texture and surface references and their calls.
type references struct{}

// removalOf returns what became of a name, in its namespace or in any, or nil.
func removalOf(name *syntax.Name) *catalog.Removal {
	if name.In("cub") || name.In("thrust") {
		return catalog.RemovalOf(name.Path())
	}
	return catalog.RemovalOf(name.Ident)
}

func checkFunction(p *check.Pass, name *syntax.Name) {
	removal := removalOf(name)
	if isOwn(p, name) || isCurrentVersion(p, name, removal) || p.Tree.Mentions(removal.VersionMacros...) ||
		hasPortedBranch(p, removal.Use) {
		return
	}
	cause := any(name.Ident)
	if removal.Removed.Major == cuda12.Major && removal.VersionMacros == nil {
		cause = references{}
	}
	if (!removal.Rename || !p.Tree.Editable(name)) && p.Repeats(cause, name) {
		return
	}
	message := removal.Name + " is deprecated"
	if !removal.Removed.IsZero() {
		message = fmt.Sprintf("%s was removed in CUDA %d", removal.Name, removal.Removed.Major)
	}
	if removal.Use != "" {
		message += "; use " + removal.Use
	}
	f := grade(p, p.Report(name, "%s", message).Explain("%s", removal.Advice).Covers(cause), removal.Removed,
		lint.Warning)
	f.Deprecated = true
	if removal.IsBundled() {
		f.As(lint.Info).Assuming("The project may bring its own copy of the library.")
	}
	if removal.Rename {
		f.Fix(lint.Safe, "Replace with "+removal.Use, p.Edit.Replace(name, removal.Use))
	}
}

func checkReference(p *check.Pass, v *syntax.Var) {
	t := v.Type.Name
	if t == nil || t.Ident != "texture" && t.Ident != "surface" || len(t.Args) == 0 || t.Qualifier != nil ||
		isOwn(p, t) {
		return
	}
	if v.Name == nil || p.Repeats(references{}, v.Name) {
		return
	}
	f := p.Report(v.Name, "%s is a %s reference, and CUDA 12 removed those; use a %[2]s object", v.Name.Ident, t.Ident).
		Covers(references{})
	grade(p, f, cuda12, lint.Warning).Deprecated = true
}

func checkProperty(p *check.Pass, m *syntax.Member) {
	field := m.Name.Ident
	attribute := catalog.RemovedProperties()[field]
	if p.Toolkit.Major < cuda13.Major {
		return
	}
	t := p.Info.TypeOf(m.X)
	if m.Arrow {
		t = t.Element()
	}
	if t.Name != "cudaDeviceProp" || p.Repeats(field, m.Name) {
		return
	}
	message := field + " was removed from cudaDeviceProp in CUDA 13"
	if attribute != "" {
		message += "; call cudaDeviceGetAttribute with " + attribute
	}
	f := grade(p, p.Report(m.Name, "%s", message), cuda13, lint.Info)
	f.Deprecated = true
	device := deviceOf(p, m)
	if device != nil && attribute != "" && !p.Tree.Mentions(field+"Attribute") {
		variable := field + "Attribute"
		f.Fix(lint.Review, "Use cudaDeviceGetAttribute", p.Edit.Replace(m, variable),
			p.Edit.InsertBefore(m, "int "+variable+" = 0;",
				p.Checks.Checked(m, fmt.Sprintf("cudaDeviceGetAttribute(&%s, %s, %s)", variable, attribute,
					p.Words.Text(device)))))
	}
}

// deviceOf returns the device whose properties m reads, if its function asks for them just once.
func deviceOf(p *check.Pass, m *syntax.Member) syntax.Expr {
	var devices []syntax.Expr
	f := p.Tree.Function(m)
	if f != nil && p.Info.ObjectOf(m.X) != nil {
		syntax.Walk(f, func(n syntax.Node) bool {
			if call, ok := n.(*syntax.Call); ok && len(call.Args) == 2 && call.Callee() != nil &&
				call.Callee().Ident == "cudaGetDeviceProperties" {
				if address, ok := call.Args[0].(*syntax.Unary); ok &&
					p.Info.ObjectOf(address.X) == p.Info.ObjectOf(m.X) {
					devices = append(devices, call.Args[1])
				}
			}
			return true
		})
	}
	if len(devices) != 1 || !p.Tree.Visible(devices[0], m) {
		return nil
	}
	return devices[0]
}

// isCurrentVersion reports whether name has a version suffix, and the toolkit still needs that to choose the newer
// form.
func isCurrentVersion(p *check.Pass, name *syntax.Name, removal *catalog.Removal) bool {
	return strings.Contains(name.Ident, "_v") && p.Toolkit.Compare(removal.Removed) < 0
}
