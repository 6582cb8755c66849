package race

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/device/scene"
	"github.com/warplint/warplint/analyzers/internal/cuda/device/witness"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var globalRace = &check.Rule{
	Rule:   check.Describe(pages, "global-race", lint.Correctness, lint.Warning),
	OnFile: scene.Each(checkGlobalRace),
}

// globalRaces returns the races in global memory that are no symptom of another finding.
func globalRaces(p *check.Pass, k *witness.Kernel) []witness.GlobalRace {
	if scene.Claimed(p, scene.Misindexed{Kernel: k.Func}) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(scene.Search(p, k, (*witness.Kernel).GlobalRaces)), func(r witness.GlobalRace) bool {
		return scene.Claimed(p, scene.Unguarded{Array: r.First.Array})
	})
}

func checkGlobalRace(p *check.Pass, k *witness.Kernel) {
	for _, r := range globalRaces(p, k) {
		if r.Barrier != nil {
			continue
		}
		a, b, name := r.First, r.Second, scene.Thread
		if r.A.View.Block != r.B.View.Block {
			name = scene.ThreadOfBlock
		}
		first, second, element := name(r.A), name(r.B), scene.Element(p, b, r.B)
		var f *check.Finding
		switch {
		case r.Update && r.ByData():
			f = scene.Report(p, b, "%s and %s can both update %s at once if they load the same index, and one update is lost", first, second, p.Code(b.Node))
		case r.Update:
			f = scene.Report(p, b, "%s and %s can both update %s at once, and one update is lost", first, second, element)
		case a == b:
			f = scene.Report(p, b, "%s and %s write different values to %s at once", first, second, element)
		default:
			f = scene.Report(p, b, "%s %ss %s while %s may %s it", second, scene.Verb(b), element, first, scene.Verb(a)).
				Relate(a.Node, "%s %ss it here", first, scene.Verb(a))
		}
		scene.Severity(scene.Setting(f, k), r.Doubt())
		if r.Update {
			suggestAtomic(p, f, b)
		}
	}
}
