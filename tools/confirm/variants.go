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
	//go:embed variants_kernels.txtar
	kernelVariants []byte
)

// variants returns a trial for each further form of a fault.
func variants() []*trial {
	python := variantsIn(txtar.Parse(pythonVariants).Files, "#")
	cuda := variantsIn(txtar.Parse(cudaVariants).Files, "//")
	harness := txtar.Parse(drivers).Files[:1]
	kernels := variantsIn(slices.Concat(harness, txtar.Parse(kernelVariants).Files), "//")
	for _, t := range python {
		t.python = true
	}
	for _, t := range cuda {
		t.libraries = []string{"-lcublas"}
	}
	return slices.Concat(python, cuda, kernels)
}

// variantsIn reads a prelude and the programs after it, in a language whose comments start with the given mark.
func variantsIn(sections []txtar.File, comment string) (all []*trial) {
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
