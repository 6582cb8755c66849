package cuda

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hip"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/coverage"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/host"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/porting"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/unitcache"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A run is the analysis of one configuration.
type run struct {
	plan    *plan
	session *unitcache.Session
	out     *lint.Pass
	// defined lists the functions of the main file that the run read.
	defined []definition
}

// check takes the run from its tokens to its findings.
func (r *run) check(ctx context.Context) {
	p := r.analyze(ctx)
	r.out.LargeUnit = r.session.IsLargeUnit()
	r.describe(p.Info)
	r.noteLimits(p.Host)
	p.Abandoned = ctx.Done()
	if r.out.Typing && p.HasInherited() {
		// No further function is run for an abandoned pass. Its rules cost less than losing all that they have kept.
		ctx = context.WithoutCancel(ctx)
	}
	p.Run(ctx, r.applicable(host.Rules(), porting.Rules()))
	if !r.plan.hostSide {
		p.Run(ctx, r.applicable(porting.DeviceRules(), device.Rules()))
		r.cover(ctx, p)
	}
	if r.out.Stats.Language != lint.HIP { // these hovers describe CUDA's API and NVIDIA's GPUs
		host.Explain(p)
	}
	if r.out.FindingsOnly {
		r.out.Defects = p.Tree.Defects()
	} else {
		r.session.Save(p, ctx.Err() == nil && len(r.out.Failures) == 0)
	}
}

func (r *run) cover(ctx context.Context, p *check.Pass) {
	if ctx.Err() != nil || len(r.out.Failures) > 0 {
		return
	}
	for _, c := range coverage.Of(p) {
		if r.out.Stats.Language == lint.HIP {
			c.Miss("warp operations, launch limits and access patterns", "Those rules are for NVIDIA's GPUs.")
		}
		r.out.Cover(c)
	}
}

// applicable returns those of the rules that hold for the file's language.
func (r *run) applicable(rules ...[]*check.Rule) []*check.Rule {
	return slices.DeleteFunc(slices.Concat(rules...), func(rule *check.Rule) bool {
		return r.out.Stats.Language == lint.HIP && !hip.Applies(&rule.Rule)
	})
}

func (r *run) noteLimits(program *hostflow.Program) {
	for _, limit := range r.session.Unit().Limits {
		r.out.Limit(limit)
	}
	if program.File.TooDeep > 0 {
		r.out.Limit(fmt.Sprintf("Code that nests more than %d deep was skipped.", syntax.MaxDepth))
	}
	if program.File.TooLong > 0 {
		r.out.Limit(fmt.Sprintf("In a function of more than %d tokens, code from an #include was skipped.",
			syntax.MaxBodyTokens))
	}
	var abridged []string
	named := map[string]bool{}
	for _, t := range program.Traces {
		name := t.Func.Outermost().Name
		switch {
		case t.Truncated:
			r.out.Limit(name + " has too many paths, and its last part was not analysed.")
		case t.Abridged && !named[name]:
			abridged, named[name] = append(abridged, name), true
		}
	}
	if len(abridged) > 0 {
		r.out.Limit("Not every call and loop could be followed in " + someOf(abridged) +
			", so a fault that spans several functions may be missed there.")
	}
}

// someOf names the first few of some functions, and counts the rest.
func someOf(names []string) string {
	const most = 3 // enough to locate the problem, and the sentence stays short
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// report hands over what the run found. A later run adds only what lies in the branches that it took.
func (r *run) report(pass *lint.Pass) {
	pass.Failures = append(pass.Failures, r.out.Failures...)
	pass.Defects += r.out.Defects
	pass.LargeUnit = pass.LargeUnit || r.out.LargeUnit
	pass.Postponed = pass.Postponed || r.out.Postponed
	pass.DeferredCode = pass.DeferredCode || r.out.DeferredCode
	if r.plan.isFirst() {
		pass.Stats, pass.Findings, pass.Notes, pass.Linked = r.out.Stats, r.out.Findings, r.out.Notes, r.out.Linked
		r.count(pass)
		return
	}
	r.count(pass)
	for _, limit := range r.out.Stats.Limits {
		pass.Limit(limit)
	}
	type place struct {
		rule *lint.Rule
		span lint.Span
	}
	known := map[place]bool{}
	for _, f := range pass.Findings {
		known[place{f.Rule, f.Span}] = true
	}
	for _, f := range r.out.Findings {
		// A branch with an alternative may well be the one for older toolkits.
		branch := branchAt(r.plan.branches, f.Span.Start)
		if branch != nil && !known[place{f.Rule, f.Span}] &&
			(!branch.HasAlternative || f.Rule.Category != lint.Portability) {
			pass.Findings = append(pass.Findings, f)
		}
	}
	for _, c := range r.out.Stats.Coverage {
		same := func(other lint.Coverage) bool { return other.Span == c.Span }
		if !slices.ContainsFunc(pass.Stats.Coverage, same) && branchAt(r.plan.branches, c.Span.Start) != nil {
			pass.Stats.Coverage = append(pass.Stats.Coverage, c)
		}
	}
	for _, note := range r.out.Notes {
		if branchAt(r.plan.branches, note.Span.Start) != nil {
			pass.Notes = append(pass.Notes, note)
		}
	}
}
