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
	checker checker

	library    *catalog.Library
	definition Change
}

// newCheckerFor returns the macro that fixes define for library.
func (checks *Checks) newCheckerFor(library *catalog.Library) *newChecker {
	for _, c := range checks.newCheckers {
		if c.library == library {
			return c
		}
	}
	name := strings.ToUpper(library.Prefix) + "_CHECK"
	// A file that includes this header may define a macro of the usual name.
	base := filepath.Base(checks.Doc.Path)
	if isHeader(base) {
		stem := strings.Map(nameRune, strings.ToUpper(strings.TrimSuffix(base, filepath.Ext(base))))
		name = strings.TrimLeft(stem+"_"+name, "_0123456789")
	}
	for checks.Info.Unit.Macros[name] != nil || checks.Info.Lookup(name) != nil || checks.Tree.Mentions(name) ||
		len(checks.Info.Unit.Definitions(name)) > 0 {
		name += "_CALL"
	}
	c := &newChecker{
		checker: checker{name: name, isMacro: true, form: statement, mayExit: true, declares: []string{"status_"}},
		library: library, definition: checks.defineChecker(name, library),
	}
	if !checks.declaresStatus(library) {
		c.checker.form = unusable
	}
	checks.newCheckers = append(checks.newCheckers, c)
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
func (checks *Checks) IsC() bool { return filepath.Ext(checks.Doc.Path) == ".c" }

// declaresStatus reports whether library's status type is declared. C can call a function without its header.
func (checks *Checks) declaresStatus(library *catalog.Library) bool {
	if !checks.IsC() {
		return true
	}
	included := slices.ContainsFunc(checks.Info.Unit.Includes, func(include preproc.Include) bool {
		return strings.HasPrefix(include.Name, "cu") && include.Name != "cuda.h" && library != catalog.Driver() ||
			include.Name == "cuda.h" && library == catalog.Driver()
	})
	return included || slices.ContainsFunc(checks.Info.Unit.Docs, func(doc *lint.Document) bool {
		return strings.Contains(doc.Text, library.Status) || strings.Contains(doc.Text, "<cuda_runtime")
	})
}

func (checks *Checks) definitionsFor(change Change) (definitions Change) {
	for _, c := range checks.newCheckers {
		if slices.ContainsFunc(change, func(e lint.Edit) bool { return c.isUsedIn(e.NewText) }) {
			definitions = append(definitions, c.definition...)
		}
	}
	return definitions
}

// isUsedIn reports whether code invokes c, and not just a macro whose name ends like c's.
func (c *newChecker) isUsedIn(code string) bool {
	return strings.Count(code, c.checker.name+"(") > strings.Count(code, "_"+c.checker.name+"(")
}

func (checks *Checks) defineChecker(name string, library *catalog.Library) Change {
	format, description := "error %d", "(int)status_"
	if library.Describe != "" {
		format, description = "%s", library.Describe+"(status_)"
	}
	exit := "exit"
	if checks.declaredHere(exit) && !checks.IsC() {
		exit = "::exit"
	}
	var code []string
	for _, header := range [...]string{"stdio", "stdlib"} {
		if !checks.Edit.includes(checks.Edit.opening().offset, header+".h", "c"+header) {
			code = append(code, "#include <"+header+".h>")
		}
	}
	return checks.Edit.preamble(append(code, "",
		"#define "+name+"(call) \\",
		"  do { \\",
		"    "+library.Status+" status_ = (call); \\",
		"    if (status_ != "+library.Success+") { \\",
		fmt.Sprintf(`      fprintf(stderr, "%%s:%%d: %s\n", __FILE__, __LINE__, %s); \`, format, description),
		"      "+exit+"(EXIT_FAILURE); \\",
		"    } \\",
		"  } while (0)")...)
}
