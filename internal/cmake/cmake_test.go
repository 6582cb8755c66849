package cmake_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/warplint/warplint/internal/cmake"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		`SET(a "b c" d\ e "")`:            `set["a" "b c" "d e" ""]`,
		`set(a -DN="b c")`:                `set["a" "-DN=\"b c\""]`,
		"set(a # b)\r c)":                 `set["a" "c"]`,
		"set([=[a]]\n]=] #[[b)\n]] c)":    `set["a]]\n" "c"]`,
		"if((a OR b) AND c)\nendif()":     `if["a" "OR" "b" "AND" "c"]endif[]`,
		"set(a)\nset(unfinished \"string": `set["a"]`,
	} {
		var got strings.Builder
		for _, command := range cmake.Parse(text).Commands {
			var args []string
			for _, arg := range command.Args {
				args = append(args, arg.Text)
			}
			fmt.Fprintf(&got, "%s%q", command.Name, args)
		}
		if got.String() != want {
			t.Errorf("Parse(%q) = %s, want %s", text, got.String(), want)
		}
	}
}
