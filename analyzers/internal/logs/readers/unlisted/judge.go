package unlisted

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
)

// markWords returns texts in lower case, one of which is in each line that is a failure.
func markWords() []string {
	return []string{
		"error", "exception", "fatal", "failed", "failure", "unable to", "could not", "couldn't", "cannot", "can't",
		"timed out", "not found", "not available", "f tensorflow/", "e tensorflow/",
	}
}

var (
	// label matches what a runtime or a logger puts before a failure's text.
	label = lazy.New(`(?:^|[\s:\]>])(?:[\w.:]*[a-zA-Z](?:Error|Exception)|Exception|(?i:(?:fatal )?error|` +
		`fatal)(?: [A-Z]*\d+)?|what\(\)|Check failed) ?[:!] |` +
		`[\[(<](?i:error|fatal)[\])>]|\b(?:ERROR|FATAL) |level=(?i:error|fatal)|^[EF]\d{4} |\b[EF] \S+:\d+\] `)
	// complaint matches the words of a failure that has no label.
	complaint = lazy.New(`(?:^|: |\] )(?i:failed (?:to|call to|\w+ing)|unable to|could not|couldn't|cannot|can't|` +
		`timed out|error (?:in|while|during|at|\w+ing)) |` +
		`(?i:\b(?:failed|failure|error)(?:$|[:!]|\.$| \(|\(-?\d| with | at | in (?:file|line)| to \w| for \w| -?\d)|` +
		`\bnot (?:found|available)[.!]?$)`)
	// excused matches a line that says all is well, that the program goes on, or that is a template for a message.
	excused = lazy.New(`\b(?:no|0|zero|without|max|mean|relative|absolute|avg|average|l1|l2|rms|total|test|train|` +
		`training|validation) (?:cuda )?(?:error|fail)|` +
		`(?:error|failed|failures?)(?: code)?[ :=]+(?:0\b|none|false|\d+\.\d|\de-)|success|\bpassed\b|\binfo\b|` +
		`\bdebug\b|\bnote:|warn|ignor|harmless|skipp|fall(?:ing|s)? ?back|retry|continuing|` +
		`: this (?:indicates|points|means|suggests|refers)|optional|^[iwd]\d{4} |: [iw] |%[sd]|\{\w*\}|\$[{(]|` +
		`-werror|error[-_ ](?:check|handl|string|correct)|\b(?:amd|amdgpu|radeon|rocm|hip|opencl|vulkan|metal|` +
		`webgpu|wgpu|i915|nouveau|gpu[ _]process)\b`)
	// otherFault matches failures that are a program's own, whatever names they hold.
	otherFault = lazy.New(`\b(?:Attribute|Name|Syntax|Key|Type|Index|Indentation|UnboundLocal|HTTP|` +
		`Connection)Error\b|\.(?:rs|go|java|ts|js):\d+:\d+|\bE: |(?i:fetch|download|gpg|no matching distribution|` +
		`satisfies the requirement|dependency resolver)`)
	// address matches paths and URLs, whose folders say nothing of what failed.
	address = lazy.New(`\S*://\S*|\S*\\nvidia(?: gpu computing toolkit\S*| corporation\S*|$)|(?:[\w.~:+-]*[/\\]){2,}`)
	// location matches the source file before a compiler's "error:", or make's target: their names say nothing either.
	location = lazy.New(`\S+\.(?:h|hpp|cuh|c|cc|cpp|cu)(?::\d+)*: (?:fatal )?error:|\*\*\* \[[^\]]*\]`)
	// written matches the start of a line of source code or of a document.
	written = lazy.New(`^(?:[-*+#|>"'` + "`" + `]|//|/\*|\d+[.)] |<\w|\w+ ?\(|[\w.]+ [-+|]?= |(?:raise|throw|return|` +
		`assert|except|catch|class|def|if|else|elif|case|echo|from|import|File)\b)|[;{,\\]$`)
)

// A Failure is a line that reports a failure of one family.
type Failure struct {
	Family *Family
	// Start is the offset of its mark.
	Start int
	// Labelled is true if the program itself calls it an error.
	Labelled bool
}

// judge returns the failure that a line reports. Lower is the line in lower
// case, and lead the length of its prefixes.
func judge(line, lower string, lead int) (Failure, bool) {
	words := location.ReplaceAllString(lower, " ")
	if strings.ContainsAny(words, `/\`) {
		words = address.ReplaceAllString(words, " ")
	}
	f := Failure{Family: named(words + " ")}
	if f.Family == nil || strings.Count(line[lead:], " ") < 2 || written.MatchString(line[lead:]) {
		return f, false
	}
	mark := label.FindStringIndex(line)
	f.Labelled = mark != nil
	if !f.Labelled {
		mark = complaint.FindStringIndex(line[lead:])
		if mark == nil {
			return f, false
		}
		mark[0] += lead
	}
	f.Start = len(line) - len(strings.TrimLeft(line[mark[0]:], " :]>"))
	return f, !excused.MatchString(lower) && !otherFault.MatchString(line)
}
