package logs

// The ids of the source rules that can explain each kind of failure, parted by spaces.
const (
	overrunRules = "missing-bounds-guard wrong-bounds-guard buffer-overrun index-overflow thread-index-slip " +
		"grid-stride-slip " +
		"element-count-as-bytes wrong-sizeof partly-scaled-size size-overflow"
	hostPointerRules   = "host-pointer-on-device missing-address-of symbol-as-pointer"
	sharedOverrunRules = "shared-overrun dynamic-shared-size"
	badAccessRules     = overrunRules + " use-after-free " + hostPointerRules
	faultRules         = badAccessRules + " " + sharedOverrunRules
	raceRules          = "shared-race warp-lockstep cub-storage-reuse"
	barrierRules       = "divergent-barrier warp-mask-mismatch"
	uninitializedRules = "shared-unwritten element-count-as-bytes wrong-sizeof wrong-grid-size memcpy-direction"
	leakRules          = "resource-leak interop-never-unregistered interop-repeated-registration"
	memoryRules        = "resource-leak size-overflow interop-buffer-not-ready"
	badLaunchRules     = "launch-over-limit grid-block-swapped unbounded-launch-size wrong-grid-size"
	badArgumentRules   = "memcpy-direction copy-overrun double-free mismatched-free use-after-free " +
		"missing-address-of pitch-mismatch " + badLaunchRules
	unmappedRules    = "interop-mapping-order"
	captureRules     = "call-during-capture"
	timingRules      = "invalid-event-timing"
	removedRules     = "removed-api changed-signature"
	uncoalescedRules = "strided-access"
	bankRules        = "bank-conflict"
)
