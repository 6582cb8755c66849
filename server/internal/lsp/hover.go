package lsp

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/plaintext"
	"github.com/warplint/warplint/server/internal/report"
	"github.com/warplint/warplint/server/internal/workspace"
)

const (
	// commandExplain (topic) answers with the page of a rule or of a CUDA error, in Markdown.
	commandExplain = "warplint.explain"
	// commandOpenRule (id) is run by the client, and shows a rule's page.
	commandOpenRule = "warplint.openRule"
)

func (n *navigator) hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	res, err := n.checker.await(ctx, params.TextDocument.URI)
	if err == nil {
		res, err = n.checker.complete(ctx, params.TextDocument.URI, res)
	}
	if res == nil || res.analysis == nil {
		return nil, err
	}
	offset, loc := n.client.offset(res.buffer.lines, params.Position), newLocator(n.client, n.store, res.buffer)
	hover, ok := res.analysis.HoverAmong(loc.shown(res), offset)
	parts := []string{hover.Markdown + n.client.caps.pageLinks(hover.Rules)}
	if res.isLog() {
		m, span := n.matchAt(ctx, res, offset)
		if len(m.Sites) > 0 && !m.Certain {
			offer := []string{"**This may be:**\n"}
			for _, site := range m.Sites {
				offer = append(offer, "- "+loc.link(res, site.Doc, site.Span))
			}
			parts, hover.Span, ok = append(parts, strings.Join(offer, "\n")), span, true
		}
	}
	if !ok {
		return nil, nil
	}
	text := strings.TrimSpace(strings.Join(parts, "\n\n"))
	contents := &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}
	if !n.client.caps.markdown {
		contents = &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: plaintext.Render(text, 0)}
	}
	return &protocol.Hover{Contents: contents, Range: new(n.client.rangeOf(res.buffer.lines, hover.Span))}, nil
}

// pageLinks returns the words that end a hover, and lead to the rules' pages. They may be none.
func (c capabilities) pageLinks(rules []*analyzers.Rule) string {
	if len(rules) == 0 {
		return ""
	}
	var links []string
	for _, rule := range rules {
		switch {
		case !c.extras.RulePages:
			links = append(links, "`warplint explain "+rule.ID+"`")
		case len(rules) == 1:
			return " [Full explanation](" + pageAddress(rule) + ")"
		default:
			links = append(links, "["+rule.ID+"]("+pageAddress(rule)+")")
		}
	}
	return " More: " + strings.Join(links, ", ")
}

// pageAddress returns the link that has the client show a rule's page.
func pageAddress(rule *analyzers.Rule) string {
	return "command:" + commandOpenRule + "?" + url.QueryEscape(string(marshal([]string{rule.ID})))
}

func explain(_ context.Context, call *invocation) (any, error) {
	page, ok := analyzers.Explain(call.args[0])
	if !ok {
		return nil, requestFailed("%q is neither a rule nor a CUDA error", call.args[0])
	}
	return page, nil
}

// link returns a Markdown link to a place in another file.
func (l *locator) link(from *result, doc *analyzers.Document, span analyzers.Span) string {
	label := analyzers.MarkdownText(report.Printable(workspace.Name(from.scope.Root, doc.Path)))
	at := l.location(doc, span)
	return fmt.Sprintf("[%s:%d](<%s>)", label, at.Range.Start.Line+1, linkTo(at))
}
