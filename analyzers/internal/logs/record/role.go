package record

// A Role says how a failure bears on the others of its run. Most have none.
type Role uint8

// The roles, which combine.
const (
	// Fault leaves the process unable to use the GPU.
	Fault Role = 1 << iota
	// Symptom is what a call gives after a Fault, though it has causes of its own too.
	Symptom
	// Vague names no cause, so that any failure near it is the likely one.
	Vague
	// Echo only repeats that something failed. Beside that failure it is no finding.
	Echo
	// Peer is what a process reports when another one has failed.
	Peer
	// Harmless does not stop the program, so nothing follows from it.
	Harmless
)
