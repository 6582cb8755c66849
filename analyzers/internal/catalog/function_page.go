package catalog

import (
	"cmp"
	"fmt"
	"strings"
)

// Summary returns, in Markdown, what a reviewer knows of a function that returns a status.
func (f *Function) Summary() string {
	parts := []string{fmt.Sprintf("**`%s`** returns a `%s`. %s", f.Name, f.Library.Status, f.timing())}
	if f.Note != "" {
		parts = append(parts, f.Note)
	}
	if len(f.Errors) > 0 {
		parts = append(parts, "Errors that matter: `"+strings.Join(f.Errors, "`, `")+"`.")
	}
	for _, param := range f.Params {
		if param.Role == New {
			release := param.Resource.Release
			if f.Library == Driver() {
				release = cmp.Or(param.Resource.DriverRelease, release)
			}
			parts = append(parts, fmt.Sprintf("Release the %s with `%s`.", param.Resource.Noun, release))
		}
	}
	removal := RemovalOf(f.Name)
	if removal != nil && removal.Use != "" {
		parts = append(parts, "Its replacement is `"+removal.Use+"`.")
	}
	change := SignatureChanges()[f.Name]
	if change != nil {
		parts = append(parts, "Since CUDA 13 it takes "+change.Summary+".")
	}
	if len(parts) == 1 && (f.Library == Runtime() || f.Library == Driver()) {
		parts = append(parts, "Like most calls, it can also report the failure of earlier asynchronous work.")
	}
	return strings.Join(parts, "\n\n")
}

func (f *Function) timing() string {
	switch {
	case f.Is(Async):
		return "It queues its work on a stream, and can return before that is done."
	case f.Is(OnHandle):
		return "It queues its work on its handle's stream, and can return before that is done."
	case f.Is(Waits) && (f.Takes(Src) || f.Takes(Dst) || f.Takes(CopyParams)):
		return "It is ordered after the default stream's earlier work, and usually blocks the host."
	case f.Is(Waits):
		return "It blocks the host until earlier work is done."
	}
	return ""
}
