package embedded

import (
	"cmp"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/check"
)

var stridedKernelArgument = &check.Rule{
	Rule:  lint.Describe(pages, "strided-kernel-argument", lint.Correctness, lint.Warning),
	Check: checkLayouts,
}

func checkLayouts(p *check.Pass) {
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
