package lint

// Memos holds what several rules share in one pass: one value of each type.
type Memos map[any]any

// Recall returns the value of type T, which compute makes of arg if there is none yet.
func Recall[T, A any](memos Memos, compute func(A) T, arg A) T {
	key := (*T)(nil)
	value, ok := memos[key].(T)
	if !ok {
		value = compute(arg)
		memos[key] = value
	}
	return value
}
