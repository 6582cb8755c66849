package catalog

// This file describes the sets in names_python.txt.

// Functions, by their dotted paths.
var (
	// PyDeviceWaits wait for all work on the GPU.
	PyDeviceWaits = nameSet("py-device-waits")
	// PyCurrentStreams return the stream that work is queued on.
	PyCurrentStreams = nameSet("py-current-streams")
	// PyClocks read the host's clock.
	PyClocks = nameSet("py-clocks")
	// PyContextStarts initialise CUDA, and queue no work.
	PyContextStarts = nameSet("py-context-starts")
	// PyDriverStarts initialise the driver alone. That is enough to fix the visible devices, and to spoil a fork.
	PyDriverStarts = nameSet("py-driver-starts")
	// PyOfNumbers are the harmless functions that make a number of a tensor, and so wait for it.
	PyOfNumbers = nameSet("py-of-numbers")
	// PyHarmless functions neither use the GPU nor wait for it.
	PyHarmless = nameSet("py-harmless")
	// PyReaders need the values of their arguments on the host.
	PyReaders = nameSet("py-readers")
	// PyIterators give the items of their arguments, or numbers.
	PyIterators = nameSet("py-iterators")
	// PyEnvironment holds the functions that set environment variables.
	PyEnvironment = nameSet("py-environment")
	// PyLayers make a layer or an optimiser whose calls wait for nothing.
	PyLayers = nameSet("py-layers")
	// PyModels make any model.
	PyModels = nameSet("py-models")
	// PyCollectives queue work on the tensors of several processes.
	PyCollectives = nameSet("py-collectives")
	// PyStreamMakers make a stream.
	PyStreamMakers = nameSet("py-stream-makers")
	// PyEventMakers make a CUDA event.
	PyEventMakers = nameSet("py-event-makers")
	// PyEventTimers return the time between two events.
	PyEventTimers = nameSet("py-event-timers")
	// PyPinnedArrays make one of NumPy's arrays in pinned memory.
	PyPinnedArrays = nameSet("py-pinned-arrays")
	// PyFilters end by queueing their work, though they may wait for an upload first.
	PyFilters = nameSet("py-filters")
	// PyKernelMakers make a kernel that is launched by a plain call.
	PyKernelMakers = nameSet("py-kernel-makers")
	// PyGPUs return a GPU, as an argument can name it.
	PyGPUs = nameSet("py-gpus")
	// PyBackwardPasses run a model's.
	PyBackwardPasses = nameSet("py-backward-passes")
	// PyTransparentDecorators leave what a function queues, and what it waits for, as it is.
	PyTransparentDecorators = nameSet("py-transparent-decorators")
	// PyProcessStarters are the modules and functions that may start programs, which inherit the environment.
	PyProcessStarters = nameSet("py-process-starters")
)

// The last names of functions of PyTorch and CuPy, and of the methods and attributes of their arrays.
var (
	// PyAllocators make an array, and leave it unwritten.
	PyAllocators = nameSet("py-allocators")
	// PyFactories make an array from no other's values.
	PyFactories = nameSet("py-factories")
	// PyConversions return their own tensor if that has the wanted form, and then read nothing.
	PyConversions = nameSet("py-conversions")
	// PyViews give the same memory, if they can.
	PyViews = nameSet("py-views")
	// PySplits give views of an array's parts.
	PySplits = nameSet("py-splits")
	// PyQueries describe an array, and touch none of its elements.
	PyQueries = nameSet("py-queries")
	// PyDeviceArrays make an array on the GPU, and wait for it.
	PyDeviceArrays = nameSet("py-device-arrays")
	// PyDownloads need values on the host, if only for the size of their result, and wait for them.
	PyDownloads = nameSet("py-downloads")
	// PyOperations queue work and never wait for it. With an underscore at the end, they work in place.
	PyOperations = nameSet("py-operations")
	// PyFloatFunctions work element by element, and give floats.
	PyFloatFunctions = nameSet("py-float-functions")
	// PyIndexFunctions give indexes, which have 64 bits.
	PyIndexFunctions = nameSet("py-index-functions")
	// PyReversals give a view with a negative stride, except in PyTorch.
	PyReversals = nameSet("py-reversals")
	// PyProducts are the operations whose second argument is a tensor too.
	PyProducts = nameSet("py-products")
	// PyAccessors are the methods that reach what a collection or a model holds, and queue no work.
	PyAccessors = nameSet("py-accessors")
	// PyStreamFunctions are those of torch.cuda that projects reach through a wrapper for any accelerator.
	PyStreamFunctions = nameSet("py-stream-functions")
	// PyOrderings are the names that speak of a wait, by the host or by a stream.
	PyOrderings = nameSet("py-orderings")
	// PyModuleSettings are the methods of a model that return it, and run none of its code.
	PyModuleSettings = nameSet("py-module-settings")
	// PyCopies are the methods of an array that keep its shape, and may give it another type or place.
	PyCopies = nameSet("py-copies")
	// PyReshapes are the methods of a tensor that keep its strides if they can, and the order of its elements.
	PyReshapes = nameSet("py-reshapes")
	// PyPlainDecorators pass a function's arguments on as they are.
	PyPlainDecorators = nameSet("py-plain-decorators")
	// PyCeilDivisions holds the usual names of a function that divides and rounds up.
	PyCeilDivisions = nameSet("py-ceil-divisions")
	// PyLaneWise are Triton's functions of which nothing is known but that they keep a tile's shape.
	PyLaneWise = nameSet("py-lane-wise")
	// PyHints are Triton's functions that return their first argument.
	PyHints = nameSet("py-hints")
)
