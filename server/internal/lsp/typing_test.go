package lsp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCorrectProgramsShowNoWarningWhileTyped(t *testing.T) {
	for _, tt := range []struct{ name, rest string }{
		{"histogram.cu", ""}, {"pipeline.cu", ""}, {"histogram.cu", "\n" + finished},
	} {
		program, err := os.ReadFile(filepath.Join("testdata", "typed", tt.name))
		if err != nil {
			t.Fatal(err)
		}
		for _, how := range []manner{{false, false}, {false, true}, {true, false}, {true, true}} {
			t.Run(fmt.Sprintf("%s/above=%t/%+v", tt.name, tt.rest != "", how), func(t *testing.T) {
				alarms := newTypist(t).replay(tt.name, string(program), tt.rest, how)
				for text, shown := range alarms {
					t.Fatalf("%d keys show a warning, such as %+v in:\n%s", len(alarms), shown, text)
				}
			})
		}
	}
}

func TestTheFileTypedInWaitsForNoOther(t *testing.T) {
	ty := newTypist(t)
	uri := ty.open("a.cu", finished)
	for _, name := range []string{"b.cu", "c.cu"} {
		ty.notify("textDocument/didOpen", object{"textDocument": object{
			"uri": strings.Replace(uri, "a.cu", name, 1), "languageId": "cuda-cpp", "version": 1, "text": "// STALL",
		}})
	}
	ty.typeAt(uri, "int *d;", " cudaThreadSynchronize();")
	ty.wantCodes(uri, "removed-api")
}

func TestAReplaySeesAFault(t *testing.T) {
	alarms := newTypist(t).replay("a.cu", wrongCopy, "", manner{selfClosing: true})
	if len(alarms) == 0 {
		t.Error("a copy in the wrong direction never showed")
	}
}

const (
	leak       = "resource-leak"
	allocation = "\n  if (cudaMalloc(&d, 4)) return;"
	unwritten  = "void first() {\n  float *d;\n}\n\nvoid second() {\n  int n;\n}\n"
	finished   = `__global__ void flip(int *x) {
  __shared__ int tile[64];
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = tile[63 - threadIdx.x];
}

int run() {
  int *d;
  if (cudaMalloc(&d, 256)) return 1;
  flip<<<1, 64>>>(d);
  int failed = cudaGetLastError();
  failed |= cudaFree(d);
  return failed;
}
`
)

func TestAnOmissionIsHeldUntilTypingEnds(t *testing.T) {
	for name, end := range map[string]func(ty *typist, uri string){
		"pause": func(ty *typist, _ string) { ty.pause() },
		"save": func(ty *typist, uri string) {
			ty.notify("textDocument/didSave", object{"textDocument": object{"uri": uri}})
		},
		"another function":  func(ty *typist, uri string) { ty.typeAt(uri, "int n;", " i") },
		"between functions": func(ty *typist, uri string) { ty.typeAt(uri, "}\n", "i") },
		"another file":      func(ty *typist, _ string) { ty.typeAt(ty.open("b.cu", "int n;"), "int n;", " ") },
	} {
		t.Run(name, func(t *testing.T) {
			ty := newTypist(t)
			uri := ty.open("a.cu", unwritten)
			ty.typeAt(uri, "float *d;", allocation)
			ty.wantCodes(uri)
			end(ty, uri)
			ty.wantCodes(uri, leak)
		})
	}
}

func TestAHeldFindingHasNoHoverNoActionAndNoCount(t *testing.T) {
	ty := newTypist(t)
	uri := ty.open("a.cu", unwritten)
	ty.typeAt(uri, "float *d;", allocation)
	ask := func() (hover, actions string) {
		selection := object{"textDocument": object{"uri": uri}, "range": ty.find(uri, allocation), "context": object{}}
		return string(ty.call("textDocument/hover", ty.hoverParams(uri, "cudaMalloc"))),
			string(ty.call("textDocument/codeAction", selection))
	}
	heldHover, actions := ask()
	if strings.Contains(actions, leak) {
		t.Errorf("while it is held, the actions are %s", actions)
	}
	status := ty.expect("warplint/status", fmt.Sprintf(`"version":%d,`, ty.versions[uri])).String()
	if !strings.Contains(status, `"findings":0,`) || !strings.Contains(status, `"held":1`) {
		t.Errorf("while it is held, the status is %s", status)
	}

	ty.pause()
	hover, actions := ask()
	if strings.Contains(heldHover, leak) || !strings.Contains(hover, leak) || !strings.Contains(actions, leak) {
		t.Errorf("after a pause, the hover is %s and the actions are %s", hover, actions)
	}
	ty.expect("warplint/status", `"findings":1,`)
}

