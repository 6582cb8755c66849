package catalog

import (
	"fmt"
	"strconv"
	"strings"
)

const errorReference = "https://docs.nvidia.com/cuda/cuda-runtime-api/group__CUDART__TYPES.html"

// ExplainError returns a Markdown page about the CUDA error with the given
// name, in either API and any case, or number. A number that meant something
// else before CUDA 10.1 gets both readings.
func ExplainError(topic string) (page string, ok bool) {
	e := ErrorByName(topic)
	if e != nil {
		return e.page(""), true
	}
	number, err := strconv.Atoi(topic)
	if err != nil {
		return "", false
	}
	switch now, old := ErrorByNumber(number), ErrorByOldNumber(number); {
	case now == nil && old == nil:
		return "", false
	case now == nil:
		return old.page(fmt.Sprintf("No error has the number %d today. Up to CUDA 10.0 it was this one.", number)), true
	case old == nil || old == now:
		return now.page(""), true
	default:
		return now.page(fmt.Sprintf("From a program built with CUDA 10.0 or older, %d is `%s` (`%s`) instead.",
			number, old.Name, old.Messages[0])), true
	}
}

// Summary says in Markdown what the error means, and whether the process can go on.
func (e *ErrorCode) Summary() string {
	if !e.Sticky {
		return e.Meaning
	}
	return e.Meaning + " The error is sticky: CUDA work in this process keeps failing until the process restarts, " +
		"so only its first report is worth reading."
}

func (e *ErrorCode) page(note string) string {
	facts := fmt.Sprintf("- Message: `%s`", strings.Join(e.Messages, "`; in older toolkits, `"))
	if e.DriverName == e.Name {
		facts = "- Only the driver API has this error."
	} else if e.DriverName != "" {
		facts += fmt.Sprintf("\n- In the driver API: `%s`", e.DriverName)
	}
	if e.OldNumber >= 0 && e.OldNumber != e.Number {
		facts += fmt.Sprintf("\n- Number up to CUDA 10.0: %d", e.OldNumber)
	}

	parts := []string{fmt.Sprintf("# %s (%d)", e.Name, e.Number), e.Summary(), facts}
	if note != "" {
		parts = append(parts, note)
	}
	if e.Causes != "" {
		parts = append(parts, "## Usual causes", e.Causes, "## What to do", e.Remedy)
	}
	parts = append(parts, "## See also", "- [CUDA runtime API: error types]("+errorReference+")")
	return strings.Join(parts, "\n\n") + "\n"
}
