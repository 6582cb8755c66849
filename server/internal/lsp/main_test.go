package lsp_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/lsp"
)

// riggedArg makes the test binary serve with a riggedEngine.
const riggedArg = "serve-rigged"

var buildDir string

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, riggedArg) {
		if lsp.Serve(context.Background(),
			lsp.Options{In: os.Stdin, Out: os.Stdout, Log: os.Stderr, Engine: new(riggedEngine)}) != nil {
			os.Exit(1)
		}
		return
	}
	m.Run()
	err := os.RemoveAll(buildDir)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

// binary builds warplint, with the race detector if the tests have it.
var binary = sync.OnceValues(func() (_ string, err error) {
	buildDir, err = os.MkdirTemp("", "warplint")
	if err != nil {
		return "", err
	}
	path := filepath.Join(buildDir, "warplint.exe") // Windows needs the extension
	args := []string{"build", "-buildvcs=false", "-o", path, "-ldflags", "-X main.version=1.2.3"}
	info, ok := debug.ReadBuildInfo()
	if ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	out, err := exec.Command("go", append(args, "../../cmd/warplint")...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return path, nil
})

// A riggedEngine misbehaves when a word in the document tells it to, so that
// tests can stage what a correct engine never does, and need no timing.
type riggedEngine struct{ analyzers.Engine }

func (e *riggedEngine) Analyze(
	ctx context.Context, doc *analyzers.Document, opts analyzers.Options,
) (*analyzers.Analysis, error) {
	switch {
	case strings.Contains(doc.Text, "PANIC-OUTSIDE"):
		panic("staged outside the engine")
	case strings.Contains(doc.Text, "PANIC-INSIDE"):
		opts.Files = panickingFiles{opts.Files}
	case strings.Contains(doc.Text, "STALL"):
		// It stalls until it is cancelled, and then delivers all the same.
		fmt.Fprintln(os.Stderr, "stalled")
		<-ctx.Done()
		ctx = context.WithoutCancel(ctx)
	}
	return e.Engine.Analyze(ctx, doc, opts)
}

type panickingFiles struct{ analyzers.Files }

func (panickingFiles) ReadFile(string) (string, error) { panic("staged inside the engine") }
