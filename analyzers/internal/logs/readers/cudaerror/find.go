package cudaerror

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/prefilter"
)

var (
	errorName   = lazy.New(`^(cudaError[A-Z]\w+|CUDA_ERROR_\w+)`)
	errorNumber = lazy.New(`(?i)\b(?:error|err|code|status|result|returned|failed|failure|rc)(?: code| with|` +
		` no\.?)?[ :=#!(\[]+(\d{1,3})(?:$|[^\w.]|\.$|\. )`)
	// failedCheck matches Caffe's "error == cudaSuccess (77 vs. 0)".
	failedCheck = lazy.New(`(?:cudaSuccess|CUDA_SUCCESS) \((\d+) vs\. 0\)`)
	// hexNumber matches cuda-gdb's way to give a call's status.
	hexNumber     = lazy.New(`\bcu\w+ returned \((0x[0-9a-f]{1,3})\)`)
	unknownNumber = lazy.New(`^UNKNOWN ERROR \((\d+)\)`)
	// typedNumber matches a number after the name of the errors' type.
	typedNumber = lazy.New(`\b(?:cudaError(?:_t)?|CUDA_ERROR|CUresult)[ :=(]+(\d{1,3})\b`)
	// ownWords gives the errors behind the wordings that PyCUDA and Blender have of their own.
	ownWords = []struct {
		words  string
		number int
	}{
		{"launch failed", 719}, {"launch out of resources", 701}, {"launch exceeded resources", 701},
		{"launch timeout", 702}, {"launch exceeded timeout", 702},
		{"illegal address", 700}, {"illegal instruction", 715}, {"no binary for gpu", 209}, {"invalid value", 1},
		{"invalid context", 201},
		{"invalid handle", 400}, {"not initialized", 3}, {"os call", 304}, {"no device", 100},
	}
	ownWordsLead = lazy.New(`(?:\bcu\w+ failed|cuda error(?: at cu\w+)?): $`)
	managedName  = lazy.New(`CudaException\W+(Error[A-Z]\w+)`)
	wordBreak    = lazy.New(`([a-z])([A-Z])`)
	apiCall      = lazy.New(`\bcu(?:da)?(?:[A-Z][a-z]|GL)\w+`)

	// Everyday lists the messages that programs with no GPU print too.
	Everyday = []string{
		"invalid argument", "out of memory", "initialization error", "unknown error", "operation not permitted",
		"operation not supported", "file not found", "device not ready", "misaligned address",
		"wait operation timed out", "integrity checks failed", "context is destroyed", "resource already acquired",
		"resource already mapped", "resource not mapped", "array is mapped", "invalid program counter",
		"profiler already started", "profiler already stopped", "invalid resource handle", "invalid device context",
		"api failure base", "feature not yet implemented", "shared object initialization failed",
		"system not yet initialized", "named symbol not found", "invalid host pointer",
		"shared object symbol not found",
	}
	gpuWords = []string{
		"cuda", "gpu", ".cu:", ".cu(", ".cu ", ".cuh", "nccl", "thrust", "kernel launch", "cupy", "nvrtc", "optix",
		"cublas", "cudnn",
	}
)

// A Mention is a CUDA error as one line gives it.
type Mention struct {
	Code       *catalog.ErrorCode
	Start, End int
	// numbered is true if the line has only the error's number.
	numbered bool
}

// Numbered reports whether the line has only a number, which may be another library's.
func (m Mention) Numbered() bool { return m.numbered }

// errorMessages holds every error's messages in lower case.
var errorMessages = sync.OnceValue(func() (all []string) {
	for _, code := range catalog.Errors()[1:] {
		for _, message := range code.Messages {
			all = append(all, logtext.Lower(strings.TrimSuffix(message, ".")))
		}
	}
	return all
})

var errorMessageSet = sync.OnceValue(func() *prefilter.Set { return prefilter.New(errorMessages()) })

// phrases returns what a line must hold to give an error: a name, a message, or the words before a number.
func phrases() []string {
	calls := strings.Fields(`cudamalloc cudamem cudafree cudahost cudaevent cudastream cudalaunch cudadevice
		cudathread cudaget cudaset cudafunc cudagraph cudaipc cudacreate cudabind
		cuinit cumem culaunch cudevice cuctx custream cumodule cuevent culink`)
	return slices.Concat(errorMessages(), interopPhrases, calls, []string{
		"cudaerror", "cuda_error", "curesult", "cuda_check", "cuda err", "cuda: error", "cuda] error", "cuda fail",
		"cuda runtime error", "cuda driver error", "cuda api error", "cuda call", "cudaexception",
		"cuda initialization fail", "cuda status", "cuda returned", "cuda driver api error", "cuda runtime api error",
		"cudasuccess (", "cuda_success (", "pycuda._driver", "returned error", "failed with error", "cuda api failed",
		"cuda kernel failed", "synchronize returned", "synchronize failed", "in cuda queue",
	})
}

