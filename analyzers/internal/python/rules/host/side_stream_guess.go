package host

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// This file finds the races between streams whose tensors no trace knows. Projects reach torch.cuda through wrappers,
// so it goes by the last name of each call.

// ordering matches the name of a function that may order two streams, or wait for one.
var ordering = lazy.New(`(?i)wait|sync|join|barrier|^(item|tolist|cpu|graph|query|capture_begin)$`)

// upload matches code that may move a tensor to the GPU, so that its inputs may be the host's.
var upload = lazy.New(`\.cuda\(|\.to\((?:device=)?(?:[^"']|.[^c]|.c[^p])`)

// longestFunction bounds, in bytes, one that is searched again for each of its blocks and results.
const longestFunction = 32 << 10

// A sideBlock is a with statement, in a function, that enters a stream other than the current or the default one.
type sideBlock struct {
	*check.Pass
	with   *syntax.With
	stream syntax.Expr
	fn     *sema.Func
}

func guessStreams(p *check.Pass) {
	syntax.Walk(p.File, func(n syntax.Node) bool {
		with, _ := n.(*syntax.With)
		for i := 0; with != nil && i < len(with.Items); i++ {
			call, _ := with.Items[i].(*syntax.Call)
			if call == nil || p.Callee(call) != "stream" || len(call.Args) != 1 || p.FuncAt(with) == nil {
				continue
			}
			b := sideBlock{p, with, call.Args[0].Value, p.FuncAt(with)}
			code := p.File.Source(p.Value(b.stream))
			if !strings.Contains(code, "current") && !strings.Contains(code, "default") && len(with.Body) > 0 &&
				len(p.File.Source(b.fn.Decl)) < longestFunction {
				b.checkEntry()
				b.checkResults()
			}
		}
		return strings.Contains(p.File.Source(n), ".stream(")
	})
}

// orders reports whether f has a call between two offsets that may order streams, itself or in the file's code for it.
func (b sideBlock) orders(f *sema.Func, start, end int) bool {
	for call := range syntax.All[*syntax.Call](f.Decl) {
		callee := b.FuncOf(call.Fun)
		if start <= int(call.Start) && int(call.Start) < end && (ordering.MatchString(b.Callee(call)) ||
			callee != nil && waiting.MatchString(b.File.Source(callee.Decl))) {
			return true
		}
	}
	return false
}

// waiting matches the code of a wait.
var waiting = lazy.New(`\.wait|synchronize\(`)

// isNew reports whether each call of the function makes the stream anew.
func (b sideBlock) isNew() bool {
	made, _ := b.Value(b.stream).(*syntax.Call)
	return made != nil && b.Callee(made) == "Stream" && b.FuncAt(made) == b.fn
}

// mayWaitElsewhere reports whether other code than the function's may have made the stream wait.
func (b sideBlock) mayWaitElsewhere() bool {
	isOrdered := func(x syntax.Expr) bool {
		return x != nil && strings.Contains(b.File.Text, sema.LastName(b.File.Source(x))+".wait_")
	}
	from := b.Reaching(b.stream)
	return !b.isNew() && (from.Param != nil || isOrdered(b.stream) || isOrdered(from.Value))
}

// isOperation reports whether n is sure to compute with its arguments, if they are tensors.
func (b sideBlock) isOperation(n syntax.Node) bool {
	call, _ := n.(*syntax.Call)
	if call == nil {
		operator, _ := n.(*syntax.Binary)
		return operator != nil && slices.Contains([]string{"+", "-", "*", "/", "@"}, operator.Op)
	}
	name, path, layer := b.Callee(call), b.Path(call.Fun), b.ObjectOf(syntax.Owner(call.Fun, b.Callee(call)))
	operation, isInPlace := strings.CutSuffix(name, "_")
	isLayer := layer != nil && layer.Name == "self" && b.FuncOf(call.Fun) == nil && b.ObjectOf(call.Fun) != nil &&
		strings.HasPrefix(b.fn.Name, "forward")
	return catalog.PyOperations.Has(operation) && (isInPlace || sema.Within(path, "torch")) || isLayer ||
		catalog.PyCollectives.Has(path) || strings.HasPrefix(name, "copy_") ||
		name == "to" && call.Keyword("non_blocking") != nil
}

// input returns the first variable in some code that may hold a tensor from before the block, or nil. In an operation
// that is any, unless it is seen to be none.
func (b sideBlock) input(code syntax.Node, isOperation bool) (found syntax.Expr) {
	syntax.Walk(code, func(n syntax.Node) bool {
		o, from := b.ObjectOf(n), b.Reaching(n)
		attribute, _ := n.(*syntax.Attribute)
		made, _ := from.Value.(*syntax.Call)
		isTensor := false
		switch {
		case found != nil, attribute != nil && (catalog.PyQueries.Has(attribute.Name) || !isOperation):
		case o == nil:
			return true
		case o.Name == "self" || o.Func == nil || o == b.ObjectOf(b.stream):
		case from.Param != nil:
			isTensor = b.mayBeTensor(from.Param)
		case from.Value == nil:
			isTensor = isOperation
		case made == nil || b.with.Span().Contains(int(made.Start)):
		case catalog.PyFactories.Has(b.Callee(made)):
			isTensor = made.Keyword("device") != nil && !catalog.PyAllocators.Has(b.Callee(made))
		default:
			path := b.Path(made.Fun)
			isTensor = isOperation || !sema.Within(path, "torch.cuda") && !sema.Within(path, "builtins")
		}
		if isTensor {
			found = n
		}
		return false
	})
	return found
}

func (b sideBlock) mayBeTensor(param *syntax.Param) bool {
	return param.Stars != "" || param.Default == nil && param.Annotation == nil ||
		param.Annotation != nil && holdsTensors.MatchString(b.File.Source(param.Annotation))
}

