package buildinfo

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/internal/cmake"
	"github.com/warplint/warplint/server/internal/ospath"
)

// CMakeName is the name of a folder's CMake file.
const CMakeName = "CMakeLists.txt"

const (
	// unknown stands for a value that is not known, and taints any word that holds it.
	unknown = "$?"
	// maxValue bounds a variable's length, which a few self-references would make exponential.
	maxValue = 64 << 10
)

// A project follows the CMake files that lead to one source file. It takes no
// branch, so a macro or an architecture counts only if it is set on every path.
type project struct {
	flags     flags
	source    string
	files     Files
	variables map[string]string
	// targets holds the names of those that list the source file.
	targets map[string]bool
	// blocks has an entry for each open if, loop or function: whether what it holds may not run.
	blocks  []bool
	minimum analyzers.Version
}

// A CMakeFile is a parsed CMakeLists.txt. It never changes.
type CMakeFile struct {
	dir      string
	commands []command
}

type command struct {
	name string
	args []string
}

// ParseCMake reads as much as it can of the CMake file at path, whose text is given.
func ParseCMake(path, text string) *CMakeFile {
	file := &CMakeFile{dir: filepath.Dir(path)}
	for _, c := range cmake.Parse(text).Commands {
		args := make([]string, len(c.Args))
		for i, arg := range c.Args {
			args[i] = arg.Text
		}
		file.commands = append(file.commands, command{c.Name, args})
	}
	return file
}

// FromCMake returns how the file at path is built, going by lists, the outermost first.
func FromCMake(path string, lists []*CMakeFile, files Files) analyzers.Target {
	p := &project{source: path, files: files, variables: map[string]string{}, targets: map[string]bool{}}
	for i, list := range lists {
		p.flags.dir, p.blocks = list.dir, nil
		p.variables["CMAKE_CURRENT_SOURCE_DIR"], p.variables["CMAKE_CURRENT_LIST_DIR"] = p.flags.dir, p.flags.dir
		if i == 0 {
			p.variables["CMAKE_SOURCE_DIR"] = p.flags.dir
		}
		for _, c := range list.commands {
			if !p.block(c) && len(c.args) > 0 {
				p.run(c.name, p.expand(c.args))
			}
		}
	}
	p.options(strings.ReplaceAll(p.variables["CMAKE_CUDA_FLAGS"]+" "+p.variables["CUDA_NVCC_FLAGS"], ";", " "))
	p.addArchitectures(strings.Split(p.variables["CMAKE_CUDA_ARCHITECTURES"], ";"))
	target := p.flags.target(files)
	target.Toolkit = cmp.Or(versionInPaths(p.variables["CMAKE_CUDA_COMPILER"], p.variables["CUDAToolkit_ROOT"],
		p.variables["CUDA_TOOLKIT_ROOT_DIR"]), p.minimum)
	return target
}

// block reports whether c opens or closes a block.
func (p *project) block(c command) bool {
	last := len(p.blocks) - 1
	switch c.name {
	case "if", "foreach", "while", "function", "macro":
		// if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES) holds the project's default.
		isDefault := len(c.args) > 1 && len(c.args) <= 3 && c.args[0] == "NOT" &&
			c.args[len(c.args)-1] == "CMAKE_CUDA_ARCHITECTURES"
		p.blocks = append(p.blocks, !isDefault)
	case "else", "elseif":
		p.blocks = append(p.blocks[:max(last, 0)], true)
	case "endif", "endforeach", "endwhile", "endfunction", "endmacro":
		p.blocks = p.blocks[:max(last, 0)]
	default:
		return false
	}
	return true
}

