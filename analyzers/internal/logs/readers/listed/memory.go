package listed

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/advice"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

const (
	amount    = `(\d[\d.,']* ?(?:[KMGT]i?B|bytes|B)\b)`
	useLess   = "Use a smaller batch or input, lower precision, or activation checkpointing, or a GPU with more memory."
	seeOthers = "`nvidia-smi` lists them. Stop them, or pick another GPU with `CUDA_VISIBLE_DEVICES`."
)

// The amounts in PyTorch's message, in its wordings from 1.0 on.
var (
	torchRequest   = lazy.New(`(?:Tried to allocate|Requested ?:) ` + amount)
	torchCapacity  = lazy.New(`(?:total capaci?ty of|Device limit ?:) ` + amount + `|` + amount + ` total capacity`)
	torchFree      = lazy.New(amount + ` (?:is )?free|Free \(according to CUDA\) ?: ` + amount)
	torchAllocated = lazy.New(amount + ` (?:already allocated|is allocated by PyTorch)|Currently allocated ?: ` +
		amount)
	torchIdle     = lazy.New(amount + ` (?:is reserved by PyTorch but unallocated|cached)`)
	torchReserved = lazy.New(amount + ` reserved in total`)
	torchProcess  = lazy.New(`this process has ` + amount)
	torchAllowed  = lazy.New(amount + ` allowed`)

	xlaTotal = lazy.New(`total allocation: ` + amount)
	xlaLimit = lazy.New(`Limit: (\d+)|allocated so far: ([\d,]+) bytes`)
)

// amountIn returns the bytes that pattern finds in text, or -1.
func amountIn(text string, pattern *lazy.Regexp) float64 {
	m := pattern.FindStringSubmatch(text)
	if m != nil {
		n, ok := figure.Size(cmp.Or(m[1:]...))
		if ok {
			return n
		}
	}
	return -1
}

// adviseTorchMemory distinguishes the causes: an oversized request, other processes, fragmentation, a full GPU.
func adviseTorchMemory(_ *record.Context, f *lint.Finding, m message) {
	text := strings.Join(append([]string{m.nearby.Line}, m.nearby.Below[:min(len(m.nearby.Below), 5)]...), " ")
	request, capacity, free := amountIn(text, torchRequest), amountIn(text, torchCapacity), amountIn(text, torchFree)
	allocated, idle := amountIn(text, torchAllocated), amountIn(text, torchIdle)
	reserved := amountIn(text, torchReserved)
	if reserved >= 0 {
		idle = reserved - allocated
	}
	if request < 0 {
		return
	}
	size := figure.Bytes
	f.Message = fmt.Sprintf("out of GPU memory for a request of %s; use a smaller batch, or free memory", size(request))
	if capacity < 0 || free < 0 || allocated < 0 {
		return
	}
	const context = 1 << 30 // about the most that a process holds outside the allocator
	own := amountIn(text, torchProcess)
	if own < 0 || own > capacity {
		own = allocated + max(idle, 0) + context
	}
	switch others, allowed := capacity-free-own, amountIn(text, torchAllowed); {
	case request > capacity:
		f.Message = fmt.Sprintf("one request of %s is larger than the whole %s GPU, so no allocator setting can help",
			size(request), size(capacity))
		f.Detail = "Look at the shape of the tensor that this line makes: a broadcast, an attention matrix or a " +
			"size in the wrong unit may have blown it up. If it is meant, split the work. " + useLess
	case allowed > 0 && request < free:
		f.Message = fmt.Sprintf("the process is limited to %s by its memory fraction, though the GPU has %s free",
			size(allowed), size(free))
		f.Detail = "Raise the limit given to `torch.cuda.set_per_process_memory_fraction`, or need less. " + useLess
	case others > capacity/4 && others+free > request:
		f.Message = fmt.Sprintf("other processes hold about %s of this %s GPU, leaving %s for a request of %s",
			size(others), size(capacity), size(free), size(request))
		f.Detail = fmt.Sprintf("PyTorch's tensors here take only %s. The rest is held by other processes, "+
			"such as an old run, a notebook or several ranks on one GPU, "+
			"or by another library in this one. %s", size(allocated), seeOthers)
	case idle >= request && idle > capacity/20:
		f.Message = fmt.Sprintf("probably fragmentation: PyTorch holds %s unused, but in no piece as large as the "+
			"%s requested", size(idle), size(request))
		f.Detail = "The memory is there, in pieces. Set `PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True` (before " +
			"PyTorch 2.1, `max_split_size_mb`). If that is not enough, reduce the batch."
		advice.Show(f, "Let the allocator grow its segments", "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True")
	case request < free/2:
		f.Message = fmt.Sprintf("a request of %s failed though %s is free; the driver or the host refused it",
			size(request), size(free))
		f.Detail = "Another process may have held the memory just then. On Windows and WSL, too little host memory " +
			"or page file gives this too. Failing that, reduce the batch."
	default:
		f.Message = fmt.Sprintf("the GPU is full: tensors take %s of %s, and %s more was requested", size(allocated),
			size(capacity), size(request))
		f.Detail = "This is not fragmentation, so allocator settings will do little. " + useLess +
			" If use grows with each step, look for tensors kept with their graphs, " +
			"and evaluate under `torch.no_grad()`."
	}
}

// adviseRequestedMemory puts the size of a request into words, with any total that the log gives.
func adviseRequestedMemory(_ *record.Context, f *lint.Finding, m message) {
	size := m.holes["size"]
	_, after, _ := strings.Cut(m.nearby.Line, size)
	next, _, _ := strings.Cut(strings.TrimSpace(after), " ")
	unit := strings.TrimRight(next, ".,")
	if strings.HasSuffix(unit, "iB") {
		size += unit
	}
	request, ok := figure.Size(size)
	if ok {
		f.Message = fmt.Sprintf("out of GPU memory for a request of %s; use a smaller batch or problem, or free memory",
			figure.Bytes(request))
	}
	text := m.nearby.Line + " " + strings.Join(m.nearby.Below, " ")
	total := amountIn(text, xlaTotal)
	held := amountIn(text, xlaLimit)
	switch {
	case total > 0:
		advice.Lead(f, "The whole computation needs %s at once.", figure.Bytes(total))
	case held > 0 && strings.Contains(text, "Limit: "):
		advice.Lead(f, "The allocator may use up to %s.", figure.Bytes(held))
	case held > 0:
		advice.Lead(f, "The allocator already holds %s.", figure.Bytes(held))
	}
}
