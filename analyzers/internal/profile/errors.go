package profile

import "errors"

// The errors that readers share. Like their others, each follows a file's name in a sentence.
var (
	// ErrNoWork means that a profile holds nothing that ran on a GPU.
	ErrNoWork = errors.New("holds no kernel or copy: the profiler did not trace the GPU, or nothing ran on it")
	// ErrForeign means that a file is in a format that profiles use, but is none.
	ErrForeign = errors.New("is not a GPU profile")
	// ErrVersion means that only the profiler itself can read a file.
	ErrVersion = errors.New("is in a version of its format that warplint does not know")
	// ErrCutOff means that a file ends too soon.
	ErrCutOff = errors.New("is cut off: the profiler did not finish writing it, or it was copied only in part")
)
