package buildinfo

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/warplint/warplint/analyzers"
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

// longOptions maps the other names of an option to the one that read knows.
var longOptions = map[string]string{
	"--define-macro": "-D", "--undefine-macro": "-U", "--include-path": "-I", "-iquote": "-I",
	"--system-include": "-isystem", "--cuda-path": "-isystem", "--options-file": "-optf",
	"--gpu-architecture": "-arch", "--gpu-code": "-arch", "-code": "-arch", "--generate-code": "-arch",
	"-gencode": "-arch", "--cuda-gpu-arch": "-arch", "--offload-arch": "-arch",
	"-isystem": "-isystem", "-optf": "-optf", "-arch": "-arch", "-D": "-D", "-U": "-U", "-I": "-I",
	"--default-stream": "-default-stream", "-default-stream": "-default-stream",
}

// perThreadMacro is what nvcc defines for "--default-stream per-thread".
const perThreadMacro = "CUDA_API_PER_THREAD_DEFAULT_STREAM"

var (
	gpuName = regexp.MustCompile(`\b(?:sm|compute|lto)_(\d{2,3})`)
	// msvcOption leaves out /Developer/a.cu, which is a path.
	msvcOption = regexp.MustCompile(`^/(D\w+(=|$)|I[A-Za-z]:|I\.)`)
)

func (f *flags) read(args []string, files Files, depth int) {
	for len(args) > 0 {
		var name, value string
		name, value, args = nextOption(args)
		switch name {
		case "-D":
			f.defines = append(f.defines, f.macros(value)...)
		case "-U":
			for _, macro := range f.macros(value) {
				f.undefine(macro)
			}
		case "-default-stream":
			f.undefine(perThreadMacro)
			if value == "per-thread" {
				f.defines = append(f.defines, perThreadMacro+"=1")
			}
		case "-I":
			for dir := range strings.SplitSeq(value, ",") {
				f.includes = append(f.includes, absolute(f.dir, dir))
			}
		case "-isystem": // not the project's own headers, but a clue to the toolkit
			f.toolkitPaths = append(f.toolkitPaths, value)
		case "-arch":
			for _, m := range gpuName.FindAllStringSubmatch(value, -1) {
				number, _ := strconv.Atoi(m[1])
				f.architectures = append(f.architectures, number)
			}
		case "-optf":
			for file := range strings.SplitSeq(value, ",") {
				if text, err := files.ReadFile(absolute(f.dir, file)); err == nil && depth > 0 {
					f.read(splitCommand(text), files, depth-1)
				}
			}
		default:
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

// macros splits the value of -D or -U. To nvcc it is a list, in which a comma is
// text only inside double quotes or after a backslash.
func (f *flags) macros(value string) (macros []string) {
	if f.hostCompiler {
		return []string{value}
	}
	start, quoted := 0, false
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c == '\\' && strings.HasPrefix(value[i+1:], ","):
			value = value[:i] + value[i+1:]
		case c == '"':
			quoted = !quoted
		case c == ',' && !quoted:
			macros = append(macros, value[start:i])
			start = i + 1
		}
	}
	return slices.DeleteFunc(append(macros, value[start:]), func(macro string) bool { return macro == "" })
}

// nextOption takes one option and its value, however the two are joined. The
// name is empty for any other argument.
func nextOption(args []string) (name, value string, rest []string) {
	arg, rest := args[0], args[1:]
	if msvcOption.MatchString(arg) {
		arg = "-" + arg[1:]
	}
	long, value, joined := strings.Cut(arg, "=")
	switch name, known := longOptions[long]; {
	case known && joined:
		return name, value, rest
	case known && len(rest) > 0:
		return name, rest[0], rest[1:]
	case strings.HasPrefix(arg, "@"):
		return "-optf", arg[1:], rest
	case len(arg) > 2 && longOptions[arg[:2]] != "":
		return arg[:2], arg[2:], rest
	}
	return "", arg, rest
}

// target leaves the toolkit's own headers out: the engine knows its API better.
func (f *flags) target(files Files) analyzers.Target {
	t := analyzers.Target{
		Defines: f.defines, Architectures: slices.Compact(slices.Sorted(slices.Values(f.architectures))),
	}
	for _, dir := range f.includes {
		if _, err := files.ReadFile(filepath.Join(dir, "cuda_runtime_api.h")); err != nil &&
			!slices.Contains(t.IncludePaths, dir) {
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
