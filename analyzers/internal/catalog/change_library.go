package catalog

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// libraryRemovals lists what cuSPARSE, CUB and Thrust have dropped. A "?" stands for S, D, C or Z.
var libraryRemovals = [...]struct {
	major      int
	names, use string
}{
	{11, "cusparse?csrmv cusparse?hybmv", "cusparseSpMV"},
	{11, "cusparse?csrmm cusparse?csrmm2", "cusparseSpMM"},
	{11, "cusparse?csr2csc", "cusparseCsr2cscEx2"},
	{11, "cusparse?csrgemm", "cusparseSpGEMM_compute"},
	{11, "cusparse?csrsv_solve", "cusparseSpSV_solve"},
	{12, "cusparse?csrsv2_solve", "cusparseSpSV_solve"},
	{12, "cusparse?csrsm2_solve", "cusparseSpSM_solve"},
	{12, "cusparse?csrgemm2", "cusparseSpGEMM_compute"},
	{12, "cusparse?csr2dense cusparse?csc2dense", "cusparseSparseToDense"},
	{12, "cusparse?dense2csr cusparse?dense2csc", "cusparseDenseToSparse_convert"},
	{12, "cusparse?gthr", "cusparseGather"},
	{12, "cusparse?sctr", "cusparseScatter"},
	{13, "cub::Sum", "cuda::std::plus<>"},
	{13, "cub::Max", "cuda::maximum<>"},
	{13, "cub::Min", "cuda::minimum<>"},
	{13, "cub::Equality", "cuda::std::equal_to<>"},
	{13, "cub::CountingInputIterator", "thrust::counting_iterator"},
	{13, "cub::ConstantInputIterator", "thrust::constant_iterator"},
	{13, "cub::TransformInputIterator", "thrust::transform_iterator"},
	{13, "cub::DiscardOutputIterator", "thrust::discard_iterator"},
	{13, "thrust::optional", "cuda::std::optional"},
}

var libraryVersionMacros = []string{
	"CUB_VERSION", "CUB_MAJOR_VERSION", "THRUST_VERSION", "CCCL_VERSION", "CCCL_MAJOR_VERSION", "CUSPARSE_VERSION",
	"CUSPARSE_VER_MAJOR",
}

func addLibraryRemovals(table map[string]*Removal) {
	for _, row := range libraryRemovals {
		for pattern := range strings.FieldsSeq(row.names) {
			for _, name := range spellings(pattern) {
				table[name] = &Removal{
					Name: name, Removed: lint.Version{Major: row.major}, Use: row.use,
					VersionMacros: libraryVersionMacros,
				}
			}
		}
	}
}

// IsBundled reports whether r belongs to CUB or Thrust, of which a project may bring its own copy.
func (r *Removal) IsBundled() bool { return strings.Contains(r.Name, "::") }
