package check

import "github.com/warplint/warplint/analyzers/internal/cuda/syntax"

// claims keeps several rules from reporting one fault: the first rule to report a cause claims it. The claim of a
// finding that the user has silenced binds only its own rule.
type claims struct {
	// owners holds the claims. A key with a nil rule binds all rules.
	owners map[report]bool
	// pending holds the claims since the last call of Settle, and shown and silenced count the findings since then.
	pending         []any
	shown, silenced int
}

// Claim notes that the current rule accounts for cause, which may be any comparable value, and
// reports whether no rule did before. Other rules see the claim once it is settled.
func (p *Pass) Claim(cause any) bool {
	if p.Claimed(cause) {
		return false
	}
	p.claims.owners[report{p.rule, cause}] = true
	n, isCode := cause.(syntax.Node)
	if !isCode || !p.Silenced(n) {
		p.claims.pending = append(p.claims.pending, cause)
	}
	return true
}

// Claimed reports whether the current rule, or another whose finding the user sees, has claimed cause.
func (p *Pass) Claimed(cause any) bool {
	return p.claims.owners[report{nil, cause}] || p.claims.owners[report{p.rule, cause}]
}

// Settle ends the current rule's work on one kernel. Its claims then hold for all rules, unless all its findings there
// are silenced.
func (p *Pass) Settle() {
	c := &p.claims
	if c.shown > 0 || c.silenced == 0 {
		for _, cause := range c.pending {
			c.owners[report{nil, cause}] = true
		}
	}
	c.pending, c.shown, c.silenced = c.pending[:0], 0, 0
}

// count notes a new finding of the current rule.
func (c *claims) count(silenced bool) {
	if silenced {
		c.silenced++
	} else {
		c.shown++
	}
}

// Silenced reports whether the user would not see a finding of the current rule at n.
func (p *Pass) Silenced(n syntax.Node) bool {
	return p.out.Silences != nil && p.Info.InMainFile(n) && p.out.Silences(&p.rule.Rule, p.underline(n))
}

// An event is the cause of a finding about host code.
type event struct{ cause any }

// claimOwn claims an event for the current rule alone, and reports whether the claim is new.
func (p *Pass) claimOwn(cause any) bool {
	key := report{p.rule, event{cause}}
	fresh := !p.claims.owners[key]
	p.claims.owners[key] = true
	return fresh
}
