package cuda

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// isJinja reports whether a line starts with "{%", as it does in a template for a code generator and never in C++.
func isJinja(tokens []token.Token) bool {
	for i := 1; i < len(tokens); i++ {
		if tokens[i].Text == "%" && tokens[i-1].Text == "{" && tokens[i-1].Has(token.LineStart) {
			return true
		}
	}
	return false
}

// demote makes information of the findings in such a template, whose branches were all read as one.
func demote(pass *lint.Pass) {
	for _, f := range pass.Findings {
		f.Severity = min(f.Severity, lint.Info)
		f.Caveat = strings.TrimSpace(f.Caveat + " The file is a Jinja template, whose conditions were not evaluated.")
	}
}
