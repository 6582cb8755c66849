package catalog

import "slices"

// A Function says what one function does, as far as any rule cares.
type Function struct {
	Name string
	// Library is the API whose status the function returns, or nil.
	Library *Library
	// Params may be shorter than a call's arguments. The rest are Unlisted.
	Params []Param
	// Required is the fewest arguments with which a call compiles, or 0 if that is not known.
	Required int
	// Returns is the resource that the result holds, or nil.
	Returns *Resource
	Traits  Traits
	// Unit is the bytes in what a Count counts, if no Bytes says so.
	Unit int
	// Errors names the failures that matter most, and Note says in Markdown
	// what else a reviewer would know.
	Errors []string
	Note   string
}

// Param returns the parameter at index i.
func (f *Function) Param(i int) Param {
	if i < len(f.Params) {
		return f.Params[i]
	}
	return Param{}
}

// Releases returns the kind of resource that f is for. It must have a parameter whose role is Free.
func (f *Function) Releases() *Resource { return f.Params[f.Index(Free)].Resource }

// Index returns the index of the first parameter with the given role, or -1.
func (f *Function) Index(role Role) int {
	return slices.IndexFunc(f.Params, func(p Param) bool { return p.Role == role })
}

// Takes reports whether f has a parameter with the given role.
func (f *Function) Takes(role Role) bool { return f != nil && f.Index(role) >= 0 }

// Is reports whether f has any of traits.
func (f *Function) Is(traits Traits) bool { return f != nil && f.Traits&traits != 0 }

// A Param is what a function does with one argument.
type Param struct {
	Role Role
	// Resource is set for New and Free.
	Resource *Resource
	// Space is where a Dst or a Src must lie, if that is fixed.
	Space Space
}

// A Role is the part that an argument plays.
type Role uint8

// The roles.
const (
	// Unlisted may be read, and written through. It is not freed or kept.
	Unlisted Role = iota
	// In is only read.
	In
	// Keep is stored, so that unknown code may use or free it later.
	Keep
	// Lent is used for as long as a handle lives: the one that the call creates, or else its first argument.
	Lent
	// Scalar points to a value that cuBLAS reads on the host, unless it was told otherwise.
	Scalar
	// New points to where a new resource is stored, and Free is released.
	New
	Free
	// Dst is a buffer that is written, and Src one that is read.
	Dst
	Src
	// Bytes counts bytes: those allocated, copied or set. Count multiplies it.
	Bytes
	Count
	// Kind is a cudaMemcpyKind, and Fill the byte that a memset writes.
	Kind
	Fill
	// Pitch is the bytes from one row of the preceding buffer to the next. For
	// an allocation it points to where they are stored.
	Pitch
	// Width is a row's bytes, and Height counts rows.
	Width
	Height
	Stream
	Event
	Flags
	// CopyParams points to a cudaMemcpy3DParms.
	CopyParams
	// Pin is host memory that becomes page-locked.
	Pin
	// Alias points to where the device's address for the next argument, which is pinned memory, is stored.
	Alias
	// GLBuffer is an OpenGL buffer's name, and GraphicsObject any other graphics API's object.
	GLBuffer
	GraphicsObject
	// Graphics is a registered resource, and GraphicsList an array of Count of them.
	Graphics
	GraphicsList
	// Mapped points to where a mapped resource's address is stored.
	Mapped
	// The parts of a launch. Grid and Block occur once as a dim3, or three times as numbers.
	Kernel
	Grid
	Block
	Shared
	// KernelArgs is an array of pointers to a kernel's arguments.
	KernelArgs
	// LaunchConfig points to a cudaLaunchConfig_t. The kernel's arguments follow the Kernel.
	LaunchConfig
	// KernelNode points to a cudaKernelNodeParams, whose launch runs with its graph.
	KernelNode
	// Array is a CUDA array that is copied to or from.
	Array
	// Address is only looked up. The memory there is not used, and need not exist.
	Address
)

// Traits is a set of things that a function does.
type Traits uint32

// The traits.
const (
	// Async queues work on a stream, and returns before it is done.
	Async Traits = 1 << iota
	// Waits blocks until earlier work is done: that of its stream or event, if
	// it has one, and otherwise the device's.
	Waits
	// MayWait can block, or tells the caller whether work is done.
	MayWait
	// Records marks a point in a stream with an event.
	Records
	// Links makes one stream's work wait for another's.
	Links
	// BindsStream gives its stream to the handle that is its first argument.
	BindsStream
	// OnHandle queues its work on the stream of the handle that is its first argument.
	OnHandle
	// LastError returns the thread's last error.
	LastError
	// Optional has a status that careful code may drop.
	Optional
	// NoCapture is forbidden while a stream is being captured.
	NoCapture
	BeginsCapture
	EndsCapture
	Maps
	Unmaps
	// Resets destroys everything that the device holds.
	Resets
	// SelectsDevice makes another device current.
	SelectsDevice
	NoReturn
	// Checks examines the status that it is given, and ends the program or throws on failure.
	Checks
	// Asserts ends the program unless its first argument holds.
	Asserts
	// Barrier makes all threads of a block wait for each other.
	Barrier
	// Clock reads the host's clock.
	Clock
	// Input returns a number that the program's user chose.
	Input
)
