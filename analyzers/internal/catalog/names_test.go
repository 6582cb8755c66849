package catalog_test

import (
	"testing"

	"github.com/warplint/warplint/analyzers/internal/catalog"
)

func TestNameSets(t *testing.T) {
	for _, test := range []struct {
		has          func(string) bool
		member, near string
	}{
		{catalog.Atomics.Has, "atomicAdd_block", "atomically"},
		{catalog.WarpSyncs.Has, "__reduce_add_sync", "__reduce_add"},
		{catalog.WarpSyncs.Has, "__shfl_xor_sync", "shfl"},
		{catalog.ReservedIntrinsics.Has, "__shfl_down", "atomicMax"},
		{catalog.WarpSizes.Has, "C10_WARP_SIZE", "HALF_WARP_SIZE"},
		{catalog.GLFunctions.Has, "glFlush", "global"},
		{catalog.GLOtherBinds.Has, "glBindBufferBase", "glBindBuffer"},
		{catalog.PTXFences.OccursIn, "ld.acquire.gpu.u32 %0, [%1];", "ld.global.u32 %0, [%1];"},
		{catalog.IsPure, "__float2half", "__nanosleep"},
		{catalog.IsPure, "__expf", "__SOME_MACRO"},
		{catalog.IsPure, "make_float4", "make_pipeline"},
		{catalog.IsPure, "sqrtf", "solve"},
	} {
		if !test.has(test.member) || test.has(test.near) {
			t.Errorf("%s: %t, %s: %t", test.member, test.has(test.member), test.near, test.has(test.near))
		}
	}
}
