package hip

import (
	"slices"
	"strings"
	"unicode"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A glossary maps CUDA's names to those that a file uses for them.
type glossary map[string]string

// Restore puts HIP's names in the findings on a file whose tokens, as written, are given. It drops a fix that
// needs a name which HIP is not known to have. No finding stays an error, as the rules were proved on CUDA alone.
func Restore(findings []*lint.Finding, written []token.Token) {
	g := glossary{}
	for _, t := range written {
		twin := catalog.CUDAName(t.Text)
		if twin != "" {
			g[twin] = t.Text
		}
	}
	for _, f := range findings {
		f.Severity = min(f.Severity, lint.Warning)
		f.Message, f.Detail, f.Remedy = g.translate(f.Message), g.translate(f.Detail), g.translate(f.Remedy)
		f.Caveat = strings.TrimSpace(g.translate(f.Caveat) + " This takes HIP to behave as CUDA does.")
		for i := range f.Related {
			f.Related[i].Message = g.translate(f.Related[i].Message)
		}
		for i := range f.Fixes {
			fix := &f.Fixes[i]
			fix.Title, fix.Edits = g.translate(fix.Title), slices.Clone(fix.Edits)
			for j := range fix.Edits {
				fix.Edits[j].NewText = g.translate(fix.Edits[j].NewText)
			}
		}
		f.Fixes = slices.DeleteFunc(f.Fixes, func(fix lint.Fix) bool {
			return slices.ContainsFunc(fix.Edits, needsCUDA)
		})
	}
}

func needsCUDA(edit lint.Edit) bool {
	return slices.ContainsFunc(strings.FieldsFunc(edit.NewText, endsName), func(name string) bool {
		return catalog.LibraryOf(name) != nil || strings.HasPrefix(name, "cuda_")
	})
}

func endsName(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func (g glossary) translate(text string) string {
	var b strings.Builder
	for text != "" {
		end := strings.IndexFunc(text, endsName)
		if end < 0 {
			end = len(text)
		}
		end = max(end, 1)
		b.WriteString(g.name(text[:end]))
		text = text[end:]
	}
	return b.String()
}

func (g glossary) name(word string) string {
	switch {
	case g[word] != "":
		return g[word]
	case word == "CUDA_CHECK": // the macro that fixes bring in
		return "HIP_CHECK"
	case catalog.HIPName(word) != "":
		return catalog.HIPName(word)
	}
	return word
}
