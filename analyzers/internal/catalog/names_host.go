package catalog

// This file describes the sets in names_host.txt.
var (
	// CUDASwitches are the macros with which a build turns a project's CUDA code on.
	CUDASwitches = nameSet("cuda-switches")
	// StreamGetters return a stream that exists already, and do nothing else.
	StreamGetters = nameSet("stream-getters")
)
