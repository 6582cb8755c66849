package script

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/lazy"
)

// resolve gives its value to each use of a variable that is assigned just once,
// earlier on, so that "$(NVPROF)" is known for what it is.
func (s *Script) resolve() {
	assigned := map[string]int{}
	for _, cmd := range s.Commands {
		for _, a := range cmd.Env {
			assigned[a.Name]++
		}
	}
	values := map[string]cmdline.Word{}
	substitute := func(w *cmdline.Word, splits bool) {
		value, ok := values[w.Variable]
		if ok && (value.Pipeline != nil || !splits || len(strings.Fields(value.Text)) == 1) {
			w.Text, w.Opaque, w.Pipeline = value.Text, value.Opaque, value.Pipeline
		}
	}
	for _, cmd := range s.Commands {
		for i := range cmd.Words {
			substitute(&cmd.Words[i], true)
		}
		for i := range cmd.Env {
			a := &cmd.Env[i]
			substitute(&a.Value, false)
			lasts := len(cmd.Words) == 0 || cmd.Words[0].Is("export")
			if lasts && assigned[a.Name] == 1 {
				values[a.Name] = a.Value
			}
		}
	}
}

// forget records that a variable gets a value that cannot be known.
func (s *Script) forget(name string) {
	s.add(&cmdline.Command{Env: []cmdline.Assignment{{Name: name, Value: cmdline.Word{Opaque: true}}}})
}

var reference = lazy.New(`^(?:\$\{(\w+)\}|\$\((\w+)\)|\$(\w+)|%(\w+)%)$`)

// expanding returns w as a word in which any of the signs starts an expansion.
func expanding(w cmdline.Word, signs string) cmdline.Word {
	if strings.ContainsAny(w.Text, signs) {
		w.Opaque = true
		m := reference.FindStringSubmatch(w.Text)
		if m != nil {
			w.Variable = strings.Join(m[1:], "")
		}
	}
	return w
}
