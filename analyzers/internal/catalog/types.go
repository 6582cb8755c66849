package catalog

import (
	_ "embed"
	"iter"
	"strconv"
	"strings"
)

//go:embed types.txt
var typeRows string

// A NumericType is a number or a vector that a library declares.
type NumericType struct {
	// Name may have a namespace.
	Name string
	// Size, Unsigned and Floating describe a number.
	Size               int
	Unsigned, Floating bool
	// Of names the type of a vector's lanes or, if Lanes is 0, the type that this is an alias of.
	Of    string
	Lanes int
}

// NumericTypes lists the libraries' types, each after the one that it is made of.
func NumericTypes() (types []NumericType) {
	for head, names := range rows(typeRows) {
		for _, name := range names {
			switch kind := head[0]; kind {
			case "signed", "unsigned", "floating":
				types = append(types, NumericType{
					Name: name, Size: count(head[1]), Unsigned: kind == "unsigned", Floating: kind == "floating",
				})
			case "vector":
				types = append(types, NumericType{Name: name, Lanes: count(head[1]), Of: head[2]})
			case "vectors":
				for lanes := 1; lanes <= 4; lanes++ {
					lane := strings.Join(head[1:], " ")
					types = append(types, NumericType{Name: name + strconv.Itoa(lanes), Lanes: lanes, Of: lane})
				}
			case "alias":
				types = append(types, NumericType{Name: name, Of: head[1]})
			default:
				panic("types.txt: no kind of row is called " + kind)
			}
		}
	}
	return types
}

func count(word string) int {
	n, err := strconv.Atoi(word)
	if err != nil {
		panic("types.txt: " + err.Error())
	}
	return n
}

// rows yields the words before and after the colon of each line that is no comment.
func rows(text string) iter.Seq2[[]string, []string] {
	return func(yield func(head, tail []string) bool) {
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if line == "" || line[0] == '#' {
				continue
			}
			head, tail, _ := strings.Cut(line+" ", ": ")
			if !yield(strings.Fields(head), strings.Fields(tail)) {
				return
			}
		}
	}
}
