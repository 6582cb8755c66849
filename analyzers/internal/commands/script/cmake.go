package script

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/internal/cmake"
)

var (
	// cmakeKeywords end a COMMAND.
	cmakeKeywords = strings.Fields(`APPEND BYPRODUCTS CODEGEN COMMAND COMMAND_ECHO COMMAND_ERROR_IS_FATAL
		COMMAND_EXPAND_LISTS COMMENT CONFIGURATIONS DEPENDS DEPENDS_EXPLICIT_ONLY DEPFILE ECHO_ERROR_VARIABLE
		ECHO_OUTPUT_VARIABLE ENCODING ERROR_FILE ERROR_QUIET ERROR_STRIP_TRAILING_WHITESPACE ERROR_VARIABLE
		IMPLICIT_DEPENDS INPUT_FILE JOB_POOL JOB_SERVER_AWARE MAIN_DEPENDENCY NAME OUTPUT OUTPUT_FILE OUTPUT_QUIET
		OUTPUT_STRIP_TRAILING_WHITESPACE OUTPUT_VARIABLE POST_BUILD PRE_BUILD PRE_LINK RESULT_VARIABLE
		RESULTS_VARIABLE SOURCES TARGET TIMEOUT USES_TERMINAL VERBATIM WORKING_DIRECTORY`)
	// cmakeOperators are left for the shell that a build tool starts.
	cmakeOperators = strings.Fields("&& || | > >> 2> 2>&1 <")
)

func readCMake(s *Script, text sourcemap.Text) {
	s.Comments = lint.Comments{Opener: "#"}
	file := cmake.Parse(text.S)
	for _, token := range file.Tokens {
		if token.Comment && !token.Bracket {
			s.comment(text, token.Start)
		} else {
			s.verbatim(text, token.Start, token.End)
		}
	}
	reader := &cmakeReader{s}
	for _, command := range file.Commands {
		args := make([]cmdline.Word, len(command.Args))
		for i, arg := range command.Args {
			args[i] = cmakeWord(text, arg)
		}
		reader.invocation(command.Name, args)
	}
}

func cmakeWord(text sourcemap.Text, arg cmake.Token) cmdline.Word {
	w := cmdline.Word{Span: text.Span(arg.Start, arg.End), Text: arg.Text}
	if arg.Bracket {
		return w
	}
	if text.S[arg.Start] != '"' {
		w.Text = strings.ReplaceAll(w.Text, `"`, "") // the shell that runs the command removes them
	}
	w = expanding(w, "$;")
	target, ok := strings.CutPrefix(w.Text, "$<TARGET_FILE:")
	if ok {
		w.Text = "./" + strings.TrimSuffix(target, ">")
	}
	return w
}

// A cmakeReader adds the programs that CMake's commands run, and the variables that they set, to a script.
type cmakeReader struct {
	script *Script
}

func (c *cmakeReader) invocation(name string, args []cmdline.Word) {
	if len(args) == 0 {
		return
	}
	switch name {
	case "add_custom_command", "execute_process":
		c.commands(args, false)
	case "add_custom_target":
		c.commands(slices.DeleteFunc(args[1:], func(w cmdline.Word) bool { return w.Is("ALL") }), true)
	case "add_test":
		c.commands(args[1:], !args[0].Is("NAME"))
	case "set":
		c.set(args)
	case "set_target_properties", "set_property":
		i := slices.IndexFunc(args, func(w cmdline.Word) bool {
			return w.Is("CUDA_ARCHITECTURES")
		})
		if i >= 0 && name == "set_property" {
			c.set(args[i:])
		} else if i >= 0 {
			c.set(args[i:min(i+2, len(args))])
		}
	case "find_program":
		c.findProgram(args)
	case "foreach", "option":
		c.script.forget(args[0].Text)
	case "list", "string":
		if len(args) > 2 && args[0].Is("APPEND") {
			value := cmdline.Word{Span: cmdline.SpanOf(args[2:]...), Opaque: true}
			c.script.add(&cmdline.Command{
				Dialect: cmdline.Direct,
				Env:     []cmdline.Assignment{{Span: value.Span, Name: args[1].Text, Value: value, Appends: true}},
			})
		} else if len(args) > 1 {
			c.script.forget(args[1].Text)
		}
	}
}

// commands reads each COMMAND among args. If open is set, one starts at once.
func (c *cmakeReader) commands(args []cmdline.Word, open bool) {
	var words []cmdline.Word
	for _, w := range append(slices.Clip(args), cmdline.Word{Text: "COMMAND"}) {
		if !slices.Contains(cmakeKeywords, w.Text) && !slices.Contains(cmakeOperators, w.Text) {
			if open && !w.Is("ARGS") {
				words = append(words, w)
			}
			continue
		}
		if len(words) > 2 && words[1].Is("-E") && words[2].Is("env") {
			words = words[2:]
		}
		c.script.add(&cmdline.Command{Dialect: cmdline.Direct, Words: words})
		words, open = nil, slices.Contains([]string{"COMMAND", "&&", "||", "|"}, w.Text)
	}
}

func (c *cmakeReader) set(args []cmdline.Word) {
	name, exported := strings.CutPrefix(args[0].Text, "ENV{")
	i := slices.IndexFunc(args[1:], func(w cmdline.Word) bool {
		return w.Is("CACHE") || w.Is("PARENT_SCOPE")
	})
	if i >= 0 {
		args = args[:1+i]
	}
	name = strings.TrimSuffix(name, "}")
	if len(args) < 2 {
		c.script.forget(name)
		return
	}
	a := cmdline.Assignment{Span: cmdline.SpanOf(args...), Name: name, Value: args[1], Exported: exported}
	if len(args) > 2 {
		a.Value = cmdline.Word{
			Span: cmdline.SpanOf(args[1:]...), Text: strings.Join(cmdline.Texts(args[1:]), ";"), Opaque: true,
		}
	}
	c.script.add(&cmdline.Command{Dialect: cmdline.Direct, Env: []cmdline.Assignment{a}})
}

// findProgram reads a search for one name, whose result is that program in some folder.
func (c *cmakeReader) findProgram(args []cmdline.Word) {
	names := slices.DeleteFunc(args[1:], func(w cmdline.Word) bool { return w.Is("NAMES") })
	if len(names) == 0 || len(names) > 1 && names[1].Text != strings.ToUpper(names[1].Text) {
		c.script.forget(args[0].Text)
		return
	}
	names[0].Text = "/" + names[0].Text
	c.set([]cmdline.Word{args[0], names[0]})
}
