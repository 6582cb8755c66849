// Package sanitizer reads the records of compute-sanitizer and cuda-memcheck.
//
// It takes cleaned lines, in the layouts of CUDA 5 to 13, and any part of a record
// may be missing. A Record says only what the tool printed; the reader judges it.
package sanitizer

import (
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Kind is a sort of record.
type Kind int

// The kinds.
const (
	Access Kind = iota + 1
	Race
	Uninitialized
	Unused
	Barrier
	Leak
	// Exception is one that the hardware raised, and Heap a misuse of malloc or free in a kernel.
	Exception
	Heap
	// HostFault is an access by the host to managed memory that it could not have.
	HostFault
)

// A Record is one error.
type Record struct {
	Kind Kind
	// Title is the first line, less the tool's prefix.
	Title string
	// Space is "global", "shared" or "local", and Operation "read", "write" or "atomic".
	Space, Operation string
	// Size is that of the access or the leak, in bytes.
	Size float64
	// Sites lists the device code involved: the failing frame, or each side of a race.
	Sites []Site
	// Caller is the innermost host frame that has a line of source.
	Caller lint.Place
	// FirstCaller is the innermost host frame outside CUDA itself, as it is printed.
	FirstCaller string
	// Allocator is the function that made a leaked allocation.
	Allocator string
	// Thread and Block are as printed, such as "(3,0,0)".
	Thread, Block string

	Address    uint64
	HasAddress bool
	Misaligned bool
	// Side is "after", "before" or "inside", and Distance how far that is from the nearest allocation.
	Side                 string
	Distance, Allocation float64

	// details holds the lines that Finish has still to read.
	details []string
}

// A Site is a place in device code.
type Site struct {
	lint.Place
	// Operation is "Read" or "Write" in a race.
	Operation string
}

const count = `(\d[\d.,' ]*)`

var (
	titles = []struct {
		kind    Kind
		pattern *lazy.Regexp
	}{
		{
			Access,
			lazy.New(`^Invalid (?:__|\*\*)?(global|shared|local)(?:__|\*\*)? (?:(read|write|atomic)|\?) of size (\d+)`),
		},
		{Access, lazy.New(`^(?:Error: )?(?:Invalid (?:managed|access)|Address Out of Bounds)`)},
		{Access, lazy.New(`^(?:Error: )?(?i:(?:out-of-range|misaligned) (shared) or local address)()()$`)},
		{
			Race, lazy.New(`^(?i:(?:error|warn|warning|` +
				`info) ?: ?)?(?:\(Warp Level Programming\) )?(?:Race reported between|Potential \w+ hazard detected)`),
		},
		{Uninitialized, lazy.New(`^Uninitialized (?:__|\*\*)?(global|shared)(?:__|\*\*)? memory (read) of size (\d+)`)},
		{Uninitialized, lazy.New(`^Host API (?:memory access error|uninitialized memory access)`)},
		{Unused, lazy.New(`^Unused memory in allocation`)},
		{Barrier, lazy.New(`^Barrier error detected`)},
		{Leak, lazy.New(`^Leaked ()()` + count + ` bytes at`)},
		{HostFault, lazy.New(`^(?:Error: )?Fatal UVM CPU fault`)},
		{Access, lazy.New(`^(?:Error: )?Fatal UVM GPU fault`)},
		{Heap, lazy.New(`^Malloc/Free (?:error|warning) encountered`)},
		{
			Exception, lazy.New(`^(?:Error: )?(?:Warp (?:illegal|out|misaligned|invalid|assert|hardware)|` +
				`Illegal [Ii]nstruction|Trace/breakpoint trap|Stack overflow|Hardware [Ss]tack [Oo]verflow|` +
				`Invalid PC|Lane User Stack)`),
		},
	}

	raceSide = lazy.New(`(Read|Write) (?:access|` +
		`Thread \(.*?\)(?: \(block rank \d+\))?) at (.*?)(?: \[[\d,. ]+ hazards?\])?$`)
	thread       = lazy.New(`^by thread (\(.*?\)) in block (\(.*?\))`)
	address      = lazy.New(`^(?:Address|Access (?:at|to)) 0x([0-9a-fA-F]+)`)
	faultAddress = lazy.New(`^during (read|write|atomic) access to address 0x([0-9a-fA-F]+)`)
	nearest      = lazy.New(`^and is (?:` + count +
		` bytes )?(after|before|inside) the nearest allocation at \w+ of size ` + count)
)

// prefixLength measures the tool's prefix, with any of the program's own output before it.
func prefixLength(line string) int {
	at := strings.Index(line, "=====")
	if at < 0 || at > 0 && !strings.HasPrefix(line[at:], "=========") {
		return 0
	}
	return len(line) - len(withoutBar(line[at:]))
}

// withoutBar returns text without the equals signs and spaces that start it.
func withoutBar(text string) string {
	for text != "" && (text[0] == '=' || text[0] == ' ') {
		text = text[1:]
	}
	return text
}

// Start reads line as the first of a record, and returns the offset of its title.
// A line without the tool's prefix counts only where nothing else prints such words.
func Start(line string) (r *Record, at int, ok bool) {
	at = prefixLength(line)
	for _, t := range titles {
		m := t.pattern.FindStringSubmatch(line[at:])
		if m == nil || at == 0 && len(m) == 1 && t.kind != Race && t.kind != Barrier || at == 0 && t.kind == Leak {
			continue
		}
		r = &Record{Kind: t.kind, Title: line[at:]}
		if len(m) > 1 {
			r.Space, r.Operation = m[1], m[2]
			r.Size, _ = figure.Count(m[3])
			r.Space, r.Misaligned = strings.ToLower(r.Space), strings.Contains(r.Title, "Misaligned")
		}
		if t.kind == Race {
			r.addSide(r.Title)
		}
		return r, at, true
	}
	return nil, 0, false
}

// Add takes the record's next line. It returns false if the line is not part of the record.
//
// It reads only the sites, which tell a new fault from a repeat. Finish reads the rest.
func (r *Record) Add(line string) bool {
	text := line[prefixLength(line):]
	word, rest, _ := strings.Cut(text, " ")
	switch word {
	case "at":
		r.addSite("", rest)
	case "Device":
		frame, ok := strings.CutPrefix(rest, "Frame:")
		if ok && len(r.Sites) > 0 && (r.Sites[len(r.Sites)-1].File == "" || !isLibrary(frame)) {
			r.addSite("", strings.TrimSpace(frame))
		}
		return ok
	case "Host":
		if !strings.HasPrefix(rest, "Frame:") {
			return false
		}
	case "and", "Read", "Write":
		r.addSide(text)
	case "by", "during", "Address", "Access", "in", "Saved", "Current", "Not":
	default:
		return strings.HasPrefix(text, "Uninitialized access") || strings.HasSuffix(text, "of allocation were unused.")
	}
	r.details = append(r.details, text)
	return true
}

// Finish reads the thread, the address and the host's frames from the lines that were added.
func (r *Record) Finish() {
	for _, text := range r.details {
		r.addDetail(text)
	}
	r.details = nil
}

func (r *Record) addDetail(text string) {
	word, rest, _ := strings.Cut(text, " ")
	switch word {
	case "Host":
		r.addCaller(strings.TrimSpace(strings.TrimPrefix(rest, "Frame:")))
	case "by":
		m := thread.FindStringSubmatch(text)
		if m != nil {
			r.Thread, r.Block = m[1], m[2]
		}
	case "during":
		m := faultAddress.FindStringSubmatch(text)
		if m != nil {
			r.Address, _ = strconv.ParseUint(m[2], 16, 64)
			r.Operation, r.HasAddress = m[1], true
		}
	case "Address", "Access":
		m := address.FindStringSubmatch(text)
		if m != nil {
			r.Address, _ = strconv.ParseUint(m[1], 16, 64)
			r.HasAddress, r.Misaligned = true, strings.Contains(text, "misaligned")
		}
	case "and", "Read", "Write":
		m := nearest.FindStringSubmatch(text)
		if m != nil {
			r.Side = m[2]
			r.Distance, _ = figure.Count(m[1])
			r.Allocation, _ = figure.Count(m[3])
		}
	case "in": // the module of the frame above, in some versions
		if r.FirstCaller == "" && !cudaFrame.MatchString(rest) {
			r.FirstCaller = rest
		}
	}
}

// firstSite returns the zero Site if there is none.
func (r *Record) firstSite() Site {
	if len(r.Sites) == 0 {
		return Site{}
	}
	return r.Sites[0]
}

func (r *Record) addSide(text string) {
	if !strings.Contains(text, "Read ") && !strings.Contains(text, "Write ") {
		return
	}
	m := raceSide.FindStringSubmatch(text)
	if m != nil {
		r.addSite(m[1], m[2])
	}
}

func (r *Record) addSite(operation, frame string) {
	const most = 8
	site := Site{kernelname.At(frame), operation}
	n := len(r.Sites)
	if n == 0 || n < most && (r.Sites[n-1].Place != site.Place || r.Sites[n-1].Operation != operation) {
		r.Sites = append(r.Sites, site)
	}
}

// cudaFrame matches a frame of the driver, the runtime or the sanitizer, or one that has only an address.
var cudaFrame = lazy.New(`libcuda\.|libcudart|libsanitizer|nvcuda|cudart64|^(?:__)?cu(?:da)?[A-Z]|^\[0x\w+\]$`)

func (r *Record) addCaller(frame string) {
	if r.FirstCaller == "" && !cudaFrame.MatchString(frame) {
		r.FirstCaller = frame
	}
	if r.Allocator == "" && strings.HasPrefix(frame, "cu") {
		r.Allocator = kernelname.Name(frame)
	}
	if r.Caller.File == "" && strings.Contains(frame, ":") && !isLibrary(frame) {
		at := kernelname.At(frame)
		if at.File != "" {
			r.Caller = lint.Place{File: at.File, Line: at.Line}
		}
	}
}

func isLibrary(frame string) bool {
	return strings.Contains(frame, "cuda_runtime") || strings.Contains(frame, ".stub.") ||
		strings.Contains(frame, "/include/") || strings.Contains(frame, "libc")
}
