package lsp_test

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

const publishMethod = "textDocument/publishDiagnostics"

// The client capabilities that tests choose from.
const (
	literals = `"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "source"]}}}`

	bare = `{"textDocument": {` + literals + `}}`
	rich = `{
		"general": {"positionEncodings": ["utf-16"]},
		"workspace": {
			"workspaceEdit": {"documentChanges": true, "resourceOperations": ["create"]},
			"didChangeWatchedFiles": {"dynamicRegistration": true, "relativePatternSupport": true}
		},
		"textDocument": {
			` + literals + `,
			"hover": {"contentFormat": ["markdown", "plaintext"]},
			"publishDiagnostics": {
				"relatedInformation": true, "codeDescriptionSupport": true, "tagSupport": {"valueSet": [1, 2]}
			}
		},
		"experimental": {"warplint": {"status": true, "copyCommand": true}}
	}`
	pulling = `{"workspace": {"configuration": true, "didChangeConfiguration": {"dynamicRegistration": true}}}`
	inBytes = `{"general": {"positionEncodings": ["utf-8", "utf-16"]}, "textDocument": {` + literals + `}}`
)

// The texts that tests check, each with one finding.
const (
	removedName = "cudaThreadSynchronize"
	removedCall = "int wait() {\n  return " + removedName + "();\n}\n"
	wrongCopy   = `int upload(float *h) {
  float *d;
  if (cudaMalloc(&d, 4)) return 1;
  int failed = cudaMemcpy(d, h, 4, cudaMemcpyDeviceToHost);
  return cudaFree(d) || failed;
}
`
	failedProfile = "==1== NVPROF is profiling process 1, command: ./app 8\n======== Error: unified memory " +
		"profiling failed.\n"
)

type (
	position struct {
		Line      int `json:"line"`
		Character int `json:"character"`
	}
	span struct {
		Start position `json:"start"`
		End   position `json:"end"`
	}
	diagnostic struct {
		Range                 span
		Severity              int
		Code, Source, Message string
		Tags                  []int
		CodeDescription       *struct{ Href string }
		RelatedInformation    []struct {
			Location struct {
				URI   string
				Range span
			}
			Message string
		}
	}
	publication struct {
		URI         string
		Version     *int
		Diagnostics []diagnostic
	}
	status struct {
		Kind, Toolkit, Config   string
		Version, Findings       int
		Functions               int
		ToolkitAssumed          bool
		MissingIncludes, Limits []string
	}
)

// An editor is a client with a workspace and buffers.
type editor struct {
	*client

	root     string
	inBytes  bool
	texts    map[string]string // by URI
	versions map[string]int
}

// newEditor initializes a server for a new folder, or for some folders within it.
func newEditor(c *client, capabilities string, options object, folders ...string) *editor {
	e := &editor{client: c, root: c.t.TempDir()}
	e.initialize(capabilities, options, folders...)
	return e
}

func (e *editor) initialize(capabilities string, options object, folders ...string) {
	e.texts, e.versions = map[string]string{}, map[string]int{}
	params := object{
		"capabilities": json.RawMessage(capabilities), "initializationOptions": options, "rootUri": e.uri("."),
	}
	if len(folders) > 0 {
		params["workspaceFolders"] = e.folders(folders...)
	}
	result := decode[struct {
		Capabilities struct{ PositionEncoding string }
	}](e.t, e.call("initialize", params))
	e.inBytes = result.Capabilities.PositionEncoding == "utf-8"
	e.notify("initialized", object{})
}

func start(t *testing.T, capabilities string) *editor {
	t.Parallel()
	return newEditor(launch(t), capabilities, nil)
}

func (e *editor) folders(names ...string) []object {
	folders := []object{}
	for _, name := range names {
		folders = append(folders, object{"uri": e.uri(name), "name": name})
	}
	return folders
}

func (e *editor) path(name string) string { return filepath.Join(e.root, name) }

func (e *editor) uri(name string) string {
	if strings.HasPrefix(name, "untitled:") {
		return name
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(e.path(name)), "/")}).String()
}

// save writes a file behind the server's back.
func (e *editor) save(name, text string) {
	err := os.MkdirAll(filepath.Dir(e.path(name)), 0o755)
	if err != nil {
		e.t.Fatal(err)
	}
	err = os.WriteFile(e.path(name), []byte(text), 0o644)
	if err != nil {
		e.t.Fatal(err)
	}
}

