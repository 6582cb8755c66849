package host

import (
	"regexp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// ordering matches code that may order two streams, or wait for one.
var ordering = regexp.MustCompile(`(?i)wait|sync|join|\.(item|tolist|cpu)\(`)

// guessStreams finds an operation whose input another makes on a different stream of the same function, where the
// traces do not know the tensors or the streams.
func guessStreams(p *check.Pass) {
	if !strings.Contains(p.File.Text, ".stream(") {
		return
	}
	blocks := streamBlocks(p)
	for _, read := range p.Calls {
		if !isOperation(p, read) {
			continue
		}
		object, _ := read.Method()
		for _, input := range append([]syntax.Arg{{Value: object}}, read.Args...) {
			write, _ := p.Reaching(input.Value).Value.(*syntax.Call)
			if write != nil && write.End < read.Start && p.FuncAt(write) == p.FuncAt(read) && isOperation(p, write) {
				guessRace(p, blocks, write, read)
			}
		}
	}
}

func guessRace(p *check.Pass, blocks []streamBlock, write, read *syntax.Call) {
	from, to := blockOf(blocks, write), blockOf(blocks, read)
	if from.stream == to.stream || ordering.MatchString(p.File.Text[write.End:read.Start]) ||
		!p.Claim([...]syntax.Node{from.with, to.with}) {
		return
	}
	reportRace(p, write, read).As(lint.Info).
		Assuming("This takes both to be operations on the GPU, and the calls between them not to wait.")
}

// A streamBlock is a with statement that makes a stream current, and the code of that stream.
type streamBlock struct {
	with   syntax.Node
	stream string
}

// streamBlocks returns the file's, outermost first. Projects reach torch.cuda.stream through wrappers too.
func streamBlocks(p *check.Pass) (all []streamBlock) {
	syntax.Walk(p.File, func(n syntax.Node) bool {
		with, _ := n.(*syntax.With)
		if with == nil {
			return true
		}
		for _, item := range with.Items {
			call, _ := item.(*syntax.Call)
			if call != nil && p.Callee(call) == "stream" && len(call.Args) == 1 && !isCurrent(p, call.Args[0].Value) {
				all = append(all, streamBlock{with, p.File.Source(call.Args[0].Value)})
			}
		}
		return true
	})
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
		return fills || catalog.PyOperations.Has(name)
	}
	member, f := p.ObjectOf(call.Fun), p.FuncAt(call)
	isLayer := member != nil && member.Func == nil && member.Sole().Func == nil && f != nil && f.Class != nil &&
		strings.HasPrefix(f.Name, "forward") && strings.HasPrefix(p.File.Source(call.Fun), "self.")
	return isLayer || path == "" && name == "to" && call.Keyword("non_blocking") != nil
}
