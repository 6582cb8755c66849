package report

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/warplint/warplint/analyzers"
)

// fingerprintContext bounds the bytes hashed on each side of a finding.
const fingerprintContext = 200

// fingerprint returns an identity for a rule's finding at a span. It depends on the file's key,
// the rule and the text of the line, less its spacing. Only findings that are
// alike in all of these are told apart by their order, which seen counts.
func (f *File) fingerprint(key string, rule *analyzers.Rule, span analyzers.Span, seen map[string]int) string {
	before, inside, after := f.line(f.doc, span)
	before, after = strings.TrimSpace(before), strings.TrimSpace(after)
	decode := f.legacyDecoder()
	if decode != nil {
		const enough = 2 * fingerprintContext // decoding shortens nothing
		before = strings.TrimSpace(decode(before[max(0, len(before)-enough):]))
		inside = decode(inside)
		after = strings.TrimSpace(decode(after[:min(len(after), enough)]))
	}
	before, after = before[max(0, len(before)-fingerprintContext):], after[:min(len(after), fingerprintContext)]
	identity := fmt.Sprintf("%q", []string{key, rule.ID, squeeze(before), squeeze(inside), squeeze(after)})
	sum := sha256.Sum256(fmt.Append(nil, identity, seen[identity]))
	seen[identity]++
	return hex.EncodeToString(sum[:16])
}

// identify returns a finding with its fingerprints.
func (f *File) identify(key string, finding *analyzers.Finding, seen map[string]int) Finding {
	known := Finding{Finding: finding, Fingerprint: f.fingerprint(key, finding.Rule, finding.Span, seen)}
	for _, span := range finding.Repeats {
		known.RepeatFingerprints = append(known.RepeatFingerprints, f.fingerprint(key, finding.Rule, span, seen))
	}
	return known
}

// Fingerprints returns those of all the places that f stands for, its own first.
func (f Finding) Fingerprints() []string {
	return append([]string{f.Fingerprint}, f.RepeatFingerprints...)
}

// FingerprintsUnder returns the fingerprints that each of f's findings would have if it had another key.
func (f *File) FingerprintsUnder(key string) [][]string {
	seen := map[string]int{}
	var all [][]string
	for _, finding := range f.Findings {
		all = append(all, f.identify(key, finding.Finding, seen).Fingerprints())
	}
	return all
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), "") }

// legacyDecoder returns what turns text into the characters that its fingerprints hash, or nil for valid UTF-8.
// Version 1 of the baseline fixes the choice: Windows-1252 if most of the non-ASCII characters are invalid.
func legacyDecoder(text string) func(string) string {
	if utf8.ValidString(text) {
		return nil
	}
	balance := 0
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd") {
			balance--
		} else if r >= utf8.RuneSelf {
			balance++
		}
	}
	if balance >= 0 {
		return func(s string) string { return string([]rune(s)) }
	}
	return fromWindows1252
}

// fromWindows1252 gives the five bytes that the code page leaves out their values in Latin-1.
func fromWindows1252(s string) string {
	runes := make([]rune, len(s))
	for i := range runes {
		runes[i] = charmap.Windows1252.DecodeByte(s[i])
		if runes[i] == utf8.RuneError {
			runes[i] = rune(s[i])
		}
	}
	return string(runes)
}
