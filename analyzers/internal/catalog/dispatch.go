package catalog

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
)

// A Dispatch is a macro that runs a lambda with a name bound to one of several types or constants.
type Dispatch struct {
	// Binds is the name of the type. If it is empty, the macro binds its second argument to the truth of its first.
	Binds string
	// Types holds the names of ScalarTypes. The macro's arguments may add to them.
	Types []string
	// Tests is true if the first argument is a condition that chooses between two Types.
	Tests bool
}

// A ScalarType is a type that a dispatch macro can bind.
type ScalarType struct {
	// Name and Aliases spell it in C++.
	Name    string
	Aliases []string
	Size    int
	// Part is the type of a complex number's parts, or empty.
	Part string
}

type dispatchTable struct {
	scalars  []ScalarType
	named    map[string][]string
	macros   map[string]*Dispatch
	wrappers map[string]bool
}

var (
	//go:embed dispatch.txt
	dispatchRows string

	dispatches = sync.OnceValue(loadDispatches)
)

// DispatchMacro returns the macro with the given name, or nil.
func DispatchMacro(name string) *Dispatch {
	if macro := dispatches().macros[name]; macro != nil {
		return macro
	}
	return dispatches().macros[strings.TrimSuffix(strings.TrimRight(name, "0123456789"), "_AND")]
}

// IsDispatchWrapper reports whether a macro among the arguments of a dispatch macro stands for its own argument.
func IsDispatchWrapper(name string) bool { return dispatches().wrappers[name] }

// DispatchedTypes returns the names of the types that an argument such as kHalf or AT_ALL_TYPES adds.
func DispatchedTypes(argument string) []string { return dispatches().named[argument] }

// ScalarTypes lists the types that dispatch macros bind.
func ScalarTypes() []ScalarType { return dispatches().scalars }

func loadDispatches() *dispatchTable {
	t := &dispatchTable{named: map[string][]string{}, macros: map[string]*Dispatch{}, wrappers: map[string]bool{}}
	for line := range strings.Lines(dispatchRows) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		head, tail, _ := strings.Cut(line+" ", ": ")
		words := strings.Fields(head)
		t.add(words[0], words[1:], strings.Fields(tail))
	}
	return t
}

func (t *dispatchTable) add(kind string, names, values []string) {
	if kind == "type" {
		t.addScalar(names, values)
		return
	}
	for _, name := range names {
		switch kind {
		case "set":
			t.named[name] = t.expand(values)
		case "macro", "choice":
			t.macros[name] = &Dispatch{Binds: values[0], Types: t.expand(values[1:]), Tests: kind == "choice"}
		case "switch":
			t.macros[name] = &Dispatch{}
		case "wrapper":
			t.wrappers[name] = true
		default:
			panic("dispatch.txt: no kind of row is called " + kind)
		}
	}
}

func (t *dispatchTable) addScalar(head, spellings []string) {
	size, err := strconv.Atoi(head[1])
	if err != nil {
		panic("dispatch.txt: " + err.Error())
	}
	s := ScalarType{Name: head[0], Size: size, Part: strings.Join(head[2:], " ")}
	for _, spelling := range spellings {
		if strings.Contains(spelling, "::") {
			s.Aliases = append(s.Aliases, spelling)
		} else {
			t.named[spelling] = []string{s.Name}
		}
	}
	t.scalars = append(t.scalars, s)
}

func (t *dispatchTable) expand(spellings []string) (types []string) {
	for _, spelling := range spellings {
		if t.named[spelling] == nil {
			panic("dispatch.txt: no type or set is called " + spelling)
		}
		types = append(types, t.named[spelling]...)
	}
	return types
}

// IsSteady reports whether a function or a method gives the same result for the same operands, and changes nothing.
func IsSteady(name string) bool {
	return name == "min" || name == "max" || name == "size" || name == "num_threads"
}
