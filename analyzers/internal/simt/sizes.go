package simt

import "github.com/warplint/warplint/analyzers/internal/simt/term"

// Sizes says how the code that launches a kernel relates the launch's numbers.
type Sizes struct {
	// Rounded holds what the grid was rounded up from on each axis, or nil.
	Rounded [3]*Rounding
	// Given holds conditions that the host has tested, or may have.
	Given []*term.Term
	// Defined holds the values of the symbols that stand for something computed, such as a block's extent.
	Defined map[*term.Term]*term.Term
}

// A Rounding is Size / Step, rounded up: there are Size items, and a block takes Step of them.
type Rounding struct {
	Size, Step *term.Term
	// Spare is true for Size / Step + 1, which covers one more item too.
	Spare bool
	// Guessed is true if the grid is only known to be some function of Size.
	Guessed bool
}
