// Package nvcc reads the diagnostics of nvcc's front end that no listed message explains.
package nvcc

import (
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
)

var (
	// diagnostic matches the layout of nvcc's front end.
	diagnostic = lazy.New(`\((\d+)\): (?:catastrophic )?(error|warning)( #[\d-]+D?)?: (.+)`)
	undefined  = lazy.New(`identifier "(\w+)" is undefined|has no member "(\w+)"`)
	// intrinsics holds the starts of names that only CUDA has.
	intrinsics = []string{"__cvta_", "__shfl", "__nv_", "__half", "__ldg", "__syncwarp", "__ballot", "__dp4a"}
	cudaFile   = lazy.New(`\.cuh?$`)
)

// Reader reads nvcc's diagnostics.
var Reader = scan.Reader{Phrases: []string{"): error", "): warning", "): catastrophic error"}, Read: read}

// read takes what nvcc says of a line of source, where no known message says more.
func read(s *scan.Scanner, line logtext.Line) bool {
	m := diagnostic.FindStringSubmatchIndex(line.S)
	if m == nil {
		return false
	}
	named := kernelname.Locations(line.S[:m[3]+1])
	if len(named) == 0 || !logtext.IsOutput(line.S, named[0].Start, len(line.S)) {
		return false
	}
	place, text, failed := named[len(named)-1].Place, line.S[m[8]:m[9]], line.S[m[4]:m[5]] == "error"
	name := strings.Join(append(undefined.FindStringSubmatch(text), "", "")[1:], "")
	removal := catalog.RemovalOf(name)
	if !cudaFile.MatchString(place.File) && removal == nil {
		around := logtext.Nearby{Line: line.S}
		around.Load(line)
		if !failed || !around.Mentions("nvcc", "cuda", ".cu\"", ".cu(", ".cu.o") &&
			!logtext.HasAny(name, intrinsics...) {
			return false // other compilers have this layout too
		}
	}
	c := s.Fault(rules.CompileFailed, fmt.Sprint(place, text), line.Origin, line.Span(named[0].Start, len(line.S)))
	if c == nil {
		return true
	}
	c.Say("%s", logtext.Clip(text))
	c.Locate(place)
	if !failed {
		c.Severity = lint.Info
		c.Advise("This is only a warning, and the build goes on.")
	}
	switch {
	case removal != nil && !removal.Removed.IsZero():
		c.Say("CUDA %d removed %s", removal.Removed.Major, name)
		if removal.Use != "" {
			c.Message += "; use " + removal.Use
		}
		advice := removal.Advice
		if removal.Rename {
			advice = "The replacement takes the same arguments."
		}
		c.Explain("The code was written for an older toolkit. %s", advice)
		c.Remedy = "Update the code, or build with an earlier release of CUDA."
		c.SourceRules = strings.Fields(rules.RemovedRules)
	case failed && logtext.HasAny(text, "never referenced", "but never used"):
		c.Explain("This is normally a warning, which `-Werror all-warnings` or the like has made an error. " +
			"Remove the unused name, mark it `[[maybe_unused]]`, or drop that option.")
	case failed && logtext.HasAny(place.File, "/include/c++/", "/lib/gcc/", "/include/bits/", "-linux-gnu/bits/"):
		c.Explain("This is in the host compiler's own headers. Unless the program misuses them, " +
			"it or glibc is probably newer than this toolkit can read: use an older host compiler (`-ccbin`), " +
			"or a newer toolkit.")
	case failed && name != "":
		c.Explain("%s", whyUndefined(name))
	}
	return true
}

func whyUndefined(name string) string {
	switch {
	case logtext.HasAny(name, "_Float", "__builtin_ia32", "__float128"):
		return "This is in the host compiler's own headers: it, or glibc, is newer than this toolkit can read. " +
			"Use an older host compiler (`-ccbin`), or a newer toolkit."
	case strings.HasPrefix(name, "__") || strings.HasPrefix(name, "atomic"):
		return "Many intrinsics exist only from some architecture or toolkit on. Check that every `-arch` or " +
			"`-gencode` of the build is new enough, and that the header, such as `cuda_fp16.h` or `cuda_bf16.h`, " +
			"is included."
	case strings.HasPrefix(name, "cu") || strings.HasPrefix(name, "CU"):
		return "If this is a name of CUDA's, the code was written for another version of the toolkit or library " +
			"than the one whose headers were found, or a header is missing."
	}
	return "Check the spelling and the includes. A host variable or function is also undefined in device code."
}
