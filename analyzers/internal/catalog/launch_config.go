package catalog

import (
	"slices"
)

// A ConfigLayout names the members of a struct that describes a launch.
type ConfigLayout struct {
	// Grid and Block have one member that is a dim3, or three that are numbers.
	Grid, Block    []string
	Shared, Stream string
	// Kernel and Args are set, in place of Stream, for a node of a graph.
	Kernel, Args string
}

// Members returns the members in the order of their declaration. Those for attributes, which follow, are left out.
func (l *ConfigLayout) Members() []string {
	if l.Kernel != "" {
		return slices.Concat([]string{l.Kernel}, l.Grid, l.Block, []string{l.Shared, l.Args})
	}
	return slices.Concat(l.Grid, l.Block, []string{l.Shared, l.Stream})
}

var configLayouts = map[string]*ConfigLayout{
	"cudaLaunchConfig_t": {
		Grid: []string{"gridDim"}, Block: []string{"blockDim"}, Shared: "dynamicSmemBytes", Stream: "stream",
	},
	"CUlaunchConfig": {
		Grid: []string{"gridDimX", "gridDimY", "gridDimZ"}, Block: []string{"blockDimX", "blockDimY", "blockDimZ"},
		Shared: "sharedMemBytes", Stream: "hStream",
	},
	"cudaKernelNodeParams": {
		Grid: []string{"gridDim"}, Block: []string{"blockDim"}, Shared: "sharedMemBytes",
		Kernel: "func", Args: "kernelParams",
	},
}

// ConfigLayoutOf returns the layout of the type with the given name, or nil if it describes no launch.
func ConfigLayoutOf(typeName string) *ConfigLayout { return configLayouts[typeName] }

// ConfigLayout returns the layout of f's LaunchConfig or KernelNode.
func (f *Function) ConfigLayout() *ConfigLayout {
	switch {
	case f.Takes(KernelNode):
		return configLayouts["cudaKernelNodeParams"]
	case f.Library == Driver():
		return configLayouts["CUlaunchConfig"]
	}
	return configLayouts["cudaLaunchConfig_t"]
}

// LaunchWrapper is the row for a project's own function or macro that takes a kernel, then what stands between the
// chevrons, and then the kernel's arguments.
var LaunchWrapper = &Function{
	Params: []Param{{Role: Kernel}, {Role: Grid}, {Role: Block}, {Role: Shared}, {Role: Stream}}, Traits: Async,
}
