// Package spell words the error for a name that is not known.
package spell

import (
	"fmt"
	"strings"

	"github.com/warplint/warplint/internal/spelling"
)

// maxListed is the most names that a message spells out.
const maxListed = 8

// Unknown returns the error for a word that is none of names, which must not be
// empty. What says what the word should have been, such as "rule".
func Unknown(what, word string, names []string) error {
	name, likely := spelling.Nearest(word, names)
	switch {
	case likely:
		return &MisspeltError{What: what, Word: word, Meant: name}
	case len(names) <= maxListed:
		return fmt.Errorf("unknown %s %q; use one of %s", what, word, strings.Join(names, ", "))
	}
	return fmt.Errorf("unknown %s %q; the nearest is %q", what, word, name)
}

// A MisspeltError reports a word that is close to a known name.
type MisspeltError struct {
	What, Word, Meant string
}

func (e *MisspeltError) Error() string {
	return fmt.Sprintf("unknown %s %q; did you mean %q?", e.What, e.Word, e.Meant)
}
