package check

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
)

// IsCUDAArray reports whether t is the handle of a CUDA array.
func IsCUDAArray(t *sema.Type) bool {
	return catalog.ArrayTypes.Has(t.Name) || t.Element().Name == "cudaArray"
}

// IsUnseenMethod reports whether a method of r has no visible body. A constructor or an operator without one is as a
// rule deleted.
func IsUnseenMethod(r *sema.Record, m *sema.Func) bool {
	defined := slices.ContainsFunc(r.Methods, func(f *sema.Func) bool { return f.Name == m.Name && f.Decl.HasBody() })
	return !defined && m.Name != r.Name && !strings.HasPrefix(m.Name, "operator")
}
