package term

// Fingerprint returns a number that is the same for two threads if they compute
// t from the same inputs.
func (v *View) Fingerprint(t *Term, thread int) int64 {
	return v.fingerprint(t, thread, map[*Term]int64{})
}

func (v *View) fingerprint(t *Term, thread int, memo map[*Term]int64) int64 {
	if t == nil {
		return 0
	}
	if !t.Has(Data | Inexact | Opaque | UniformLoad | DataTest) {
		lanes := v.Of(t)
		if lanes != nil {
			return lanes.At(thread)
		}
	}
	h, ok := memo[t]
	if ok {
		return h
	}
	if t.Op == Select && !t.X.Has(DataTest) && v.Of(t.X) != nil {
		if v.Of(t.X).At(thread) != 0 {
			return v.fingerprint(t.Y, thread, memo)
		}
		return v.fingerprint(t.Z, thread, memo)
	}
	h = mix(int64(t.Op), t.N)
	for _, operand := range [...]*Term{t.X, t.Y, t.Z} {
		h = mix(h, v.fingerprint(operand, thread, memo))
	}
	memo[t] = h
	return h
}
