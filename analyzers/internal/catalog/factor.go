package catalog

import "strings"

// A FactorType is the type in which a library reads its factors alpha and beta.
type FactorType struct {
	Name    string
	Size    int
	Integer bool
}

// factorTypes is keyed by the part of a compute type's name that gives its precision.
var factorTypes = map[string]FactorType{
	"16F": {Name: "__half", Size: 2},
	"32F": {Name: "float", Size: 4},
	"64F": {Name: "double", Size: 8},
	"32I": {Name: "int", Size: 4, Integer: true},
}

// FactorTypeOf returns the real type for a compute type such as CUBLAS_COMPUTE_32F_FAST_TF32 or CUDA_R_32F, and whether
// it has one.
func FactorTypeOf(computeType string) (FactorType, bool) {
	for _, prefix := range [...]string{"CUBLAS_COMPUTE_", "CUDA_R_"} {
		rest, ok := strings.CutPrefix(computeType, prefix)
		if ok {
			precision, _, _ := strings.Cut(rest, "_")
			s, known := factorTypes[precision]
			return s, known
		}
	}
	return FactorType{}, false
}
