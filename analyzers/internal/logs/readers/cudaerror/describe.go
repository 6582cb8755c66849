package cudaerror

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/advice"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// A treatment is what an error gets beyond the catalog's words.
type treatment struct {
	rule     *lint.Rule
	severity lint.Severity
	// gist is the error's likeliest cause or remedy, as a phrase of plain text.
	gist   string
	advise func(*record.Context, *lint.Finding)
	source string
}

// treatments lists the errors that people meet most, by their names less "cudaError".
var treatments = map[string]treatment{
	"IllegalAddress": {gist: "an earlier kernel used a bad address", source: rules.FaultRules},
	"LaunchFailure":  {gist: "an earlier kernel faulted, most often on a bad address", source: rules.FaultRules},
	"Assert": {
		rule: rules.DeviceAssertFailed, gist: "an earlier kernel failed an assertion, often on an index out of range",
	},
	"MemoryAllocation": {
		rule: rules.OutOfMemory, gist: "the GPU has too little free memory for the request", source: rules.MemoryRules,
	},

	"NoKernelImageForDevice": {
		rule: rules.ArchitectureMissing, gist: "the build has no code for this GPU's architecture",
		advise: advice.Architecture,
	},
	"InvalidDeviceFunction": {
		rule: rules.ArchitectureMissing, gist: "the kernel was probably not built for this GPU's architecture",
		advise: advice.Architecture,
	},
	"InvalidTexture": {
		gist:   "the texture's module did not load, often as it has no code for this GPU's architecture",
		advise: advice.Architecture,
	},
	"InvalidKernelImage": {
		gist:   "the code was probably built for another architecture or a newer driver",
		advise: advice.Architecture,
	},

	"InsufficientDriver": {
		rule: rules.DriverMismatch, gist: "the driver is missing, or too old for this toolkit",
		advise: advice.Driver,
	},
	"CallRequiresNewerDriver": {
		rule: rules.DriverMismatch, gist: "this call needs a newer driver", advise: advice.Driver,
	},
	"UnsupportedPtxVersion": {
		rule: rules.DriverMismatch, gist: "the PTX is from a toolkit newer than the driver; update the driver",
		advise: advice.Driver,
	},
	"SystemDriverMismatch": {
		rule: rules.DriverMismatch,
		gist: "libcuda and the kernel module are of different versions; after an update, reboot",
	},
	"CompatNotSupportedOnDevice": {
		rule: rules.DriverMismatch, gist: "a forward-compatibility libcuda is loaded on a GPU that cannot use it",
	},
	"StubLibrary": {
		rule: rules.DriverMismatch, gist: "the toolkit's stub of libcuda was loaded in place of the driver's",
	},

	"NoDevice": {
		rule: rules.GpuUnavailable, gist: "the process sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES",
		advise: advice.Devices,
	},
	"DevicesUnavailable": {rule: rules.GpuUnavailable, gist: "another process probably has the GPU in exclusive mode"},
	"SystemNotReady": {
		rule: rules.GpuUnavailable, gist: "on an NVSwitch machine, the Fabric Manager is probably not running",
	},
	"InvalidDevice": {
		gist:   "no visible GPU has that index; CUDA_VISIBLE_DEVICES renumbers them from 0",
		advise: advice.Devices,
	},

	"InvalidValue": {source: rules.BadArgumentRules},
	"InvalidConfiguration": {
		gist: "the launch's grid or block is empty, or beyond the GPU's limits", source: rules.BadLaunchRules,
	},
	"LaunchOutOfResources": {
		gist:   "the block needs more registers than a multiprocessor has; use fewer threads",
		source: rules.BadLaunchRules,
	},
	"NotMapped":           {gist: "call cudaGraphicsMapResources first", source: rules.UnmappedRules},
	"NotMappedAsPointer":  {gist: "an image or a texture maps as an array; use cudaGraphicsSubResourceGetMappedArray"},
	"NotMappedAsArray":    {gist: "a buffer maps as a pointer; use cudaGraphicsResourceGetMappedPointer"},
	"InitializationError": {gist: "CUDA could not start, as happens after a fork or without a working driver"},
	"CudartUnloading": {
		severity: lint.Warning, gist: "it ran after main had returned, probably from a static object's destructor",
	},

	"StreamCaptureUnsupported": {source: rules.CaptureRules},
	"StreamCaptureImplicit":    {source: rules.CaptureRules},

	"NotReady":                 {severity: lint.Info, source: rules.TimingRules},
	"PeerAccessAlreadyEnabled": {severity: lint.Info},
}

const innocent = "Kernels run asynchronously, so the call or the line that reports this is probably innocent."

// defaultRule returns the rule of an error whose treatment names none. A kernel's faults are numbered in the 700s.
func defaultRule(err Mention) *lint.Rule {
	if err.Code.Sticky && 700 <= err.Code.Number && err.Code.Number < 800 {
		return rules.KernelFaulted
	}
	return rules.CudaCallFailed
}

func describeError(c *record.Cause, err Mention, call, gist string) {
	specific := adviceFor(call, err.Code.Name)
	gist = cmp.Or(specific.gist, gist)
	if gist == "" {
		gist, _, _ = strings.Cut(strings.ReplaceAll(err.Code.Meaning, "`", ""), ". ")
		gist = strings.TrimSuffix(gist, ".")
		if !strings.HasPrefix(gist, "CUDA") && !strings.HasPrefix(gist, "MPS") {
			gist = strings.ToLower(gist[:1]) + gist[1:]
		}
	}
	c.Say("%s: %s", err.Code.Name, gist)
	if call != "" && !err.Code.Sticky {
		c.Say("%s failed with %s: %s", call, err.Code.Name, gist)
	}
	if err.Code.Sticky {
		c.Explain(innocent)
	}
	if specific.advice != "" {
		c.Explain("%s", specific.advice)
	}
	if err.Code.Causes != "" {
		causes := strings.ReplaceAll(strings.TrimPrefix(err.Code.Causes, "- "), "\n- ", " Or: ")
		c.Explain("Usual causes: %s", causes)
	}
	c.Explain("`%s` (%d): %s", err.Code.Name, err.Code.Number, err.Code.Summary())
	if err.numbered {
		c.Caveat = otherReading(err)
	}
	if c.ID.Rule == rules.CudaCallFailed {
		c.Remedy = err.Code.Remedy
	}
	c.Remedy = cmp.Or(specific.advice, c.Remedy)
	if err.Code.Causes != "" {
		c.Explain("%s", err.Code.Remedy)
	}
}

// otherReading says what else a bare number could mean, as CUDA 10.1 renumbered the errors.
func otherReading(err Mention) string {
	old := catalog.ErrorByOldNumber(err.Code.Number)
	if old != nil && old != err.Code {
		return fmt.Sprintf("The log gives only a number. From CUDA 10.0 or older, %d is %s instead.", err.Code.Number,
			markdown.Code(old.Name))
	}
	return "The log gives only a number, which is taken for CUDA's own."
}
