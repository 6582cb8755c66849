package sanitizer

import (
	"fmt"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/logs/rules"
)

// An addressKind is what the value of a bad address says of where it came from.
type addressKind struct {
	// gist completes "reads through", and advice is Markdown.
	gist, advice string
	sourceRules  string
}

const (
	nullPage = 64 << 10
	// addressBits is the most that a process's addresses have.
	addressBits = 57
	// An address within sameRegion of an allocation is in the GPU's part of the address space, whatever it looks like.
	sameRegion = 1 << 32
)

// fillers are what allocators and debug builds put in memory that is unset or freed.
var fillers = []uint32{0xcccccccc, 0xcdcdcdcd, 0xdddddddd, 0xfeeefeee, 0xbaadf00d, 0xdeadbeef, 0xbebebebe}

// classifyAddress reports whether a record's address says anything by itself.
func classifyAddress(rec *Record) (addressKind, bool) {
	const (
		hostMemory = "A kernel needs memory from `cudaMalloc` or `cudaMallocManaged`. Check the pointers inside " +
			"structures too."
		// On Linux for x86-64, an executable and its heap lie in the first range, and the main stack in the second.
		heapFrom, heapTo, stackFrom, stackTo = 0x5500 << 32, 0x5700 << 32, 0x7ffc << 32, 0x8000 << 32
	)
	a := rec.Address
	switch {
	case !rec.HasAddress:
	case a < nullPage:
		return addressKind{fmt.Sprintf("a null pointer (address %#x)", a), "The pointer was never allocated, its " +
			"allocation failed unchecked, or a structure was copied to the device without it.",
			rules.BadAccessRules}, true
	case slices.Contains(fillers, uint32(a>>32)):
		return addressKind{fmt.Sprintf("a pointer that was never set, or was freed (address %#x)", a), "That is the " +
			"pattern with which a debug build fills such memory on the host.", rules.BadAccessRules}, true
	case -a <= sameRegion:
		return addressKind{fmt.Sprintf("a null pointer with a negative index (address %#x)", a),
			"Check that the pointer was allocated, and then the index.", rules.BadAccessRules}, true
	case a>>addressBits != 0:
		return addressKind{fmt.Sprintf("a wild pointer (address %#x)", a), "No allocation can have that address. The " +
			"pointer is uninitialised or overwritten, or data was read as one.", rules.BadAccessRules}, true
	case rec.Side != "" && rec.Distance < sameRegion:
	case heapFrom <= a && a < heapTo:
		return addressKind{"what is probably a host pointer, to the heap or a global variable", hostMemory,
			rules.HostPointerRules}, true
	case stackFrom <= a && a < stackTo && rec.Side != "":
		return addressKind{"what is probably a host pointer, to a variable on the stack", hostMemory + " A lambda " +
			"must capture by value, and a kernel cannot take a reference.", rules.HostPointerRules}, true
	}
	return addressKind{}, false
}
