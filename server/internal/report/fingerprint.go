package report

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers"
)

// fingerprintContext bounds the bytes hashed on each side of a finding.
const fingerprintContext = 200

// fingerprint returns an identity for a finding. It depends on the file's key,
// the rule and the text of the line, less its spacing. Only findings that are
// alike in all of these are told apart by their order, which seen counts.
func (f *File) fingerprint(key string, finding *analyzers.Finding, seen map[string]int) string {
	before, inside, after := f.line(f.doc, finding.Span)
	before, after = strings.TrimSpace(before), strings.TrimSpace(after)
	before, after = before[max(0, len(before)-fingerprintContext):], after[:min(len(after), fingerprintContext)]
	identity := fmt.Sprintf("%q", []string{key, finding.Rule.ID, squeeze(before), squeeze(inside), squeeze(after)})
	sum := sha256.Sum256(fmt.Append(nil, identity, seen[identity]))
	seen[identity]++
	return hex.EncodeToString(sum[:16])
}

// FingerprintsUnder returns the fingerprints that f's findings would have if it had another key.
func (f *File) FingerprintsUnder(key string) []string {
	seen := map[string]int{}
	var all []string
	for _, finding := range f.Findings {
		all = append(all, f.fingerprint(key, finding.Finding, seen))
	}
	return all
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), "") }
