package lsp

import (
	"encoding/json"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/warplint/warplint/server/internal/position"
)

// capabilities is what the client can do, as far as it matters here.
type capabilities struct {
	unit position.Unit

	markdown        bool
	related         bool
	codeDescription bool
	tags            []protocol.DiagnosticTag

	nestedSymbols bool
	refreshLenses bool
	showDocument  bool

	actionLiterals bool
	applyEdit      bool
	versionedEdits bool
	createFiles    bool

	configuration         bool
	registerConfiguration bool
	watchFiles            bool
	watchAnywhere         bool

	extras extras
}

// extras are the client's capabilities under experimental.warplint.
type extras struct {
	Status      bool `json:"status"`
	CopyCommand bool `json:"copyCommand"`
	SaveCommand bool `json:"saveCommand"`
	Scan        bool `json:"scan"`
	RulePages   bool `json:"rulePages"`
}

func readCapabilities(c *protocol.ClientCapabilities) capabilities {
	var experimental struct {
		Warplint extras `json:"warplint"`
	}
	_ = json.Unmarshal(c.Experimental, &experimental) // anything else there is not for us

	text, workspace := orZero(c.TextDocument), orZero(c.Workspace)
	diagnostics, edits := orZero(text.PublishDiagnostics), orZero(workspace.WorkspaceEdit)
	watch := orZero(workspace.DidChangeWatchedFiles)
	formats := orZero(text.Hover).ContentFormat
	caps := capabilities{
		markdown:        len(formats) > 0 && formats[0] == protocol.MarkupKindMarkdown,
		related:         orZero(diagnostics.RelatedInformation),
		codeDescription: orZero(diagnostics.CodeDescriptionSupport),
		tags:            diagnostics.TagSupport.ValueSet,

		nestedSymbols: orZero(orZero(text.DocumentSymbol).HierarchicalDocumentSymbolSupport),
		refreshLenses: orZero(orZero(workspace.CodeLens).RefreshSupport),
		showDocument:  orZero(orZero(c.Window).ShowDocument).Support,

		actionLiterals: orZero(text.CodeAction).CodeActionLiteralSupport.CodeActionKind.ValueSet != nil,
		applyEdit:      orZero(workspace.ApplyEdit),
		versionedEdits: orZero(edits.DocumentChanges),
		createFiles: orZero(edits.DocumentChanges) &&
			slices.Contains(edits.ResourceOperations, protocol.ResourceOperationKindCreate),

		configuration:         orZero(workspace.Configuration),
		registerConfiguration: orZero(orZero(workspace.DidChangeConfiguration).DynamicRegistration),
		watchFiles:            orZero(watch.DynamicRegistration),
		watchAnywhere:         orZero(watch.DynamicRegistration) && orZero(watch.RelativePatternSupport),

		extras: experimental.Warplint,
	}
	// The client lists its encodings best first.
	for _, encoding := range orZero(c.General).PositionEncodings {
		if encoding == protocol.PositionEncodingKindUTF8 {
			caps.unit = position.Bytes
		}
		if encoding == protocol.PositionEncodingKindUTF16 {
			break
		}
	}
	return caps
}

func orZero[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}
