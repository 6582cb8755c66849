package lsp_test

import (
	"fmt"
	"strings"
	"testing"
)

// The clock never reaches a pause here.
func TestWhatAKeyLeftOutFollowsByItself(t *testing.T) {
	text := "int bytes() { return 640; }\n" +
		"void run(int n) {\n  char *p;\n  (void)cudaMalloc(&p, bytes());\n  (void)cudaMemset(p, 0, 640);\n" +
		strings.Repeat("  n = n / 2 + 1;\n", 600) + "  (void)cudaFree(p);\n}\n"
	for name, then := range map[string]func(ty *typist, uri string){
		"after the debounce": func(ty *typist, _ string) { ty.expect("warplint/status", `"findings":1,`) },
		"for a request": func(ty *typist, uri string) {
			if len(ty.settled(uri)) != 1 {
				ty.t.Error("a request was answered from the partial analysis")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			ty := newTypist(t)
			uri := ty.open("a.cu", text)
			ty.wantCodes(uri)
			at := strings.Index(text, "0;")
			ty.change(uri, ty.splice(uri, at, at+1, ""))
			status := ty.expect("warplint/status", fmt.Sprintf(`"version":%d,`, ty.versions[uri])).String()
			if !strings.Contains(status, `"provisional":true`) || !strings.Contains(status, `"findings":0,`) {
				t.Errorf("after the key, the status is %s", status)
			}
			then(ty, uri)
		})
	}
}