// holdsTensors matches an annotation that speaks of tensors or models.
var holdsTensors = lazy.New(`Tensor|Module`)

// checkEntry finds work on earlier tensors, on a stream that has not waited for them.
func (b sideBlock) checkEntry() {
	if upload.MatchString(b.File.Source(b.with)) {
		return
	}
	for call := range syntax.All[*syntax.Call](b.with) {
		var input syntax.Expr
		switch path := b.Path(call.Fun); {
		case int(call.Start) < b.with.Body[0].Span().Start:
		case b.isOperation(call):
			input = b.input(call, true)
		case b.isNew() && len(call.Args) > 0 && !sema.Within(path, "torch") && !sema.Within(path, "builtins"):
			input = b.input(b.with, false)
		}
		if input == nil {
			continue
		}
		from := b.Reaching(input)
		if !b.orders(b.fn, 0, int(call.End)) && (b.isOperation(from.Value) || !b.mayWaitElsewhere()) &&
			b.Claim([...]*syntax.With{nil, b.with}) {
			b.Report(call, "%s runs on %s, which never waits for earlier work", b.Code(call), b.Code(b.stream)).
				Relate(cmp.Or(from.Value, from.At), "its input comes from here").
				Guess("This takes that to be a tensor which the GPU still uses, and the callers not to wait.")
		}
		return
	}
}

// checkResults follows the tensors that the block makes.
func (b sideBlock) checkResults() {
	for s := range syntax.All[*syntax.Assign](b.with) {
		result, code := s.Targets[0], b.File.Source(s)
		_, isCall := s.Value.(*syntax.Call)
		isWork := b.isOperation(s.Value) && (isCall || strings.Contains(code, "@")) ||
			upload.MatchString(code) && strings.Contains(code, "non_blocking")
		if isWork && b.ObjectOf(result) != nil && b.fn.Name != "__init__" {
			b.checkUse(result, s.Value)
			b.checkReuse(result)
		}
	}
}

// checkUse finds a use of a result, later in the function or in another method, that nothing orders after the block.
func (b sideBlock) checkUse(result, work syntax.Expr) {
	o := b.ObjectOf(result)
	isKept := o.Func == nil && !strings.Contains(b.File.Text, ".wait") && !strings.Contains(b.File.Text, "synchronize(")
	for _, f := range b.Funcs {
		isOwn := f == b.fn
		if !isOwn && (!isKept || f.Class != b.fn.Class || f.Name == "__init__") {
			continue
		}
		use := b.firstUse(f, o)
		if use == nil {
			continue
		}
		start := 0
		if isOwn {
			start = work.Span().End
		}
		if !b.orders(f, start, use.Span().Start) && b.Claim([...]*syntax.With{b.with, nil}) {
			reportRace(b.Pass, work, use).Relate(work, "its input is written here").
				Guess("This takes both to be on the GPU, and the calls between them not to wait.")
		}
	}
}

// firstUse returns f's first use of a variable outside any stream's block, or nil. In the block's own function, that
// is an operation after it.
func (b sideBlock) firstUse(f *sema.Func, o *sema.Object) (use syntax.Node) {
	isOwn := f == b.fn
	syntax.Walk(f.Decl, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.With:
			return !strings.Contains(b.File.Source(n.Items[0]), "stream")
		case *syntax.If: // whose other arm the block excludes
			isOther := isOwn && len(n.Else) > 0 && n.Span().Contains(int(b.with.Start)) &&
				n.Else[0].Span().Start > int(b.with.Start)
			return !isOther
		case *syntax.Compare:
			return false
		case *syntax.Call, *syntax.Binary:
			if use == nil && isOwn && n.Span().Start > int(b.with.End) && b.isOperation(n) && b.mentions(n, o) {
				use = n
			}
		case *syntax.Attribute:
			isBound := slices.ContainsFunc(o.Bindings, func(each sema.Binding) bool { return each.At == n })
			if use == nil && !isOwn && b.ObjectOf(n) == o && !isBound {
				use = n
			}
		}
		return use == nil
	})
	return use
}

// mentions reports whether some code takes the elements of a variable.
func (b sideBlock) mentions(code syntax.Node, o *sema.Object) (found bool) {
	syntax.Walk(code, func(n syntax.Node) bool {
		attribute, _ := n.(*syntax.Attribute)
		found = found || b.ObjectOf(n) == o
		return attribute == nil || !catalog.PyQueries.Has(attribute.Name)
	})
	return found
}

// checkReuse finds an attribute that is allocated on the stream and kept for another. Once it is freed, the stream's
// next allocation can take its memory while the other still reads it.
func (b sideBlock) checkReuse(kept syntax.Expr) {
	if !strings.HasPrefix(b.File.Source(kept), "self.") || !strings.Contains(b.File.Text, "wait_stream") ||
		strings.Contains(b.File.Text, "record_stream") ||
		b.mayWaitElsewhere() || b.orders(b.fn, 0, kept.Span().Start) {
		return
	}
	for _, wait := range b.Calls {
		user := b.FuncAt(wait)
		if b.Callee(wait) == "wait_stream" && b.ObjectOf(wait.Arg(0, "stream")) == b.ObjectOf(b.stream) &&
			user != nil && strings.Contains(b.File.Source(user.Decl), b.File.Source(kept)) && b.Claim(b.with) {
			f := b.Report(kept, "%s can reuse %s's memory while another stream reads it", b.Code(b.stream),
				b.Code(kept))
			f.Relate(wait, "it goes to another stream here").
				Guess("This takes the tensor to be freed while work on it is still queued.")
			f.Remedy = "Call `record_stream(torch.cuda.current_stream())` on the tensor where it changes streams."
		}
	}
}
