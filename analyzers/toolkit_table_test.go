package analyzers_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/catalog"
)

// A prototype is a function as the toolkit's headers declare it.
type prototype struct {
	result string
	params []string
}

var declaration = regexp.MustCompile(`(\w+[\s*]+)(\w+)\s*\(([^(){};]*(?:\([^()]*\)[^(){};]*)*)\)\s*[;{]`)

// readHeaders returns the declarations of each function, under the name that a program writes.
func readHeaders(t *testing.T) (text string, functions map[string][]prototype) {
	source := "#include <cuda.h>\n#include <cudaGL.h>\n#include <cuda_gl_interop.h>\n#include <cublas_v2.h>\n" +
		"#include <cublasLt.h>\n#include <cufftXt.h>\n#include <cusparse.h>\n"
	text, err := runNVCC(t, memFiles{"a.cu": source}, "a.cu", "-E", "-Xcompiler", "-dD,-P")
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	text = strings.ReplaceAll(text, `__attribute__ ((visibility ("default")))`, "")
	functions = map[string][]prototype{}
	for _, m := range declaration.FindAllStringSubmatch(text, -1) {
		if catalog.LibraryOf(m[2]) != nil && !strings.HasPrefix(m[1], "return") {
			functions[m[2]] = append(functions[m[2]], prototype{strings.TrimSpace(m[1]), strings.Split(m[3], ",")})
		}
	}
	for _, m := range regexp.MustCompile(`(?m)^#define (cu\w+) (?:\w+\()?(cu\w+)\)?$`).FindAllStringSubmatch(text, -1) {
		functions[m[1]] = functions[m[2]]
	}
	return text, functions
}

// roleTypes says what the declaration of a parameter with a given role must look like.
var roleTypes = map[catalog.Role]*regexp.Regexp{
	catalog.New:      regexp.MustCompile(`\*`),
	catalog.Free:     regexp.MustCompile(`\*|_t\b|\bCU\w+|cufftHandle`),
	catalog.Dst:      regexp.MustCompile(`[*&]|CUdeviceptr`),
	catalog.Src:      regexp.MustCompile(`const\b|CUdeviceptr|idata`),
	catalog.Bytes:    regexp.MustCompile(`size_t\s+\w|elemSize`),
	catalog.Kind:     regexp.MustCompile(`cudaMemcpyKind`),
	catalog.Pitch:    regexp.MustCompile(`(?i)size_t.*pitch`),
	catalog.Width:    regexp.MustCompile(`(?i)width`),
	catalog.Height:   regexp.MustCompile(`(?i)height`),
	catalog.Stream:   regexp.MustCompile(`cudaStream_t|CUstream`),
	catalog.Event:    regexp.MustCompile(`cudaEvent_t|CUevent`),
	catalog.GLBuffer: regexp.MustCompile(`GLuint`),
	catalog.Grid:     regexp.MustCompile(`gridDim`),
	catalog.Block:    regexp.MustCompile(`blockDim`),
	catalog.Shared:   regexp.MustCompile(`sharedMem`),
}

func (p prototype) fits(f *catalog.Function) bool {
	for i, param := range f.Params {
		if pattern := roleTypes[param.Role]; pattern != nil &&
			(i >= len(p.params) || !pattern.MatchString(p.params[i])) {
			return false
		}
	}
	return p.result == f.Library.Status
}

func TestToolkitAgreesWithTable(t *testing.T) {
	text, declared := readHeaders(t)
	// These need other platforms' headers, or other libraries.
	elsewhere := regexp.MustCompile(`D3D|WGL|EGL|Egl|VDPAU|Profiler|^cu(rand|solver|dnn)`)
	checked := 0
	for _, f := range catalog.Functions() {
		removal := catalog.RemovalOf(f.Name)
		switch {
		case f.Library == nil || elsewhere.MatchString(f.Name) || removal != nil && !removal.Removed.IsZero():
		case len(declared[f.Name]) == 0:
			t.Errorf("%s is not declared", f.Name)
		case !slices.ContainsFunc(declared[f.Name], func(p prototype) bool { return p.fits(f) }):
			t.Errorf("the row of %s does not fit %q", f.Name, declared[f.Name])
		default:
			checked++
		}
		for _, name := range f.Errors {
			if !strings.Contains(text, name) {
				t.Errorf("%s: there is no %s", f.Name, name)
			}
		}
	}
	t.Logf("%d rows agree", checked)

	for name, removal := range catalog.Removals() {
		if removal.IsBundled() {
			continue // it is a class, and has no prototype
		}
		gone := len(declared[name]) == 0
		if gone == removal.Removed.IsZero() {
			t.Errorf("%s: removed in %v, but gone = %t", name, removal.Removed, gone)
		}
		if removal.Use != "" && len(declared[removal.Use]) == 0 {
			t.Errorf("%s: its replacement %s is not declared", name, removal.Use)
		}
	}
	for name, change := range catalog.SignatureChanges() {
		want := change.Most
		if change.Before >= 0 {
			want++
		}
		if change.Dropped >= 0 {
			want--
		}
		if !slices.ContainsFunc(declared[name], func(p prototype) bool { return len(p.params) == want }) {
			t.Errorf("%s should take %d parameters: %q", name, want, declared[name])
		}
	}
	_, properties, _ := strings.Cut(text, " cudaDeviceProp\n{")
	properties, _, _ = strings.Cut(properties, "};")
	for field, attribute := range catalog.RemovedProperties() {
		if properties == "" || strings.Contains(properties, " "+field+";") || !strings.Contains(text, attribute) {
			t.Errorf("cudaDeviceProp.%s should be gone, and %q present", field, attribute)
		}
	}
}

// bufferArguments lists, for each kind of clause, its arguments that are buffers. The rest are numbers or handles.
var bufferArguments = map[catalog.ClauseKind][]int{
	catalog.Matrix: {0}, catalog.Vector: {0}, catalog.Offsets: {0}, catalog.Product: {0, 2},
	catalog.Distinct: {0, 1, 2}, catalog.Transform: {1, 2}, catalog.Scalars: {1, 2}, catalog.Turned: {0, 1},
	catalog.Declared: {0}, catalog.Ordinal: {0}, catalog.Accumulates: {0, 1},
}

func TestToolkitAgreesWithContracts(t *testing.T) {
	_, declared := readHeaders(t)
	for _, c := range catalog.Contracts() {
		if strings.Contains(c.Name, "::") {
			continue // templates have no prototype to compare
		}
		if strings.HasPrefix(c.Name, "nccl") {
			continue // it is no part of the toolkit
		}
		if len(declared[c.Name]) == 0 || len(declared[c.Name][0].params) < len(c.Params) {
			t.Errorf("%s is declared as %q", c.Name, declared[c.Name])
			continue
		}
		params := declared[c.Name][0].params
		for _, clause := range c.Clauses {
			for i, position := range clause.Args {
				isBuffer := slices.Contains(bufferArguments[clause.Kind], i)
				if position != catalog.Absent && strings.Contains(params[position], "*") != isBuffer {
					t.Errorf("%s: %s does not fit %q", c.Name, c.Params[position], params[position])
				}
			}
		}
	}
}
