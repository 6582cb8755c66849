package triton

import (
	"slices"
	"strconv"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
	"github.com/warplint/warplint/internal/spelling"
)

var autotuneUnknownKey = &rule{
	Rule:  lint.Describe(pages, "autotune-unknown-key", lint.Performance, lint.Info),
	check: checkKeys,
}

func checkKeys(p *check.Pass, k *triton.Kernel) {
	if k.Autotune == nil || k.Params == nil {
		return
	}
	var names []string
	for _, param := range k.Params {
		names = append(names, param.Name)
	}
	keys, _ := k.Autotune.Arg(1, "key").(*syntax.Sequence)
	if keys == nil {
		return
	}
	for _, code := range keys.Elems {
		key, isText := p.Text(code)
		if !isText || slices.Contains(names, key) {
			continue
		}
		f := p.Report(code, "%s has no parameter %s, so this key never starts a new tuning", k.Func.Name, key)
		meant, likely := spelling.Nearest(key, names)
		if likely && len(key) > 2 && !roleOf(k, k.Param(meant)).isPointer {
			f.Fix(lint.Review, "Use "+meant, p.Replace(code, strconv.Quote(meant)))
		}
	}
}
