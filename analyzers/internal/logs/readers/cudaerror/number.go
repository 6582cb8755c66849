package cudaerror

import (
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
)

var (
	errorNumber = lazy.New(`(?i)\b(?:error|err|code|status|result|returned|failed|failure|rc)(?: code| with|` +
		` no\.?)?[ :=#!(\[]+(\d{1,3})(?:$|[^\w.]|\.$|\. )`)
	// failedCheck matches Caffe's "error == cudaSuccess (77 vs. 0)".
	failedCheck = lazy.New(`(?:cudaSuccess|CUDA_SUCCESS) \((\d+) vs\. 0\)`)
	// hexNumber matches cuda-gdb's way to give a call's status.
	hexNumber = lazy.New(`\bcu\w+ returned \((0x[0-9a-f]{1,3})\)`)
	// typedNumber matches a number after the name of the errors' type.
	typedNumber = lazy.New(`\b(?:cudaError(?:_t)?|CUDA_ERROR|CUresult)[ :=(]+(\d{1,3})\b`)
)

func findErrorNumber(line string) (Mention, bool) {
	if !logtext.HasAny(logtext.Lower(line), "err", "fail", "returned", "curesult") {
		return Mention{}, false
	}
	m, base := locateNumber(line)
	if m == nil {
		return Mention{}, false
	}
	parsed, _ := strconv.ParseInt(line[m[2]:m[3]], base, 32)
	number := int(parsed)
	code := catalog.ErrorByNumber(number)
	old := catalog.ErrorByOldNumber(number)
	if code == nil || code.Causes == "" && old != nil && old.Causes != "" {
		code = old // today's error of that number is rare, so the old one is likelier
	}
	return Mention{code, m[0], m[3], true}, code != nil && number != 0
}

// locateNumber returns the match of an error's number, and the base to parse it in.
func locateNumber(line string) (match []int, base int) {
	m := failedCheck.FindStringSubmatchIndex(line)
	if m != nil {
		m[0] = m[2]
		return m, 10
	}
	m = hexNumber.FindStringSubmatchIndex(line)
	if m != nil {
		return m, 0
	}
	return numberOfCUDA(line), 10
}

// numberOfCUDA locates the first error number that closely follows CUDA's name, or else one on a line with a CUDA call.
func numberOfCUDA(line string) []int {
	const reach, most = 36, 4
	m := typedNumber.FindStringSubmatchIndex(line)
	if m != nil {
		return m
	}
	all := errorNumber.FindAllStringSubmatchIndex(line, most)
	for _, m := range all {
		before := logtext.Lower(line[max(m[0]-reach, 0):m[0]])
		if strings.Contains(before[max(len(before)-24, 0):], "cuda") || strings.Contains(before, "cuda init") {
			return m
		}
	}
	if len(all) > 0 && failedCall(line) != "" {
		return all[0]
	}
	return nil
}
