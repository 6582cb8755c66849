// Package ownership tells, from tokens alone, what a statement may do with the resources that it names.
//
// It serves for code that has no tree or no trace: a branch of another build, a header, or another file of the
// project. It knows no types and no scopes, so its answers may excuse a leak, and prove none.
package ownership

import (
	"iter"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// A Use is what the words before a name say of it. Each is more likely to part with the resource than the one before.
type Use uint8

// The uses.
const (
	Named Use = iota
	// Allocated stands in the first argument of one of CUDA's allocators.
	Allocated
	// Read goes into a value that is assigned or returned, or into a macro's body.
	Read
	// Kept is assigned as it is, is the range of a loop, or is given to a function that is named for keeping.
	Kept
	// Released is given to delete, or to a function that is named for releasing.
	Released
)

// Uses yields the index and the use of each identifier in tokens, which start with a statement.
func Uses(tokens []token.Token) iter.Seq2[int, Use] {
	return func(yield func(int, Use) bool) {
		callees := map[string]Use{}
		use, operator := Named, ""
		for i, t := range tokens {
			switch {
			case startsStatement(tokens, i), t.Text == "," && use == Allocated:
				use, operator = Named, ""
			case t.Text == "=" || t.Text == ":" || t.Text == "return" || t.Text == "define":
				use, operator = max(use, Read), t.Text
			case t.Text == "delete":
				use = Released
			case t.Kind != token.Ident:
			case !yield(i, useOf(use, operator, textAt(tokens, i+1))):
				return
			case textAt(tokens, i+1) == "(" || textAt(tokens, i+1) == "<":
				if _, known := callees[t.Text]; !known {
					callees[t.Text] = useBy(t.Text)
				}
				use = within(use, callees[t.Text])
			}
		}
	}
}

// UseAt returns the use of the identifier at an index of tokens.
func UseAt(tokens []token.Token, at int) Use {
	start := at
	for start > 0 && !startsStatement(tokens, start) {
		start--
	}
	for i, use := range Uses(tokens[start:]) {
		if start+i == at {
			return use
		}
	}
	return Named
}

// startsStatement reports whether a new statement follows the token at i. Other braces may open a list of values.
func startsStatement(tokens []token.Token, i int) bool {
	beforeBlock := []string{")", "const", "override", "final", "noexcept", "else", "do", "try"}
	return tokens[i].Text == ";" || tokens[i].Text == "{" && slices.Contains(beforeBlock, textAt(tokens, i-1))
}

// useBy returns what a function of the given name does with its arguments.
func useBy(callee string) Use {
	switch {
	case catalog.ReleaseWords.Has(callee):
		return Released
	case catalog.KeepWords.Has(callee):
		return Kept
	case strings.HasPrefix(callee, "cudaMalloc") || callee == "cudaHostAlloc":
		return Allocated
	}
	return Named
}

// within returns the use inside a call. What an allocator returns is a status, so it does not matter where that goes.
func within(outer, call Use) Use {
	if call == Allocated {
		return Allocated
	}
	return max(outer, call)
}

// useOf returns the use of a name, given the latest operator and the next token. One that is read and ends its value is
// kept, as in "p = s.name;" or "for (p : name)".
func useOf(use Use, operator, next string) Use {
	if use == Read && (operator == "=" && next == ";" || operator == ":" && next == ")") {
		return Kept
	}
	return use
}

func textAt(tokens []token.Token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].Text
}
