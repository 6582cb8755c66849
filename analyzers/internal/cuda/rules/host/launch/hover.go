package launch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// Explain adds to each launch a hover with its shape.
func Explain(p *check.Pass) {
	runs, texts := map[syntax.Node][]*hostflow.Call{}, map[*hostflow.Call]descriptions{}
	var order []syntax.Node
	for _, trace := range p.Host.Traces {
		shown := check.PerTrace(p, trace, findShown)
		for _, call := range shown.launches {
			texts[call] = shown.texts
			if runs[call.Node] == nil {
				order = append(order, call.Node)
			}
			runs[call.Node] = append(runs[call.Node], call)
		}
	}
	for _, n := range order {
		call := representative(runs[n])
		text := texts[call].of(p, call)
		p.Explain(call.Launch.Name, func() string { return text })
		for _, x := range call.Expr.Config {
			p.Explain(x, func() string { return text })
		}
	}
}

// representative returns the only run of a launch that its callers cause, or else the function's own.
func representative(runs []*hostflow.Call) *hostflow.Call {
	own := slices.IndexFunc(runs, func(c *hostflow.Call) bool { return !c.InCallee() })
	if own >= 0 && len(runs) == 2 && runs[1-own].InCallee() {
		return runs[1-own]
	}
	return runs[max(own, 0)]
}

// shownLaunches holds those of a trace's launches that a hover may describe.
type shownLaunches struct {
	launches []*hostflow.Call
	texts    descriptions
}

func findShown(p *check.Pass, trace *hostflow.Trace) shownLaunches {
	shown := shownLaunches{texts: descriptions{}}
	for _, call := range trace.Launches() {
		if p.Info.InMainFile(call.Node) &&
			(call.Iteration == nil || call.Iteration.Number == 0 || len(trace.Runs(call)) <= 2) {
			shown.launches = append(shown.launches, call)
		}
	}
	return shown
}

// descriptions holds the hovers that have been written.
type descriptions map[*hostflow.Call]string

func (d descriptions) of(p *check.Pass, call *hostflow.Call) string {
	if d[call] == "" {
		d[call] = describe(p, call)
	}
	return d[call]
}

func describe(p *check.Pass, call *hostflow.Call) string {
	launch := call.Launch
	var b strings.Builder
	fmt.Fprintf(&b, "**Launch of %s**", markdown.Code(p.Words.CallName(call)))
	site := call.Frame.Site()
	if site != nil {
		fmt.Fprintf(&b, ", as reached from %s", markdown.Code(p.Words.Code(site)))
	}
	fmt.Fprintf(&b, "\n\n- Grid: %s blocks\n- Block: %s threads", markdown.Code(shapeText(p, launch.Grid)),
		markdown.Code(shapeText(p, launch.Block)))
	threads, ok := launch.Block.Count().Const()
	if ok && threads > 0 {
		fmt.Fprintf(&b, ", in %s", plural((threads+catalog.WarpSize-1)/catalog.WarpSize, "warp"))
	}
	total, ok := launch.Grid.Count().Mul(launch.Block.Count()).Const()
	if ok {
		fmt.Fprintf(&b, "\n- In all: %s", plural(total, "thread"))
	}
	if shared := &launch.Shared; shared.Expr != nil && !shared.Int().Is(0) {
		fmt.Fprintf(&b, "\n- Dynamic shared memory: %s bytes", markdown.Code(p.Words.Amount(shared.Int(), shared.Expr)))
	}
	stream := check.StreamExpr(call)
	if stream != nil && !call.Stream.Default {
		fmt.Fprintf(&b, "\n- Stream: %s", markdown.Code(p.Words.Code(stream)))
	} else if call.Stream.Default {
		b.WriteString("\n- Stream: the default stream")
	}
	return b.String() + "\n\nThe launch returns at once. A fault inside the kernel shows at a later call."
}

func plural(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
