package bounds

import (
	"fmt"
	"strconv"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var sharedOverrun = &check.Rule{
	Rule:   lint.Describe(pages, "shared-overrun", lint.Correctness, lint.Error),
	OnFile: kernelpass.Each(checkSharedOverrun),
}

func checkSharedOverrun(p *check.Pass, k *witness.Kernel) {
	for o := range overruns(p, k, func(o *witness.Overrun) bool { return o.Event.Array.Shared }) {
		e, array := o.Event, o.Event.Array
		if devflow.DeclOf(array) != nil && !p.Claim(devflow.DeclOf(array)) ||
			array.Dynamic && p.Faulty(devflow.LaunchOf(k.Trace).Node) {
			continue
		}
		message := describe(p, o)
		tooLarge := k.Known && len(array.Extents) == 1 && o.Thread.Value(e.Offset) == int64(o.Thread.Rank)*e.Size &&
			o.Test == nil
		if tooLarge {
			message = fmt.Sprintf("the block has %s threads, so %s", kernelpass.Shape(k.Shape), message)
		}
		f := report(p, k, o, kernelpass.Site(p, e), "%s", message)
		isGuessed := !k.Known && o.Thread.Rank > 0 || k.Trace.GuessesSizeof
		if o.Doubt == witness.Certain && (e.Kind == simt.Read || isGuessed || e.Guard.Has(term.Free)) {
			f.As(lint.Warning)
		}
		if o.Cause == witness.Inclusive {
			excludeBound(p, f, o)
		} else if tooLarge && hasOneLength(p, array) {
			length := strconv.FormatInt(k.Shape.Count(), 10)
			f.Fix(lint.Review, "Give "+array.Name+" "+length+" elements",
				p.Edit.Replace(devflow.ArrayType(array).Len, length))
		}
	}
}

// hasOneLength reports whether array's length is the same in every instance of its template, so that a number can
// replace it.
func hasOneLength(p *check.Pass, array *simt.Array) bool {
	_, ok := p.Info.Generic().Constant(devflow.ArrayType(array).Len)
	return ok
}
