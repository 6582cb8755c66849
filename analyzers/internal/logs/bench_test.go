package logs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs"
)

// benchLogs gives, for each kind of log, the format of its lines.
var benchLogs = map[string]string{
	"training": "2025-03-09T10:15:02Z [rank3]: epoch 12 step %d loss=0.1934 lr=3.0e-04 cuda:3 max memory 11.2 GiB " +
		"time 0.41\n",
	"residual": "step %d on gpu 3: train error 0.0193, test error: 0.0214, time 0.41\n",
	"nccl": "node01:97:176 [0] NCCL INFO AllReduce: opCount %x sendbuff 0x7f1 recvbuff 0x7f1 count 1024 comm " +
		"0x7ff [nranks=8] stream 0x5\n",
	"sticky": "[rank3]: GPUassert: an illegal memory access was encountered solver.cu %d\n",
	"assertion": "Indexing.cu:1515: indexSelectLargeIndex: block: [%d,0,0], thread: [3,0,0] Assertion `srcIndex < " +
		"srcSelectDimSize` failed.\n",
	"sanitizer": "========= Invalid __global__ read of size 4 bytes\n=========     at relax(float *, " +
		"int)+0xb0 in heat.cu:17\n" +
		"=========     by thread (%d,0,0) in block (3,0,0)\n=========     Access to 0x7f89fa800fa0 is out of " +
		"bounds\n=========\n",
	"one line": "step %d nvprof cudaErrorUnknown ",
}

func repeatTo(size int, format string) string {
	var b strings.Builder
	for i := 0; b.Len() < size; i++ {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

// BenchmarkAnalyze runs each kind of log at two sizes, which shows that the cost is linear.
func BenchmarkAnalyze(b *testing.B) {
	for name, format := range benchLogs {
		for _, size := range []int{1 << 20, 10 << 20} {
			b.Run(fmt.Sprintf("%s/%dMiB", name, size>>20), func(b *testing.B) {
				text := repeatTo(size, format)
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					analyze(b, text)
				}
			})
		}
	}
}

// BenchmarkAppend adds a line to a log of 40 MiB.
func BenchmarkAppend(b *testing.B) {
	text := repeatTo(40<<20, benchLogs["training"])
	earlier := logs.Scan(b.Context(), &lint.Document{Text: text}, nil)
	doc := &lint.Document{Text: text + "CUDA error: out of memory\n"}
	for b.Loop() {
		logs.Report([]*lint.Pass{{Doc: doc, Files: noFiles{}}}, []*logs.Log{logs.Scan(b.Context(), doc, earlier)}, nil)
	}
}
