package catalog

import "strings"

// This file describes the sets in names.txt.

// Device code.
var (
	// BlockBarriers make all threads of a block wait.
	BlockBarriers = nameSet("block-barriers")
	// Shuffles pass values between the lanes of a warp.
	Shuffles = nameSet("shuffles")
	// WarpSyncs make lanes of a warp wait.
	WarpSyncs = nameSet("warp-syncs")
	// Atomics change what their first argument points to, atomically.
	Atomics = nameSet("atomics")
	// SwappingAtomics are the atomics that replace a value.
	SwappingAtomics = nameSet("swapping-atomics")
	// OrderingAtomics are the atomics that locks and counters between blocks are built from.
	OrderingAtomics = nameSet("ordering-atomics")
	// Fences order a thread's writes.
	Fences = nameSet("fences")
	// MatrixTransfers load or store a WMMA fragment.
	MatrixTransfers = nameSet("matrix-transfers")
	// MatrixOperations are all that a warp does with WMMA fragments.
	MatrixOperations = nameSet("matrix-operations")
	// ByteCopies touch only what their arguments point to.
	ByteCopies = nameSet("byte-copies")
	// Traps end the kernel.
	Traps = nameSet("traps")
	// Assumptions take their first argument for true.
	Assumptions = nameSet("assumptions")
	minimums    = nameSet("minimums")
	maximums    = nameSet("maximums")
	products    = nameSet("products")
	// ReservedIntrinsics keep their meaning where a file defines them for old hardware.
	ReservedIntrinsics = nameSet("reserved-intrinsics")
	// CachedLoads read what their argument points to.
	CachedLoads = nameSet("cached-loads")
	// IntegralConstants are the class templates whose objects convert to their last argument.
	IntegralConstants = nameSet("integral-constants")
	// BranchHints give their first argument.
	BranchHints = nameSet("branch-hints")
	// VaryingSources give each thread a value of its own.
	VaryingSources    = nameSet("varying-sources")
	waitingIntrinsics = nameSet("waiting-intrinsics")
	pureFamilies      = nameSet("pure-families")
	mathFunctions     = nameSet("math-functions")
	// Functors are operators that libraries take as arguments.
	Functors = nameSet("functors")
	// Cooperative are functions whose names suggest that threads cooperate in them.
	Cooperative = nameSet("cooperative")
	// LockGuards are the classes that hold a lock for as long as they live.
	LockGuards = nameSet("lock-guards")
	// GeneratorStates are the types of cuRAND's states that belong to one thread. An MTGP32 state serves a block.
	GeneratorStates = nameSet("generator-states")
	// Floors round a float down.
	Floors = nameSet("floors")
	// IntegerVectors are the small vectors of integers in libraries for geometry. VectorTemplates make one of their
	// first argument.
	IntegerVectors  = nameSet("integer-vectors")
	VectorTemplates = nameSet("vector-templates")
	// ComplexParts are the methods that give the parts of a complex number.
	ComplexParts = nameSet("complex-parts")
	// Queries are methods that only describe their object.
	Queries = nameSet("queries")
	// SteadyFunctions give the same result for the same operands, and change nothing.
	SteadyFunctions = nameSet("steady-functions")
	// WaitingClasses may wait for other threads when they are made or destroyed.
	WaitingClasses = nameSet("waiting-classes")
	// Aligners make a number a multiple of another, or check that it is one.
	Aligners = nameSet("aligners")
	// HostOnlyFunctions have no version for the device.
	HostOnlyFunctions = nameSet("host-only-functions")
	// WarpSizes are constants that hold the number of lanes in a warp.
	WarpSizes = nameSet("warp-sizes")
)

// Cooperative groups and CUB.
var (
	// BlockGroups return the group of a block's threads.
	BlockGroups = nameSet("block-groups")
	// StorageFreeMethods of a block-wide algorithm do not touch its temporary storage.
	StorageFreeMethods = nameSet("storage-free-methods")
	// GridGroups return the group of all threads.
	GridGroups = nameSet("grid-groups")
	// LaneGroups return a group of some lanes of a warp.
	LaneGroups = nameSet("lane-groups")
	// TileGroups divide a group into equal parts.
	TileGroups = nameSet("tile-groups")
	// GroupReductions combine a value over a group.
	GroupReductions = nameSet("group-reductions")
	// GroupSyncFunctions make the group that they are given wait.
	GroupSyncFunctions = nameSet("group-sync-functions")
	// GroupSyncMethods make their group wait.
	GroupSyncMethods = nameSet("group-sync-methods")
	// SplitBarrierMethods arrive at a barrier, or wait at one.
	SplitBarrierMethods = nameSet("split-barrier-methods")
	// GroupSizes are the methods that count a group's threads.
	GroupSizes = nameSet("group-sizes")
	// BlockCollectives are classes whose methods a whole block runs, in shared storage.
	BlockCollectives = nameSet("block-collectives")
	// SharedMemoryClasses name the dynamic shared array.
	SharedMemoryClasses = nameSet("shared-memory-classes")
)

