package catalog

import (
	_ "embed"
	"strings"
	"sync"
)

// A Dispatch is a macro that runs a lambda with a name bound to one of several types or constants.
type Dispatch struct {
	// Binds is the name of the type. If it is empty, the macro binds its second argument to the truth of its first.
	Binds string
	// Types holds the names of types in C++. The macro's arguments may add to them.
	Types []string
	// Tests is true if the first argument is a condition that chooses between two Types.
	Tests bool
}

type dispatchTable struct {
	named    map[string][]string
	macros   map[string]*Dispatch
	wrappers map[string]bool
	switches map[string]bool
}

var (
	//go:embed dispatch.txt
	dispatchRows string

	dispatches = sync.OnceValue(loadDispatches)
)

// DispatchMacro returns the macro with the given name, or nil.
func DispatchMacro(name string) *Dispatch {
	name = strings.Replace(name, "_CASE_", "_", 1)
	macro := dispatches().macros[name]
	if macro != nil {
		return macro
	}
	return dispatches().macros[strings.TrimSuffix(strings.TrimRight(name, "0123456789"), "_AND")]
}

// JoinsDispatches reports whether a macro runs one of the cases of the dispatch macros among its arguments.
func JoinsDispatches(name string) bool { return dispatches().switches[name] }

// IsDispatchWrapper reports whether a macro among the arguments of a dispatch macro stands for its own argument.
func IsDispatchWrapper(name string) bool { return dispatches().wrappers[name] }

// DispatchedTypes returns the names of the types that an argument such as kHalf or AT_ALL_TYPES adds.
func DispatchedTypes(argument string) []string { return dispatches().named[argument] }

func loadDispatches() *dispatchTable {
	t := &dispatchTable{
		named: map[string][]string{}, macros: map[string]*Dispatch{},
		wrappers: map[string]bool{}, switches: map[string]bool{},
	}
	for head, tail := range rows(dispatchRows) {
		t.add(head[0], head[1:], tail)
	}
	return t
}

func (t *dispatchTable) add(kind string, names, values []string) {
	if kind == "type" {
		for _, spelling := range values {
			t.named[spelling] = names
		}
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
		case "cases":
			t.switches[name] = true
		case "wrapper":
			t.wrappers[name] = true
		default:
			panic("dispatch.txt: no kind of row is called " + kind)
		}
	}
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
