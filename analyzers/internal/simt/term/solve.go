package term

import "slices"

// Satisfying returns a view like v in which cond is true for some thread, or nil if it finds none. It changes only the
// symbols and atoms in tests that no thread passes.
func (v *View) Satisfying(cond *Term) *View {
	switch lanes := v.Of(cond); {
	case lanes.Any():
		return v
	case lanes == nil || !cond.Has(UnknownArg|UniformLoad|DataTest):
		return nil
	}
	found, ok := v.met[cond]
	if !ok {
		if v.met == nil {
			v.met = map[*Term]*View{}
		}
		found = v.search(cond)
		v.met[cond] = found
	}
	return found
}

func (v *View) search(cond *Term) *View {
	var found *View
	if cond.Op != Both {
		found = v.adjust(cond)
	} else {
		found = v.Satisfying(cond.X)
		if found != nil {
			found = found.Satisfying(cond.Y)
		}
	}
	if found == nil || !found.Of(cond).Any() {
		return nil
	}
	return found
}

// adjust looks for a view that satisfies test by changing one unknown. It tries the constants in test, their
// neighbours, 0 and 1.
func (v *View) adjust(test *Term) *View {
	// Each attempt evaluates test for a whole block, so only a few are made.
	const mostUnknowns, mostValues = 3, 5
	if test.Op == Either {
		found := v.Satisfying(test.X)
		if found != nil {
			return found
		}
		return v.Satisfying(test.Y)
	}
	var values []int64
	test.Walk(func(t *Term) bool {
		n, ok := t.Value()
		if ok && !slices.Contains(values, n) {
			values = append(values, n, n-1, n+1)
		}
		return t.Lo != t.Hi && t.Op > Atom
	})
	values = append(values[:min(len(values), mostValues-2)], 0, 1)
	unknowns := test.Unknowns()
	unknowns = unknowns[:min(len(unknowns), mostUnknowns)]
	for _, unknown := range unknowns {
		_, taken := v.chosen(unknown)
		if taken {
			continue
		}
		for _, n := range values {
			// A size that only lets a few threads pass says little about real runs. An offset of 0 lets all pass.
			isSize := unknown.Hi > 1 && (test.Has(Threads) || test.Has(Blocks) && unknown.Has(UnknownArg))
			if n < max(unknown.Lo, 0) || n > unknown.Hi || isSize && (n != 0 || !isOffsetIn(test, unknown)) {
				continue
			}
			other := v.With(unknown, n)
			if other.Of(test).Any() {
				return other
			}
		}
	}
	return v.enlarge(test, unknowns)
}

// enlarge looks for a view that satisfies the bounds check test because one size is much larger than its sample, as it
// must be for a bound that counts blocks, or for a grid that is capped.
func (v *View) enlarge(test *Term, unknowns []*Term) *View {
	const scale = 1 << 10
	for _, unknown := range unknowns {
		_, taken := v.chosen(unknown)
		if taken || test.Op != Less || unknown.Op != Symbol || !unknown.Has(UnknownArg) || !test.Y.Contains(unknown) {
			continue
		}
		larger := v.With(unknown, min(v.choice(unknown)*scale, unknown.Hi))
		if larger.Of(test).Any() {
			return larger
		}
	}
	return nil
}

// isOffsetIn reports whether test is a bounds check of an index to which unknown is added.
func isOffsetIn(test, unknown *Term) bool {
	return test.Op == Less && test.Y.Has(UnknownArg) && slices.Contains(slices.Collect(test.X.Summands), unknown)
}

// Adjusted reports whether Satisfying changed a symbol of t to produce v.
func (v *View) Adjusted(t *Term) bool {
	if v.parent == nil || !t.Has(UnknownArg|UniformLoad) {
		return false
	}
	root := v
	for root.parent != nil {
		root = root.parent
	}
	return slices.ContainsFunc(t.Unknowns(), func(u *Term) bool {
		return u.Op == Symbol && v.choice(u) != root.choice(u)
	})
}