func (p *project) run(name string, args []string) {
	certain := !slices.Contains(p.blocks, true)
	first, rest := args[0], args[1:]
	switch name {
	case "project":
		p.variables["PROJECT_NAME"], p.variables["PROJECT_SOURCE_DIR"] = first, p.flags.dir
	case "set":
		i := slices.Index(rest, "CACHE")
		if i >= 0 {
			rest = rest[:i]
		}
		p.set(first, certain, rest...)
	case "list", "string":
		if first == "APPEND" && len(rest) > 0 && certain {
			p.set(rest[0], true, slices.Concat([]string{p.variables[rest[0]]}, rest[1:])...)
		}
	case "find_package":
		if (first == "CUDAToolkit" || first == "CUDA") && len(rest) > 0 {
			p.minimum = cmp.Or(version(rest[0]), p.minimum)
		}
	case "add_executable", "add_library", "cuda_add_executable", "cuda_add_library", "target_sources":
		p.targets[first] = p.targets[first] ||
			slices.ContainsFunc(rest, p.isSource)
	case "include_directories", "cuda_include_directories":
		p.addIncludes(args)
	case "target_include_directories": // another target may pass its folders on to this file's
		p.addIncludes(rest)
	default:
		if certain {
			p.configure(name, args)
		}
	}
}

// configure runs the commands that set macros and architectures.
func (p *project) configure(name string, args []string) {
	if strings.HasPrefix(name, "target_") && !p.targets[args[0]] {
		return
	}
	switch name {
	case "add_definitions", "add_compile_options", "target_compile_options":
		p.flags.read(known(args), p.files, 0)
	case "add_compile_definitions":
		p.addDefines(args)
	case "target_compile_definitions":
		p.addDefines(args[1:])
	case "set_target_properties", "set_property":
		i := slices.Index(args, "CUDA_ARCHITECTURES")
		if i >= 0 && slices.ContainsFunc(args[:i], func(a string) bool { return p.targets[a] }) {
			delete(p.variables, "CMAKE_CUDA_ARCHITECTURES")
			p.addArchitectures(args[i+1:])
		}
	}
}

func (p *project) set(name string, certain bool, values ...string) {
	p.variables[name] = strings.Join(values, ";")
	if !certain || len(p.variables[name]) > maxValue {
		p.variables[name] = unknown
	}
}

var (
	variable     = regexp.MustCompile(`\$\{([^${}]*)\}`)
	architecture = regexp.MustCompile(`^(\d{2,3})[af]?(-real|-virtual)?$`)
)

// expand replaces variables, and splits lists. It returns at least one word.
func (p *project) expand(args []string) (words []string) {
	words = make([]string, 0, len(args))
	for _, arg := range args {
		arg = p.substitute(arg)
		inner, ok := strings.CutPrefix(arg, "$<BUILD_INTERFACE:")
		if ok && strings.HasSuffix(inner, ">") {
			arg = inner[:len(inner)-1]
		}
		words = slices.AppendSeq(words, strings.SplitSeq(arg, ";"))
	}
	return words
}

func (p *project) substitute(arg string) string {
	if !strings.Contains(arg, "${") {
		return arg
	}
	room := maxValue
	return variable.ReplaceAllStringFunc(arg, func(use string) string {
		value, ok := p.variables[use[2:len(use)-1]]
		room -= len(value)
		if !ok || room < 0 {
			return unknown
		}
		return value
	})
}

// known drops keywords, and the words that depend on what is not known.
func known(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return word == "" || strings.Contains(word, "$") ||
			slices.Contains([]string{"PUBLIC", "PRIVATE", "INTERFACE", "BEFORE", "AFTER"}, word)
	})
}

func (p *project) options(line string) { p.flags.read(known(splitCommand(line)), p.files, 0) }

func (p *project) addIncludes(dirs []string) {
	if !slices.Contains(dirs, "SYSTEM") {
		for _, dir := range known(dirs) {
			p.flags.includes = append(p.flags.includes, ospath.Resolve(p.flags.dir, dir))
		}
	}
}

func (p *project) addDefines(defines []string) {
	for _, define := range known(defines) {
		p.flags.defines = append(p.flags.defines, strings.TrimPrefix(define, "-D"))
	}
}

// addArchitectures takes the architectures with which words start.
func (p *project) addArchitectures(words []string) {
	for _, word := range words {
		m := architecture.FindStringSubmatch(word)
		if m == nil {
			return
		}
		number, _ := strconv.Atoi(m[1])
		p.flags.architectures = append(p.flags.architectures, number)
	}
}

func (p *project) isSource(file string) bool { return ospath.Resolve(p.flags.dir, file) == p.source }