// Inline PTX.
var (
	// PTXBarriers make a block wait.
	PTXBarriers = nameSet("ptx-barriers")
	// PTXWaits may wait for other threads, or for an asynchronous copy.
	PTXWaits = nameSet("ptx-waits")
	// PTXBlockWaits may wait for other warps.
	PTXBlockWaits = nameSet("ptx-block-waits")
	// PTXWarpSyncs make lanes of a warp wait.
	PTXWarpSyncs = nameSet("ptx-warp-syncs")
	// PTXBlockIndexes are registers that differ between blocks.
	PTXBlockIndexes = nameSet("ptx-block-indexes")
	// PTXFences order accesses to memory.
	PTXFences = nameSet("ptx-fences")
)

// Host code.
var (
	// ReferenceCasts give a reference to their argument.
	ReferenceCasts = nameSet("reference-casts")
	// Identities give a whole number or a pointer back as it is.
	Identities = nameSet("identities")
	// Ceilings round a float up, and CeilingQuotients divide two integers and round up.
	Ceilings         = nameSet("ceilings")
	CeilingQuotients = nameSet("ceiling-quotients")
	// RawPointerCasts give the pointer inside one of Thrust's.
	RawPointerCasts = nameSet("raw-pointer-casts")
	// PitchedPointerMakers put their first argument in a cudaPitchedPtr.
	PitchedPointerMakers = nameSet("pitched-pointer-makers")
	// OwnerMakers allocate what a smart pointer owns.
	OwnerMakers = nameSet("owner-makers")
	// HostNames say that a variable lies in host memory.
	HostNames = nameSet("host-names")
	// TupleMakers return a pair or a tuple of their arguments.
	TupleMakers = nameSet("tuple-makers")
	// Swaps exchange their two arguments.
	Swaps = nameSet("swaps")
	// IntegerParsers return an int.
	IntegerParsers = nameSet("integer-parsers")
	// HarmlessFunctions run none of the program's code.
	HarmlessFunctions = nameSet("harmless-functions")
	// StdAlgorithms run over a range on the host.
	StdAlgorithms = nameSet("std-algorithms")
	// StdWritesFirst are the algorithms that write to the range that their first argument starts.
	StdWritesFirst = nameSet("std-writes-first")
	// StdWritesThird are those that write to the range that their third starts.
	StdWritesThird = nameSet("std-writes-third")
	// StdValueThird are those whose third argument is a value, and no range.
	StdValueThird = nameSet("std-value-third")
	// ThrustAlgorithms run on the host when they are given raw pointers and no policy.
	ThrustAlgorithms = nameSet("thrust-algorithms")
	// ThrustWrites are those that only write to their range.
	ThrustWrites = nameSet("thrust-writes")
	// Containers keep their elements in one array.
	Containers = nameSet("containers")
	// ThrustContainers are those that may copy between host and device.
	ThrustContainers = nameSet("thrust-containers")
	// DeviceContainers are those whose elements lie on the device.
	DeviceContainers = nameSet("device-containers")
	// ElementCounts are the methods that count the elements of a container or a tensor.
	ElementCounts = nameSet("element-counts")
	// ByteWords fit, in lower case, the names that may belong to a count of bytes.
	ByteWords = nameSet("byte-words")
	// VagueSizeWords are names that count elements in one function and bytes in the next.
	VagueSizeWords = nameSet("vague-size-words")
	// ByteTypes fit the names of undeclared types that may have only one byte.
	ByteTypes = nameSet("byte-types")
	// ReleaseWords fit the names that projects give to functions which release something.
	ReleaseWords = nameSet("release-words")
	// KeepWords fit the names of functions that keep a pointer, and may come to own it.
	KeepWords = nameSet("keep-words")
	// PlainLayouts say that a matrix is stored by columns, and TransposedLayouts that it is stored by rows.
	PlainLayouts      = nameSet("plain-layouts")
	TransposedLayouts = nameSet("transposed-layouts")
	// StreamTypes are the types of a stream's handle.
	StreamTypes = nameSet("stream-types")
	// ArrayTypes are the types of a CUDA array's handle.
	ArrayTypes = nameSet("array-types")
	// SmartPointers own what they point to.
	SmartPointers = nameSet("smart-pointers")
	// ContainerStarts are the methods that give the first element's address.
	ContainerStarts = nameSet("container-starts")
	// ContainerEnds give the place after a container's last element.
	ContainerEnds = nameSet("container-ends")
	// ContainerQueries are those that change nothing.
	ContainerQueries = nameSet("container-queries")
	// ContainerElements are those that give one element.
	ContainerElements = nameSet("container-elements")
	// ContainerResizes are those whose first argument is the new size.
	ContainerResizes = nameSet("container-resizes")
	// InertTypes have methods that run none of the program's code.
	InertTypes = nameSet("inert-types")
	// CallingTypes are the standard types whose methods may.
	CallingTypes = nameSet("calling-types")
	// InputStreams are the types that >> reads from.
	InputStreams = nameSet("input-streams")
	// TensorExtents are the methods of a tensor that return an int64_t.
	TensorExtents = nameSet("tensor-extents")
	// TensorPointers are those that return its elements.
	TensorPointers = nameSet("tensor-pointers")
	// TensorShapes return a tensor's sizes, and ShapeTypes hold such a list.
	TensorShapes = nameSet("tensor-shapes")
	ShapeTypes   = nameSet("shape-types")
	// ShapeChecks assert that their first argument has the sizes that follow it.
	ShapeChecks = nameSet("shape-checks")
	// TensorMakers return a new tensor with the shape that their first argument is or has.
	TensorMakers = nameSet("tensor-makers")
	// TensorCopies are methods that return a tensor of the same shape, and TensorReshapes those that change it.
	TensorCopies   = nameSet("tensor-copies")
	TensorReshapes = nameSet("tensor-reshapes")
	// SizeGetters and DataGetters are the methods of any library's array that give a size, and that change nothing.
	SizeGetters = nameSet("size-getters")
	DataGetters = nameSet("data-getters")
	// IndirectWriters write memory whose addresses they find in a graph or a table.
	IndirectWriters = nameSet("indirect-writers")
	// HostCallbacks queue the host function that is their second argument.
	HostCallbacks = nameSet("host-callbacks")
	// TensorDtypes name the type of a tensor's elements, and nothing of its device.
	TensorDtypes = nameSet("tensor-dtypes")
	// NeverWaiting holds the calls that commonly follow a launch, and do not wait for it.
	NeverWaiting = nameSet("never-waiting")
	// ShapedTensorMakers take a shape and then options, without which the tensor is on the CPU.
	ShapedTensorMakers = nameSet("shaped-tensor-makers")
	// UnclearedTensorMakers leave the new tensor's memory as it was.
	UnclearedTensorMakers = nameSet("uncleared-tensor-makers")
	// TensorQuestions are methods that neither read nor write a tensor's elements.
	TensorQuestions = nameSet("tensor-questions")
	// DefaultStreamPolicies make an algorithm of Thrust run on the default stream.
	DefaultStreamPolicies = nameSet("default-stream-policies")
	// AccessorMakers return one of the Accessors, through which a kernel subscripts a tensor.
	AccessorMakers = nameSet("accessor-makers")
	Accessors      = nameSet("accessors")
	// TensorWaits are those that may wait for the device.
	TensorWaits = nameSet("tensor-waits")
	// TensorHeaders are the folders of PyTorch's headers.
	TensorHeaders = nameSet("tensor-headers")
)

