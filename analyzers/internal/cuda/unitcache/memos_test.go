package unitcache

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/lint/linttest"
)

type files = linttest.Files

// library has headers whose tokens or trees depend on what comes before them, after them, or includes them.
var library = files{
	"lib/base.h": "#pragma once\n#include \"detail.h\"\n#include \"lost.h\"\n#include \"local.h\"\n" +
		"#ifdef WIDE\n#define N 8\n#else\n#define N 4\n#endif\nint base[N];\n" +
		"inline int cast(int x) { return (Late) - x; }\ntemplate <class T> int early(T x) { return (Late) - x; }",
	"lib/detail.h":  "#ifndef DETAIL\n#define DETAIL\nstruct Detail { int n; };\n#endif",
	"lib/late.h":    "#pragma once\nusing Late = int;\n#undef NDEBUG",
	"lib/wide.h":    "#undef N\n#define WIDE\n#pragma pack(1)\nint wide[N];",
	"lib/user.h":    "#include \"base.h\"\n#include \"../two/main.cu\"\nint user = (Late) - N;",
	"lib/opener.h":  "namespace open { int inside;",
	"lib/closer.h":  "int last; }",
	"lib/partial.h": "template <class T>",
	"one/own.h":     "int one;",
	"two/own.h":     "int two;",
	"two/main.cu":   "int included;",
}

// describe analyses a file, and spells all that its preamble decides. It also returns the tokens that it inherited.
func describe(t *testing.T, cache *Cache, doc *lint.Document, disk files) (description string, inherited int) {
	pass := &lint.Pass{Doc: doc, Files: disk, FindingsOnly: true}
	cfg := preproc.Config{Files: disk, IncludePaths: []string{"lib"}}
	session := cache.Open(t.Context(), pass, cache.Scan(pass).Tokens, cfg)
	defer session.Close()
	var b strings.Builder
	u := session.Unit()
	fmt.Fprintln(&b, u.Tokens, u.Includes, u.Missing, u.Packs, u.KeepsAsserts, slices.Sorted(maps.Keys(u.Macros)))
	for _, d := range u.Docs {
		fmt.Fprintln(&b, d.Path)
	}
	var spell func(syntax.Node)
	spell = func(n syntax.Node) {
		fmt.Fprintf(&b, "%T%v ", n, n.Tokens())
		switch n := n.(type) {
		case *syntax.Deferred:
			spell(n.Decl())
		case *syntax.Func:
			if n.HasBody() {
				spell(n.Body())
			}
		default:
			syntax.Children(n, spell)
		}
	}
	for _, decl := range session.Analyze(t.Context(), pass, nil).Info.File.Decls {
		spell(decl)
	}
	return b.String(), session.memo.preamble.Inherited()
}

func TestInheritedHeadersAgreeWithFreshOnes(t *testing.T) {
	lines := []string{
		"#include <base.h>", "#include <late.h>", "#include <wide.h>", "#include <user.h>", "#include <opener.h>",
		"#include <closer.h>", "#include <partial.h>", `#include "own.h"`, `#include "lost.h"`, "#include <vector>",
		"#pragma once", "#define WIDE", "#undef DETAIL", "#if N == 4\n#include <late.h>\n#endif",
	}
	changes := [][2]string{
		{"lib/detail.h", "struct Changed {};"}, {"lib/local.h", "typedef int Late;"}, {"lib/late.h", "int Late;"},
	}
	random := rand.New(rand.NewPCG(1, 2))
	var cache Cache
	var opening []string
	disk, heirs := library, 0
	const rounds = 3000
	for range rounds {
		opening = opening[:random.IntN(len(opening)+1)]
		for range random.IntN(4) {
			opening = slices.Insert(opening, max(0, len(opening)-random.IntN(3)), lines[random.IntN(len(lines))])
		}
		if random.IntN(10) == 0 {
			change := changes[random.IntN(len(changes))]
			disk = maps.Clone(library)
			disk[change[0]] = change[1]
		}
		doc := &lint.Document{
			Path: filepath.Join([]string{"one", "two", "lib"}[random.IntN(3)], "main.cu"),
			Text: strings.Join(opening, "\n") + "\nint own = (Late) - N;",
		}
		got, inherited := describe(t, &cache, doc, disk)
		want, _ := describe(t, new(Cache), doc, disk)
		if got != want {
			t.Fatalf("%s, after inheriting %d tokens:\n%s\ngot  %s\nwant %s", doc.Path, inherited, doc.Text, got, want)
		}
		heirs += min(inherited, 1)
	}
	if heirs < rounds/10 {
		t.Errorf("only %d of %d files inherited headers", heirs, rounds)
	}
}
