package catalog

import (
	_ "embed"
	"strconv"
	"strings"
)

//go:embed arguments.txt
var argumentCounts string

// setRequired gives each function of table the count that stands before its name in arguments.txt.
func setRequired(table map[string]*Function) {
	count := 0
	for line := range strings.Lines(argumentCounts) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		for word := range strings.FieldsSeq(line) {
			n, err := strconv.Atoi(word)
			if err == nil {
				count = n
			} else if f := table[word]; f != nil {
				f.Required = count
			} else {
				panic("arguments.txt: " + word + " has no row")
			}
		}
	}
}
