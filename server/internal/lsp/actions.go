package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/fix"
	"github.com/warplint/warplint/server/internal/workspace"
)

const kindFixAll protocol.CodeActionKind = "source.fixAll.warplint"

// maxSelected bounds the findings whose actions one menu lists.
const maxSelected = 20

// A fixer answers requests for code actions.
type fixer struct {
	engine  batch.Engine
	client  *client
	store   *store
	checker *checker
}

// A menu collects the code actions of one request.
type menu struct {
	client  *client
	engine  batch.Engine
	locator *locator
	res     *result
	// files is newer than res.
	files *workspace.Snapshot
	// scope is what its fixes are verified against.
	scope   analyzers.FixScope
	actions []*protocol.CodeAction
	offered []analyzers.Fix
}

func (x *fixer) codeAction(ctx context.Context, params *protocol.CodeActionParams) (any, error) {
	res, err := x.checker.await(ctx, params.TextDocument.URI)
	// Editors request actions at every cursor move, but their light bulb lists no source actions.
	forBulb := len(params.Context.Only) == 0 && params.Context.TriggerKind == protocol.CodeActionTriggerKindAutomatic
	if res.isCarried() && (!forBulb || x.selectsAny(res, params)) {
		res, err = x.checker.complete(ctx, params.TextDocument.URI, res)
	}
	if res == nil {
		return []*protocol.CodeAction{}, err
	}
	m := &menu{client: x.client, engine: x.engine, locator: newLocator(x.client, x.store, res.buffer), res: res}
	x.store.mu.Lock()
	m.files, m.scope = x.store.snapshot(), x.store.fixScope(res)
	x.store.mu.Unlock()

	var selected []*analyzers.Finding
	if wants(params.Context.Only, protocol.CodeActionKindQuickFix) {
		m.addCorrections(params.Range)
		selected = x.selection(res, m.locator.shown(res), params)
	}
	for _, f := range x.engine.Verify(ctx, m.scope, selected) {
		m.addFixes(f)
	}
	if wants(params.Context.Only, kindFixAll) && !forBulb {
		m.addFixAll(ctx)
	}
	seen := map[*analyzers.Rule]bool{}
	for _, f := range selected {
		if !seen[f.Rule] && slices.Contains(res.findings(), f) { // a log's mark goes when the log is closed
			seen[f.Rule] = true
			m.addIgnores(f)
		}
	}
	if !x.client.caps.actionLiterals {
		return x.client.caps.asCommands(m.actions), cancelled(ctx)
	}
	return m.actions, cancelled(ctx)
}

// fixScope adds to a result the open files that include its file. The caller holds store.mu.
func (s *store) fixScope(res *result) analyzers.FixScope {
	scope := analyzers.FixScope{Analysis: res.analysis}
	for _, doc := range s.documents {
		other := doc.last
		hasSource := other != nil && other.analysis != nil && !other.isLog()
		if hasSource && slices.Contains(other.analysis.Inputs(), res.buffer.path) {
			scope.Readers = append(scope.Readers, other.analysis)
		}
	}
	return scope
}

// wants reports whether a request's filter lets kind through. Kinds form a
// hierarchy: "source" includes "source.fixAll".
func wants(only []protocol.CodeActionKind, kind protocol.CodeActionKind) bool {
	return len(only) == 0 || slices.ContainsFunc(only, func(k protocol.CodeActionKind) bool {
		return k == "" || strings.HasPrefix(string(kind)+".", string(k)+".")
	})
}

// selection returns the findings that a request's range touches, or whose
// diagnostics it names, most severe first.
func (x *fixer) selection(
	res *result, findings []*analyzers.Finding, params *protocol.CodeActionParams,
) (selected []*analyzers.Finding) {
	type identity struct {
		code protocol.String
		span analyzers.Span
	}
	named := map[identity]bool{}
	for _, d := range params.Context.Diagnostics {
		code, _ := d.Code.(protocol.String)
		named[identity{code, x.client.span(res.buffer.lines, d.Range)}] = true
	}
	span := x.client.span(res.buffer.lines, params.Range)
	for _, f := range findings {
		if f.Span.Start <= span.End && span.Start <= f.Span.End || named[identity{protocol.String(f.Rule.ID), f.Span}] {
			selected = append(selected, f)
		}
	}
	return bySeverity(selected)[:min(len(selected), maxSelected)]
}

