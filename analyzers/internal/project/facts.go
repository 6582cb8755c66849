package project

import (
	"hash/fnv"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/ownership"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// Facts is what the index keeps of one file.
type Facts struct {
	size int
	// names holds the hashes of its identifiers, sorted.
	names []uint32
	// allocated holds those that stand in what a call of CUDA's allocates, and released those that follow a word for
	// releasing in their statement. Both are sorted too.
	allocated, released []uint32
	// kernels lists those that it defines.
	kernels []string
	// onStreams counts its launches that name a stream, and onDefault the others.
	onStreams, onDefault int
	// These say whether it may launch a kernel, release anything, and choose a device.
	launches, releases, guards bool
}

// Read returns the facts of a C++ file, or nil if no other file could need it.
func Read(text string) *Facts {
	if len(text) > maxLinkedBytes {
		return nil
	}
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	f := &Facts{
		size:     len(text),
		launches: mentions("<<<", "<< <", "LaunchKernel", "LaunchCooperative", "LAUNCH_", "_LAUNCH", "KERNEL_CALL"),
		releases: mentions("cudaFree", "hipFree", "cuMemFree") || mentions("Destroy") && mentions("cuda", "hip"),
		guards:   mentions("CUDAGuard", "DeviceGuard", "SetDevice", "set_device"),
	}
	if !f.launches && !f.releases && !f.guards && !mentions("__global__", "_KERNEL ", "_GLOBAL ", "cudaMalloc") {
		return nil
	}
	scanned, _ := scratch.Get().(*token.File)
	defer scratch.Put(scanned)
	scanned.Overwrite(text)
	tokens := scanned.Tokens
	f.names = namesIn(tokens)
	for i, t := range tokens {
		if t.Text == "<<<" {
			f.countLaunch(tokens[i+1:])
		}
		if t.Text == "__global__" || t.Kind == token.Ident && catalog.KernelMacros.Has(t.Text) {
			name := definedAt(tokens[i:])
			if name != "" && !slices.Contains(f.kernels, name) {
				f.kernels = append(f.kernels, strings.Clone(name))
			}
		}
	}
	f.noteResources(tokens)
	f.allocated, f.released = sortedSet(f.allocated), sortedSet(f.released)
	return f
}

// scratch holds arrays for the tokens, of which Facts keeps none.
var scratch = sync.Pool{New: func() any { return new(token.File) }}

// namesIn returns the set of the identifiers' hashes.
func namesIn(tokens []token.Token) (hashes []uint32) {
	var recent [1024]uint32 // drops most repeats before they are sorted
	for _, t := range tokens {
		if t.Kind != token.Ident {
			continue
		}
		h := hash(t.Text)
		slot := h % uint32(len(recent))
		if recent[slot] != h || h == 0 {
			recent[slot], hashes = h, append(hashes, h)
		}
	}
	return sortedSet(hashes)
}

func sortedSet(hashes []uint32) []uint32 {
	slices.Sort(hashes)
	return slices.Clone(slices.Compact(hashes))
}

// noteResources fills f.allocated and f.released.
func (f *Facts) noteResources(tokens []token.Token) {
	for i, use := range ownership.Uses(tokens) {
		switch use {
		case ownership.Allocated:
			f.allocated = append(f.allocated, hash(tokens[i].Text))
		case ownership.Released:
			f.released = append(f.released, hash(tokens[i].Text))
		default:
		}
	}
}

// countLaunch counts the launch whose configuration tokens start.
func (f *Facts) countLaunch(tokens []token.Token) {
	const longest, beforeStream = 200, 3
	depth, commas := 0, 0
	for i, t := range tokens[:max(0, min(len(tokens)-2, longest))] {
		switch {
		case t.Text == "(" || t.Text == "{":
			depth++
		case t.Text == ")" || t.Text == "}":
			depth--
		case t.Text == "," && depth == 0:
			commas++
		case !strings.HasPrefix(t.Text+tokens[i+1].Text+tokens[i+2].Text, ">>>"):
		case commas >= beforeStream && tokens[i-1].Text != "0":
			f.onStreams++
			return
		default:
			f.onDefault++
			return
		}
	}
}

// definedAt returns the name of the function whose definition tokens start, or "" if it is only declared.
// That is the name before the last list in parentheses, since attributes such as __launch_bounds__ come first.
func definedAt(tokens []token.Token) (name string) {
	const longestHeading = 1000
	depth := 0
	for i, t := range tokens[:min(len(tokens), longestHeading)] {
		switch {
		case t.Text == "(":
			if depth == 0 && tokens[i-1].Kind == token.Ident {
				name = tokens[i-1].Text
			}
			depth++
		case t.Text == ")":
			depth--
		case depth == 0 && t.Text == "{":
			return name
		case t.Text == ";":
			return ""
		}
	}
	return ""
}

func (f *Facts) has(name uint32) bool { return holds(f.names, name) }

func holds(set []uint32, name uint32) bool {
	_, found := slices.BinarySearch(set, name)
	return found
}

func hash(name string) uint32 {
	h := fnv.New32a()
	h.Write([]byte(name))
	return h.Sum32()
}
