package listed

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/advice"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

// assertions says what the device-side assertions of PyTorch's kernels mean, by a part of their condition.
var assertions = []struct{ condition, gist, detail string }{
	{"srcIndex < srcSelectDimSize", "an index is out of range in an embedding or index_select", embeddingDetail},
	{"vectorized gather kernel index", "an index is out of range in an embedding or gather", embeddingDetail},
	{
		"< n_classes", "a target label is outside 0 to the number of classes less 1",
		"Compare the labels' least and greatest values with the size of the model's last layer. " +
			"Labels that count from 1, and a padding label other than `ignore_index`, are the usual causes.",
	},
	{
		"input_val >= zero", "binary cross-entropy got an input outside 0 to 1, or NaN",
		"Apply a sigmoid first, or use `BCEWithLogitsLoss`. If there is one already, look for NaN in the model's " +
			"output.",
	},
	{"target_val >= zero", "binary cross-entropy got a target outside 0 to 1", "Scale the targets into that range."},
	{
		"input >= 0. && input <= 1.", "binary cross-entropy got an input outside 0 to 1, or NaN",
		"Apply a sigmoid first, or use `BCEWithLogitsLoss`.",
	},
	{
		"probability tensor", "sampling got probabilities that are NaN, infinite or negative",
		"The logits have probably overflowed, as they do in float16, or the temperature is 0.",
	},
	{
		"index out of bounds", "an index is out of bounds in an indexing, gather or scatter operation",
		"Compare the index tensor's least and greatest values with the size of the dimension that it indexes.",
	},
}

const embeddingDetail = "Most often a token id is not below the size of the embedding table, as after adding tokens " +
	"without resizing it, " +
	"or the sequence is longer than the position embedding allows."

func adviseAssertion(_ *record.Context, f *lint.Finding, m message) {
	for _, a := range assertions {
		if strings.Contains(m.nearby.Line, a.condition) {
			f.Message = a.gist
			advice.Lead(f, "%s The same operation on the CPU gives a clear error at the guilty line.", a.detail)
			return
		}
	}
}
