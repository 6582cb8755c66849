package hostflow

import (
	"cmp"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// ordering matches the name of a function that may order two streams, or wait for one.
var ordering = lazy.New(`(?i)wait|sync|join|^(item|tolist|cpu|graph)$`)

// guess runs a call in a guessed trace. Projects reach torch.cuda through wrappers, so it goes by the last name.
func (in *interpreter) guess(c *call, receiver value) value {
	name, path := in.Callee(c.Call), in.Path(c.Fun)
	work := Event{Node: c.Call, Reads: arraysIn(receiver, c.args)}
	switch {
	case name == "stream" && len(c.Args) == 1:
		return scope{stream: in.guessStream(c.Args[0].Value), name: c.Args[0].Value}
	case ordering.MatchString(name):
		in.emit(Event{Kind: Unknown, Node: c.Call})
		return nil
	case sema.Within(path, "torch") && catalog.PyFactories.Has(name):
		if catalog.PyAllocators.Has(name) || c.Keyword("device") == nil {
			return nil
		}
		work.Reads = nil
	case sema.Within(path, "torch") && catalog.PyOperations.Has(name), catalog.PyCollectives.Has(path),
		(name == "to" || name == "cuda") && c.Keyword("non_blocking") != nil, in.isLayer(c.Fun):
	case sema.Within(path, "torch"), sema.Within(path, "builtins"), name == "append":
		return nil
	default:
		work.Reads, work.InModel = arraysIn(c.args), true
	}
	return in.queue(work, &Array{})
}

// isLayer reports whether a forward method calls an attribute that is no method.
func (in *interpreter) isLayer(fun syntax.Expr) bool {
	member := in.ObjectOf(fun)
	return member != nil && member.Sole().Func == nil && strings.HasPrefix(in.trace.Func.Name, "forward") &&
		strings.HasPrefix(in.File.Source(fun), "self.")
}

// guessStream returns one stream for equal code.
func (in *interpreter) guessStream(x syntax.Expr) *Stream {
	code, name := in.File.Source(in.Value(x)), variable{name: in.File.Source(x)}
	if strings.Contains(code, "current") || strings.Contains(code, "default") {
		return in.first
	}
	if in.variables[name] == nil {
		made := in.CallOf(x, "torch.cuda.Stream")
		for _, b := range cmp.Or(in.ObjectOf(x), &sema.Object{}).Bindings {
			for call := range syntax.All[*syntax.Call](b.Value) {
				if in.Callee(call) == "Stream" {
					made = call
				}
			}
		}
		in.variables[name] = &Stream{Made: made}
	}
	stream, _ := in.variables[name].(*Stream)
	return stream
}

func mayBeTensor(info *sema.Info, param syntax.Param) bool {
	return param.Stars != "" || param.Default == nil && param.Annotation == nil ||
		param.Annotation != nil && strings.Contains(info.File.Source(param.Annotation), "Tensor")
}
