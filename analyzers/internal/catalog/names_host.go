package catalog

// This file describes the sets in names_host.txt.
var (
	// SharedSizeWords are the lower-case names of variables that hold the size of a launch's dynamic shared memory.
	SharedSizeWords = nameSet("shared-size-words")
	// CUDASwitches are the macros with which a build turns a project's CUDA code on.
	CUDASwitches = nameSet("cuda-switches")
	// StreamGetters return a stream that exists already, and do nothing else.
	StreamGetters = nameSet("stream-getters")
	// CUBAlgorithms are the classes of CUB whose functions start with their scratch memory and its size.
	CUBAlgorithms = nameSet("cub-algorithms")
	// DevicePolicies are the execution policies, as they are written, with which Thrust runs on the device.
	DevicePolicies = nameSet("device-policies")
	// ThrustCopies are the algorithms of Thrust whose ranges may lie on different sides.
	ThrustCopies = nameSet("thrust-copies")
	// SizedWords name the functions of a project that allocate, copy or fill memory.
	SizedWords = nameSet("sized-words")
	// StreamNames are the names of parameters that carry a stream in another type.
	StreamNames = nameSet("stream-names")
	// IncludeFolders are the usual names of a folder that a build puts on the include path of the code beside it.
	IncludeFolders = nameSet("include-folders")
	// DeviceSolvers are the routines of cuSOLVER all of whose pointers are the device's, that for the status too.
	DeviceSolvers = nameSet("device-solvers")
	// DeviceViews tell Thrust that a pointer is the device's.
	DeviceViews = nameSet("device-views")
	// KnobWords are the lower-case names of numbers that may be chosen to shape a launch.
	KnobWords = nameSet("knob-words")
	// TextureTypes are the handles of textures and surfaces, which are integers to the compiler.
	TextureTypes = nameSet("texture-types")
	// KernelMacros stand for __global__ in the heading of a function.
	KernelMacros = nameSet("kernel-macros")
	// StreamOrderedContainers are the DeviceContainers that give raw pointers, and never wait for the device.
	StreamOrderedContainers = nameSet("stream-ordered-containers")
	// CountingNamespaces hold the libraries in which a size always counts elements.
	CountingNamespaces = nameSet("counting-namespaces")
	// Assertions are the macros that end the program, or throw, unless their first argument holds.
	Assertions = nameSet("assertions")
	// ComparingAssertions do so for a comparison of two arguments, which the last two letters name, as in CHECK_LE.
	ComparingAssertions = nameSet("comparing-assertions")
	// FatalReports take a message, and do not return.
	FatalReports = nameSet("fatal-reports")
	// ExpectedExceptions are the macros with which a test runs code that must fail.
	ExpectedExceptions = nameSet("expected-exceptions")
	// BorrowingWords name functions that use a buffer, and do not keep it.
	BorrowingWords = nameSet("borrowing-words")
	// AllocateWords name the functions of an allocator that hand memory out.
	AllocateWords = nameSet("allocate-words")
	// DeallocateWords name those that take it back.
	DeallocateWords = nameSet("deallocate-words")
	// MakerWords name the functions whose result may be new.
	MakerWords = nameSet("maker-words")
	// DeviceAllocators are the functions of a project whose names leave no doubt that they allocate for the device.
	DeviceAllocators = nameSet("device-allocators")
	// ElementGetters are the members of containers, iterators and pairs that lead to an element.
	ElementGetters = nameSet("element-getters")
	// DefaultStreams are the names of the default stream that a function may have as a default.
	DefaultStreams = nameSet("default-streams")
	// StreamClasses wrap a stream.
	StreamClasses = nameSet("stream-classes")
	// ThrustWork is the algorithms of Thrust, which run on the device if their iterators point there.
	ThrustWork = nameSet("thrust-work")
	// UnclearedContainers are the DeviceContainers that leave their elements as they find them.
	UnclearedContainers = nameSet("uncleared-containers")
	// PointerViews give another type to a pointer, and do not own it.
	PointerViews = nameSet("pointer-views")
	// Setters are the KeepWords that are as likely only to use what they are given.
	Setters = nameSet("setters")
	// WaitWords name the functions of a project that wait for a stream.
	WaitWords = nameSet("wait-words")
	// SureByteWords are the parts of a name, in lower case, that hardly any count of elements has.
	SureByteWords = nameSet("sure-byte-words")
	// LibraryRoutines are the functions of NVIDIA's libraries that work on their caller's buffers.
	LibraryRoutines = nameSet("library-routines")
)
