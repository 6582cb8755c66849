package catalog

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"
)

// A Contract is what a library's function requires of its arguments.
type Contract struct {
	// Name may be qualified.
	Name string
	// Params names the leading parameters.
	Params  []string
	Clauses []Clause
}

// A Clause is one requirement. Args holds the positions of the arguments that it speaks of, or Absent.
type Clause struct {
	Kind ClauseKind
	Args []int
}

// Absent stands for an argument that a function lacks.
const Absent = -1

// A ClauseKind is a sort of requirement.
type ClauseKind string

// The kinds of clause, each with its arguments.
const (
	// Matrix is BUFFER LD ROWS COLUMNS OP. The buffer holds a matrix in column-major order, or its transpose if OP
	// says so, and LD is the distance between its columns.
	Matrix ClauseKind = "matrix"
	// Vector is BUFFER COUNT STEP OP OTHER. The buffer holds COUNT elements, or OTHER if OP transposes.
	Vector ClauseKind = "vector"
	// Typed is BUFFER COUNT TYPE. The buffer holds COUNT elements of one of NCCL's types, whatever its own type is.
	Typed ClauseKind = "typed"
	// Offsets is BUFFER COUNT. The buffer holds one element more than COUNT.
	Offsets ClauseKind = "offsets"
	// Range is FIRST LAST BUFFER. The iterators belong to one buffer, and BUFFER holds as many elements as lie between
	// them.
	Range ClauseKind = "range"
	// Product is A OP B OP. The matrices are multiplied in that order.
	Product ClauseKind = "product"
	// Distinct is OUTPUT OTHER... The output overlaps none of the others.
	Distinct ClauseKind = "distinct"
	// Turned is OUTPUT INPUT OP. The two are distinct if OP transposes.
	Turned ClauseKind = "turned"
	// Plan is TYPE BATCH SIZE... It makes a plan for Fourier transforms. Its sizes may be left out.
	Plan ClauseKind = "plan"
	// Transform is PLAN INPUT OUTPUT. It runs a plan.
	Transform ClauseKind = "transform"
	// Scalars is TYPE POINTER... Each points to one number, of the kind that the compute type TYPE names.
	Scalars ClauseKind = "scalars"
	// Declared is BUFFER TYPE. The buffer's elements are of the type that TYPE names.
	Declared ClauseKind = "declared"
	// Initial is FIRST VALUE. The range is summed in the type of VALUE.
	Initial ClauseKind = "initial"
	// Ordinal is RESULT. It points to where a position is stored, which counts from 1.
	Ordinal ClauseKind = "ordinal"
	// Accumulates is BUFFER FACTOR. What the buffer held is added to the result, times the number at FACTOR.
	Accumulates ClauseKind = "accumulates"
	// Operands is MATRIX OP X Y. The descriptors of the vectors have the lengths that the sparse matrix's asks for.
	Operands ClauseKind = "operands"
	// Exact says that a call with more arguments is to another overload.
	Exact ClauseKind = "exact"
	// Queues says that the work goes to the default stream, unless a stream follows the parameters.
	Queues ClauseKind = "queues"
)

// Has reports whether c, which may be nil, has a clause of the given kind.
func (c *Contract) Has(kind ClauseKind) bool {
	return c != nil && slices.ContainsFunc(c.Clauses, func(clause Clause) bool { return clause.Kind == kind })
}

// ContractOf returns the contract of the function with the given name and innermost qualifier, or nil.
func ContractOf(qualifier, name string) *Contract {
	c := contracts()[contractKey{qualifier, name}]
	if c == nil && qualifier != "" && CUBAlgorithms.Has(qualifier) {
		return anyCUBAlgorithm
	}
	return c
}

// anyCUBAlgorithm is what holds for those that have no row.
var anyCUBAlgorithm = &Contract{Params: []string{"storage", "bytes"}, Clauses: []Clause{{Kind: Queues}}}

// Contracts returns all contracts, in no particular order.
func Contracts() []*Contract { return slices.Collect(maps.Values(contracts())) }

type contractKey struct{ qualifier, name string }

//go:embed contracts.txt
var contractRows string

var contracts = sync.OnceValue(func() map[contractKey]*Contract {
	table := map[contractKey]*Contract{}
	var row []*Contract
	for line := range strings.Lines(contractRows) {
		text := strings.TrimSpace(line)
		switch {
		case text == "" || text[0] == '#':
		case line[0] == '\t':
			for _, c := range row {
				c.addClause(strings.Fields(text))
			}
		default:
			row = parseContracts(text)
			for _, c := range row {
				qualifier, name, qualified := strings.Cut(c.Name, "::")
				if !qualified {
					qualifier, name = "", c.Name
				}
				table[contractKey{qualifier, name}] = c
			}
		}
	}
	return table
})

func parseContracts(row string) (all []*Contract) {
	names, params, _ := strings.Cut(strings.TrimSuffix(row, ")"), "(")
	for name := range strings.FieldsSeq(names) {
		for _, spelling := range spellings(name) {
			all = append(all, &Contract{Name: spelling, Params: strings.Split(params, ", ")})
		}
	}
	return all
}

func (c *Contract) addClause(words []string) {
	clause := Clause{Kind: ClauseKind(words[0])}
	for _, word := range words[1:] {
		i := slices.Index(c.Params, word)
		if i == Absent && word != "-" {
			panic("contracts.txt: " + c.Name + " has no parameter " + word)
		}
		clause.Args = append(clause.Args, i)
	}
	c.Clauses = append(c.Clauses, clause)
}

// A Signal is the input or the output of a Fourier transform.
type Signal struct {
	Real bool
	// Size is the bytes in one value.
	Size int64
}

var signals = map[byte]Signal{'R': {true, 4}, 'D': {true, 8}, 'C': {false, 8}, 'Z': {false, 16}}

// TransformOf returns the type, such as "C2R", that the name of one of cuFFT's constants or functions ends in, with
// its input and its output. The type is empty for any other name.
func TransformOf(name string) (kind string, in, out Signal) {
	i := len(name) - len("C2R")
	if i < 0 || name[i+1] != '2' {
		return "", in, out
	}
	return name[i:], signals[name[i]], signals[name[i+2]]
}

// blockDimY holds, for CUB's block-wide classes, the position of the block's y among their template arguments. The
// block's x is always the second.
var blockDimY = map[string]int{
	"BlockDiscontinuity": 2, "BlockAdjacentDifference": 2, "BlockReduce": 3, "BlockScan": 3, "BlockLoad": 4,
	"BlockStore": 4, "BlockExchange": 4, "BlockMergeSort": 4, "BlockHistogram": 5, "BlockRadixSort": 8,
}

// BlockShapeArguments returns the positions of the template arguments that give the x, y and z of the block for which
// one of CUB's classes is built. It returns nil for any other class.
func BlockShapeArguments(class string) []int {
	y, ok := blockDimY[class]
	if !ok {
		return nil
	}
	return []int{1, y, y + 1}
}
