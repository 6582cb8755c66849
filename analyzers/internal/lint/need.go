package lint

// A Need is something that a source file cannot tell by itself, and another file of its project may.
type Need struct {
	Kind NeedKind
	// Name is a kernel's, a member's or a function's, without qualifiers. Class is that of a member, or "".
	Name, Class string
}

// A NeedKind is a sort of Need.
type NeedKind uint8

// The kinds of need.
const (
	// NeedsLaunch asks for the launches of a kernel that the file defines.
	NeedsLaunch NeedKind = iota
	// NeedsDefinition asks for the body of a kernel that it launches.
	NeedsDefinition
	// NeedsRelease asks for the code that may free a member.
	NeedsRelease
	// NeedsCaller asks for the callers of a function.
	NeedsCaller
	// NeedsStream asks for launches that name a stream, where the file's own do not. It has no name.
	NeedsStream
	// NeedsAllocation asks for the code that allocates a member which a clean-up omits, if no other file releases it.
	NeedsAllocation
)
