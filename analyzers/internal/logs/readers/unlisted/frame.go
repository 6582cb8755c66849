package unlisted

import "strings"

const fitsCUDA = "Check the call's arguments, that `nvidia-smi` sees the GPU, and that the package's version and " +
	"CUDA build fit the driver, the toolkit and the GPU."

// packages holds the Python packages. Their words are the names of their folders in a traceback.
var packages = []*Family{
	{
		"Numba's CUDA target", "framework-failed",
		fitsCUDA + " `numba -s` shows what it finds; newer drivers need the `numba-cuda` package.",
		[]string{"/numba/cuda/"},
	},
	{
		"CuPy", "framework-failed", fitsCUDA + " `cupy.show_config()` shows what it finds.",
		[]string{"cupy/", "cupyx/", "cupy_backends/"},
	},
	{
		"PyTorch's CUDA layer", "framework-failed",
		fitsCUDA + " `python -m torch.utils.collect_env` shows what it finds.", []string{"/torch/cuda/"},
	},
	{
		"a library of GPU kernels", "framework-failed", fitsCUDA,
		[]string{"/pycuda/", "/triton/", "/flash_attn/", "/flashinfer/", "/bitsandbytes/", "/xformers/"},
	},
}

// familyOfFrame returns the family of a GPU package whose folder text names, or nil.
func familyOfFrame(text string) *Family {
	text = strings.ReplaceAll(text, `\`, "/")
	for _, f := range packages {
		for _, folder := range f.words {
			if strings.Contains(text, folder) {
				return f
			}
		}
	}
	return nil
}
