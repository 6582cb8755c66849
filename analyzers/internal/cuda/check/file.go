package check

import "github.com/warplint/warplint/analyzers/internal/lint"

// InHeader reports whether the main file is a header, which other files include.
func (p *Pass) InHeader() bool { return isHeader(p.Doc.Path) }

// Files returns the files around the main one. It may be nil.
func (p *Pass) Files() lint.Files { return p.out.Files }
