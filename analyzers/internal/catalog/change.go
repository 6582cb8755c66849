package catalog

import (
	"sync"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Removal is a name that the toolkit deprecated, and perhaps took away.
type Removal struct {
	Name string
	// Removed is the first toolkit without the name, or zero if it is only deprecated.
	Removed lint.Version
	// Use names the replacement, if there is one.
	Use string
	// Rename is true if Use takes the same arguments and does the same.
	Rename bool
	// Advice says in Markdown what to do when renaming is not enough.
	Advice string
	// VersionMacros is set for a library with versions of its own. A file that tests one of them has ported its code.
	VersionMacros []string
}

// RemovalOf returns what became of a function, or of a name with its namespace, or nil if it is still current.
func RemovalOf(name string) *Removal { return removals()[name] }

// Removals returns every deprecated or removed function, by name. Callers must not change it.
func Removals() map[string]*Removal { return removals() }

var removals = sync.OnceValue(func() map[string]*Removal {
	table := map[string]*Removal{}
	renamed := func(major int, pairs ...string) {
		for i := 0; i < len(pairs); i += 2 {
			table[pairs[i]] = &Removal{
				Name: pairs[i], Removed: lint.Version{Major: major}, Use: pairs[i+1], Rename: true,
			}
		}
	}
	replaced := func(major int, use, advice string, names ...string) {
		for _, name := range names {
			table[name] = &Removal{Name: name, Removed: lint.Version{Major: major}, Use: use, Advice: advice}
		}
	}
	renamed(13,
		"cudaThreadSynchronize", "cudaDeviceSynchronize",
		"cudaThreadExit", "cudaDeviceReset",
		"cudaThreadSetLimit", "cudaDeviceSetLimit",
		"cudaThreadGetLimit", "cudaDeviceGetLimit",
		"cudaThreadSetCacheConfig", "cudaDeviceSetCacheConfig",
		"cudaThreadGetCacheConfig", "cudaDeviceGetCacheConfig",
		"cudaMemAdvise_v2", "cudaMemAdvise",
		"cudaMemPrefetchAsync_v2", "cudaMemPrefetchAsync",
		"cudaEventElapsedTime_v2", "cudaEventElapsedTime",
		"cudaGraphAddNode_v2", "cudaGraphAddNode",
		"cudaGraphGetEdges_v2", "cudaGraphGetEdges",
		"cudaGraphAddDependencies_v2", "cudaGraphAddDependencies",
		"cudaGraphRemoveDependencies_v2", "cudaGraphRemoveDependencies",
		"cudaGraphNodeGetDependencies_v2", "cudaGraphNodeGetDependencies",
		"cudaGraphNodeGetDependentNodes_v2", "cudaGraphNodeGetDependentNodes",
		"cudaStreamGetCaptureInfo_v3", "cudaStreamGetCaptureInfo",
		"cudaStreamUpdateCaptureDependencies_v2", "cudaStreamUpdateCaptureDependencies")
	replaced(13, "cudaStreamGetCaptureInfo",
		"It has one more parameter, for edge data, before the count of dependencies.",
		"cudaStreamGetCaptureInfo_v2")
	replaced(13, "cudaLaunchCooperativeKernel",
		"Launch on each device in turn. No call synchronises a grid across devices any more.",
		"cudaLaunchCooperativeKernelMultiDevice")
	replaced(13, "", "Delete the call: it served GPUs without double precision.", "cudaSetDoubleForDevice",
		"cudaSetDoubleForHost")
	replaced(12, "cudaCreateTextureObject", "Create a `cudaTextureObject_t`, and pass it to the kernel as an argument.",
		"cudaBindTexture", "cudaBindTexture2D", "cudaBindTextureToArray", "cudaBindTextureToMipmappedArray",
		"cudaGetTextureReference", "cudaGetTextureAlignmentOffset")
	replaced(12, "cudaDestroyTextureObject", "Texture objects took the place of texture references.",
		"cudaUnbindTexture")
	replaced(12, "cudaCreateSurfaceObject", "Create a `cudaSurfaceObject_t`, and pass it to the kernel as an argument.",
		"cudaBindSurfaceToArray", "cudaGetSurfaceReference")

	addLibraryRemovals(table)

	const deprecated = 0
	replaced(deprecated, "cudaMemcpy2DToArray", "Give the width of a row in bytes, and the number of rows.",
		"cudaMemcpyToArray")
	replaced(deprecated, "cudaMemcpy2DFromArray", "Give the width of a row in bytes, and the number of rows.",
		"cudaMemcpyFromArray")
	replaced(deprecated, "cudaSetDevice", "OpenGL interop no longer needs a call of its own to choose the device.",
		"cudaGLSetGLDevice")
	const resource = "The newer calls work on a `cudaGraphicsResource_t`, not on the buffer's name."
	replaced(deprecated, "cudaGraphicsGLRegisterBuffer", resource, "cudaGLRegisterBufferObject")
	replaced(deprecated, "cudaGraphicsUnregisterResource", resource, "cudaGLUnregisterBufferObject")
	replaced(deprecated, "cudaGraphicsMapResources", resource, "cudaGLMapBufferObject", "cudaGLMapBufferObjectAsync")
	replaced(deprecated, "cudaGraphicsUnmapResources", resource, "cudaGLUnmapBufferObject",
		"cudaGLUnmapBufferObjectAsync")
	return table
})

// RemovedProperties maps each field that CUDA 13.0 took out of cudaDeviceProp to
// the attribute that gives its value, or to "" if none does. Callers must not change it.
func RemovedProperties() map[string]string { return removedProperties }

var removedProperties = map[string]string{
	"clockRate":                        "cudaDevAttrClockRate",
	"memoryClockRate":                  "cudaDevAttrMemoryClockRate",
	"computeMode":                      "cudaDevAttrComputeMode",
	"deviceOverlap":                    "cudaDevAttrGpuOverlap",
	"kernelExecTimeoutEnabled":         "cudaDevAttrKernelExecTimeout",
	"maxTexture1DLinear":               "cudaDevAttrMaxTexture1DLinearWidth",
	"singleToDoublePrecisionPerfRatio": "cudaDevAttrSingleToDoublePrecisionPerfRatio",
	"cooperativeMultiDeviceLaunch":     "",
}

// A SignatureChange is a function whose parameters CUDA 13.0 changed. Its
// indexes count the arguments of the old form, and are -1 where they do not apply.
type SignatureChange struct {
	// Least and Most bound the number of arguments in the old form.
	Least, Most int
	// Location is the device number that became a location struct.
	Location int
	// Before is the argument before which Inserted now stands.
	Before   int
	Inserted string
	// Dropped is the argument that went away.
	Dropped int
	// Summary says what the function now takes.
	Summary string
}

// SignatureChanges returns the changes by function name. Callers must not change it.
func SignatureChanges() map[string]*SignatureChange { return signatureChanges() }

var signatureChanges = sync.OnceValue(func() map[string]*SignatureChange {
	table := map[string]*SignatureChange{"cuCtxCreate": {
		3, 3, -1, 1, "NULL", -1, "creation parameters before the flags",
	}}
	both := func(name string, change SignatureChange) { table["cuda"+name], table["cu"+name] = &change, &change }
	edges := func(name string, least, most, before int) {
		both(name, SignatureChange{least, most, -1, before, "NULL", -1, "edge data before the count"})
	}
	both("MemAdvise", SignatureChange{4, 4, 3, -1, "", -1, "a location, not a device number"})
	both("MemPrefetchAsync", SignatureChange{3, 4, 2, 3, "0", -1, "a location and flags, not a device number"})
	both("MemcpyBatchAsync", SignatureChange{9, 9, -1, -1, "", 7, "no failure index"})
	both("Memcpy3DBatchAsync", SignatureChange{5, 5, -1, -1, "", 2, "no failure index"})
	edges("GraphGetEdges", 4, 4, 3)
	edges("GraphAddDependencies", 4, 4, 3)
	edges("GraphRemoveDependencies", 4, 4, 3)
	edges("GraphNodeGetDependencies", 3, 3, 2)
	edges("GraphNodeGetDependentNodes", 3, 3, 2)
	edges("GraphAddNode", 5, 5, 3)
	edges("StreamGetCaptureInfo", 6, 6, 5)
	edges("StreamUpdateCaptureDependencies", 3, 4, 2)
	return table
})
