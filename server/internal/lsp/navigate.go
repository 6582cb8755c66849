package lsp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/logsource"
)

// A navigator answers the requests that only read a result: hovers, links, definitions, lenses and outlines.
type navigator struct {
	engine  batch.Engine
	tasks   *tasks
	client  *client
	store   *store
	checker *checker
}

// search starts to look for a log's places in the files as they are now.
func (n *navigator) search(ctx context.Context, log *result) *logsource.Search {
	n.store.mu.Lock()
	files, roots := n.store.snapshot(), n.store.settings.roots()
	n.store.mu.Unlock()
	return log.tracker.Search(ctx, n.engine, files, log.buffer.path, log.scope, roots)
}

// documentLinks links the places that are certain. The others are offered by
// hover and by definition.
func (n *navigator) documentLinks(
	ctx context.Context, params *protocol.DocumentLinkParams,
) (links []protocol.DocumentLink, _ error) {
	res, err := n.checker.await(ctx, params.TextDocument.URI)
	if !res.isLog() {
		return nil, err
	}
	search, loc := n.search(ctx, res), newLocator(n.client, n.store, res.buffer)
	for _, ref := range res.analysis.References() {
		m := search.Locate(ref.Place)
		if m.Certain {
			target := linkTo(loc.location(m.Sites[0].Doc, m.Sites[0].Span))
			links = append(links, protocol.DocumentLink{
				Range: n.client.rangeOf(res.buffer.lines, ref.Span), Target: &target,
			})
		}
	}
	return links, cancelled(ctx)
}

// linkTo writes a position as VS Code reads it. The protocol has no form for one.
func linkTo(at protocol.Location) uri.URI {
	return uri.URI(fmt.Sprintf("%s#L%d,%d", at.URI, at.Range.Start.Line+1, at.Range.Start.Character+1))
}

func (n *navigator) definition(
	ctx context.Context, params *protocol.DefinitionParams,
) (locations []protocol.Location, _ error) {
	res, err := n.checker.await(ctx, params.TextDocument.URI)
	if !res.isLog() {
		return nil, err
	}
	loc := newLocator(n.client, n.store, res.buffer)
	m, _ := n.matchAt(ctx, res, n.client.offset(res.buffer.lines, params.Position))
	for _, site := range m.Sites {
		locations = append(locations, loc.location(site.Doc, site.Span))
	}
	return locations, cancelled(ctx)
}

// matchAt returns what the text at an offset of a log refers to, and that text's span.
func (n *navigator) matchAt(ctx context.Context, log *result, offset int) (m logsource.Match, _ analyzers.Span) {
	refs := log.analysis.References()
	i := slices.IndexFunc(refs, func(ref analyzers.Reference) bool { return ref.Span.Contains(offset) })
	if i < 0 {
		return m, analyzers.Span{}
	}
	return n.search(ctx, log).Locate(refs[i].Place), refs[i].Span
}

func (n *navigator) codeLenses(
	ctx context.Context, params *protocol.CodeLensParams,
) (lenses []protocol.CodeLens, _ error) {
	res, err := n.checker.await(ctx, params.TextDocument.URI)
	if res == nil || res.analysis == nil || res.isLog() {
		return nil, err
	}
	loc := newLocator(n.client, n.store, res.buffer)
	for _, log := range n.store.openLogs() {
		for _, gauge := range n.search(ctx, log).Gauges(log.analysis, res.buffer.path) {
			if gauge.Doc.Text != res.buffer.lines.Text() {
				return nil, protocol.ErrContentModified
			}
			line := n.client.rangeOf(log.buffer.lines, gauge.InLog).Start.Line
			command := newCommand(gauge.Summary, commandReveal, string(log.buffer.uri), strconv.Itoa(int(line)))
			if log.buffer.shown {
				command = newCommand(gauge.Summary, commandShowProfile, string(log.buffer.uri))
			}
			at := loc.location(gauge.Doc, gauge.Span).Range
			lenses = append(lenses, protocol.CodeLens{Range: at, Command: command})
		}
	}
	return lenses, cancelled(ctx)
}

// reveal has the client show a line, counted from 0, of an open document. A client
// that cannot is told where to look.
func (n *navigator) reveal(_ context.Context, call *invocation) (any, error) {
	key, err := uri.Parse(call.args[0])
	line, lineErr := strconv.ParseUint(call.args[1], 10, 31)
	if err != nil || lineErr != nil || n.store.currentRun(key) == nil {
		return nil, requestFailed("%s is no longer open", call.args[0])
	}
	if !n.client.caps.showDocument {
		name := cmp.Or(pathOf(key), string(key))
		n.client.showMessage(protocol.MessageTypeInfo, fmt.Sprintf("See line %d of %s.", line+1, name))
		return nil, nil
	}
	at := protocol.Position{Line: uint32(line)}
	n.tasks.background(func() {
		n.client.call(protocol.MethodWindowShowDocument, &protocol.ShowDocumentParams{
			URI: uri.URI(call.args[0]), TakeFocus: new(true), Selection: &protocol.Range{Start: at, End: at},
		}, nil)
	})
	return nil, nil
}

// outline answers for logs alone. The outline of source is another server's job.
func (n *navigator) outline(ctx context.Context, params *protocol.DocumentSymbolParams) (any, error) {
	res, err := n.checker.await(ctx, params.TextDocument.URI)
	if !res.isLog() {
		return nil, err
	}
	symbols := n.symbols(res, res.analysis.Outline())
	if n.client.caps.nestedSymbols {
		return symbols, nil
	}
	return flatten(res.buffer.uri, symbols, nil), nil
}

func (n *navigator) symbols(res *result, outline []analyzers.Symbol) (symbols []protocol.DocumentSymbol) {
	for _, entry := range outline {
		kind := protocol.SymbolKindModule
		if entry.Kernel {
			kind = protocol.SymbolKindFunction
		}
		// VS Code drops a whole outline for one empty name, or one name outside its entry.
		whole := analyzers.Span{
			Start: min(entry.Span.Start, entry.NameSpan.Start), End: max(entry.Span.End, entry.NameSpan.End),
		}
		if entry.Name != "" {
			symbols = append(symbols, protocol.DocumentSymbol{
				Name: entry.Name, Detail: &entry.Detail, Kind: kind, Children: n.symbols(res, entry.Children),
				Range:          n.client.rangeOf(res.buffer.lines, whole),
				SelectionRange: n.client.rangeOf(res.buffer.lines, entry.NameSpan),
			})
		}
	}
	return symbols
}

func flatten(u uri.URI, symbols []protocol.DocumentSymbol, container *string) (flat []protocol.SymbolInformation) {
	for _, symbol := range symbols {
		flat = append(flat, protocol.SymbolInformation{
			BaseSymbolInformation: protocol.BaseSymbolInformation{
				Name: symbol.Name, Kind: symbol.Kind, ContainerName: container,
			},
			Location: protocol.Location{URI: u, Range: symbol.Range},
		})
		flat = append(flat, flatten(u, symbol.Children, &symbol.Name)...)
	}
	return flat
}
