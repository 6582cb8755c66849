package cli_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/warplint/warplint/internal/sketch"
	"github.com/warplint/warplint/server/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"warplint": func() { os.Exit(cli.Main("1.2.3")) }})
}

// TestScripts runs the scripts in testdata, with these commands of its own:
//
//	exits CODE ARG...   runs warplint, and checks its exit code
//	unescape FILE...    resolves Go's escapes, such as \r and \x00, in a file
//	field PATH          prints a value of the JSON in stdout, such as findings.0.rule
//	repeat N A OUT B    writes N copies of the file A, and then the file B, to OUT
//	gzip FILE OUT       writes FILE to OUT, compressed
//	gunzip FILE OUT     writes FILE to OUT, unpacked
//	cut N FILE OUT      writes the first N bytes of FILE to OUT
//	sketch FILE OUT...  writes the traces of the ranks that FILE sketches
//	utf8                checks that stdout is valid UTF-8
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			shared, err := filepath.Abs("../../../testdata")
			env.Setenv("WARPLINT_CACHE", "off")
			env.Setenv("DEMO", filepath.Join(shared, "demo"))
			env.Setenv("PROFILES", filepath.Join(shared, "profiles"))
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "unescape": unescape, "field": field, "repeat": repeat, "gzip": compress,
			"gunzip": unpack, "cut": cut, "sketch": writeSketch, "utf8": validUTF8,
		},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	err := ts.Exec("warplint", args[1:]...)
	if err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("%s, want %s", got, args[0])
	}
}

func unescape(ts *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		text, err := strconv.Unquote(`"` + strings.NewReplacer("\n", "", `"`, `\"`).Replace(ts.ReadFile(name)) + `"`)
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(text), 0o600))
	}
}

func field(ts *testscript.TestScript, _ bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for step := range strings.SplitSeq(args[0], ".") {
		switch v := value.(type) {
		case map[string]any:
			value = v[step]
		case []any:
			i, err := strconv.Atoi(step)
			ts.Check(err)
			value = v[i]
		}
	}
	if value == nil {
		ts.Fatalf("there is no %s", args[0])
	}
	fmt.Fprintln(ts.Stdout(), value)
}

func repeat(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(strings.Repeat(ts.ReadFile(args[1]), n)+ts.ReadFile(args[3])),
		0o600))
}

func compress(ts *testscript.TestScript, _ bool, args []string) {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(ts.ReadFile(args[0])))
	ts.Check(err)
	ts.Check(w.Close())
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), out.Bytes(), 0o600))
}

func unpack(ts *testscript.TestScript, _ bool, args []string) {
	r, err := gzip.NewReader(strings.NewReader(ts.ReadFile(args[0])))
	ts.Check(err)
	data, err := io.ReadAll(r)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), data, 0o600))
}

func cut(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(ts.ReadFile(args[1])[:n]), 0o600))
}

func writeSketch(ts *testscript.TestScript, _ bool, args []string) {
	for i, trace := range sketch.Traces(ts.ReadFile(args[0])) {
		ts.Check(os.WriteFile(ts.MkAbs(args[1+i]), []byte(trace), 0o600))
	}
}

func validUTF8(ts *testscript.TestScript, _ bool, _ []string) {
	if !utf8.ValidString(ts.ReadFile("stdout")) {
		ts.Fatalf("stdout is not valid UTF-8")
	}
}