// The kinds of file event.
const (
	created = iota + 1
	changed
	deleted
)

func (e *editor) announce(name string, kind int) {
	e.notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": e.uri(name), "type": kind}}})
}

func (e *editor) open(name, text string) (uri string) {
	uri = e.uri(name)
	e.texts[uri], e.versions[uri] = text, 1
	e.notify("textDocument/didOpen",
		object{"textDocument": object{"uri": uri, "languageId": "plaintext", "version": 1, "text": text}})
	return uri
}

func (e *editor) close(uri string) {
	e.notify("textDocument/didClose", object{"textDocument": object{"uri": uri}})
}

func (e *editor) change(uri string, changes ...object) {
	e.versions[uri]++
	e.notify("textDocument/didChange",
		object{"textDocument": object{"uri": uri, "version": e.versions[uri]}, "contentChanges": changes})
}

func (e *editor) set(uri, text string) {
	e.texts[uri] = text
	e.change(uri, object{"text": text})
}

// splice edits a buffer, and returns the change that says so.
func (e *editor) splice(uri string, start, end int, with string) object {
	text := e.texts[uri]
	e.texts[uri] = text[:start] + with + text[end:]
	return object{"range": span{e.position(text, start), e.position(text, end)}, "text": with}
}

func (e *editor) position(text string, offset int) position {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
	p := position{strings.Count(text[:offset], "\n"), len(line)}
	if !e.inBytes {
		p.Character = len(utf16.Encode([]rune(line)))
	}
	return p
}

func (e *editor) offset(text string, p position) int {
	e.t.Helper()
	for offset := range text + " " {
		if e.position(text, offset) == p {
			return offset
		}
	}
	e.t.Fatalf("%v is not in %q", p, text)
	return 0
}

// find returns the place of word in a buffer.
func (e *editor) find(uri, word string) span {
	e.t.Helper()
	i := strings.Index(e.texts[uri], word)
	if i < 0 {
		e.t.Fatalf("%q is not in %q", word, e.texts[uri])
	}
	return span{e.position(e.texts[uri], i), e.position(e.texts[uri], i+len(word))}
}

func (e *editor) hoverParams(uri, word string) object {
	return object{"textDocument": object{"uri": uri}, "position": e.find(uri, word).Start}
}

// published returns the next diagnostics for uri.
func (e *editor) published(uri string) publication {
	e.t.Helper()
	return decode[publication](e.t, e.take("diagnostics for "+uri, publishes(uri)).Params)
}

func publishes(uri string) func(message) bool {
	return func(m message) bool {
		var p struct{ URI string }
		return m.Method == publishMethod && json.Unmarshal(m.Params, &p) == nil && p.URI == uri
	}
}

// settled returns the diagnostics that hold once the server has caught up. It
// relies on a hover being answered only after its analysis has been published.
func (e *editor) settled(uri string) []diagnostic {
	e.t.Helper()
	e.call("textDocument/hover", e.hoverParams(uri, ""))
	last := e.published(uri)
	for {
		m, ok := e.poll(publishes(uri))
		if !ok {
			break
		}
		next := decode[publication](e.t, m.Params)
		if last.Version != nil && next.Version != nil && *next.Version < *last.Version {
			e.t.Errorf("version %d was published after %d", *next.Version, *last.Version)
		}
		last = next
	}
	if last.Version == nil || *last.Version != e.versions[uri] || last.Diagnostics == nil {
		e.t.Fatalf("the last publication is %+v, want a list for version %d", last, e.versions[uri])
	}
	return last.Diagnostics
}

// wantCodes checks the settled diagnostics of uri, and returns them.
func (e *editor) wantCodes(uri string, want ...string) []diagnostic {
	e.t.Helper()
	diagnostics := e.settled(uri)
	if !slices.EqualFunc(diagnostics, want, func(d diagnostic, code string) bool { return d.Code == code }) {
		e.t.Fatalf("diagnostics = %+v, want %q, in:\n%s", diagnostics, want, e.texts[uri])
	}
	return diagnostics
}

// status returns the next status of uri.
func (e *editor) status(uri string) status {
	e.t.Helper()
	return decode[status](e.t, e.expect("warplint/status", `"`+uri+`"`).Params)
}
