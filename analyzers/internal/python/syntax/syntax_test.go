package syntax_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// places lists where the nodes lie that CPython has too. One with a block has no end.
func places(f *syntax.File) (all [][2]int) {
	var visit func(n syntax.Node)
	visit = func(n syntax.Node) {
		place := [2]int{n.Span().Start, n.Span().End}
		switch n := n.(type) {
		case *syntax.Paren:
			visit(n.X)
			return
		case *syntax.Unary:
			if n.Op == "**" {
				visit(n.X)
				return
			}
		case *syntax.Binary:
			if n.Op == "as" {
				syntax.Children(n, visit)
				return
			}
			for left, _ := n.X.(*syntax.Binary); left != nil && left.Op == n.Op && (n.Op == "and" || n.Op == "or"); {
				visit(n.Y)
				n = left
				left, _ = n.X.(*syntax.Binary)
			}
			all = append(all, place)
			syntax.Children(n, visit)
			return
		case *syntax.Func:
			if n.Name == nil {
				lambda := *n
				lambda.Body = n.Body[0].(*syntax.Simple).Args
				all = append(all, place)
				syntax.Children(&lambda, visit)
				return
			}
			place[1] = 0
		case *syntax.Simple:
			if n.Keyword == "global" || n.Keyword == "nonlocal" {
				n.Args = nil
			}
		case *syntax.Clauses:
			place[1] = 0
			for i := range n.List {
				dropNames(&n.List[i])
			}
		case *syntax.If, *syntax.Loop, *syntax.With, *syntax.Class:
			place[1] = 0
		}
		all = append(all, place)
		syntax.Children(n, visit)
	}
	syntax.Children(f, visit)
	return all
}

// dropNames removes a pattern, and an exception's name, which are no expressions for CPython.
func dropNames(c *syntax.Clause) {
	if c.Keyword == "case" {
		c.Args = c.Args[1:]
	} else if len(c.Args) > 0 {
		if named, ok := c.Args[0].(*syntax.Binary); ok && named.Op == "as" {
			c.Args[0] = named.X
		}
	}
}

func TestAgainstCPython(t *testing.T) {
	python := os.Getenv("WARPLINT_PYTHON")
	if python == "" {
		t.Skip("set WARPLINT_PYTHON to Python 3.14")
	}
	out, err := exec.CommandContext(t.Context(), python, "testdata/dump_ast.py").Output()
	if err != nil {
		t.Fatal(err)
	}
	files, nodes := 0, 0
	for line := range strings.Lines(string(out)) {
		var want struct {
			Path   string
			Places [][2]int
		}
		err = json.Unmarshal([]byte(line), &want)
		if err != nil {
			t.Fatal(err)
		}
		text, err := os.ReadFile(want.Path)
		if err != nil {
			t.Fatal(err)
		}
		got, order := places(syntax.Parse(string(text))), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) }
		slices.SortFunc(got, order)
		slices.SortFunc(want.Places, order)
		if !slices.Equal(got, want.Places) {
			i := 0
			for i < min(len(got), len(want.Places))-1 && got[i] == want.Places[i] {
				i++
			}
			t.Errorf("%s: a node at %v, want %v: %.80q", want.Path, got[i], want.Places[i], text[want.Places[i][0]:])
		}
		files, nodes = files+1, nodes+len(got)
	}
	t.Logf("%d nodes in %d files", nodes, files)
	if files < 500 {
		t.Errorf("only %d files were compared", files)
	}
}

// The standard library has little of the newest syntax, and none of IPython's.
const modern = `
type Pair[T: int = int, *Ts] = tuple[T, *Ts]
async def f[T](a, /, b=1, *, c: "x" = 2, **d) -> T:
    async with (g() as (x, y), h()):
        return [z async for z in await x if z if (w := z)]
match command.split(), 1:
    case ["go", ("up" | "down") as way, *_] if way: pass
    case {"k": -1 + 2j, **rest} | Point(x=0 as zero): match = type(case)
try: print(f"{x["a"]!r:>{width}} {{ {y=} {f'{z:#x}'}", t"{a}", rb'\'')
except* A, B: x[*a, ::2, 1if a else 0] **= not -b ** c
!nvcc -o a a.cu \
  -lineinfo
`

func TestModernSyntax(t *testing.T) {
	f := syntax.Parse(modern)
	if f.Skipped != 0 || len(f.Body) != 5 {
		t.Errorf("%d statements at the top, %d skipped", len(f.Body), f.Skipped)
	}
}

func TestABadLineCostsItselfAlone(t *testing.T) {
	for _, line := range []string{"x = f(1,", "x = 'abc", "x = = 2", "if x", "y = f'{a", "x.", "@", "x = $"} {
		f := syntax.Parse("def first():\n    " + line + "\n    return 1\n\ndef second():\n    pass\n")
		if len(f.Body) != 2 || f.Skipped != 1 || len(f.Body[0].(*syntax.Func).Body) != 2 {
			t.Errorf("after %q: %d functions, %d lines skipped", line, len(f.Body), f.Skipped)
		}
	}
}

func TestPieces(t *testing.T) {
	for literal, want := range map[string]string{
		`"a\n\x41\q\""`: "a\nA\\q\"", `r"a\n"`: `a\n`, "'''a\\\nb'''": "ab", `f"{{{x:3}}}\t"`: "{<x>}\t",
	} {
		f, got := syntax.Parse(literal), ""
		for piece := range f.Body[0].(*syntax.ExprStmt).X.(*syntax.String).Parts[0].Pieces(literal) {
			got += piece.Text
			if piece.Field != nil {
				got += fmt.Sprintf("<%s>", f.Source(piece.Field.X))
			}
		}
		if got != want {
			t.Errorf("%s is %q, want %q", literal, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(modern)
	f.Add(strings.Repeat("(", 3000))
	f.Add("x = " + strings.Repeat("a + ", 3000) + strings.Repeat(`f"{`, 200))
	f.Fuzz(func(t *testing.T, text string) {
		syntax.Walk(syntax.Parse(text), func(n syntax.Node) bool {
			s := n.Span()
			if s.Start < 0 || s.End < s.Start || s.End > len(text) {
				t.Fatalf("%T lies at %v", n, s)
			}
			if s, ok := n.(*syntax.String); ok {
				for range s.Parts[0].Pieces(text) {
					continue
				}
			}
			return true
		})
	})
}
