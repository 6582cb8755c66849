package catalog

import "strings"

// A FactorType is the type in which a library reads numbers, such as its factors alpha and beta.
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

// dataTypes holds the types of elements, by the names of the constants that declare them to a library.
var dataTypes = map[string]FactorType{
	"CUDA_R_16F":         factorTypes["16F"],
	"CUDA_R_32F":         factorTypes["32F"],
	"CUDA_R_64F":         factorTypes["64F"],
	"CUDA_R_16BF":        {Name: "__nv_bfloat16", Size: 2},
	"CUSPARSE_INDEX_32I": factorTypes["32I"],
	"CUSPARSE_INDEX_64I": {Name: "int64_t", Size: 8, Integer: true},
}

// DataTypeOf returns the type that a constant such as CUDA_R_32F declares, and whether that is known.
func DataTypeOf(constant string) (FactorType, bool) {
	t, ok := dataTypes[constant]
	return t, ok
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
