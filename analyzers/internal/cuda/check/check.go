// Package check is what a rule for source sees: the facts about one
// configuration of a file, and the means to report on it and to edit it.
//
// A finding always lies in the main file, and one node gets one finding from a
// rule, however often the analysis ran it. A fix is offered only if each of its
// edits maps to text that the user wrote: never to a macro's body.
package check

import (
	"context"

	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Rule is a fault with the checks that find it. Any of them may be nil.
type Rule struct {
	lint.Rule
	// OnCall, OnLaunch and OnAccess are given each event of the host's traces
	// that is not speculative. Calls of which nothing is known are left out.
	OnCall   func(*Pass, *hostflow.Call)
	OnLaunch func(*Pass, *hostflow.Call, *hostflow.Launch)
	OnAccess func(*Pass, *hostflow.Access)
	OnTrace  func(*Pass, *hostflow.Trace)
	// OnFile runs once, last.
	OnFile func(*Pass)
}

// A Pass is one configuration of a file, being checked by one rule after another.
type Pass struct {
	Info   *sema.Info
	Host   *hostflow.Program
	Doc    *lint.Document
	Target lint.Target
	// Toolkit is the target's toolkit, or the assumed one.
	Toolkit lint.Version
	// Trace is the trace whose events are being checked.
	Trace *hostflow.Trace
	// Abandoned is closed once nobody wants the findings. It may be nil.
	Abandoned <-chan struct{}

	Tree   *Tree
	Words  *Words
	Edit   *Editor
	Checks *Checks
	Calls  *CallWriter

	out  *lint.Pass
	rule *Rule
	// rationed counts the current rule's findings that went through AtMost.
	rationed int
	// point is the event that is being checked, or nil.
	point    *hostflow.Point
	reported map[report]*Finding
	claims   claims
	// memos holds the results of Shared, and earlier those from before the latest edit.
	memos, earlier lint.Memos
}

// A report is a node or another cause, with the rule that flagged it.
type report struct {
	rule  *Rule
	cause any
}

// NewPass returns a pass that reports to out.
func NewPass(out *lint.Pass, program *hostflow.Program, source []token.Token) *Pass {
	info, doc := program.Info, out.Doc
	tree := newTree(info, doc, source)
	words := &Words{Info: info, Tree: tree}
	edit := newEditor(tree, words)
	checks := newChecks(program, edit)
	return &Pass{
		Info: info, Host: program, Doc: doc, Target: out.Target, Toolkit: out.Stats.Toolkit,
		Tree: tree, Words: words, Edit: edit, Checks: checks,
		Calls: &CallWriter{Host: program, Tree: tree, Words: words, Edit: edit, Checks: checks},
		out:   out, reported: map[report]*Finding{}, memos: lint.Memos{},
		claims: claims{owners: map[report]bool{}},
	}
}

// Run applies rules in order. A panic costs the findings of one rule.
func (p *Pass) Run(ctx context.Context, rules []*Rule) {
	defer func() { p.rule = nil }()
	for _, rule := range rules {
		if ctx.Err() != nil {
			return
		}
		p.Settle()
		p.rule, p.rationed = rule, 0
		p.out.Guard(&rule.Rule, func() {
			for _, batch := range Shared(p, sortEvents) {
				p.checkEvents(batch)
			}
			p.point = nil
			for _, p.Trace = range p.Host.Traces {
				if rule.OnTrace != nil {
					rule.OnTrace(p, p.Trace)
				}
			}
			p.Trace = nil
			if rule.OnFile != nil {
				rule.OnFile(p)
			}
		})
	}
}

// Shared returns what compute gives for this pass. It is computed once for each
// type T, so that several rules can share an analysis.
func Shared[T any](p *Pass, compute func(*Pass) T) T { return lint.Recall(p.memos, compute, p) }

// Revised is like Shared, but also gives compute its result from before p.Host.Revision, or else the zero T.
func Revised[T any](p *Pass, compute func(p *Pass, earlier T) T) T {
	return Shared(p, func(p *Pass) T {
		earlier, _ := p.earlier[(*T)(nil)].(T)
		return compute(p, earlier)
	})
}

// Inherit gives p the results of earlier, for Revised. The program must have been revised exactly once in between.
func (p *Pass) Inherit(earlier *Pass) { p.earlier = earlier.memos }

// HasInherited reports whether p has the results of an earlier pass.
func (p *Pass) HasInherited() bool { return p.earlier != nil }

// Finish releases the state that only running rules need, so that p can be cached.
func (p *Pass) Finish() {
	p.out, p.Abandoned, p.earlier, p.reported, p.claims = nil, nil, nil, nil, claims{}
}

// Explains reports whether hovers that belong to no finding are wanted.
func (p *Pass) Explains() bool { return !p.out.FindingsOnly }

// Explain adds a hover for n, unless n lies in a header or a macro's body.
// The analysis outlives the tree, so markdown must not hold on to any of it.
func (p *Pass) Explain(n syntax.Node, markdown func() string) {
	w := p.Info.Written(n)
	if w.Exact && w.Doc == p.Doc {
		p.out.Explain(w.Span, markdown)
	}
}

// Limit tells the user, once, that something cut the analysis short.
func (p *Pass) Limit(sentence string) { p.out.Limit(sentence) }

// Postpone reports whether costly work may be left to a later analysis, and if so tells the user in a sentence.
func (p *Pass) Postpone(sentence string) bool {
	if !p.out.Typing {
		return false
	}
	p.out.Postponed = true
	p.Limit(sentence)
	return true
}

// Focus is that of [lint.Pass].
func (p *Pass) Focus() *lint.Focus { return p.out.Focus }

// NoteDeferredCode records that work outside the focus was left out.
func (p *Pass) NoteDeferredCode() { p.out.NoteDeferredCode() }

// IsAbandoned reports whether nobody wants the findings any more.
func (p *Pass) IsAbandoned() bool {
	select {
	case <-p.Abandoned:
		return true
	default:
		return false
	}
}

// IsHIP reports whether the file is read as HIP.
func (p *Pass) IsHIP() bool { return p.out.Stats.Language == lint.HIP }
