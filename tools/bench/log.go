package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const failure = "RuntimeError: CUDA error: an illegal memory access was encountered\n"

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
	log, patterns := filepath.Join(b.temp, "train.log"), filepath.Join(b.temp, "literals")
	literals, err := exec.Command("go", "run", "./analyzers/internal/logs/literals").Output()
	err = errors.Join(err, os.WriteFile(patterns, literals, 0o600),
		os.WriteFile(log, append(trainingLog(100e6), failure...), 0o600))
	if err != nil {
		return err
	}
	ours, ourErr := typical(7, b.warplint, "check", log)
	theirs, theirErr := typical(7, "rg", "--count", "--ignore-case", "--fixed-strings", "--file", patterns, log)
	if err := errors.Join(ourErr, theirErr); err != nil {
		return err
	}
	row("`check` on a 100 MB log", ms(ours.wall),
		fmt.Sprintf("ripgrep, %d literals: %s", bytes.Count(literals, []byte("\n")), ms(theirs.wall)),
		fmt.Sprintf("%.1f times the time", ratio(ours.wall, theirs.wall)))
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
		appends = append(appends, c.insert(path, 2+i, end+i, failure))
	}
	for i := range 9 {
		rescans = append(rescans, c.insert(path, 11+i, 0, "x"))
	}
	_, err := c.close()
	if err == nil {
		row("An append to an open 40 MB log", ms(median(appends)), "An edit at its start: "+ms(median(rescans)),
			fmt.Sprintf("%.1f times as fast", ratio(median(rescans), median(appends))))
	}
	return err
}
