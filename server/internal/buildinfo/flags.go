package buildinfo

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/internal/nvccflag"
	"github.com/warplint/warplint/server/internal/ospath"
)

// maxOptionFiles bounds how deep option files may name one another.
const maxOptionFiles = 3

// flags is what a compiler's options say.
type flags struct {
	// dir is where relative paths start.
	dir string

	architectures     []int
	defines, includes []string
	// hostCompiler is true for a compiler other than nvcc, to which a comma in a macro is text.
	hostCompiler bool
	// toolkitPaths may lie in the toolkit, the likeliest first.
	toolkitPaths []string
}

// perThreadMacro is what nvcc defines for "--default-stream per-thread".
const perThreadMacro = "CUDA_API_PER_THREAD_DEFAULT_STREAM"

var (
	gpuName = regexp.MustCompile(`\b(?:sm|compute|lto)_(\d{2,3})`)
	// msvcOption matches /DNAME and /Idir, but not a path such as /Developer/a.cu.
	msvcOption = regexp.MustCompile(`^/(D\w+(=|$)|I[A-Za-z]:|I\.)`)
)

func (f *flags) read(args []string, files Files, depth int) {
	for _, option := range nvccflag.All(withDashes(args)) {
		value := option.Value
		switch option.Name {
		case nvccflag.Define:
			f.defines = append(f.defines, f.macros(value)...)
		case nvccflag.Undefine:
			for _, macro := range f.macros(value) {
				f.undefine(macro)
			}
		case nvccflag.DefaultStream:
			f.undefine(perThreadMacro)
			if value == "per-thread" {
				f.defines = append(f.defines, perThreadMacro+"=1")
			}
		case nvccflag.Include:
			for dir := range strings.SplitSeq(value, ",") {
				f.includes = append(f.includes, ospath.Resolve(f.dir, dir))
			}
		case nvccflag.SystemInclude: // not the project's own headers, but a clue to the toolkit
			f.toolkitPaths = append(f.toolkitPaths, value)
		case nvccflag.Architecture, nvccflag.Code, nvccflag.GenerateCode:
			if strings.HasPrefix(value, "gfx1") { // HIP on RDNA, whose wavefronts have 32 lanes
				f.defines = append(f.defines, "__AMDGCN_WAVEFRONT_SIZE=32")
			}
			for _, m := range gpuName.FindAllStringSubmatch(value, -1) {
				number, _ := strconv.Atoi(m[1])
				f.architectures = append(f.architectures, number)
			}
		case nvccflag.OptionsFile:
			for file := range strings.SplitSeq(value, ",") {
				text, err := files.ReadFile(ospath.Resolve(f.dir, file))
				if err == nil && depth > 0 {
					f.read(splitCommand(text), files, depth-1)
				}
			}
		case "":
			if isNVCC(value) {
				f.toolkitPaths = slices.Insert(f.toolkitPaths, 0, value)
			}
		}
	}
}

func isNVCC(arg string) bool { return strings.HasSuffix(strings.TrimSuffix(arg, ".exe"), "nvcc") }

func (f *flags) undefine(macro string) {
	defines := func(d string) bool { return d == macro || strings.HasPrefix(d, macro+"=") }
	f.defines = slices.DeleteFunc(f.defines, defines)
}

// macros splits the value of -D or -U, which only nvcc takes for a list.
func (f *flags) macros(value string) []string {
	if f.hostCompiler {
		return []string{value}
	}
	return nvccflag.List(value)
}

// withDashes returns args with MSVC's /D and /I spelt as other compilers spell them.
func withDashes(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if msvcOption.MatchString(arg) {
			args[i] = "-" + arg[1:]
		}
	}
	return args
}

// target leaves the toolkit's own headers out: the engine knows its API better.
func (f *flags) target(files Files) analyzers.Target {
	t := analyzers.Target{
		Defines: f.defines, Architectures: slices.Compact(slices.Sorted(slices.Values(f.architectures))),
	}
	for _, dir := range f.includes {
		_, err := files.ReadFile(filepath.Join(dir, "cuda_runtime_api.h"))
		if err != nil && !slices.Contains(t.IncludePaths, dir) {
			t.IncludePaths = append(t.IncludePaths, dir)
		}
	}
	return t
}

// splitCommand cuts a command line into arguments. A backslash is itself unless
// it stands before a quote or a space, so that Windows paths come through.
func splitCommand(command string) (args []string) {
	var (
		word             []rune
		quote            rune
		started, escaped bool
	)
	for _, r := range command + " " {
		switch {
		case escaped && (r == '"' || r == ' ' && quote == 0):
			word[len(word)-1] = r
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, started = r, true
		case quote == 0 && unicode.IsSpace(r):
			if started {
				args = append(args, string(word))
			}
			word, started = word[:0], false
		default:
			word, started = append(word, r), true
		}
		escaped = r == '\\' && quote != '\''
	}
	return args
}
