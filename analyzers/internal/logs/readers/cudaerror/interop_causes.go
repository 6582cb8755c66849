package cudaerror

import (
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/advice"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

const (
	otherDriverMessage = "OpenGL is probably not running on NVIDIA's driver"
	otherDriverDetail  = "The usual cause is that the OpenGL context is not on NVIDIA's driver. " +
		"Check that `glGetString(GL_VENDOR)` names NVIDIA."
)

// interopCauses holds the errors that say something about interop, each with its likeliest cause.
var interopCauses = map[string]struct {
	message, detail string
	// otherDriver is true if moving OpenGL to the NVIDIA GPU may help.
	otherDriver bool
}{
	"cudaErrorUnknown":         {otherDriverMessage, otherDriverDetail, true},
	"cudaErrorOperatingSystem": {otherDriverMessage, otherDriverDetail, true},
	"cudaErrorDevicesUnavailable": {
		"check that the GPU is free, and that OpenGL runs on it",
		"NVIDIA documents this error for an exclusive or prohibited compute mode, and for a GPU that is busy or " +
			"short of memory; " +
			"`nvidia-smi` shows those. From an interop call its cause is unconfirmed, so check the OpenGL context too.",
		true,
	},
	"cudaErrorInvalidGraphicsContext": {
		"probably no OpenGL context is current on this thread",
		"Most likely no OpenGL context is current on the calling thread. Make it current before the call, " +
			"and check that doing so succeeded.",
		false,
	},
	"cudaErrorInvalidDevice": {
		"CUDA and OpenGL are probably on different GPUs",
		"With several GPUs, this usually means that CUDA is on one and OpenGL on another. Give CUDA the GPU that " +
			"OpenGL uses.",
		false,
	},
}

const askForGLDevice = `unsigned int count = 0;
int device = 0;
if (cudaGLGetDevices(&count, &device, 1, cudaGLDeviceListAll) == cudaSuccess && count > 0)
  cudaSetDevice(device);  // otherwise CUDA cannot share this context`

func describeInterop(c *record.Cause, found interopFailure) {
	likely, verb := interopCauses[found.err.Code.Name], "failed"
	if found.apart {
		verb = "seems to have failed"
	}
	c.Say("%s %s with %s: %s", found.call, verb, found.err.Code.Name, likely.message)
	c.Advise(likely.detail)
	if found.shared {
		c.Caveat = "This assumes an OpenGL resource; Direct3D interop makes the same call."
	}
	if found.fallback {
		c.Severity = lint.Warning
		c.Explain("The program says that it falls back to another way, which may be slower.")
	}
	c.Adviser = func(cx *record.Context, f *lint.Finding) {
		switch {
		case !likely.otherDriver:
			advice.Show(f, "With the OpenGL context current, ask which GPU it is on", askForGLDevice)
		case found.windows || cx.Pass.Target.Platform == lint.Windows:
			advice.Show(f, "On a laptop with two GPUs, ask for NVIDIA's in the program's .exe",
				`extern "C" { __declspec(dllexport) unsigned long NvOptimusEnablement = 1; }`)
		default:
			advice.Show(f, "On a Linux laptop with two GPUs, start the program on NVIDIA's",
				"__NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia YOUR_APPLICATION")
		}
	}
}
