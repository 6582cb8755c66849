// Package imports finds the jit functions that a file of Python takes from others of its project.
//
// Their modules are read as if they followed the file's own text, so the rules need not know of them. What is found
// there is then shown in the file itself, or dropped.
package imports

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// Beyond these an import is not followed. MaxBytes bounds the modules together, and maxHops a chain of modules that
// pass a name on.
const maxBytes, maxHops = 1 << 20, 4

// Modules holds those that were read for one file.
type Modules struct {
	info *sema.Info
	out  *lint.Pass
	// byPath has nil for a file that is missing, or of no use.
	byPath map[string]*module
}

type module struct {
	*sema.Info
	doc      *lint.Document
	isLinked bool
}

// Link gives info each imported kernel that its file launches, and each imported jit function that a kernel calls.
func Link(info *sema.Info, out *lint.Pass) *Modules {
	m := &Modules{info, out, map[string]*module{out.Doc.Path: nil}}
	if filepath.Ext(out.Doc.Path) != ".py" {
		return m
	}
	own := &module{Info: info, doc: out.Doc}
	for _, call := range info.Calls {
		launch, _ := call.Fun.(*syntax.Subscript)
		if launch != nil {
			m.link(own, launch.X)
		}
	}
	m.linkHelpers(own)
	return m
}

// linkHelpers links what the jit functions of a module call.
func (m *Modules) linkHelpers(in *module) {
	if in.isLinked || !slices.ContainsFunc(in.Imports, mayBeOwn) {
		return
	}
	in.isLinked = true
	isJit := map[*sema.Func]bool{}
	for _, f := range in.Funcs {
		isJit[f] = in.IsTriton(f)
	}
	for _, call := range in.Calls {
		if isJit[in.FuncAt(call)] {
			m.link(in, call.Fun)
		}
	}
}

// mayBeOwn reports whether a dotted path may lie in the project.
func mayBeOwn(path string) bool {
	first, _, _ := strings.Cut(path, ".")
	return path != "" && !slices.Contains([]string{"triton", "torch", "builtins", "math"}, first)
}

// link notes the jit function that x names, if it comes from another module.
func (m *Modules) link(in *module, x syntax.Expr) {
	home, f := m.find(in, in.Path(x), maxHops)
	if f == nil || !home.IsTriton(f) {
		return
	}
	if m.info.Linked == nil {
		m.info.Linked = map[syntax.Expr]*sema.Func{}
	}
	m.info.Linked[in.Value(x)] = f
	m.linkHelpers(home)
}

// find returns the def at a dotted path as a module writes it, and where it lies. The def may be nil.
func (m *Modules) find(in *module, path string, hops int) (*module, *sema.Func) {
	if hops == 0 || !strings.Contains(path, ".") || !mayBeOwn(path) {
		return nil, nil
	}
	name := sema.LastName(path)
	home := m.open(filepath.Dir(in.doc.Path), strings.TrimSuffix(path, name))
	if home == nil {
		return nil, nil
	}
	b := home.Global(name).Sole()
	if b.Import != "" {
		return m.find(home, b.Import, hops-1)
	}
	return home, b.Func
}

// open returns the module with a dotted path, or nil. One that is not relative is sought from dir upwards.
func (m *Modules) open(dir, path string) *module {
	rest := strings.TrimLeft(path, ".")
	dots := len(path) - len(rest)
	for range dots - 1 {
		dir = filepath.Dir(dir)
	}
	for {
		stem := filepath.Join(dir, strings.ReplaceAll(rest, ".", "/"))
		found := m.read(filepath.Join(stem, "__init__.py"))
		if found == nil && rest != "" {
			found = m.read(stem + ".py")
		}
		if found != nil || dots > 0 || dir == filepath.Dir(dir) {
			return found
		}
		dir = filepath.Dir(dir)
	}
}

func (m *Modules) read(path string) *module {
	found, isKnown := m.byPath[path]
	if isKnown {
		return found
	}
	text, err := m.out.Files.ReadFile(path)
	switch {
	case err != nil:
	case len(m.info.File.Text)+len(text)-len(m.out.Doc.Text) > maxBytes:
		m.out.Limit("The imported modules are too large for all their jit functions to be followed.")
	default:
		found = &module{Info: m.info.Add(text), doc: &lint.Document{Path: path, Text: text}}
	}
	m.byPath[path] = found
	return found
}

// Relocate moves each finding in another module to the launch that is its evidence. One that rests on no launch is that
// module's own, and is dropped, as is a fix that would edit a module.
func (m *Modules) Relocate() {
	own, moved := m.out.Doc, map[lint.Span]*lint.Rule{}
	isOutside := func(doc *lint.Document, span lint.Span) bool { return doc == own && span.End > len(own.Text) }
	for _, f := range m.out.Findings {
		if isOutside(own, f.Span) {
			i := slices.IndexFunc(f.Related, m.isInHostCode)
			if i < 0 || moved[f.Related[i].Span] == f.Rule {
				continue
			}
			f.Span, f.Related[i].Span = f.Related[i].Span, f.Span
			f.Related[i].Message, moved[f.Span] = "the kernel's code is here", f.Rule
		}
		for i, related := range f.Related {
			if isOutside(related.Doc, related.Span) {
				f.Related[i].Doc, f.Related[i].Span = m.locate(related.Span)
			}
		}
		f.Fixes = slices.DeleteFunc(f.Fixes, func(fix lint.Fix) bool {
			return slices.ContainsFunc(fix.Edits, func(e lint.Edit) bool { return isOutside(e.Doc, e.Span) })
		})
	}
	m.out.Findings = slices.DeleteFunc(m.out.Findings, func(f *lint.Finding) bool { return isOutside(own, f.Span) })
}

func (m *Modules) isInHostCode(r lint.Related) bool {
	at := syntax.Range{Start: int32(r.Span.Start), End: int32(r.Span.End)}
	f := m.info.FuncAt(at)
	return m.info.Owns(at) && (f == nil || !m.info.IsTriton(f))
}

// locate returns the place in a module of a span past the file's end.
func (m *Modules) locate(span lint.Span) (*lint.Document, lint.Span) {
	for _, in := range m.byPath {
		if in != nil && in.File.Span().Contains(span.Start) {
			start := int(in.File.Start)
			return in.doc, lint.Span{Start: span.Start - start, End: span.End - start}
		}
	}
	return m.out.Doc, lint.Span{}
}