// OpenGL, without the suffixes ARB and EXT, and Qt.
var (
	// GLFunctions are all of OpenGL's.
	GLFunctions = nameSet("gl-functions")
	// GLCreates make names for buffers.
	GLCreates = nameSet("gl-creates")
	// GLBinds bind a buffer to a target.
	GLBinds = nameSet("gl-binds")
	// GLOtherBinds change bindings in ways that are not followed.
	GLOtherBinds = nameSet("gl-other-binds")
	// GLStoresBound give new storage to the buffer that is bound to a target.
	GLStoresBound = nameSet("gl-stores-bound")
	// GLStoresNamed give new storage to the buffer that they name.
	GLStoresNamed = nameSet("gl-stores-named")
	// GLDeletes delete buffers.
	GLDeletes = nameSet("gl-deletes")
	// GLReadsPixels read the bound GL_PIXEL_UNPACK_BUFFER.
	GLReadsPixels = nameSet("gl-reads-pixels")
	// GLReadsVertices read the bound GL_ARRAY_BUFFER.
	GLReadsVertices = nameSet("gl-reads-vertices")
	// GLUsesTarget access the buffer that is bound to their first argument.
	GLUsesTarget = nameSet("gl-uses-target")
	// BufferFunctions may work on a GL buffer, or on one of Thrust's.
	BufferFunctions = nameSet("buffer-functions")
	// QtBuffers are the classes that wrap a GL buffer.
	QtBuffers = nameSet("qt-buffers")
	// PaintHandlers are the methods that a toolkit calls for each frame.
	PaintHandlers = nameSet("paint-handlers")
)

// IsPure reports whether a function of CUDA's or C's libraries makes no thread wait.
func IsPure(name string) bool {
	if pureFamilies.Has(name) {
		return !waitingIntrinsics.Has(name)
	}
	// The versions for float end in f, and those for half start with h.
	return mathFunctions.Has(name) || mathFunctions.Has(strings.TrimSuffix(name, "f")) ||
		mathFunctions.Has(strings.TrimPrefix(name, "h"))
}

// Operator returns "min", "max" or "*" for a function of two integers that is that operation, and otherwise "".
func Operator(function string) string {
	switch {
	case minimums.Has(function):
		return "min"
	case maximums.Has(function):
		return "max"
	case products.Has(function):
		return "*"
	}
	return ""
}
