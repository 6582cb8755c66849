package hostflow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
)

// probes describes each call of probe in a trace.
func probes(trace *hostflow.Trace, describe func(*hostflow.Call) string) string {
	var parts []string
	for _, call := range trace.Calls {
		if call.Name == probeName {
			parts = append(parts, describe(call))
		}
	}
	return strings.Join(parts, "; ")
}

// words lists the names whose claims hold.
func words(claims map[string]bool) string {
	var held []string
	for name, holds := range claims {
		if holds {
			held = append(held, name)
		}
	}
	slices.Sort(held)
	return strings.Join(held, " ")
}

func TestPathConditions(t *testing.T) {
	checkAll(t, func(trace *hostflow.Trace) string {
		return probes(trace, func(c *hostflow.Call) string {
			return words(map[string]bool{
				"conditional": c.Conditional(), "failing": c.State.Failing(), "speculative": c.Speculative,
				"callee": c.InCallee(), "reached": true,
			})
		})
	}, map[string]string{
		"if (c) probe(0);":                                              "conditional reached",
		"if (c) unknown(); probe(0);":                                   "reached",
		"if (c) return; probe(0);":                                      "conditional reached",
		"if (twice(2) == 5) probe(0);":                                  "",
		"if (n > 4) { if (n < 2) probe(0); }":                           "",
		"if (cudaDeviceSynchronize() != cudaSuccess) probe(0);":         "conditional failing reached",
		"if (cudaDeviceSynchronize() != cudaSuccess) return; probe(0);": "reached",
		"probeIf(true);":                                                "callee reached",
		"probeIf(c);":                                                   "callee conditional reached speculative",
		"probeIf(false);":                                               "",
	})
}

func TestIterations(t *testing.T) {
	checkAll(t, func(trace *hostflow.Trace) string {
		return probes(trace, func(c *hostflow.Call) string {
			return fmt.Sprintf("#%d of %s: %s", c.Iteration.Number, c.Iteration.Trips, c.Args[0].Int())
		})
	}, map[string]string{
		"for (int i = 0; i < n; i++) probe(i);":      "#1 of n: 0; #2 of n: 1; #0 of n: i",
		"for (int i = 3; i < 10; i++) probe(2 * i);": "#1 of 7: 6; #2 of 7: 8; #0 of 7: 2 * i",
		"for (int i = 0; i < 0; i++) probe(i);":      "",
	})
}

func TestLeaks(t *testing.T) {
	checkAll(t, func(trace *hostflow.Trace) string {
		var parts []string
		for _, leak := range trace.Leaks {
			parts = append(parts, words(map[string]bool{
				"leak": true, "overwritten": leak.Overwritten, "failing": leak.State.Failing(),
			}))
		}
		return strings.Join(parts, "; ")
	}, map[string]string{
		allocate:                                 "leak",
		allocate + "cudaFree(p);":                "",
		allocate + allocate + "cudaFree(p);":     "leak overwritten",
		allocate + "if (c) return; cudaFree(p);": "leak",
		allocate + "take(p);":                    "",
		allocate + "kept = p;":                   "",
		allocate + "if (cudaDeviceSynchronize()) return; cudaFree(p);": "failing leak",
		"if (cudaMalloc(&p, 64) != cudaSuccess) return; cudaFree(p);":  "",
		// A helper's result, and a stored null test, may both mean that there is nothing to free.
		"if (!tryAllocate(&p)) return; cudaFree(p);":                        "",
		"p = (float *)malloc(64); bool bad = !p; if (bad) return; free(p);": "",
	})
}

func TestAccesses(t *testing.T) {
	checkAll(t, func(trace *hostflow.Trace) string {
		var parts []string
		for _, a := range trace.Accesses {
			verb := map[bool]string{false: "read", true: "write"}[a.Write]
			parts = append(parts, fmt.Sprintf("%s %s%s at %s", verb, a.Pointer.Block.Space, a.Pointer.Field,
				a.Pointer.Offset))
		}
		return strings.Join(parts, "; ")
	}, map[string]string{
		allocate + "p[n] = *p;":                                   "read device at 0; write device at 4 * n",
		allocate + "(p + 2)[1] += 1;":                             "read device at 12; write device at 12",
		allocate + "float *q = &p[1];":                            "",
		"Pair *x; cudaMallocManaged(&x, sizeof(Pair)); x->n = 1;": "write managed.n at 0",
	})
}

func TestLaunches(t *testing.T) {
	checkAll(t, func(trace *hostflow.Trace) string {
		i := slices.IndexFunc(trace.Calls, func(c *hostflow.Call) bool { return c.Launch != nil })
		l, stream := trace.Calls[i].Launch, trace.Calls[i].Stream
		return fmt.Sprintf("%s(%d) %s × %s, %s bytes, %s", l.Kernel.Name, len(l.Args), l.Grid.Count(), l.Block.Count(),
			l.Shared.Int(), words(map[string]bool{
				"default": stream.Default, "created": stream.Created() != nil, "non-blocking": stream.NonBlocking(),
				"stream": true,
			}))
	}, map[string]string{
		"kernel<<<(n + 31) / 32, 32>>>(p);": "kernel(1) ((n + 31) / 32) × " +
			"32, 0 bytes, default stream",
		"dim3 b(8, 4); b.z = 2; kernel<<<n, b, 4 * n, s>>>(p);": "kernel(1) n × 64, " +
			"4 * n bytes, stream",
		"void *args[] = {&p}; cudaLaunchKernel((void *)kernel, 2, 8, args, 16, 0);": "kernel(1) 2 × 8, 16 bytes, " +
			"default stream",
		"cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking); " +
			launchOnS: "kernel(1) 1 × 1, 0 bytes, created non-blocking stream",
	})
}
