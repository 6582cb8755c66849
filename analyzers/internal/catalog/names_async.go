package catalog

// This file describes the sets in names_async.txt.
var (
	// SharedAddressCasts turn a pointer into shared memory into the integer that PTX takes.
	SharedAddressCasts = nameSet("shared-address-casts")
	// LaneElections return true in one lane of a warp.
	LaneElections = nameSet("lane-elections")
	// AsyncCopies start a copy into shared memory. They take its destination, its source and its bytes.
	AsyncCopies = nameSet("async-copies")
	// GroupCopies are the same for a whole group, which they take first.
	GroupCopies = nameSet("group-copies")
	// GroupWaits wait for those copies, and for the whole group.
	GroupWaits = nameSet("group-waits")
	// BarrierInits set up a barrier object in shared memory.
	BarrierInits = nameSet("barrier-inits")
	// BarrierUses are the methods of such an object that arrive at it.
	BarrierUses = nameSet("barrier-uses")
	// AsyncCommits close a group of such copies.
	AsyncCommits = nameSet("async-commits")
	// AsyncWaits wait for the calling thread's groups, but for the number of them that they are given.
	AsyncWaits = nameSet("async-waits")
	// AlignedSizes wrap the bytes of a copy, to state their alignment.
	AlignedSizes = nameSet("aligned-sizes")
	// PipelineMakers, if they get no arguments, return a pipeline for the calling thread alone.
	PipelineMakers = nameSet("pipeline-makers")
	// PipelineWaits are like AsyncWaits, for such a pipeline.
	PipelineWaits = nameSet("pipeline-waits")
	// LaunchDependencies order one grid after another. They are no barrier within a block.
	LaunchDependencies = nameSet("launch-dependencies")
	// LoopPragmas are the macros with which libraries unroll a loop.
	LoopPragmas = nameSet("loop-pragmas")
	// DirectCollectives use their temporary storage only with one of the TransposingAlgorithms.
	DirectCollectives = nameSet("direct-collectives")
	// TransposingAlgorithms are the template arguments that make a load or a store go through shared memory.
	TransposingAlgorithms = nameSet("transposing-algorithms")
)
