package cmdline

import (
	"slices"
	"strings"
)

// A Call is the part of a command that runs one program.
type Call struct {
	*Command
	// Wrappers holds the words of each program that runs the next, outermost first.
	Wrappers [][]Word
	Program  Word
	Args     []Word
}

// A wrapper is a program that runs the rest of its command line.
type wrapper struct {
	// valued lists the options whose value is the next word.
	valued []string
	// operands counts the words between the options and the command.
	operands int
	// assigns is true if NAME=value may come before the command.
	assigns bool
	// open is true if the options are too many to list, and differ between sites.
	// Each is then assumed to take a value, unless a program's name follows it.
	open bool
}

var wrappers = map[string]wrapper{
	"sudo": {assigns: true, valued: strings.Fields(
		"-C -D -g -h -p -R -r -T -t -U -u --chdir --chroot --close-from --command-timeout --group --host --prompt " +
			"--role --type --user")},
	"env":      {assigns: true, valued: strings.Fields("-C -u --chdir --unset")},
	"time":     {valued: strings.Fields("-f -o --format --output")},
	"timeout":  {operands: 1, valued: strings.Fields("-k -s --kill-after --signal")},
	"nice":     {valued: strings.Fields("-n --adjustment")},
	"stdbuf":   {valued: strings.Fields("-e -i -o")},
	"exec":     {valued: strings.Fields("-a")},
	"taskset":  {operands: 1},
	"nohup":    {},
	"optirun":  {},
	"numactl":  {open: true},
	"mpirun":   {open: true},
	"mpiexec":  {open: true},
	"srun":     {open: true},
	"jsrun":    {open: true},
	"aprun":    {open: true},
	"xvfb-run": {open: true},
}

// Find returns the call of the named program, which the command runs itself or
// through wrappers such as sudo, env and mpirun.
func (c *Command) Find(program string) (Call, bool) {
	call := c.unwrap(program)
	return call, call.Program.Program() == program
}

// Innermost returns the call of the first program that is no wrapper. Its
// Program is the zero Word if there is none.
func (c *Command) Innermost() Call { return c.unwrap("") }

// Assignments returns the command's own assignments, and those of its wrappers.
func (c *Command) Assignments() []Assignment {
	all := slices.Clip(c.Env)
	for _, words := range c.Innermost().Wrappers {
		for _, w := range words[1:] {
			a, ok := w.Assignment()
			if ok && wrappers[words[0].Program()].assigns {
				all = append(all, a)
			}
		}
	}
	return all
}

func (c *Command) unwrap(sought string) Call {
	call := Call{Command: c}
	for words := c.Words; len(words) > 0; {
		w, ok := wrappers[words[0].Program()]
		if !ok {
			call.Program, call.Args = words[0], words[1:]
			break
		}
		n := w.length(words, sought)
		call.Wrappers, words = append(call.Wrappers, words[:n]), words[n:]
	}
	return call
}

// length counts the words that belong to the wrapper itself, its name included.
func (w wrapper) length(words []Word, sought string) int {
	for i := 1; i < len(words); i++ {
		text := words[i].Text
		_, assignment := words[i].Assignment()
		switch {
		case text == "--":
			return min(i+1+w.operands, len(words))
		case w.open && (text == "-mca" || text == "--mca" || text == "-env" || text == "-genv"):
			i += 2
		case strings.HasPrefix(text, "-"):
			guessed := w.open && !strings.Contains(text, "=") && i+1 < len(words) && mayBeValue(words[i+1], sought)
			if guessed || slices.Contains(w.valued, text) {
				i++
			}
		case w.assigns && assignment, w.open && words[i].Opaque && words[i].Program() == "":
		default:
			return min(i+w.operands, len(words))
		}
	}
	return len(words)
}

func mayBeValue(w Word, sought string) bool {
	_, wraps := wrappers[w.Program()]
	runs := wraps || sought != "" && w.Program() == sought || strings.HasPrefix(w.Text, "./")
	return !runs && !strings.HasPrefix(w.Text, "-")
}
