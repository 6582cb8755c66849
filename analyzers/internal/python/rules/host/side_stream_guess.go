package host

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// ordering matches code that may order two streams, or wait for one.
var ordering = lazy.New(`(?i)wait|sync|join|\.(item|tolist|cpu)\(`)

// collective matches the functions of torch.distributed that work on tensors.
var collective = lazy.New(`distributed\.(all_(reduce|gather(_into.*)?|to_all.*)|reduce.*|broadcast)$`)

// guessStreams finds races between streams where the traces do not know the tensors or the streams.
func guessStreams(p *check.Pass) {
	if !strings.Contains(p.File.Text, ".stream(") {
		return
	}
	blocks := streamBlocks(p)
	for _, b := range blocks {
		guessNewStream(p, b)
	}
	for _, read := range p.Calls {
		if !isOperation(p, read) {
			continue
		}
		block := blockOf(blocks, read)
		isAlone := neverWaits(p, block, read)
		if isAlone {
			guessReuse(p, block, read)
		}
		object, _ := read.Method()
		for _, input := range append([]syntax.Arg{{Value: object}}, read.Args...) {
			b := p.Reaching(input.Value)
			write, _ := b.Value.(*syntax.Call)
			switch {
			case b.Param != nil && b.Param.Name.Ident != "self" && isAlone && !uploads(p, block):
				guessNoWait(p, block, read, input.Value)
			case write != nil && write.End < read.Start && p.FuncAt(write) == p.FuncAt(read) && isOperation(p, write):
				guessRace(p, blocks, write, read)
			}
		}
	}
}

// guessRace finds an operation whose input another makes on a different stream of the same function.
func guessRace(p *check.Pass, blocks []streamBlock, write, read *syntax.Call) {
	from, to := blockOf(blocks, write), blockOf(blocks, read)
	if from.stream == to.stream || ordering.MatchString(p.File.Text[write.End:read.Start]) ||
		!p.Claim([...]syntax.Node{from.with, to.with}) {
		return
	}
	reportRace(p, write, read).As(lint.Info).
		Assuming("This takes both to be operations on the GPU, and the calls between them not to wait.")
}

// guessNewStream finds a stream that a function makes, and runs other code on at once with no wait.
func guessNewStream(p *check.Pass, b streamBlock) {
	f := p.FuncAt(b.with)
	if b.made == nil || f == nil || p.FuncAt(b.made) != f || uploads(p, b) || isCapture(p, b) ||
		ordering.MatchString(p.File.Text[f.Decl.Body[0].Span().Start:b.with.Span().End]) {
		return
	}
	for call := range syntax.All[*syntax.Call](b.with) {
		if takesEarlierValue(p, call, b.with) && p.Claim(b.with) {
			p.Report(call, "%s runs on a new stream, which does not wait for earlier work", p.Code(call.Fun)).
				Relate(b.made, "the stream is made here").As(lint.Info).
				Assuming("This takes the call to use tensors that the GPU is still writing, and not to wait itself.")
		}
	}
}

// isCapture reports whether a block captures a graph, which first waits for the GPU.
func isCapture(p *check.Pass, b streamBlock) bool {
	return strings.Contains(p.File.Source(b.with), ".graph(")
}

// takesEarlierValue reports whether a call of the project's own code gets a local variable from before a node.
func takesEarlierValue(p *check.Pass, call *syntax.Call, before syntax.Node) bool {
	path := p.Path(call.Fun)
	if sema.Within(path, "torch") || sema.Within(path, "builtins") {
		return false
	}
	return slices.ContainsFunc(call.Args, func(arg syntax.Arg) bool {
		x := arg.Value
		unpacked, _ := x.(*syntax.Unary)
		if unpacked != nil {
			x = unpacked.X
		}
		o := p.ObjectOf(x)
		return o != nil && o.Func != nil && o.Bindings[0].At.Span().Start < before.Span().Start
	})
}

// guessNoWait finds an argument that is read on a stream which never waits for the caller's.
func guessNoWait(p *check.Pass, b streamBlock, read *syntax.Call, input syntax.Expr) {
	if !catalog.PyFactories.Has(p.Callee(read)) && p.Claim(b.with) {
		p.Report(read, "%s is read on %s, which never waits for the caller's stream", p.Code(input), b.stream).
			Relate(b.with, "no wait comes before this").As(lint.Info).
			Assuming("This takes the caller's work on it to be on the GPU, and still under way.")
	}
}

