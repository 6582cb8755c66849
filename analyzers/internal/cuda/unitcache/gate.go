package unitcache

import "sync"

// Bounds on the large units that are analysed at once, for files that nobody is editing. Each takes about 100 MB
// for a million tokens, so without a bound the memory would grow with the number of cores.
const maxLarge, largeTokens = 3, 250_000

// A gate admits a few large units at a time. The zero value is ready, and safe for concurrent use.
type gate struct {
	once  sync.Once
	slots chan struct{}
}

// A ticket is one session's place at a gate. A nil ticket never waits.
type ticket struct {
	slots chan struct{}
	held  bool
}

func (g *gate) ticket() *ticket {
	g.once.Do(func() { g.slots = make(chan struct{}, maxLarge) })
	return &ticket{slots: g.slots}
}

// admit waits, if need be, until the session's unit may grow to a number of tokens.
func (t *ticket) admit(tokens int) {
	if t != nil && !t.held && tokens > largeTokens {
		t.slots <- struct{}{}
		t.held = true
	}
}

func (t *ticket) release() {
	if t != nil && t.held {
		t.held = false
		<-t.slots
	}
}
