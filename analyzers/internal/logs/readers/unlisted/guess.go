package unlisted

import "github.com/warplint/warplint/analyzers/internal/lazy"

// guesses gives the causes that a failure's words suggest, the most telling first.
var guesses = []struct {
	words *lazy.Regexp
	cause string
}{
	{
		lazy.New(`permission|privilege|access (?:is )?denied|not permitted|administrator`),
		"missing permission. Try it as root or an administrator (`sudo`); a container may also need the devices, " +
			"or `--cap-add=SYS_ADMIN` for profiling",
	},
	{
		lazy.New(`no space left|disk (?:is )?full|read-only file|(?:tmp|temp|temporary) (?:dir|file|folder)`),
		"a folder that is full or not writable. Check the output's folder, `/dev/shm` and `TMPDIR`",
	},
	{
		lazy.New(`out.of.(?:\w+ )?memory|\boom\b|(?:enough|insufficient|free) (?:\w+ )?memory|alloc`),
		"too little free memory. Use a smaller batch or problem, and look for other processes in `nvidia-smi`",
	},
	{
		lazy.New(`compute.capabilit|architecture|\bsm_?\d\d|\bcompute_\d|\barch\b|kernel image|ampere|hopper|` +
			`blackwell|(?:unsupported|not supported on this) (?:gpu|device)`),
		"a GPU whose architecture (compute capability) this build or version does not support. " +
			"Use one that was built for it, or a newer GPU if the feature needs one",
	},
	{
		lazy.New(`version|mismatch|incompatible|not compatible|too old|newer|older|upgrade|undefined symbol|` +
			`symbol not found`),
		"versions that do not match. Compare the driver's (`nvidia-smi`), the toolkit's (`nvcc --version`) and the " +
			"one that the program was built for, then upgrade or rebuild",
	},
	{
		lazy.New(`(?:compiled|built|linked) without|not (?:compiled|built|linked) with|(?:cuda|gpu|nccl|` +
			`cudnn) support|not (?:been )?enabled`),
		"a build without this GPU support. Install the package's CUDA build, or rebuild it with the toolkit in place",
	},
	{
		lazy.New(`\.so\b|\.dll\b|dlopen|shared (?:object|librar)|(?:load|find|locate|open)\w* (?:\S+ ){0,3}librar`),
		"a library that is not installed, or not on the loader's path (`LD_LIBRARY_PATH` and `ldconfig`; `PATH` on " +
			"Windows)",
	},
	{
		lazy.New(`\bno (?:\S+ ){0,3}(?:gpu|device)|(?:gpu|device|cuda|driver)s? (?:\w+ )?(?:not |un)(?:available|` +
			`found|detected)|(?:find|detect) (?:\S+ ){0,3}(?:gpu|device)`),
		"a process that sees no GPU. Check the driver with `nvidia-smi`, `CUDA_VISIBLE_DEVICES`, " +
			"a container's `--gpus`, and that this is not a CPU-only build",
	},
	{
		lazy.New(`not found|no such file|(?:not|n't|unable to|failed to) (?:be )?(?:find|found|locate)|` +
			`not installed|missing|no module named|not set|does not exist`),
		"something that is not installed, or not where it is sought. Install it, or give its path (`PATH`, " +
			"`CUDA_HOME`)",
	},
	{
		lazy.New(`(?:un(?:known|recogni[sz]ed|supported)|invalid|ambiguous|illegal) (?:command.line )?(?:option|` +
			`flag|switch)|argument for option|expected a number`),
		"an option, or a value for one, that this version of the tool does not take. Compare it with `--help`",
	},
	{
		lazy.New(`\bbusy\b|in use|already (?:running|active|attached)|another (?:process|instance|client)`),
		"another process that holds the GPU or the tool. `nvidia-smi` and `fuser -v /dev/nvidia*` list those on " +
			"the GPU",
	},
	{
		lazy.New(`timed? ?out|\bhang|\bstuck`),
		"a wait that ran out, as when a kernel or another process hangs or has died",
	},
	{
		lazy.New(`captur`),
		"an operation that is not allowed while a CUDA graph is being captured, such as a synchronization. " +
			"Try it without graphs",
	},
	{
		lazy.New(`opengl|\begl|\bglx|interop`),
		"a graphics context that is not current, or not on the same NVIDIA GPU and driver as CUDA",
	},
	{
		lazy.New(`\bcpu\b.*\b(?:cuda|gpu)|\b(?:cuda|gpu).*\bcpu\b`),
		"data on the CPU where the GPU's is expected, or the reverse. Move all of it to the same device",
	},
	{
		lazy.New(`illegal|out.of.bounds|synchroniz|launch`),
		"a kernel that faulted or was launched wrongly. Run the program under `compute-sanitizer`",
	},
}

// Guess returns, in Markdown, up to two causes that a failure's words suggest. The text is in lower case.
func Guess(lower string) (markdown string) {
	for _, g := range guesses {
		switch {
		case !g.words.MatchString(lower):
		case markdown != "":
			return markdown + " Or it may be " + g.cause + "."
		default:
			markdown = "A guess from its words alone: " + g.cause + "."
		}
	}
	return markdown
}