func TestRemovingFinishedCodeShowsAtOnce(t *testing.T) {
	for statement, rule := range map[string]string{"__syncthreads();": "shared-race", "failed |= cudaFree(d);": leak} {
		start := strings.Index(finished, statement)
		end := start + len(statement)
		backspace := func(ty *typist, uri string) {
			for at := end; at > start; at-- {
				ty.change(uri, ty.splice(uri, at-1, at, ""))
			}
		}
		for name, remove := range map[string]func(ty *typist, uri string){
			"delete":    func(ty *typist, uri string) { ty.change(uri, ty.splice(uri, start, end, "")) },
			"backspace": backspace,
			"comment":   func(ty *typist, uri string) { ty.typeAt(uri, finished[:start], "// ") },
			"whole":     func(ty *typist, uri string) { ty.set(uri, finished[:start]+finished[end:]) },
			"after typing": func(ty *typist, uri string) {
				ty.typeAt(uri, finished[:end+1], "  ;\n")
				backspace(ty, uri)
			},
		} {
			t.Run(rule+"/"+name, func(t *testing.T) {
				ty := newTypist(t)
				uri := ty.open("a.cu", finished)
				ty.wantCodes(uri)
				remove(ty, uri)
				ty.wantCodes(uri, rule)
			})
		}
	}
}

func TestAFindingThatWasThereStaysWhileTyping(t *testing.T) {
	ty := newTypist(t)
	uri := ty.open("a.cu", strings.Replace(unwritten, "float *d;", "float *d;"+allocation, 1))
	ty.typeAt(uri, "first() {", "\n  int unused = (1 + 2);")
	ty.wantCodes(uri, leak)

	// A second of its kind is new all the same.
	ty.typeAt(uri, "2);", "\n  float *e;\n  if (cudaMalloc(&e, 4)) abort();")
	d := ty.wantCodes(uri, leak)[0]
	if d.Range.Start.Line != ty.find(uri, "&d").Start.Line {
		t.Errorf("the leak that shows is %+v", d)
	}
}

func TestAWrongStatementShowsWhenItEnds(t *testing.T) {
	ty := newTypist(t)
	uri := ty.open("a.cu", finished)
	ty.typeAt(uri, "cudaFree(d);", "\n  failed |= cudaFree(d)")
	ty.wantCodes(uri)
	ty.typeAt(uri, "cudaFree(d);\n  failed |= cudaFree(d)", ";")
	ty.wantCodes(uri, "double-free")
}

func TestABackspaceIsPartOfTyping(t *testing.T) {
	ty := newTypist(t)
	uri := ty.open("a.cu", unwritten)
	ty.typeAt(uri, "float *d;", allocation+"\n  cudq")
	at := strings.Index(ty.texts[uri], "q")
	ty.change(uri, ty.splice(uri, at, at+1, ""))
	ty.typeAt(uri, "\n  cud", " = 1;")
	ty.wantCodes(uri)
}

func TestAPasteShowsAtOnce(t *testing.T) {
	ty := newTypist(t)
	uri := ty.open("a.cu", "")
	ty.change(uri, ty.splice(uri, 0, 0, "void f() {\n  float *d;"+allocation+"\n}\n"))
	ty.wantCodes(uri, leak)
}

func TestACommandShowsWhenItsLineEnds(t *testing.T) {
	ty := newTypist(t)
	uri := ty.open("run.sh", "#!/bin/sh\n")
	ty.typeAt(uri, "sh\n", "nsys profile ./app --stats=true")
	ty.wantCodes(uri)
	ty.typeAt(uri, "true", "\n")
	ty.wantCodes(uri, "profiler-option-misplaced")
}

func TestSeveralCursorsAreTyping(t *testing.T) {
	ty := newTypist(t)
	uri := ty.open("a.cu", "void f() {\n  float *d;\n  float *e;\n}\n")
	ty.typeAt(uri, "float *e;", allocation)
	lower, upper := strings.Index(ty.texts[uri], "\n}"), strings.Index(ty.texts[uri], "\n  float *e")
	ty.change(uri, ty.splice(uri, lower, lower, ";"), ty.splice(uri, upper, upper, ";"))
	ty.wantCodes(uri)
}

func TestMovingABarrierShowsAtOnce(t *testing.T) {
	const barrier = "  __syncthreads();\n"
	ty := newTypist(t)
	uri := ty.open("a.cu", finished)
	from, to := strings.Index(finished, barrier), strings.Index(finished, "  tile[")
	ty.change(uri, ty.splice(uri, from, from+len(barrier), ""), ty.splice(uri, to, to, barrier))
	ty.wantCodes(uri, "shared-race")
}

func TestAHeldFindingWithdrawsNoOtherFix(t *testing.T) {
	ty := newTypist(t)
	uri := ty.open("a.cu", unwritten+removedCall)
	ty.typeAt(uri, "float *d;", allocation)
	ty.wantCodes(uri, "removed-api")
	offers := ty.offers(uri, removedName, "cudaDeviceSynchronize")
	if len(offers) != 1 {
		t.Errorf("the fixes are %+v", offers)
	}
}
