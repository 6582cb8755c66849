// Package nvccflag reads a command line of nvcc, or of a compiler that takes its place in a build, into options.
// It knows how each option is spelt, and whether it takes a value.
package nvccflag

import (
	"iter"
	"slices"
	"strings"
)

// A Name stands for all the spellings of one option. It is nvcc's short spelling.
type Name string

// The options that take a value.
const (
	Architecture  Name = "-arch"
	Code          Name = "-code"
	DefaultStream Name = "-default-stream"
	Define        Name = "-D"
	DeviceOpt     Name = "-dopt"
	GenerateCode  Name = "-gencode"
	Include       Name = "-I"
	OptionsFile   Name = "-optf"
	Output        Name = "-o"
	SystemInclude Name = "-isystem"
	Undefine      Name = "-U"
)

// The options that take none.
const (
	Compile       Name = "-c"
	Cubin         Name = "-cubin"
	DeviceCompile Name = "-dc"
	DeviceDebug   Name = "-G"
	LineInfo      Name = "-lineinfo"
	PTX           Name = "-ptx"
	Version       Name = "-V"
)

var (
	valued = bySpelling(map[Name]string{
		Architecture:  "--gpu-architecture --cuda-gpu-arch --offload-arch",
		Code:          "--gpu-code",
		DefaultStream: "--default-stream",
		Define:        "--define-macro",
		DeviceOpt:     "--dopt",
		GenerateCode:  "--generate-code",
		Include:       "--include-path -iquote",
		OptionsFile:   "--options-file",
		Output:        "--output-file",
		SystemInclude: "--system-include --cuda-path",
		Undefine:      "--undefine-macro",
	})
	switches = bySpelling(map[Name]string{
		Compile:       "--compile",
		Cubin:         "--cubin",
		DeviceCompile: "--device-c",
		DeviceDebug:   "--device-debug",
		LineInfo:      "--generate-line-info",
		PTX:           "--ptx",
		Version:       "--version",
	})
)

func bySpelling(others map[Name]string) map[string]Name {
	names := map[string]Name{}
	for name, spellings := range others {
		for spelling := range strings.FieldsSeq(string(name) + " " + spellings) {
			names[spelling] = name
		}
	}
	return names
}

// An Option is one option with its value. Any other argument is an Option with no name, and itself as its value.
type Option struct {
	Name  Name
	Value string
}

// All yields each option in args, with the index of its first argument.
func All(args []string) iter.Seq2[int, Option] {
	return func(yield func(int, Option) bool) {
		for i := 0; i < len(args); {
			option, length := next(args[i:])
			if !yield(i, option) {
				return
			}
			i += length
		}
	}
}

// next returns the option that starts args, and how many of them it takes.
func next(args []string) (Option, int) {
	arg := args[0]
	spelling, value, joined := strings.Cut(arg, "=")
	switch name := valued[spelling]; {
	case switches[arg] != "":
		return Option{Name: switches[arg]}, 1
	case name != "" && joined:
		return Option{name, value}, 1
	case name != "" && len(args) > 1:
		return Option{name, args[1]}, 2
	case strings.HasPrefix(arg, "@"):
		return Option{OptionsFile, arg[1:]}, 1
	case len(arg) > 2 && slices.Contains([]Name{Define, Undefine, Include}, Name(arg[:2])):
		return Option{Name(arg[:2]), arg[2:]}, 1
	}
	return Option{Value: arg}, 1
}

// List splits an option's value at its commas. A comma is text inside double quotes, or after a backslash.
func List(value string) (items []string) {
	start, quoted := 0, false
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c == '\\' && strings.HasPrefix(value[i+1:], ","):
			value = value[:i] + value[i+1:]
		case c == '"':
			quoted = !quoted
		case c == ',' && !quoted:
			items = append(items, value[start:i])
			start = i + 1
		}
	}
	return slices.DeleteFunc(append(items, value[start:]), func(item string) bool { return item == "" })
}