// Find returns the error that line gives by its name, its message or its number.
func Find(line string) (Mention, bool) {
	for _, prefix := range []string{"cudaError", "CUDA_ERROR_"} {
		for at := strings.Index(line, prefix); at >= 0; at = indexFrom(line, prefix, at+1) {
			name := errorName.FindString(line[at:min(at+80, len(line))])
			// MXNet prints its condition.
			code := catalog.ErrorByName(name)
			if code != nil && !strings.HasSuffix(line[:at], "|| e == ") {
				return Mention{Code: code, Start: at, End: at + len(name)}, true
			}
		}
	}
	found, ok := findManagedError(line)
	if ok {
		return found, true
	}
	messages, longest := errorMessages(), ""
	for _, i := range errorMessageSet().All(line, 0, len(line)) {
		if len(messages[i]) > len(longest) {
			longest = messages[i]
		}
	}
	at := strings.Index(logtext.Lower(line), longest)
	if longest != "" && at >= 0 {
		found := Mention{Code: catalog.ErrorByMessage(longest), Start: at, End: at + len(longest)}
		// TensorFlow's words for a number that it has no name for.
		m := unknownNumber.FindStringSubmatch(line[at:])
		if m != nil {
			number, _ := strconv.Atoi(m[1])
			found.Code, found.numbered = cmp.Or(catalog.ErrorByNumber(number), found.Code), true
		}
		return found, true
	}
	found, ok = findOwnWords(logtext.Lower(line))
	if ok {
		return found, true
	}
	return findErrorNumber(line)
}

func findOwnWords(lower string) (Mention, bool) {
	if !logtext.HasAny(lower, "failed", "error", "cuda queue") {
		return Mention{}, false
	}
	for _, own := range ownWords {
		before, after, ok := strings.Cut(lower, own.words)
		if ok && (strings.HasPrefix(after, " in cuda queue") ||
			ownWordsLead.MatchString(before[max(len(before)-64, 0):])) {
			return Mention{
				Code: catalog.ErrorByNumber(own.number), Start: len(before), End: len(before) + len(own.words),
			}, true
		}
	}
	return Mention{}, false
}

// findManagedError reads ManagedCuda's names, which are the driver's in camel case.
func findManagedError(line string) (Mention, bool) {
	if !strings.Contains(line, "CudaException") {
		return Mention{}, false
	}
	m := managedName.FindStringSubmatchIndex(line)
	if m == nil {
		return Mention{}, false
	}
	code := catalog.ErrorByName("CUDA_" + strings.ToUpper(wordBreak.ReplaceAllString(line[m[2]:m[3]], "${1}_$2")))
	return Mention{Code: code, Start: m[2], End: m[3]}, code != nil
}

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

func indexFrom(s, sought string, from int) int {
	i := strings.Index(s[from:], sought)
	if i >= 0 {
		return from + i
	}
	return -1
}

// failedCall returns the first function of CUDA's that line names, less those that only handle errors.
func failedCall(line string) string {
	for at := strings.Index(line, "cu"); at >= 0; at = indexFrom(line, "cu", at+1) {
		rest := strings.TrimPrefix(line[at+2:], "da")
		if rest == "" || rest[0] < 'A' || rest[0] > 'Z' || at > 0 && isLetter(line[at-1]) {
			continue
		}
		name := apiCall.FindString(line[at:min(at+80, len(line))])
		if name != "" && strings.HasPrefix(line[at:], name) && !isFileName(line[at+len(name):]) &&
			!logtext.HasAny(name, "Error", "Check", "Safe", "Success", "Status", "Assert", "Result", "Exception") {
			return name
		}
	}
	return ""
}

// isFileName reports whether what follows a name makes it a source file's.
func isFileName(after string) bool {
	return strings.HasPrefix(after, ".c") || strings.HasPrefix(after, ".h")
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }

// findWrappedError returns the error whose message starts on line and ends on the next.
func findWrappedError(line logtext.Line) (Mention, bool) {
	const longestWrapped = 200
	text := line.Full.S
	if len(text) > longestWrapped || !logtext.HasAny(logtext.Lower(text), "error:", "error '", "failed:", "failure:") {
		return Mention{}, false
	}
	for _, next := range logtext.Take(line.Mixed().Below(), 1) {
		err, ok := Find(text + " " + next.S)
		if ok && err.Start < len(text) && !err.numbered {
			err.End = min(err.End, len(text))
			return err, true
		}
	}
	return Mention{}, false
}

// hasGPUHeading reports whether line is the text under a check macro's heading, or that of a C++ exception of a GPU
// library's type.
func hasGPUHeading(line logtext.Line) bool {
	own := logtext.Lower(line.S)
	reach := 1
	if strings.HasPrefix(own, "error") {
		reach = 5 // a macro may print the file, the line and the code in between
	}
	return slices.ContainsFunc(logtext.Take(line.Above(), reach), func(above logtext.Line) bool {
		heading := logtext.Lower(above.S)
		thrown := strings.HasPrefix(own, "what():") && strings.Contains(heading, "an instance of")
		return strings.HasSuffix(strings.TrimRight(heading, ":! "), "cuda error") ||
			thrown && logtext.HasAny(heading, gpuWords...)
	})
}

// reportedError returns the error that a program printed on line.
func reportedError(line logtext.Line) (Mention, bool) {
	text := line.Full.S
	err, ok := Find(text)
	if !ok {
		err, ok = findWrappedError(line)
	}
	if !ok || err.numbered && strings.HasSuffix(text, ";") { // an assignment in quoted source
		return err, false
	}
	lower := logtext.Lower(text)
	if slices.Contains(Everyday, lower[err.Start:err.End]) && !logtext.HasAny(lower, gpuWords...) &&
		failedCall(text) == "" &&
		!hasGPUHeading(line) {
		return err, false
	}
	if slices.Contains(Everyday, lower[err.Start:err.End]) &&
		logtext.HasAny(lower, "errno", "oserror", "ioerror", "permissionerror", "nccl warn call to", "killed process") {
		return err, false // the operating system's own words
	}
	lead := min(line.Lead(), err.Start)
	return err, logtext.HasAny(text, "code=", "Program hit ") && !logtext.HasAny(text, "printf") ||
		logtext.IsOutput(text[lead:], err.Start-lead, err.End-lead)
}
