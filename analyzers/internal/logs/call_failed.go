package logs

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/kernelname"
	"github.com/warplint/warplint/analyzers/internal/logs/known"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// A treatment is what an error gets beyond the catalog's words.
type treatment struct {
	rule     *lint.Rule
	severity lint.Severity
	// gist is the error's likeliest cause or remedy, as a phrase of plain text.
	gist   string
	advise func(*report, *lint.Finding)
	source string
}

// treatments lists the errors that people meet most, by their names less "cudaError".
var treatments = map[string]treatment{
	"IllegalAddress": {gist: "an earlier kernel used a bad address", source: faultRules},
	"LaunchFailure":  {gist: "an earlier kernel faulted, most often on a bad address", source: faultRules},
	"Assert": {
		rule: deviceAssertFailed, gist: "an earlier kernel failed an assertion, often on an index out of range",
	},
	"MemoryAllocation": {
		rule: outOfMemory, gist: "the GPU has too little free memory for the request", source: memoryRules,
	},

	"NoKernelImageForDevice": {
		rule: architectureMissing, gist: "the build has no code for this GPU's architecture",
		advise: (*report).adviseArchitecture,
	},
	"InvalidDeviceFunction": {
		rule: architectureMissing, gist: "the kernel was probably not built for this GPU's architecture",
		advise: (*report).adviseArchitecture,
	},
	"InvalidTexture": {
		gist:   "the texture's module did not load, often as it has no code for this GPU's architecture",
		advise: (*report).adviseArchitecture,
	},
	"InvalidKernelImage": {
		gist:   "the code was probably built for another architecture or a newer driver",
		advise: (*report).adviseArchitecture,
	},

	"InsufficientDriver": {
		rule: driverMismatch, gist: "the driver is missing, or too old for this toolkit",
		advise: (*report).adviseDriver,
	},
	"CallRequiresNewerDriver": {
		rule: driverMismatch, gist: "this call needs a newer driver", advise: (*report).adviseDriver,
	},
	"UnsupportedPtxVersion": {
		rule: driverMismatch, gist: "the PTX is from a toolkit newer than the driver; update the driver",
		advise: (*report).adviseDriver,
	},
	"SystemDriverMismatch": {
		rule: driverMismatch, gist: "libcuda and the kernel module are of different versions; after an update, reboot",
	},
	"CompatNotSupportedOnDevice": {
		rule: driverMismatch, gist: "a forward-compatibility libcuda is loaded on a GPU that cannot use it",
	},
	"StubLibrary": {
		rule: driverMismatch, gist: "the toolkit's stub of libcuda was loaded in place of the driver's",
	},

	"NoDevice": {
		rule: gpuUnavailable, gist: "the process sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES",
		advise: (*report).adviseDevices,
	},
	"DevicesUnavailable": {rule: gpuUnavailable, gist: "another process probably has the GPU in exclusive mode"},
	"SystemNotReady": {
		rule: gpuUnavailable, gist: "on an NVSwitch machine, the Fabric Manager is probably not running",
	},
	"InvalidDevice": {
		gist:   "no visible GPU has that index; CUDA_VISIBLE_DEVICES renumbers them from 0",
		advise: (*report).adviseDevices,
	},

	"InvalidValue": {source: badArgumentRules},
	"InvalidConfiguration": {
		gist: "the launch's grid or block is empty, or beyond the GPU's limits", source: badLaunchRules,
	},
	"LaunchOutOfResources": {
		gist: "the block needs more registers than a multiprocessor has; use fewer threads", source: badLaunchRules,
	},
	"NotMapped":           {gist: "call cudaGraphicsMapResources first", source: unmappedRules},
	"NotMappedAsPointer":  {gist: "an image or a texture maps as an array; use cudaGraphicsSubResourceGetMappedArray"},
	"NotMappedAsArray":    {gist: "a buffer maps as a pointer; use cudaGraphicsResourceGetMappedPointer"},
	"InitializationError": {gist: "CUDA could not start, as happens after a fork or without a working driver"},
	"CudartUnloading": {
		severity: lint.Warning, gist: "it ran after main had returned, probably from a static object's destructor",
	},

	"StreamCaptureUnsupported": {source: captureRules},
	"StreamCaptureImplicit":    {source: captureRules},

	"NotReady":                 {severity: lint.Info, source: timingRules},
	"PeerAccessAlreadyEnabled": {severity: lint.Info},
}

// invalidArguments says what an invalid argument most often is, by the start of the function's name.
var invalidArguments = []struct{ call, advice string }{
	{
		"FuncSetAttribute", "The value is out of range for this GPU. Usually it asks for more dynamic shared memory " +
			"than the limit, `cudaDevAttrMaxSharedMemoryPerBlockOptin`, less the kernel's static shared memory.",
	},
	{
		"Launch", "From a launch, this usually means more than 1,024 threads in a block, an empty or too large " +
			"grid, or more dynamic shared memory than the kernel has opted in to.",
	},
	{
		"PointerGetAttribute", "This call fails on a pointer that CUDA does not know. MPI and other libraries use " +
			"that to tell host memory from the device's, so from them it is harmless.",
	},
	{"HostGetFlags", "The memory is not pinned. If the program only asks whether it is, this is harmless."},
	{"MemcpyToSymbol", "Check that the size and the offset fit inside the variable."},
	{
		"Memcpy", "From a copy, this usually means a null or freed pointer, a size larger than a buffer, " +
			"or a direction that does not fit the pointers.",
	},
	{
		"Memset",
		"From a memset, this usually means a pointer that is not the device's, or a size larger than the buffer.",
	},
	{
		"Free", "From a free, this usually means a pointer that was freed already, that came from another " +
			"allocator, or that is not the start of its allocation.",
	},
}

