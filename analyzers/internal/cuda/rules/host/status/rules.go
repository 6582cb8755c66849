// Package status holds the rules about the statuses that calls return.
package status

import (
	"embed"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

//go:embed *.md
var pages embed.FS

// Rules returns the rules in the order in which they run.
func Rules() []*check.Rule {
	return []*check.Rule{uncheckedCall, uncheckedLaunch, unreadStatus, wrongStatusEnum, statusInAssert}
}

// libraryOf returns the library whose status x is: a call's result or a variable. It may be nil.
func libraryOf(p *check.Pass, x syntax.Expr) *catalog.Library {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Assign:
		return libraryOf(p, x.X)
	case *syntax.Call:
		api := p.Host.API(x)
		if api != nil {
			return api.Library
		}
		f := p.Info.Callee(x)
		if f != nil {
			return libraryOfType(p, f.Decl.Result)
		}
	default:
		o := p.Info.ObjectOf(x)
		if !o.IsVariable() || o.Decl == nil {
			return nil
		}
		call, ok := syntax.Unparen(o.Decl.Init).(*syntax.Call)
		if ok && o.Decl.Type.Builtin == "auto" {
			return libraryOf(p, call)
		}
		return libraryOfType(p, o.Decl.Type)
	}
	return nil
}

func libraryOfType(p *check.Pass, written *syntax.Type) *catalog.Library {
	t := p.Info.TypeOf(written)
	if t.Kind == sema.Opaque {
		return catalog.LibraryOfStatus(t.Name)
	}
	return nil
}

// readsLastError reports whether call fetches the runtime's last error and looks at it.
func readsLastError(call *hostflow.Call) bool {
	return call.API.Is(catalog.LastError) && (!call.Discarded || call.API.Library == nil)
}

// mayCheck reports whether call has no visible definition, and is named like something that checks for errors.
func mayCheck(call *hostflow.Call) bool {
	if !call.Opaque {
		return false
	}
	name := strings.ToLower(call.Name)
	return strings.Contains(name, "check") || strings.Contains(name, "err") || strings.Contains(name, "chk") ||
		name == ""
}
