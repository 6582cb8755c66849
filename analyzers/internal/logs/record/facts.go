package record

import (
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// The kinds of fact. A hole of one of these names, in any listed message, gives one.
const (
	// CapabilityFact is the GPU's compute capability, as "8.6" or "sm_86".
	CapabilityFact = "capability"
	// BuiltFact lists the architectures that the program has code for.
	BuiltFact = "built"
	// DriverFact is the driver's version, and DriverCUDAFact the newest toolkit that it fully supports.
	DriverFact     = "driver"
	DriverCUDAFact = "driverCUDA"
	ToolkitFact    = "toolkit"
	// WorldFact is the number of ranks in the job.
	WorldFact = "world"
	// DevicesFact is the value of CUDA_VISIBLE_DEVICES.
	DevicesFact = "devices"
)

var (
	// FactKinds lists every kind.
	FactKinds = []string{CapabilityFact, BuiltFact, DriverFact, DriverCUDAFact, ToolkitFact, WorldFact, DevicesFact}
)

// A Fact is something that a log says of the machine or the build.
type Fact struct {
	Kind, Value string
	Span        lint.Span
}
