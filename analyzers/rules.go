package analyzers

import (
	"cmp"
	"slices"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/cuda"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs"
	"github.com/warplint/warplint/analyzers/internal/python"
	"github.com/warplint/warplint/analyzers/internal/suppress"
)

// Rules returns every rule, ordered by id. Callers must not change them.
func Rules() []*Rule { return slices.Clone(sortedRules()) }

var sortedRules = sync.OnceValue(func() []*Rule {
	rules := slices.Concat(cuda.Rules(), python.Rules(), logs.Rules(), commands.Rules(), []*Rule{suppress.Unknown})
	slices.SortFunc(rules, func(a, b *Rule) int { return cmp.Compare(a.ID, b.ID) })
	return rules
})

// Categories returns every category.
func Categories() []Category {
	return []Category{
		lint.Correctness, lint.ErrorHandling, lint.Performance, lint.Portability,
		lint.Log, lint.Command, lint.Suppression,
	}
}

// RuleNames returns the rule ids and the categories, by which rules are configured and silenced.
func RuleNames() (names []string) {
	for _, rule := range Rules() {
		names = append(names, rule.ID)
	}
	for _, category := range Categories() {
		names = append(names, string(category))
	}
	return names
}

// Explain returns the Markdown page for a rule id, or for a CUDA error's name
// or number.
func Explain(topic string) (page string, ok bool) {
	for _, rule := range Rules() {
		if rule.ID == topic {
			return rule.LabelledPage(), true
		}
	}
	return catalog.ExplainError(topic)
}

// Topics returns the rule ids and error names that Explain knows.
func Topics() []string {
	var topics []string
	for _, rule := range Rules() {
		topics = append(topics, rule.ID)
	}
	return append(topics, catalog.ErrorNames()...)
}
