package catalog

// The sets of names in a profile.
var (
	// WaitingCalls block the host until the GPU has done the work before them.
	WaitingCalls = nameSet("waiting-calls")
	// AllocatingCalls and FreeingCalls go through the driver, unlike those of a stream's memory pool.
	AllocatingCalls = nameSet("allocating-calls")
	FreeingCalls    = nameSet("freeing-calls")
	// LaunchingCalls queue one kernel, and GraphLaunches a whole graph.
	LaunchingCalls = nameSet("launching-calls")
	GraphLaunches  = nameSet("graph-launches")
	// CollectiveKernels communicate between ranks. Of them, PointToPointKernels involve only two.
	CollectiveKernels   = nameSet("collective-kernels")
	PointToPointKernels = nameSet("point-to-point-kernels")
	// PlainFloatProducts are the kernels of cuBLAS and cuDNN that multiply float32 matrices without tensor cores.
	PlainFloatProducts = nameSet("plain-float-products")
	// DataLoaders are the ranges and Python frames in which PyTorch fetches a batch.
	DataLoaders = nameSet("data-loaders")
	// PythonLibraries are top-level modules that are seldom the user's own.
	PythonLibraries = nameSet("python-libraries")
)
