package triton

import (
	"math"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

var maskedLanesReduced = &rule{
	Rule:  lint.Describe(pages, "masked-lanes-reduced", lint.Correctness, lint.Warning),
	check: checkReductions,
}

// farValue is as large as a fill must be to stand for infinity.
const farValue = 1e4

func checkReductions(p *check.Pass, k *triton.Kernel) {
	undefined := map[*syntax.Call]bool{}
	var first *check.Finding
	var fills []check.Change
	for _, r := range k.Reductions {
		neutral, severity := judge(r)
		switch {
		case severity == lint.Off && !r.Undefined, k.FillsTiles(r.Bound):
		case r.Load.Block: // boundary checks are often listed for all axes, needed or not
			if mayBePartial(k, r.Bound) && p.Claim(k) {
				reportFill(p, r, neutral).Guess("The size may always be a multiple of the tile's.")
			}
		case severity != lint.Off:
			f := reportFill(p, r, neutral)
			f.As(min(f.Severity, severity))
		case r.Undefined && !undefined[r.Load.Call] && p.Owns(r.Load.Call):
			if first == nil {
				first = p.Report(r.Load.Call, "the masked lanes of this load are undefined, and reach a %s", r.Op).
					As(lint.Info).Relate(r.Call, "they are reduced here").
					Assuming("They are often 0 in practice, which Triton does not promise.")
			}
			undefined[r.Load.Call] = true
			first.Relate(r.Load.Call, "so are those of this load")
			fills = append(fills, fillWith(p, r.Load, "0"))
		}
	}
	if first != nil {
		first.Fix(lint.Review, "Fill them with 0", fills...)
	}
}

// judge returns the value that a reduction ignores, and how likely its masked lanes are to change its result.
func judge(r triton.Reduction) (neutral string, severity lint.Severity) {
	value, neutral := r.Value, `float("inf")`
	if strings.HasSuffix(r.Op, "max") {
		value, neutral = -value, `float("-inf")`
	}
	switch {
	case r.Op == "dot", r.Op == "sum" && math.Abs(value) < 1/farValue:
		return "0", lint.Off
	case r.Op == "sum":
		return "0", lint.Warning
	case value > 0, value == 0 && r.NonNegative && strings.HasSuffix(r.Op, "max"):
		return neutral, lint.Off
	case value <= -farValue:
		return neutral, lint.Warning
	}
	return neutral, lint.Info // the data may all lie on one side of the fill
}

func reportFill(p *check.Pass, r triton.Reduction, neutral string) *check.Finding {
	held := strconv.FormatFloat(r.Value, 'g', 4, 64)
	if math.IsNaN(r.Value) {
		held = "values other than 0"
	}
	f := p.Report(r.Call, "the masked lanes hold %s here, and count in this %s", held, r.Op).
		Relate(r.Load.Call, "they are filled here").
		Relate(r.Changed, "this changes them")
	if r.Flag != nil {
		f.Relate(r.Flag.Test, "one arm of this branch leaves them so").Guess("That arm may get no partial tile.")
	}
	if r.Op != "sum" {
		f.Assuming("It does no harm if some real element always lies beyond that value.")
	}
	where := p.Spelling(r.Call, "triton.language.where")
	isInteger := r.Op != "sum" && (r.Load.Other == nil || !strings.ContainsAny(p.File.Source(r.Load.Other), ".fe"))
	if r.Operand != nil && r.Mask != "" && where != "" && !isInteger {
		selected := where + "(" + r.Mask + ", " + p.File.Source(r.Operand) + ", " + neutral + ")"
		f.Fix(lint.Review, "Replace them with "+neutral, p.Replace(r.Operand, selected))
	}
	return f
}

func fillWith(p *check.Pass, load *triton.Access, value string) check.Change {
	if load.Call.Arg(2, "other") != nil { // None
		return nil
	}
	return p.AddKeyword(load.Call, "other="+value)
}
