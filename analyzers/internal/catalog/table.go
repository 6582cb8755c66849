package catalog

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed functions.txt
	functionRows string
	//go:embed plain.txt
	plainNames string

	builtIn = sync.OnceValue(loadFunctions)
)

// A Table knows functions by name: the built-in ones, and a project's own.
type Table struct {
	own map[string]*Function
}

// NewTable returns a table with a project's rows added. It leaves out those
// that ParseRow rejects.
func NewTable(rows []string) Table {
	t := Table{own: map[string]*Function{}}
	for _, row := range rows {
		functions, _ := ParseRow(row)
		for _, f := range functions {
			t.own[f.Name] = f
		}
	}
	return t
}

// Function returns the function with the given name, or nil.
func (t Table) Function(name string) *Function {
	if f := t.own[name]; f != nil {
		return f
	}
	return builtIn()[name]
}

// IsOwn reports whether the project declared a function of that name.
func (t Table) IsOwn(name string) bool { return t.own[name] != nil }

// Own returns the project's own functions, ordered by name.
func (t Table) Own() []*Function { return sorted(t.own) }

// Functions returns the built-in functions, ordered by name.
func Functions() []*Function { return sorted(builtIn()) }

func sorted(functions map[string]*Function) []*Function {
	return slices.SortedFunc(maps.Values(functions), func(a, b *Function) int {
		return strings.Compare(a.Name, b.Name)
	})
}

func loadFunctions() map[string]*Function {
	table := map[string]*Function{}
	for line := range strings.Lines(plainNames) {
		if !strings.HasPrefix(line, "#") {
			for name := range strings.FieldsSeq(line) {
				table[name] = &Function{Name: name, Library: LibraryOf(name), Traits: MayWait}
			}
		}
	}
	var row []*Function
	for line := range strings.Lines(functionRows) {
		text := strings.TrimSpace(line)
		if text == "" || text[0] == '#' {
			continue
		}
		if line[0] == '\t' {
			annotate(row, text)
			continue
		}
		var err error
		row, err = ParseRow(text)
		if err != nil {
			panic(fmt.Sprintf("functions.txt: %s: %v", text, err))
		}
		for _, f := range row {
			table[f.Name] = f
		}
	}
	setRequired(table)
	return table
}

func annotate(row []*Function, line string) {
	for _, f := range row {
		names, ok := strings.CutPrefix(line, "errors ")
		if ok {
			f.setErrors(strings.Fields(names))
		} else {
			f.Note = strings.TrimSpace(f.Note + " " + line)
		}
	}
}

// setErrors gives f the named errors, as its own API spells them. The driver's names apply only to its functions.
func (f *Function) setErrors(names []string) {
	if f.Library != Driver() {
		if !strings.HasPrefix(names[0], "CUDA_ERROR_") {
			f.Errors = names
		}
		return
	}
	f.Errors = nil
	for _, name := range names {
		f.Errors = append(f.Errors, ErrorByName(name).DriverName)
	}
}

// ParseRow reads one row of the table: names, their parameters' roles in
// parentheses, and traits, as in "poolAlloc(new:device, bytes) status".
func ParseRow(row string) ([]*Function, error) {
	names, rest, opened := strings.Cut(row, "(")
	params, traits, closed := strings.Cut(rest, ")")
	if !opened || !closed || strings.TrimSpace(names) == "" {
		return nil,
			errors.New(`write a name, its parameters in parentheses, and any traits, like "poolAlloc(new:device, ` +
				`bytes)"`)
	}
	var f Function
	for word := range strings.FieldsSeq(strings.ReplaceAll(params, ",", " ")) {
		p, err := parseParam(word)
		if err != nil {
			return nil, err
		}
		f.Params = append(f.Params, p)
	}
	returnsStatus := true
	for word := range strings.FieldsSeq(traits) {
		key, isResult := strings.CutPrefix(word, "returns:")
		switch trait, known := traitWords[word]; {
		case known:
			f.Traits |= trait
		case word == "status":
			f.Library = Runtime()
		case word == "unit:2" || word == "unit:4":
			f.Unit = int(word[len(word)-1] - '0')
		case word == "no-status":
			returnsStatus = false
		case isResult && ResourceNamed(key) != nil:
			f.Returns = ResourceNamed(key)
		default:
			return nil, &WordError{
				"trait", word, append(slices.Sorted(maps.Keys(traitWords)), "status", "no-status", "returns:device"),
			}
		}
	}
	var functions []*Function
	for name := range strings.FieldsSeq(names) {
		for _, spelling := range spellings(name) {
			g := f
			g.Name = spelling
			if g.Library == nil && returnsStatus {
				g.Library = LibraryOf(spelling)
			}
			functions = append(functions, &g)
		}
	}
	return functions, nil
}

// spellings expands the "?" of a BLAS name into its precisions.
func spellings(name string) []string {
	before, after, ok := strings.Cut(name, "?")
	if !ok {
		return []string{name}
	}
	return []string{before + "S" + after, before + "D" + after, before + "C" + after, before + "Z" + after}
}

func parseParam(word string) (Param, error) {
	name, detail, _ := strings.Cut(word, ":")
	role, ok := roleWords[name]
	if !ok {
		return Param{}, &WordError{"parameter role", name, slices.Sorted(maps.Keys(roleWords))}
	}
	p := Param{Role: role}
	if role == New || role == Free {
		p.Resource = ResourceNamed(detail)
		if p.Resource == nil {
			var keys []string
			for i := range resources {
				keys = append(keys, resources[i].Key)
			}
			return p, &WordError{"resource", detail, keys}
		}
	} else {
		p.Space, ok = spaceWords[detail]
		if !ok {
			return p, &WordError{"memory space", detail, []string{"device", "host", "symbol"}}
		}
	}
	return p, nil
}

// A WordError reports a word that has no meaning in a row.
type WordError struct {
	What, Word string
	Valid      []string
}

func (e *WordError) Error() string {
	return fmt.Sprintf("%q is no %s; use one of %s", e.Word, e.What, strings.Join(e.Valid, ", "))
}

var (
	roleWords = map[string]Role{
		"_": In, "out": Unlisted, "keep": Keep, "lent": Lent, "scalar": Scalar, "new": New, "free": Free, "dst": Dst,
		"src": Src, "bytes": Bytes,
		"count": Count, "kind": Kind, "fill": Fill, "pitch": Pitch, "width": Width, "height": Height,
		"stream": Stream, "event": Event, "flags": Flags, "pin": Pin, "alias": Alias, "gl-buffer": GLBuffer,
		"graphics-object": GraphicsObject, "graphics": Graphics, "graphics-list": GraphicsList, "mapped": Mapped,
		"kernel": Kernel, "grid": Grid, "block": Block, "shared": Shared, "kernel-args": KernelArgs,
		"launch-config": LaunchConfig, "kernel-node": KernelNode, "copy-params": CopyParams, "address": Address,
		"array": Array,
	}
	spaceWords = map[string]Space{"": AnySpace, "host": Host, "device": Device, "symbol": Symbol}
	traitWords = map[string]Traits{
		"async": Async, "waits": Waits, "may-wait": MayWait, "records": Records, "links": Links,
		"last-error": LastError, "optional": Optional, "no-capture": NoCapture, "begins-capture": BeginsCapture,
		"ends-capture": EndsCapture, "maps": Maps, "unmaps": Unmaps, "resets": Resets,
		"selects-device": SelectsDevice, "no-return": NoReturn, "checks": Checks, "asserts": Asserts,
		"barrier": Barrier, "clock": Clock, "input": Input, "binds-stream": BindsStream, "on-handle": OnHandle,
	}
)
