package main

import (
	_ "embed"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"
)

var (
	//go:embed variants.txtar
	pythonVariants []byte
	//go:embed variants_cuda.txtar
	cudaVariants []byte
)

// variants returns a trial for each further form of a fault.
func variants() []*trial {
	python, cuda := variantsIn(pythonVariants, "#"), variantsIn(cudaVariants, "//")
	for _, t := range python {
		t.python = true
	}
	for _, t := range cuda {
		t.libraries = []string{"-lcublas"}
	}
	return slices.Concat(python, cuda)
}

// variantsIn reads an archive of programs, in a language whose comments start with the given mark.
func variantsIn(archive []byte, comment string) (all []*trial) {
	sections := txtar.Parse(archive).Files
	for _, section := range sections[1:] {
		without := func(version string) string {
			isOfVersion := func(line string) bool { return strings.HasSuffix(line, comment+" "+version+"\n") }
			lines := slices.Collect(strings.Lines(string(sections[0].Data) + string(section.Data)))
			return strings.Join(slices.DeleteFunc(lines, isOfVersion), "")
		}
		t := &trial{faulty: without("corrected"), corrected: without("faulty")}
		t.rule, t.form, _ = strings.Cut(section.Name, ": ")
		all = append(all, t)
	}
	return all
}
