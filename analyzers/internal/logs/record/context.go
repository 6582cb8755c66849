package record

import (
	"sync"

	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/quoted"
)

// A Context is a scanned log with all that a finding can draw on: the target, the job, and the commands near it.
type Context struct {
	Pass *lint.Pass
	Log  *Log
	// Job holds the contexts of all the logs that are read together, this one included.
	Job []*Context
	// Quoted holds the commands that the log quotes.
	Quoted script.Script
	// Scripts returns the scripts near the log.
	Scripts func() []*script.Script
}

// NewContext returns the context of one log of a job.
func NewContext(pass *lint.Pass, log *Log, job []*Context) *Context {
	near := sync.OnceValue(func() []*script.Script { return commands.Near(pass) })
	cx := &Context{Pass: pass, Log: log, Job: job, Scripts: near}
	cx.parseQuotes()
	return cx
}

// parseQuotes reads the quoted commands again, now that there is a document for their edits.
func (cx *Context) parseQuotes() {
	cx.Quoted = script.Script{Doc: cx.Pass.Doc, Quoted: true}
	window := &logtext.Window{Text: cx.Pass.Doc.Text}
	for _, t := range cx.Log.Record.Quotes {
		text, _ := quoted.Join(window.At(t.Span.Start))
		for _, cmd := range quoted.Parse(cx.Pass.Doc, text) {
			cmd.Answered = t.Answered
			cx.Quoted.Commands = append(cx.Quoted.Commands, cmd)
		}
	}
}
