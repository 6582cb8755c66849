package sema

// ArgumentNames yields the names of an opaque template's arguments that are types, or that the unit does not
// declare, such as a library's enumerators.
func (t *Type) ArgumentNames(yield func(string) bool) {
	if t.args == nil {
		return
	}
	for _, arg := range t.args.args {
		if arg.Type != nil && !yield(arg.Type.Name) {
			return
		}
	}
}
