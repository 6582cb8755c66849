package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/warplint/warplint/tools/internal/gpu"
)

// The verdicts.
const (
	hazard = "hazard"
	clean  = "clean"
)

// mostMutants keeps one program from outweighing the others.
const mostMutants = 10

// prelude lets one build stand for all mutants: the variable MUTANT names the barrier to skip.
const prelude = `#include <cstdio>
#include <cstdlib>
__device__ int mutant_ = -1, reached_;
__device__ __forceinline__ void barrier_(int id) {
  if (id != mutant_) __syncthreads();
  else if (!reached_ && !atomicExch(&reached_, 1)) printf("MUTANT REACHED\n");
}
// Shrinks a grid. After a site's second launch it gives one that the kernels take as a sign to return.
template <int site> dim3 shrink_(dim3 g) {
  static int launches;
  if (++launches > 2) return dim3(1, 1, 3);
  return dim3(g.x < 64 ? g.x : 64, g.y < 2 ? g.y : 2, g.z < 2 ? g.z : 2);
}
static void mutate_() {
  setvbuf(stdout, NULL, _IOLBF, 0);
  int id = atoi(getenv("MUTANT"));
  cudaMemcpyToSymbol(mutant_, &id, sizeof id);
}
`

var (
	mainHead   = regexp.MustCompile(`\bint\s+main\s*\([^)]*\)\s*\{`)
	launchGrid = regexp.MustCompile(`<<<((?:[^(),<>]|\((?:[^()]|\([^()]*\))*\))+),`)
	kernelHead = regexp.MustCompile(`__global__[^;{}#]*\{`)
)

// instrumented returns p's text for racecheck. Races in shared memory lie within
// a block, so only the first few blocks of the first two launches at each site run.
func (p *program) instrumented() string {
	text := p.rewrite(func(barrier int) string { return fmt.Sprintf("barrier_(%d)", barrier) })
	text = kernelHead.ReplaceAllString(text, "${0} if (blockIdx.x > 1 || gridDim.z == 3) return;")
	text = launchGrid.ReplaceAllString(text, "<<<shrink_<__COUNTER__>(${1}),")
	return prelude + mainHead.ReplaceAllString(text, "${0} mutate_();")
}

// racecheck writes a verdict for each mutant whose barrier runs, in the programs that racecheck finds clean.
func racecheck(ctx context.Context, out, log io.Writer, src string) error {
	return gpu.With(ctx, func(machine, folder string) {
		fmt.Fprintf(out, "# %s\n", machine)
		var mu sync.Mutex
		gpu.Each(candidates(ctx, log, src), func(p *program) {
			verdicts, err := p.verdicts(ctx, filepath.Join(folder, p.name))
			mu.Lock()
			defer mu.Unlock()
			fmt.Fprint(out, verdicts)
			if err != nil {
				reason, _, _ := strings.Cut(err.Error(), "\n")
				fmt.Fprintf(log, "%s: %s\n", p.name, reason)
			}
		})
	})
}

func candidates(ctx context.Context, log io.Writer, src string) []*program {
	dirs, _ := filepath.Glob(filepath.Join(src, "*-cuda")) // the pattern is sound
	var programs []*program
	for _, dir := range dirs {
		p, err := load(dir)
		if err != nil || len(p.barriers) == 0 || !p.safe() {
			continue
		}
		found, err := rulesIn(ctx, p.text(-1))
		if err == nil && !slices.Contains(found, "divergent-barrier") && !slices.Contains(found, "warp-mask-mismatch") {
			programs = append(programs, p)
		}
	}
	fmt.Fprintf(log, "%d of %d programs have barriers, run on their own, and cannot hang\n", len(programs), len(dirs))
	return programs
}

func (p *program) verdicts(ctx context.Context, path string) (string, error) {
	err := gpu.Compile(ctx, path, p.instrumented(), "-arch=native")
	if err != nil {
		return "", err
	}
	run := func(mutant int, limit time.Duration) (gpu.Result, bool) {
		command := append([]string{"compute-sanitizer", "--tool=racecheck", "--print-limit=2", path}, p.args...)
		r := gpu.Run(ctx, limit, []string{fmt.Sprint("MUTANT=", mutant)}, command...)
		return r, strings.Contains(r.Output, "Race reported")
	}
	r, raced := run(-1, 25*time.Second)
	if r.TimedOut {
		return "", fmt.Errorf("too slow: %w", r.Failure)
	} else if raced || !strings.Contains(r.Output, "RACECHECK SUMMARY: 0 hazards") {
		return "", fmt.Errorf("not clean as it is (race: %t)", raced)
	}
	var lines strings.Builder
	for mutant, place := range p.places[:min(len(p.places), mostMutants)] {
		switch r, raced := run(mutant, 30*time.Second); {
		case raced:
			fmt.Fprintf(&lines, "%s\t%s\t%s\n", p.name, place, hazard)
		case !r.TimedOut && strings.Contains(r.Output, "MUTANT REACHED"):
			fmt.Fprintf(&lines, "%s\t%s\t%s\n", p.name, place, clean)
		}
	}
	return lines.String(), nil
}