const innocent = "Kernels run asynchronously, so the call or the line that reports this is probably innocent."

func (s *scanner) readError(line logtext.Line) bool {
	err, ok := reportedError(line)
	if !ok {
		return err.ErrorCode == nil && s.readUnnamedError(line)
	}
	call := failedCall(line.Full.S)
	if s.readInterop(line, err, call) {
		return true
	}
	t := treatments[strings.TrimPrefix(err.Name, "cudaError")]
	rule := cmp.Or(t.rule, when(err.Sticky && err.Number >= 700 && err.Number < 800, kernelFaulted, cudaCallFailed))
	key := err.Name + when(rule == cudaCallFailed && !err.Sticky, call, "")
	hearsay := isAllOf(line, err.start, err.end)
	id := causeKey{rule, key + when(hearsay, "?", "")}
	c := s.fault(rule, id.key, line.Origin, line.Full.Span(err.start, err.end))
	if c == nil {
		if _, interop := interopCauses[err.Name]; !interop && !err.numbered &&
			(err.Sticky || holds(logtext.Lower(line.S), gpuWords...)) {
			s.recognise(id)
		}
		return true
	}
	c.severity, c.advise, c.sourceRules, c.titleOnly = cmp.Or(t.severity,
		c.severity), t.advise, strings.Fields(t.source), hearsay
	c.describeError(err, call, t.gist)
	if interopCauses[err.Name].otherDriver &&
		holds(logtext.Lower(line.S), "opengl", "gl buffer", "gl texture", "interop") {
		c.explain("The line speaks of graphics interop. %s A laptop with two GPUs often runs OpenGL on the "+
			"integrated one.", otherDriverDetail)
	}
	if named := kernelname.Locations(line.Full.S); len(named) > 0 {
		c.locate(named[0].Place)
	}
	switch {
	case err.Sticky:
		c.role, c.advise = known.Fault|known.Symptom, (*report).adviseSanitizer
	case holds(line.S, "Program hit ", "API error detected") &&
		holds(err.Name, "AlreadyEnabled", "NotReady", "CudartUnloading"):
		c.severity, c.role = lint.Info, known.Harmless
	case err.Name == "cudaErrorUnknown" || err.Name == "cudaErrorStreamCaptureInvalidated":
		c.role = known.Vague
	case holds(call, "Free", "Destroy", "Unregister", "Unmap") ||
		strings.Contains(line.S, "what():") && rule == cudaCallFailed:
		c.role = known.Vague // cleaning up after a failure
	}
	return true
}

// unnamedError matches a check macro's line that gives a place or a call, but no error that is known.
var unnamedError = lazy.New(`(?i)^\[?cuda(?: runtime| driver)?\]? (?:error|failure)\b.*(?:\.cuh?\b|\.cpp\b)|` +
	`\.cuh?:\d+: CUDA error$`)

func (s *scanner) readUnnamedError(line logtext.Line) bool {
	if !unnamedError.MatchString(line.Full.S) && !unnamedError.MatchString(line.S) ||
		holds(logtext.Lower(line.S), "no error", "success", "%") || logtext.IsSpeech(line.S) {
		return false
	}
	if c := s.fault(cudaCallFailed, "unnamed", line.Origin, line.Whole()); c != nil {
		c.role = known.Echo
		c.say("a CUDA call failed, and this line does not say how")
		c.explain("Look at the call at that place in the source, and have the program print `cudaGetErrorName`.")
	}
	return true
}

func (c *cause) describeError(err mention, call, gist string) {
	if gist == "" {
		gist, _, _ = strings.Cut(strings.ReplaceAll(err.Meaning, "`", ""), ". ")
		gist = strings.TrimSuffix(gist, ".")
		if !strings.HasPrefix(gist, "CUDA") && !strings.HasPrefix(gist, "MPS") {
			gist = strings.ToLower(gist[:1]) + gist[1:]
		}
	}
	c.say("%s: %s", err.Name, gist)
	if call != "" && !err.Sticky {
		c.say("%s failed with %s: %s", call, err.Name, gist)
	}
	if err.Sticky {
		c.explain(innocent)
	}
	for _, invalid := range invalidArguments {
		if err.Number == 1 && strings.HasPrefix(strings.TrimPrefix(strings.TrimPrefix(call, "cuda"), "cu"),
			invalid.call) {
			c.explain("%s", invalid.advice)
			break
		}
	}
	if err.Causes != "" {
		causes := strings.ReplaceAll(strings.TrimPrefix(err.Causes, "- "), "\n- ", " Or: ")
		c.explain("Usual causes: %s", causes)
	}
	c.explain("`%s` (%d): %s", err.Name, err.Number, err.Summary())
	if err.numbered {
		c.caveat = otherReading(err)
	}
	if c.rule == cudaCallFailed {
		c.remedy = err.Remedy
	}
	if err.Causes != "" {
		c.explain("%s", err.Remedy)
	}
}

// otherReading says what else a bare number could mean, as CUDA 10.1 renumbered the errors.
func otherReading(err mention) string {
	if old := catalog.ErrorByOldNumber(err.Number); old != nil && old != err.ErrorCode {
		return fmt.Sprintf("The log gives only a number. From CUDA 10.0 or older, %d is %s instead.", err.Number,
			markdown.Code(old.Name))
	}
	return "The log gives only a number, which is taken for CUDA's own."
}
