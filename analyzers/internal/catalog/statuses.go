package catalog

import (
	_ "embed"
	"strconv"
	"strings"
)

// statusRows has a library, a number and its constant on each line, as the libraries' headers give them.
//
//go:embed statuses.tsv
var statusRows string

// StatusLibraries lists the libraries whose status codes are known.
func StatusLibraries() []string { return []string{"CUPTI", "NVML", "cuBLAS", "cuFFT"} }

// StatusName returns the constant for a library's failing status, or "".
func StatusName(library string, number int) string {
	_, rest, _ := strings.Cut("\n"+statusRows, "\n"+library+"\t"+strconv.Itoa(number)+"\t")
	name, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(name)
}