// guessReuse finds a tensor that is allocated on a side stream and kept for another. Once it is freed, the side
// stream's next allocation can take its memory while the other still reads it.
func guessReuse(p *check.Pass, b streamBlock, made *syntax.Call) {
	if p.FuncAt(made).Name == "__init__" || strings.Contains(p.File.Text, "record_stream") {
		return
	}
	for _, wait := range p.Calls {
		user := p.FuncAt(wait)
		if p.Callee(wait) != "wait_stream" || p.ObjectOf(wait.Arg(0, "stream")) != b.object || user == nil {
			continue
		}
		kept := attributeOf(p, b, made)
		if kept != nil && strings.Contains(p.File.Source(user.Decl), p.File.Source(kept)) && p.Claim(b.with) {
			f := p.Report(kept, "%s can reuse %s's memory while another stream reads it", b.stream, p.Code(kept))
			f.Relate(wait, "it goes to another stream here").As(lint.Info).
				Assuming("This takes the tensor to be freed while work on it is still queued.")
			f.Remedy = "Call `record_stream(torch.cuda.current_stream())` on the tensor where it changes streams."
		}
	}
}

// attributeOf returns the attribute to which a statement of b assigns a call's result, or nil.
func attributeOf(p *check.Pass, b streamBlock, call *syntax.Call) syntax.Expr {
	for s := range syntax.All[*syntax.Assign](b.with) {
		if s.Value == call && strings.HasPrefix(p.File.Source(s), "self.") {
			return s.Targets[0]
		}
	}
	return nil
}

// neverWaits reports whether b's stream is made in the file, and no code there or on the way to a call makes it wait.
func neverWaits(p *check.Pass, b streamBlock, call *syntax.Call) bool {
	f := p.FuncAt(call)
	if b.object == nil || f == nil {
		return false
	}
	isMade := slices.ContainsFunc(b.object.Bindings, func(b sema.Binding) bool {
		return b.Value != nil && strings.Contains(p.File.Source(b.Value), "Stream(")
	})
	return isMade && !ordering.MatchString(p.File.Text[f.Decl.Body[0].Span().Start:call.Start]) &&
		!strings.Contains(p.File.Text, b.object.Name+".wait_")
}

// A streamBlock is a with statement that makes a stream current, the code of that stream, and its variable or nil.
type streamBlock struct {
	with   syntax.Node
	stream string
	object *sema.Object
	// made is the call that makes the stream, or nil.
	made *syntax.Call
}

// streamBlocks returns the file's, outermost first. Projects reach torch.cuda.stream through wrappers too.
func streamBlocks(p *check.Pass) (all []streamBlock) {
	for with := range syntax.All[*syntax.With](p.File) {
		for _, item := range with.Items {
			call, _ := item.(*syntax.Call)
			if call != nil && p.Callee(call) == "stream" && len(call.Args) == 1 && !isCurrent(p, call.Args[0].Value) {
				stream := call.Args[0].Value
				made := p.CallOf(stream, "torch.cuda.Stream")
				all = append(all, streamBlock{with, p.File.Source(stream), p.ObjectOf(stream), made})
			}
		}
	}
	return all
}

func isCurrent(p *check.Pass, stream syntax.Expr) bool {
	code := p.File.Source(p.Value(stream))
	return strings.Contains(code, "current") || strings.Contains(code, "default")
}

// blockOf returns the innermost block around n, or else the zero one.
func blockOf(blocks []streamBlock, n syntax.Node) streamBlock {
	for _, b := range slices.Backward(blocks) {
		if b.with.Span().Contains(n.Span().Start) {
			return b
		}
	}
	return streamBlock{}
}

// isOperation reports whether a call is likely to queue work: an operation of PyTorch's, or a layer of a model.
func isOperation(p *check.Pass, call *syntax.Call) bool {
	name, path := p.Callee(call), p.Path(call.Fun)
	if sema.Within(path, "torch") {
		fills := catalog.PyFactories.Has(name) && !catalog.PyAllocators.Has(name) && call.Keyword("device") != nil
		return fills || catalog.PyOperations.Has(name) || collective.MatchString(path)
	}
	member, f := p.ObjectOf(call.Fun), p.FuncAt(call)
	isLayer := member != nil && member.Func == nil && member.Sole().Func == nil && f != nil && f.Class != nil &&
		strings.HasPrefix(f.Name, "forward") && strings.HasPrefix(p.File.Source(call.Fun), "self.")
	return isLayer || path == "" && isMove(p, call) && call.Keyword("non_blocking") != nil
}

func isMove(p *check.Pass, call *syntax.Call) bool {
	return p.Callee(call) == "to" || p.Callee(call) == "cuda"
}

// uploads reports whether a block may move a tensor to the GPU, so that its inputs may be the host's.
func uploads(p *check.Pass, b streamBlock) bool {
	for call := range syntax.All[*syntax.Call](b.with) {
		device, _ := p.Text(call.Arg(0, "device"))
		if isMove(p, call) && device != "cpu" {
			return true
		}
	}
	return false
}
