package syntax

// Addressed returns the object whose address x is, under any casts, or nil.
func Addressed(x Expr) Expr {
	address, _ := Uncast(x).(*Unary)
	if address == nil || address.Op != "&" {
		return nil
	}
	return address.X
}

// IsNull reports whether x is a null pointer constant, under any casts.
func IsNull(x Expr) bool {
	switch x := Uncast(x).(type) {
	case *Literal:
		return x.Text == "0" || x.Text == "0L" || x.Text == "nullptr"
	case *Name:
		return x.Ident == "NULL"
	}
	return false
}
