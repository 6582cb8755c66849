package python

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A Memo keeps the latest analysis of an open notebook's program, which all its cells ask for. Its zero value is
// empty. It is safe for concurrent use.
type Memo struct {
	mu   sync.Mutex
	pass *lint.Pass
	file *syntax.File
	// silences lists what the analysis asked of its pass.
	silences []silence
}

type silence struct {
	rule   *lint.Rule
	span   lint.Span
	answer bool
}

// analyze gives pass what run makes of it, or has made of an equal one. A program that includes headers is run each
// time, since they may have changed.
func (m *Memo) analyze(ctx context.Context, pass *lint.Pass, run func(*lint.Pass) *syntax.File) *syntax.File {
	if m == nil || pass.Silences == nil || strings.Contains(pass.Doc.Text, "#include") {
		return run(pass)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.holds(pass) {
		m.pass, m.silences = nil, nil
		fresh := *pass
		fresh.Silences = func(rule *lint.Rule, span lint.Span) bool {
			answer := pass.Silences(rule, span)
			m.silences = append(m.silences, silence{rule, span, answer})
			return answer
		}
		m.file = run(&fresh)
		if ctx.Err() != nil {
			return nil
		}
		fresh.Files, fresh.Scripts, fresh.Silences = nil, nil, nil
		m.pass = &fresh
	}
	pass.Doc, pass.Stats, pass.Comments, pass.Defects = m.pass.Doc, m.pass.Stats, m.pass.Comments, m.pass.Defects
	pass.Stats.Limits, pass.Stats.Coverage = slices.Clip(pass.Stats.Limits), slices.Clip(pass.Stats.Coverage)
	pass.Findings, pass.Notes = slices.Clip(m.pass.Findings), slices.Clip(m.pass.Notes)
	pass.Kernels, pass.Functions, pass.Failures = m.pass.Kernels, m.pass.Functions, slices.Clip(m.pass.Failures)
	return m.file
}

func (m *Memo) holds(pass *lint.Pass) bool {
	differs := func(s silence) bool { return pass.Silences(s.rule, s.span) != s.answer }
	return m.pass != nil && m.pass.Doc.Path == pass.Doc.Path && m.pass.Doc.Text == pass.Doc.Text &&
		m.pass.FindingsOnly == pass.FindingsOnly && reflect.DeepEqual(m.pass.Target, pass.Target) &&
		!slices.ContainsFunc(m.silences, differs)
}