func (x *fixer) selectsAny(res *result, params *protocol.CodeActionParams) bool {
	return len(x.selection(res, newLocator(x.client, x.store, res.buffer).shown(res), params)) > 0
}

func (m *menu) addFixes(f *analyzers.Finding) {
	for i, fix := range fix.Sendable(f.Fixes) {
		// A log's mark carries the fixes of the finding that explains it, which may be selected too.
		if slices.ContainsFunc(m.offered, func(other analyzers.Fix) bool { return sameFix(fix, other) }) {
			continue
		}
		m.offered = append(m.offered, fix)
		if fix.Level == analyzers.Shown {
			// A title such as "Run this" must not promise that choosing it runs anything.
			title, name := fix.Title+" (show the text)", commandShowText
			if m.client.caps.extras.CopyCommand {
				title, name = fix.Title+" (copy to the clipboard)", commandCopyText
			}
			m.addQuickFix(f, title).Command = newCommand(title, name, fix.Text)
			continue
		}
		edit := m.workspaceEdit(fix.Edits...)
		if edit != nil {
			action := m.addQuickFix(f, fix.Title)
			action.Edit = edit
			if i == 0 && fix.Level == analyzers.Safe { // editors apply a preferred fix without showing it
				action.IsPreferred = new(true)
			}
		}
	}
}

func sameFix(a, b analyzers.Fix) bool {
	return a.Title == b.Title && a.Text == b.Text && slices.EqualFunc(a.Edits, b.Edits, func(x, y analyzers.Edit) bool {
		return x.Doc.Path == y.Doc.Path && x.Span == y.Span && x.NewText == y.NewText
	})
}

// addFixAll leaves other files alone, since editors run it on saving this one.
func (m *menu) addFixAll(ctx context.Context) {
	choices := fix.Gather(m.res.findings(), func(path string) bool { return path == m.res.buffer.path }, analyzers.Safe)
	edits := slices.Concat(m.engine.Repair(ctx, m.scope, choices).Files()...)
	if len(edits) > 0 {
		m.actions = append(m.actions, &protocol.CodeAction{
			Title: "Apply all safe warplint fixes", Kind: new(kindFixAll), Edit: m.workspaceEdit(edits...),
		})
	}
}

func (m *menu) addQuickFix(f *analyzers.Finding, title string) *protocol.CodeAction {
	action := &protocol.CodeAction{
		Title:       title,
		Kind:        new(protocol.CodeActionKindQuickFix),
		Diagnostics: []protocol.Diagnostic{m.locator.diagnostic(f)},
	}
	m.actions = append(m.actions, action)
	return action
}

// workspaceEdit returns nil if a file has changed since its edits were made.
func (m *menu) workspaceEdit(edits ...analyzers.Edit) *protocol.WorkspaceEdit {
	var all analyzers.Batch
	all.Add(edits)
	out := new(protocol.WorkspaceEdit)
	for _, edits := range all.Files() {
		doc := edits[0].Doc
		if doc.Path != m.res.buffer.path {
			text, err := m.files.ReadFile(doc.Path)
			if err != nil || text != doc.Text {
				return nil
			}
		}
		m.appendEdits(out, edits...)
	}
	return out
}

// appendEdits adds the edits of one document.
func (m *menu) appendEdits(out *protocol.WorkspaceEdit, edits ...analyzers.Edit) {
	t := m.locator.target(edits[0].Doc)
	var (
		plain     []protocol.TextEdit
		versioned protocol.TextDocumentEdit
	)
	for _, edit := range edits {
		converted := protocol.TextEdit{
			Range: m.client.rangeOf(t.lines, edit.Span), NewText: edit.NewText,
		}
		plain, versioned.Edits = append(plain, converted), append(versioned.Edits, &converted)
	}
	if m.client.caps.versionedEdits {
		versioned.TextDocument.URI, versioned.TextDocument.Version = t.uri, t.version
		out.DocumentChanges = append(out.DocumentChanges, &versioned)
		return
	}
	if out.Changes == nil {
		out.Changes = map[uri.URI][]protocol.TextEdit{}
	}
	out.Changes[t.uri] = plain
}
