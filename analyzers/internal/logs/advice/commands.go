package advice

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

// QuotedFor returns the quoted command that most likely printed the text at offset:
// the last one above it that fits, or else the first one below.
func QuotedFor(cx *record.Context, offset int, fits func(*cmdline.Command) bool) (found *cmdline.Command) {
	for _, cmd := range cx.Quoted.Commands {
		if len(cmd.Words) > 0 && (found == nil || cmd.Words[0].Span.Start < offset) && fits(cmd) {
			found = cmd
		}
	}
	return found
}

// OfferEdits adds a fix for the quoted command, if there is one, and for each
// command in a script near the log, that edit can change. It reports whether it added any.
func OfferEdits(cx *record.Context,
	f *lint.Finding, title string, typed *cmdline.Command, edit func(*cmdline.Command) []lint.Edit,
) bool {
	before := len(f.Fixes)
	if typed != nil && Offer(cx, f, title, typed.Span(), edit(typed)) {
		typed.Answered = true
	}
	for _, s := range cx.Scripts() {
		for _, cmd := range s.Commands {
			Offer(cx, f, title, cmd.Span(), edit(cmd))
		}
	}
	return len(f.Fixes) > before
}

// Offer adds a fix that edits the command at span, unless there are no edits or f has many fixes.
func Offer(cx *record.Context, f *lint.Finding, title string, span lint.Span, edits []lint.Edit) bool {
	if len(edits) == 0 || len(f.Fixes) >= record.MaxRelated {
		return false
	}
	doc := edits[0].Doc
	if doc != cx.Pass.Doc {
		title = fmt.Sprintf("%s:%d: %s", filepath.Base(doc.Path), logtext.LineNumber(doc, 0, span.Start), title)
	}
	f.Fixes = append(f.Fixes, lint.Fix{Title: title, Level: lint.Review, Edits: edits})
	f.Related = append(f.Related, lint.Related{Doc: doc, Span: span, Message: "the command to change"})
	return true
}

// MayBeEdited returns the advice for a quoted command that already has the remedy for the failure below it.
// A quick fix may have edited the log, so the output need not come from that command.
func MayBeEdited(what string) string {
	return "The quoted command " + what + ". If you changed it after this run, run it again."
}

// EveryScript returns the commands that the log quotes, and then the scripts near it.
func EveryScript(cx *record.Context) []*script.Script {
	return slices.Concat([]*script.Script{&cx.Quoted}, cx.Scripts())
}

// OfferEdit is like OfferEdits, for the last quoted command above f that edit can change.
func OfferEdit(cx *record.Context, f *lint.Finding, title string, edit func(*cmdline.Command) []lint.Edit) bool {
	typed := QuotedFor(cx, f.Span.Start, func(cmd *cmdline.Command) bool {
		return cmd.Span().Start < f.Span.Start && len(edit(cmd)) > 0
	})
	return OfferEdits(cx, f, title, typed, edit)
}
