package check

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A newChecker is a macro that the file lacks. A fix that uses it also defines it.
type newChecker struct {
	checker

	library    *catalog.Library
	definition Change
}

// newCheckerFor returns the macro that fixes define for library.
func (p *Pass) newCheckerFor(library *catalog.Library) *newChecker {
	for _, c := range p.newCheckers {
		if c.library == library {
			return c
		}
	}
	name := strings.ToUpper(library.Prefix) + "_CHECK"
	if base := filepath.Base(p.Doc.Path); isHeader(base) { // whoever includes it may have a macro of the usual name
		stem := strings.Map(nameRune, strings.ToUpper(strings.TrimSuffix(base, filepath.Ext(base))))
		name = strings.TrimLeft(stem+"_"+name, "_0123456789")
	}
	for p.Unit.Macros[name] != nil || p.Lookup(name) != nil || p.Mentions(name) || len(p.Unit.Definitions(name)) > 0 {
		name += "_CALL"
	}
	c := &newChecker{
		checker: checker{name: name, isMacro: true, form: statement, leaves: true, declares: []string{"status_"}},
		library: library, definition: p.defineChecker(name, library),
	}
	if !p.declaresStatus(library) {
		c.form = unusable
	}
	p.newCheckers = append(p.newCheckers, c)
	return c
}

// nameRune returns r if it can stand in a macro's name, and otherwise -1.
func nameRune(r rune) rune {
	if r == '_' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
		return r
	}
	return -1
}

func isHeader(name string) bool {
	return slices.Contains([]string{".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".inc"}, filepath.Ext(name))
}

// IsC reports whether the file is C, not C++.
func (p *Pass) IsC() bool { return filepath.Ext(p.Doc.Path) == ".c" }

// declaresStatus reports whether library's status type is declared. C can call a function without its header.
func (p *Pass) declaresStatus(library *catalog.Library) bool {
	if !p.IsC() {
		return true
	}
	included := slices.ContainsFunc(p.Unit.Includes, func(include preproc.Include) bool {
		return strings.HasPrefix(include.Name, "cu") && include.Name != "cuda.h" && library != catalog.Driver() ||
			include.Name == "cuda.h" && library == catalog.Driver()
	})
	return included || slices.ContainsFunc(p.Unit.Docs, func(doc *lint.Document) bool {
		return strings.Contains(doc.Text, library.Status) || strings.Contains(doc.Text, "<cuda_runtime")
	})
}

func (p *Pass) definitionsFor(change Change) (definitions Change) {
	for _, c := range p.newCheckers {
		if slices.ContainsFunc(change, func(e lint.Edit) bool { return c.isUsedIn(e.NewText) }) {
			definitions = append(definitions, c.definition...)
		}
	}
	return definitions
}

// isUsedIn reports whether code invokes c, and not just a macro whose name ends like c's.
func (c *newChecker) isUsedIn(code string) bool {
	return strings.Count(code, c.name+"(") > strings.Count(code, "_"+c.name+"(")
}

func (p *Pass) defineChecker(name string, library *catalog.Library) Change {
	format, description := "error %d", "(int)status_"
	if library.Describe != "" {
		format, description = "%s", library.Describe+"(status_)"
	}
	exit := "exit"
	if p.declaredHere(exit) && !p.IsC() {
		exit = "::exit"
	}
	var code []string
	for _, header := range [...]string{"stdio", "stdlib"} {
		if !p.includes(Shared(p, findOpening).offset, header+".h", "c"+header) {
			code = append(code, "#include <"+header+".h>")
		}
	}
	return p.preamble(append(code, "",
		"#define "+name+"(call) \\",
		"  do { \\",
		"    "+library.Status+" status_ = (call); \\",
		"    if (status_ != "+library.Success+") { \\",
		fmt.Sprintf(`      fprintf(stderr, "%%s:%%d: %s\n", __FILE__, __LINE__, %s); \`, format, description),
		"      "+exit+"(EXIT_FAILURE); \\",
		"    } \\",
		"  } while (0)")...)
}
