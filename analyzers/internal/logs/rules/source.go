package rules

// The ids of the source rules that can explain each kind of failure, separated by spaces.
const (
	overrunRules = "missing-bounds-guard wrong-bounds-guard buffer-overrun index-overflow thread-index-slip " +
		"grid-stride-slip misaligned-access local-overrun library-overrun missing-mask wrong-mask " +
		"element-count-as-bytes wrong-sizeof partly-scaled-size size-overflow"
	HostPointerRules   = "host-pointer-on-device missing-address-of symbol-as-pointer"
	SharedOverrunRules = "shared-overrun dynamic-shared-size"
	BadAccessRules     = overrunRules + " use-after-free kernel-argument-type " + HostPointerRules
	FaultRules         = BadAccessRules + " " + SharedOverrunRules
	RaceRules          = "shared-race warp-lockstep cub-storage-reuse"
	BarrierRules       = "divergent-barrier warp-mask-mismatch"
	UninitializedRules = "shared-unwritten element-count-as-bytes wrong-sizeof wrong-grid-size memcpy-direction"
	LeakRules          = "resource-leak interop-never-unregistered interop-repeated-registration"
	MemoryRules        = "resource-leak size-overflow interop-buffer-not-ready"
	BadLaunchRules     = "launch-over-limit grid-block-swapped unbounded-launch-size wrong-grid-size"
	BadArgumentRules   = "memcpy-direction copy-overrun double-free mismatched-free use-after-free " +
		"missing-address-of pitch-mismatch " + BadLaunchRules
	ManagedRules     = "managed-before-sync"
	UnmappedRules    = "interop-mapping-order"
	CaptureRules     = "call-during-capture sync-during-capture"
	TimingRules      = "invalid-event-timing event-before-sync"
	RemovedRules     = "removed-api changed-signature"
	UncoalescedRules = "strided-access"
	SyncRules        = "sync-in-loop item-in-loop copy-in-loop"
	CopyRules        = "copy-in-loop pageable-async-copy"
	AllocationRules  = "allocation-in-loop"
	BankRules        = "bank-conflict"
)
