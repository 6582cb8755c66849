package nvccflag_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/warplint/warplint/internal/nvccflag"
)

func TestAll(t *testing.T) {
	for line, want := range map[string]string{
		"-DA=1 -D B --define-macro=C=2":       "0{-D A=1} 1{-D B} 3{-D C=2} ",
		"--output-file=app -odir out -o":      "0{-o app} 1{ -odir} 2{ out} 3{ -o} ",
		"--device-debug a.cu @more.rsp":       "0{-G } 1{ a.cu} 2{-optf more.rsp} ",
		"-gencode arch=compute_80,code=sm_80": "0{-gencode arch=compute_80,code=sm_80} ",
		"-o -G":                               "0{-o -G} ",
	} {
		var got strings.Builder
		for i, option := range nvccflag.All(strings.Fields(line)) {
			fmt.Fprintf(&got, "%d%v ", i, option)
		}
		if got.String() != want {
			t.Errorf("All(%s) = %s, want %s", line, got.String(), want)
		}
	}
}
