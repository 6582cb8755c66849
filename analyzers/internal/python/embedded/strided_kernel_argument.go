package embedded

import (
	"cmp"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

var stridedKernelArgument = &check.Rule{
	Rule:  lint.Describe(pages, "strided-kernel-argument", lint.Correctness, lint.Warning),
	Check: checkLayouts,
}

func checkLayouts(p *check.Pass) {
	if p.Imported("torch.utils.cpp_extension") {
		checkExtensions(p)
	}
	for _, b := range bindings(p) {
		for i, arg := range b.paired() {
			param := b.params[i]
			array := arrays.Of(b.info, arg)
			view := cmp.Or(array.Strided, array.View)
			if view == nil || !param.Pointer || b.takesStrides(p) {
				continue
			}
			f := p.Report(arg, "%s is not contiguous, but the kernel gets only its address", p.Code(arg)).
				Relate(view, "the view is made here")
			b.relate(f, p, param)
			if array.Strided == nil {
				f.Guess("That is a guess: it depends on the shape and the strides of its array.")
			}
			// A copy would not pass on what the kernel writes.
			dense := p.Spelling(arg, "cupy.ascontiguousarray")
			if dense != "" && strings.HasPrefix(param.Code, "const ") {
				f.Fix(lint.Review, "Pass a contiguous copy", p.Replace(arg, dense+"("+p.File.Source(arg)+")"))
			}
		}
	}
}

// takesStrides reports whether the launch or the kernel speaks of a layout.
func (b binding) takesStrides(p *check.Pass) bool {
	code := p.File.Source(b.call)
	for _, param := range b.params {
		code += " " + param.Code
	}
	code = strings.ToLower(code)
	return strings.Contains(code, "stride") || strings.Contains(code, "pitch") || strings.Contains(code, " ld") ||
		strings.Contains(code, " inc")
}

// seesToLayout matches the C++ with which an extension may test a tensor's layout, follow it, or copy the tensor.
var seesToLayout = lazy.New(`(?i)contiguous|stride\w*\(|accessor|CHECK_INPUT|clone|reshape|#include "`)

// checkExtensions finds a view that goes to a module from load_inline, whose C++ takes only the addresses of tensors.
func checkExtensions(p *check.Pass) {
	takesAddresses := map[*syntax.Call]bool{}
	for _, call := range p.Calls {
		if p.Path(call.Fun) == "torch.utils.cpp_extension.load_inline" {
			code := p.ExtensionCode(call)
			takesAddresses[call] = strings.Contains(code, "data_ptr") && !seesToLayout.MatchString(code)
		}
	}
	if len(takesAddresses) == 0 {
		return
	}
	for _, call := range p.Calls {
		module, _ := call.Method()
		load, _ := p.Value(module).(*syntax.Call)
		if !takesAddresses[load] || strings.Contains(p.File.Source(call), "stride") {
			continue
		}
		for _, arg := range call.Args {
			view := arrays.Of(p.Info, arg.Value).Strided
			if view != nil {
				f := p.Report(arg.Value, "%s is not contiguous, but the C++ takes only its address", p.Code(arg.Value))
				f.Relate(view, "the view is made here").Relate(load, "this never asks for a layout").
					Guess("It does no harm if the kernel is written for that layout.")
			}
		}
	}
}
