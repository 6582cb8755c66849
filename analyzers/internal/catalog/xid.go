package catalog

// A Culprit is the part of a system that an Xid most often points to.
type Culprit int

// The culprits.
const (
	XidProgram Culprit = iota + 1
	XidHardware
	// XidDriver includes the GPU's firmware.
	XidDriver
	// XidAftermath marks an Xid that only records the clean-up after another failure.
	XidAftermath
)

// An Xid is a kind of error that NVIDIA's kernel driver logs.
type Xid struct {
	Culprit Culprit
	// Meaning is a phrase of plain text.
	Meaning string
	// Advice is Markdown that goes beyond what holds for the culprit. It may be empty.
	Advice string
}

// XidOf returns the Xid with this number.
func XidOf(number int) (Xid, bool) {
	x, ok := xids[number]
	return x, ok
}

const (
	resetAdvice = "Reset the GPU (`nvidia-smi -r`) or reboot, so that the bad memory is taken out of use."
	linkAdvice  = "See `nvidia-smi nvlink -e` for the link's error counts, and look for an Xid on the GPU at its " +
		"other end."
	gspAdvice = "The GSP is the processor in the GPU that runs much of the driver. Reset the GPU or reboot. " +
		"With the proprietary kernel module, `NVreg_EnableGpuFirmware=0` is a reported way around it."
	notFatalOften = "The GPU usually recovers by itself."
)

var xids = map[int]Xid{
	8: {
		XidDriver, "the GPU stopped processing",
		"A kernel or shader that never ends, a driver fault and overheating all give it.",
	},
	11: {XidDriver, "a command stream was invalid or corrupt", ""},
	12: {XidDriver, "the driver failed to handle a GPU exception", ""},
	13: {
		XidProgram, "a graphics or compute engine raised an exception",
		"It is typically an out-of-bounds or misaligned address, or an illegal instruction, in a kernel or shader.",
	},
	31: {
		XidProgram, "a GPU memory page fault",
		"Something on the GPU used an illegal address: one that is out of bounds, freed or unmapped.",
	},
	32: {XidHardware, "a command stream was invalid or corrupt", "Suspect the PCIe link first, and then the driver."},
	38: {XidDriver, "the driver's firmware failed", ""},
	43: {
		XidProgram, "the GPU stopped a program that had faulted",
		"The GPU itself is healthy. A failed device-side assertion gives this too.",
	},
	44: {XidDriver, "an engine faulted during a context switch", ""},
	45: {
		XidAftermath, "the driver cleaned up a process's work",
		"It is logged when a process is killed, or after another Xid.",
	},
	48: {XidHardware, "an uncorrectable double-bit ECC error in GPU memory", resetAdvice},
	56: {XidDriver, "the display engine failed", ""},
	61: {XidDriver, "an internal microcontroller stopped at a breakpoint", ""},
	62: {
		XidHardware, "an internal microcontroller halted",
		"Firmware, heat and unstable clocks can cause it too. Reset the GPU or reboot.",
	},
	63: {XidHardware, "a bad page or row of GPU memory was marked for retirement or remapping", resetAdvice},
	64: {XidHardware, "a bad page or row of GPU memory could not be retired or remapped", resetAdvice},
	68: {XidDriver, "the video decoder raised an exception", ""},
	69: {XidDriver, "the graphics engine was given an illegal command", notFatalOften},
	74: {XidHardware, "an NVLink error", linkAdvice},
	79: {
		XidHardware, "the GPU has fallen off the bus", "The driver can no longer reach it over PCIe. " +
			"Check its power supply and cables, its cooling, its seat in the slot and any riser, " +
			"and PCIe power management. It takes a reboot or a power cycle to come back.",
	},
	92: {XidHardware, "a high rate of single-bit ECC errors", "They were corrected, but the memory may be failing."},
	94: {
		XidHardware, "a contained ECC memory error",
		"Only the process that touched the bad memory was stopped. Restart it, and reset the GPU when convenient.",
	},
	95: {XidHardware, "an uncontained ECC memory error", "Every process on the GPU is affected. " + resetAdvice},
	109: {
		XidDriver, "a context switch timed out",
		"The GPU hung in a kernel or shader. Reports most often end with another driver version.",
	},
	119: {XidDriver, "the GSP firmware did not answer in time", gspAdvice},
	120: {XidDriver, "the GSP firmware failed", gspAdvice},
	121: {XidHardware, "corrected errors on the link between the GPU and a Grace CPU", ""},
	140: {XidHardware, "an ECC error that could not be recovered", resetAdvice},
	143: {XidHardware, "the GPU failed to initialise", ""},
	144: {XidHardware, "an NVLink error", linkAdvice},
	145: {XidHardware, "an NVLink error", linkAdvice},
	149: {XidHardware, "an NVLink error", linkAdvice},
	154: {
		XidAftermath, "the action needed to recover the GPU has changed",
		"The line says whether a reset or a reboot is due. Another Xid gives the cause.",
	},
}
