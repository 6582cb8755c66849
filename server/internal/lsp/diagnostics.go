package lsp

import (
	"cmp"
	"fmt"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/config"
	"github.com/warplint/warplint/server/internal/position"
)

// maxDiagnostics leaves room for other extensions: VS Code underlines at
// most 500 places in a file, counted over all of them.
const maxDiagnostics = 250

// The codes of the diagnostics that belong to no rule.
const (
	codeTooMany = "too-many-findings"
	codeConfig  = "invalid-config"
)

var severities = map[analyzers.Severity]protocol.DiagnosticSeverity{
	analyzers.Error:   protocol.DiagnosticSeverityError,
	analyzers.Warning: protocol.DiagnosticSeverityWarning,
	analyzers.Info:    protocol.DiagnosticSeverityInformation,
	analyzers.Hint:    protocol.DiagnosticSeverityHint,
}

// diagnostics returns all that is shown on a buffer, most severe first.
func (p *publisher) diagnostics(res *result) []protocol.Diagnostic {
	if res.buffer.isConfig() {
		return p.client.configDiagnostics(res.config)
	}
	loc := newLocator(p.client, p.store, res.buffer)
	return loc.diagnostics(loc.shown(res))
}

// diagnostics returns the most severe of the findings on the locator's own buffer.
func (l *locator) diagnostics(findings []*analyzers.Finding) (diagnostics []protocol.Diagnostic) {
	findings = bySeverity(findings)
	for _, f := range findings[:min(len(findings), maxDiagnostics)] {
		diagnostics = append(diagnostics, l.diagnostic(f))
	}
	rest := findings[len(diagnostics):]
	if len(rest) > 0 {
		message := fmt.Sprintf(`%d more of this file's %d findings are not shown, starting with this one; "warplint `+
			`check" lists them`, len(rest), len(findings))
		diagnostics = append(diagnostics,
			newDiagnostic(l.rangeIn(l.own.target(), rest[0].Span), min(rest[0].Severity, analyzers.Info), codeTooMany,
				message))
	}
	return diagnostics
}

func bySeverity(findings []*analyzers.Finding) []*analyzers.Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b *analyzers.Finding) int {
		return cmp.Compare(b.Severity, a.Severity)
	})
}

func (l *locator) diagnostic(f *analyzers.Finding) protocol.Diagnostic {
	caps := &l.client.caps
	d := newDiagnostic(l.rangeIn(l.own.target(), f.Span), f.Severity, f.Rule.ID, f.Message)
	if caps.codeDescription {
		d.CodeDescription.Href = uri.URI(f.Rule.Link())
	}
	if caps.codeDescription && caps.extras.RulePages {
		d.CodeDescription.Href = uri.URI(pageAddress(f.Rule))
	}
	var tags []protocol.DiagnosticTag
	if f.Unnecessary && slices.Contains(caps.tags, protocol.DiagnosticTagUnnecessary) {
		tags = append(tags, protocol.DiagnosticTagUnnecessary)
	}
	if f.Deprecated && slices.Contains(caps.tags, protocol.DiagnosticTagDeprecated) {
		tags = append(tags, protocol.DiagnosticTagDeprecated)
	}
	d.Tags = protocol.NewDiagnosticTags(tags...)
	if caps.related {
		for _, r := range f.Proofs() {
			d.RelatedInformation = append(d.RelatedInformation,
				protocol.DiagnosticRelatedInformation{Location: l.location(r.Doc, r.Span), Message: r.Message})
		}
	}
	return d
}

// configDiagnostics returns the problems of a configuration file, which may be nil.
func (c *client) configDiagnostics(file *config.File) (diagnostics []protocol.Diagnostic) {
	if file == nil {
		return nil
	}
	lines := position.NewMap(file.Doc.Text)
	for _, problem := range file.Problems[:min(len(file.Problems), maxDiagnostics)] {
		diagnostics = append(diagnostics,
			newDiagnostic(c.rangeOf(lines, problem.Span), analyzers.Error, codeConfig, problem.Message))
	}
	return diagnostics
}

func newDiagnostic(at protocol.Range, severity analyzers.Severity, code, message string) protocol.Diagnostic {
	return protocol.Diagnostic{
		Range:    at,
		Severity: severities[severity],
		Source:   protocol.NewOptional("warplint"),
		Code:     protocol.String(code),
		Message:  protocol.String(message),
	}
}
