package sema

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// A Layout is the size and the alignment of a type, in bytes.
type Layout struct {
	Size, Align int64
	// Assumed is true if the numbers take a type whose layout is not known for one of four bytes.
	Assumed bool
	// Variable is true if the type holds an array whose length is not a constant. Size then means nothing.
	Variable bool
}

// AssumedSize is what a type whose layout is not known is taken to measure, in bytes.
const AssumedSize = 4

var assumedLayout = Layout{Size: AssumedSize, Align: AssumedSize, Assumed: true}

// IsExact reports whether l is what the compiler gives the type.
func (l Layout) IsExact() bool { return !l.Assumed && !l.Variable }

// largestSize keeps sums and products of sizes from overflowing.
const largestSize = 1 << 48

// Layout returns how t is laid out on a 64-bit target.
func (t *Type) Layout() Layout {
	const widest = 16
	size := int64(t.Size)
	switch {
	case t.Kind == Vector && size%3 == 0:
		return Layout{Size: size, Align: int64(t.Elem.Size)}
	case size > 0:
		return Layout{Size: size, Align: min(size, widest)}
	case t.Kind == Enum:
		return t.Elem.Layout()
	case t.Kind == Array:
		l := t.Elem.Layout()
		l.Variable = l.Variable || t.Count <= 0 || t.Count > largestSize/l.Size
		if !l.Variable {
			l.Size *= t.Count
		}
		return l
	case t.Kind == Struct && t.recordLayout() != nil:
		return t.recordLayout().Layout
	}
	return assumedLayout
}

// A Member is a data member of a struct, or a lane of a vector.
type Member struct {
	Type *Type
	// Offset is in bytes, or -1 if it is not known. It may rest on what the struct's Layout assumes.
	Offset int64
	// Reference is true if the member only refers to a Type.
	Reference bool
	// Apart is true if no other member can overlap it, as those of a union do.
	Apart bool
}

// Member returns the data member of t with the given name. Its type is unknown if there is none.
func (t *Type) Member(name string) Member {
	lane := strings.Index("xyzw", name)
	if t.Kind == Vector && lane >= 0 && len(name) == 1 {
		return Member{Type: t.Elem, Offset: int64(lane * t.Elem.Size)}
	}
	found := t.member(name, 0)
	if found.object == nil || found.object.Kind != Field {
		return Member{Type: unknownType, Offset: -1}
	}
	m := Member{Type: found.owner.ObjectType(found.object), Offset: -1, Reference: found.object.IsReference()}
	m.Apart = t.Record != nil && t.Record.Decl != nil && !t.Record.Decl.Union &&
		slices.Contains(t.Record.Fields, found.object)
	l := t.recordLayout()
	if l != nil && !found.object.IsReference() {
		if offset, ok := l.offsets[found.object]; ok {
			m.Offset = offset
		}
	}
	return m
}

type recordLayout struct {
	Layout
	// offsets has the fields of bases and of anonymous members too.
	offsets map[*Object]int64
	// end is the size without the padding at the end.
	end   int64
	union bool
}

// recordLayout returns nil if the rules for plain structs may not apply, or compilers differ.
func (t *Type) recordLayout() *recordLayout {
	return remember(&t.In.memo().records, t.Record, nil, t.In.layOut)
}

func (in *Instance) layOut(r *Record) *recordLayout {
	defer in.info.leave()
	if !in.info.enter() || r.Decl == nil || r.Decl.Irregular || in.info.Unit.Packs ||
		slices.ContainsFunc(r.Methods, func(f *Func) bool { return f.Specs.Has(syntax.Virtual) }) {
		return nil
	}
	l := &recordLayout{Layout: Layout{Align: 1}, offsets: map[*Object]int64{}, union: r.Decl.Union}
	bases := in.recordType(r).bases()
	if len(bases) > 1 || len(bases) == 1 && !l.addBase(bases[0]) {
		return nil
	}
	for _, member := range r.Decl.Members() {
		if !in.addMember(l, member, len(bases) > 0) {
			return nil
		}
	}
	align, ok := in.alignment(l.Align, r.Decl.Align)
	if !ok {
		return nil
	}
	l.Align, l.Size = align, roundUp(max(l.end, 1), align)
	return l
}

