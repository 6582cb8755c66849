package triton

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// readConfigurations reads the autotuner's first and last: from a list, a comprehension or a function that returns one.
func (k *Kernel) readConfigurations() {
	k.configurations = [][]*value{make([]*value, len(k.Params))}
	if k.Autotune == nil {
		return
	}
	list := k.Autotune.Arg(0, "configs")
	call, _ := k.Value(list).(*syntax.Call)
	if call != nil && k.FuncOf(call.Fun) != nil {
		list = cmp.Or(sema.Result(k.FuncOf(call.Fun).Decl), list)
	}
	configs, each := k.Items(list), &syntax.Comprehension{}
	loops, _ := k.Value(list).(*syntax.Comprehension)
	if loops != nil {
		configs, each = []syntax.Expr{loops.Elem}, loops
	}
	k.HasChoice = len(configs) != 1 ||
		slices.ContainsFunc(each.Loops, func(l *syntax.Loop) bool { return len(k.Items(l.Over)) != 1 })
	if configs != nil && each.Conds == nil && k.Autotune.Keyword("prune_configs_by") == nil {
		k.configurations = [][]*value{k.configuration(configs, each, 0), k.configuration(configs, each, 1)}
	}
}

// configuration returns the constants of the first one, or of the last if end is 1.
func (k *Kernel) configuration(configs []syntax.Expr, each *syntax.Comprehension, end int) []*value {
	pick := func(list []syntax.Expr) syntax.Expr { return list[end*(len(list)-1)] }
	config, values := cmp.Or(k.CallOf(pick(configs), "triton.Config"), &syntax.Call{}), make([]*value, len(k.Params))
	for name, x := range k.Entries(config.Arg(0, "kwargs")) {
		for _, loop := range each.Loops {
			if isSameName(x, loop.Target) && k.Items(loop.Over) != nil {
				x = pick(k.Items(loop.Over))
			}
		}
		n, isConstant := k.Int(x)
		if isConstant && k.Param(name) != nil {
			values[k.Param(name).Index] = integer(n)
		}
	}
	return values
}

// Tuned returns the constants that p has in the first and the last configuration, if it is a parameter that they set.
func (k *Kernel) Tuned(p poly.Poly) (all []poly.Poly) {
	for _, values := range k.configurations {
		if k.IsParam(p) && values[k.Sole(p).Index] != nil {
			all = append(all, values[k.Sole(p).Index].n)
		}
	}
	return all
}
