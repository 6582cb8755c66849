package catalog

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
)

// An ErrorCode is one value of cudaError_t or CUresult. Callers must not change it.
type ErrorCode struct {
	// Name is the runtime API's, such as "cudaErrorMemoryAllocation". If the runtime has none, it is DriverName.
	Name string
	// DriverName is the driver API's for the same number, such as
	// "CUDA_ERROR_OUT_OF_MEMORY". It is empty if the driver has none.
	DriverName string
	// Number is the value since CUDA 10.1, which renumbered the runtime's errors.
	Number int
	// OldNumber is the runtime's value up to CUDA 10.0, or -1 if it had none.
	OldNumber int
	// Messages holds what cudaGetErrorString returns: today's wording, then older ones.
	// It is empty if the runtime lacks the error.
	Messages []string
	// Sticky is true if the process can do no more CUDA work after this error.
	Sticky bool
	// Meaning is a sentence or two of Markdown.
	Meaning string
	// Causes and Remedy are Markdown too. Rare errors have neither.
	Causes, Remedy string
}

// Errors returns every error code, cudaSuccess included, ordered by number.
func Errors() []*ErrorCode { return errorCodes().all }

// ErrorByName returns the error that has this name in either API, in any case, or nil.
func ErrorByName(name string) *ErrorCode { return errorCodes().byName[strings.ToLower(name)] }

// ErrorByNumber returns the error that has this number since CUDA 10.1, or nil.
func ErrorByNumber(number int) *ErrorCode { return errorCodes().byNumber[number] }

// ErrorByOldNumber returns the error that had this number in the runtime up to CUDA 10.0, or nil.
func ErrorByOldNumber(number int) *ErrorCode { return errorCodes().byOldNumber[number] }

// ErrorByMessage returns the error with this text from cudaGetErrorString, or
// nil. Case and a final full stop do not count. Of two errors that share a
// text, it returns the one with the lower number.
func ErrorByMessage(message string) *ErrorCode { return errorCodes().byMessage[messageKey(message)] }

// ErrorNames lists the names of all errors, in both APIs.
func ErrorNames() []string {
	var names []string
	for _, e := range Errors() {
		names = append(names, e.names()...)
	}
	return names
}

func (e *ErrorCode) names() []string {
	if e.DriverName == "" || e.DriverName == e.Name {
		return []string{e.Name}
	}
	return []string{e.Name, e.DriverName}
}

func messageKey(message string) string { return strings.ToLower(strings.TrimSuffix(message, ".")) }

type errorIndex struct {
	all                   []*ErrorCode
	byName, byMessage     map[string]*ErrorCode
	byNumber, byOldNumber map[int]*ErrorCode
}

var (
	//go:embed errors.tsv
	errorTable string
	//go:embed errors.md
	errorAdvice string

	errorCodes = sync.OnceValue(indexErrors)
)

// indexErrors panics if the embedded data is malformed, which any test shows.
func indexErrors() *errorIndex {
	index := &errorIndex{
		byName: map[string]*ErrorCode{}, byMessage: map[string]*ErrorCode{},
		byNumber: map[int]*ErrorCode{}, byOldNumber: map[int]*ErrorCode{},
	}
	for row := range strings.Lines(errorTable) {
		if !strings.HasPrefix(row, "#") {
			index.add(parseErrorRow(strings.TrimSpace(row)))
		}
	}
	for _, section := range strings.Split(errorAdvice, "\n## ")[1:] {
		name, text, _ := strings.Cut(section, "\n")
		causes, remedy, _ := strings.Cut(text, "\nWhat to do: ")
		e := index.byName[strings.ToLower(name)]
		if e == nil {
			panic("errors.md: no error is named " + name)
		}
		e.Causes, e.Remedy = strings.TrimSpace(causes), strings.TrimSpace(remedy)
	}
	return index
}

func (x *errorIndex) add(e *ErrorCode) {
	x.all = append(x.all, e)
	x.byNumber[e.Number] = e
	if e.OldNumber >= 0 {
		x.byOldNumber[e.OldNumber] = e
	}
	for _, name := range e.names() {
		x.byName[strings.ToLower(name)] = e
	}
	for _, message := range e.Messages {
		key := messageKey(message)
		if x.byMessage[key] == nil {
			x.byMessage[key] = e
		}
	}
}

func parseErrorRow(row string) *ErrorCode {
	cells := strings.Split(row, "\t")
	if len(cells) != 7 {
		panic("errors.tsv: want 7 columns in " + row)
	}
	number := func(cell string) int {
		if cell == "-" {
			return -1
		}
		n, err := strconv.Atoi(cell)
		if err != nil {
			panic("errors.tsv: " + err.Error())
		}
		return n
	}
	e := &ErrorCode{
		Number:     number(cells[0]),
		OldNumber:  number(cells[1]),
		Name:       cells[2],
		DriverName: strings.TrimPrefix(cells[3], "-"),
		Sticky:     cells[4] == "sticky",
		Messages:   strings.Split(cells[5], " | "),
		Meaning:    cells[6],
	}
	if e.Name == "-" {
		e.Name, e.Messages = e.DriverName, nil
	}
	return e
}