// addBase fails for a base with padding at its end, which some compilers put the next field in.
func (l *recordLayout) addBase(base *Type) bool {
	if base.Kind != Struct || base.recordLayout() == nil {
		return false
	}
	inner := base.recordLayout()
	if inner.end > 0 {
		l.addRecord(inner)
	}
	return inner.end == inner.Size || inner.end == 0 && inner.Align == 1
}

func (in *Instance) addMember(l *recordLayout, member syntax.Stmt, hasBase bool) bool {
	switch member := member.(type) {
	case *syntax.Func, *syntax.Using:
		return true
	case *syntax.ExprStmt: // anything else is a macro that was not seen
		return in.info.Unit.Tokens[member.First].Text == "static_assert"
	case *syntax.Decl:
		if r := member.Base.Record; r != nil && r.Name == nil && len(member.Vars) == 0 {
			anonymous := in.TypeOf(member.Base)
			if anonymous.Kind != Struct || anonymous.recordLayout() == nil {
				return false
			}
			l.addRecord(anonymous.recordLayout())
		}
		for _, v := range member.Vars {
			if !v.Specs.Has(syntax.Static|syntax.Typedef) && !in.addField(l, v, hasBase) {
				return false
			}
		}
		return true
	}
	return false
}

func (in *Instance) addField(l *recordLayout, v *syntax.Var, hasBase bool) bool {
	o := in.info.Object(v.Name)
	if o == nil || v.Specs.Has(syntax.Irregular|syntax.Unread) || in.isAlignedAlias(v.Type.Name) {
		return false
	}
	t := in.ObjectType(o)
	if o.IsReference() {
		t = PointerTo(t)
	}
	if hasBase && l.end == 0 && t.Kind == Struct {
		return false // it may share its address with the empty base, or not
	}
	field := t.Layout()
	align, ok := in.alignment(field.Align, v.Align)
	field.Align = align
	offset, known := l.add(field)
	if known {
		l.offsets[o] = offset
	}
	return ok
}

// isAlignedAlias reports whether name, which may be nil, is a typedef with an alignment of its own.
func (in *Instance) isAlignedAlias(name *syntax.Name) bool {
	o := in.info.Object(name)
	return o != nil && o.Decl != nil && (o.Decl.Align != nil || o.Has(syntax.Irregular))
}

// add places a member, and returns its offset if that is known.
func (l *recordLayout) add(member Layout) (offset int64, known bool) {
	if !l.union {
		offset = roundUp(l.end, member.Align)
	}
	known = l.union || !l.Variable
	l.end, l.Align = min(max(l.end, offset+member.Size), largestSize), max(l.Align, member.Align)
	l.Assumed, l.Variable = l.Assumed || member.Assumed, l.Variable || member.Variable || l.end == largestSize
	return offset, known
}

func (l *recordLayout) addRecord(inner *recordLayout) {
	start, known := l.add(inner.Layout)
	if known {
		for o, offset := range inner.offsets {
			l.offsets[o] = start + offset
		}
	}
}

// alignment returns the largest of a natural alignment and those that alignas asks for.
func (in *Instance) alignment(natural int64, asked []syntax.Expr) (int64, bool) {
	for _, x := range asked {
		n, ok := in.Constant(x)
		if in.IsType(x) {
			l := in.TypeOf(x).Layout()
			n, ok = l.Align, !l.Assumed
		}
		if !ok || n > largestSize {
			return natural, false
		}
		natural = max(natural, n)
	}
	return natural, true
}

func roundUp(n, multiple int64) int64 { return (n + multiple - 1) / multiple * multiple }
