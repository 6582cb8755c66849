package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

const failure = "RuntimeError: CUDA error: an illegal memory access was encountered\n"

// shortList is what a user might search a log for.
const shortList = "error|warn|fail|traceback|out of memory|timeout"

// trainingLog returns about size bytes of a job's output. One line in a hundred
// is NCCL's, so that not every line can be passed over unread.
func trainingLog(size int) []byte {
	var b bytes.Buffer
	random := rand.New(rand.NewPCG(1, 2))
	for step := 0; b.Len() < size; step++ {
		fmt.Fprintf(&b, "2025-03-14 %02d:%02d:%02d,%03d ", step/3600%24, step/60%60, step%60, random.IntN(1000))
		switch rank := step % 8; {
		case step%100 == 0:
			fmt.Fprintf(&b, "node1:4711:4790 [%d] NCCL INFO AllReduce: opCount %x count %d datatype 7 op 0 root 0\n",
				rank, step, random.IntN(1<<20))
		case step%10 == 0:
			fmt.Fprintf(&b, "INFO [rank %d] loaded shard data/train-%05d.tar on cuda:%d in %.2f s\n", rank, step%4096,
				rank, random.Float64())
		default:
			fmt.Fprintf(&b, "INFO [rank %d] step %d | loss %.4f | lr %.2e | %.0f tokens/s\n", rank, step,
				2+random.Float64(), random.Float64()/1e3, 4e4*random.Float64())
		}
	}
	return b.Bytes()
}

func (b *bench) searchLog() error {
	log := filepath.Join(b.temp, "train.log")
	err := os.WriteFile(log, append(trainingLog(100e6), failure...), 0o600)
	if err != nil {
		return err
	}
	ours, ourErr := typical(5, b.warplint, "check", log)
	theirs, theirErr := typical(5, "rg", "--count", "--ignore-case", shortList, log)
	err = errors.Join(ourErr, theirErr)
	if err == nil {
		compare("`check` on a 100 MB training log", ours, "ripgrep", theirs)
	}
	return err
}

// toolLogs holds lines of each tool that can fill a log. Each # stands for a small number, and each @ for an address.
var toolLogs = []struct{ tool, report string }{
	{"compute-sanitizer", `========= Invalid __global__ write of size 4 bytes
=========     at scale(float *, int)+0x70 in /src/scale.cu:12
=========     by thread (#,0,0) in block (#,0,0)
=========     Address @ is out of bounds
=========     and is # bytes after the nearest allocation at 0x7f3a2c000000 of size 4096 bytes
=========     Saved host backtrace up to driver entry point at kernel launch time
=========     Host Frame: [0x33255f]
=========                in /usr/lib/x86_64-linux-gnu/libcuda.so.1
=========     Host Frame:cudaLaunchKernel [0x6c4cb]
=========                in /src/app
=========     Host Frame:main in /src/scale.cu:31 [0xb0f2]
=========                in /src/app
=========
`},
	{"NCCL", `node1:4711:4790 [3] NCCL INFO AllReduce: opCount # sendbuff @ recvbuff @ count # datatype 7 op 0 ` +
		`root 0 comm @ [nranks=8] stream @
node1:4711:4790 [3] NCCL INFO Channel #/0 : 3[3] -> 4[4] via P2P/CUMEM
node1:4711:4790 [3] NCCL INFO # Bytes -> Algo 1 proto 2 time #.25
node1:4711:4790 [3] NCCL INFO comm @ rank 3 nranks 8 cudaDev 3 nvmlDev 3 busId 4b000 commId @ - Init COMPLETE
`},
	{"ptxas", `ptxas info    : Compiling entry function '_Z4gemmILi#EEvPKfS1_Pfi' for 'sm_80'
ptxas info    : Function properties for _Z4gemmILi#EEvPKfS1_Pfi
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used # registers, used 1 barriers, 8192 bytes smem, 380 bytes cmem[0]
ptxas info    : Compiling entry function '_Z6reduceILi#EEvPKfPfi' for 'sm_80'
ptxas info    : Function properties for _Z6reduceILi#EEvPKfPfi
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used # registers, used 1 barriers, 1024 bytes smem, 372 bytes cmem[0]
ptxas info    : Compiling entry function '_Z7softmaxILi#EEvPKfPfi' for 'sm_80'
ptxas info    : Function properties for _Z7softmaxILi#EEvPKfPfi
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used # registers, used 0 barriers, 372 bytes cmem[0]
ptxas info    : Compiling entry function '_Z9attentionILi#EEvPKfS1_Pfi' for 'sm_80'
ptxas info    : Function properties for _Z9attentionILi#EEvPKfS1_Pfi
    # bytes stack frame, # bytes spill stores, # bytes spill loads
ptxas info    : Used 255 registers, used 1 barriers, 8192 bytes smem, 380 bytes cmem[0]
`},
}

// repeatReport returns about size bytes of a report, with other numbers each time.
func repeatReport(report string, size int) (log []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for len(log) < size {
		for _, c := range []byte(report) {
			switch c {
			case '#':
				log = strconv.AppendInt(log, 1+random.Int64N(255), 10)
			case '@':
				log = strconv.AppendInt(append(log, "0x7f3a"...), 1<<28+random.Int64N(1<<31), 16)
			default:
				log = append(log, c)
			}
		}
	}
	return log
}

func (b *bench) readToolLogs() error {
	const megabytes = 30
	path := filepath.Join(b.temp, "tool.log")
	for _, l := range toolLogs {
		written := os.WriteFile(path, repeatReport(l.report, megabytes*1e6), 0o600)
		ours, ourErr := execute(nil, b.warplint, "check", path)
		before, beforeErr := b.before("check", path)
		err := errors.Join(written, ourErr, beforeErr)
		if err != nil {
			return err
		}
		compare(fmt.Sprintf("%d MB of %s's lines, at %.0f MB/s", megabytes, l.tool, megabytes/ours.cpu.Seconds()), ours,
			"Baseline", before)
	}
	return nil
}

func (b *bench) streamLog() error {
	var parts []io.Reader
	part := append(trainingLog(10e6), failure...)
	for range 100 {
		parts = append(parts, bytes.NewReader(part))
	}
	c, err := execute(io.MultiReader(parts...), b.warplint, "check", "-")
	if err == nil {
		row("`check -` on a 1 GB log", fmt.Sprintf("%s, %.0f MB", ms(c.wall), c.peakMB), "", "")
	}
	return err
}

func (b *bench) appendLog() error {
	path, text := filepath.Join(b.temp, "open.log"), trainingLog(40e6)
	c, end := connect(b.temp, nil, b.warplint, "serve"), bytes.Count(text, []byte("\n"))
	c.open(path, "log", string(text))
	var appends, rescans []time.Duration
	for i := range 9 {
		appends = append(appends, c.press(path, insert(position{Line: end + i}, failure)).wall)
	}
	for range 9 {
		rescans = append(rescans, c.press(path, insert(position{}, "x")).wall)
	}
	_, err := c.close()
	if err == nil {
		row("An append to an open 40 MB log", ms(median(appends)), "An edit at its start: "+ms(median(rescans)),
			fmt.Sprintf("%.1f times as fast", ratio(median(rescans), median(appends))))
	}
	return err
}
