package logs

import (
	"slices"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/logs/readers/collective"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/command"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/cudaerror"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/gpu"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/listed"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/ncupage"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/nsysthrow"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/nvcc"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/nvprof"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/perfstat"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/ptxas"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/run"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/sanitizer"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/stack"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/totals"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/unlisted"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/xid"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
)

// index holds the readers in the order in which they see a line: those of facts, those of whole reports,
// those of single messages, and the most general last.
var index = sync.OnceValue(func() *scan.Index {
	return scan.NewIndex(slices.Concat(
		[]scan.Reader{
			gpu.Reader, command.Reader, run.Reader,
			sanitizer.Reader, ncupage.Tables, ncupage.Details, totals.Reader, nvprof.Metrics, nvprof.Migrations,
			ptxas.Reader, perfstat.Reader,
			stack.Reader, xid.Reader, collective.Reader,
		},
		listed.Readers(),
		[]scan.Reader{nsysthrow.Reader, listed.Statuses(), nvcc.Reader, cudaerror.Reader()},
		listed.Fallbacks(),
		[]scan.Reader{unlisted.Reader},
	))
})
