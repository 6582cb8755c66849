package lsp_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var scanSeeds = flag.Uint64("scan-seeds", 3, "how many random histories of a workspace to compare with the command")

// A panel is an editor that keeps the last diagnostics of each file, as a list of problems does.
type panel struct {
	*editor

	problems map[string][]diagnostic // by URI
}

func newPanel(e *editor) *panel {
	return &panel{editor: e, problems: map[string][]diagnostic{}}
}

func (e *editor) execute(command string) json.RawMessage {
	e.t.Helper()
	return e.call("workspace/executeCommand", object{"command": "warplint." + command})
}

// rows returns what the panel lists once the server has caught up. It leaves out hints, as VS Code does.
func (p *panel) rows() (rows []string) {
	p.execute("awaitScan")
	for {
		m, ok := p.poll(sent(publishMethod, ""))
		if !ok {
			break
		}
		published := decode[publication](p.t, m.Params)
		p.problems[published.URI] = published.Diagnostics
	}
	for uri, diagnostics := range p.problems {
		for _, d := range diagnostics {
			if d.Severity != severityHint {
				name := strings.TrimPrefix(uri, p.uri(".")+"/")
				severity := [...]string{"", "error", "warning", "info"}[d.Severity]
				line := d.Range.Start.Line + 1
				rows = append(rows, fmt.Sprintf("%s:%d %s %s: %s", name, line, severity, d.Code, d.Message))
			}
		}
	}
	return slices.Sorted(slices.Values(rows))
}

// check runs the real command in the workspace.
func (e *editor) check(args ...string) (stdout, stderr string) {
	path, _ := binary()
	var out, errs strings.Builder
	cmd := exec.Command(path, append([]string{"check", "--no-cache"}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = e.root, &out, &errs
	err := cmd.Run()
	if err != nil && cmd.ProcessState == nil {
		e.t.Fatal(err)
	}
	return out.String(), errs.String()
}

// checkRows returns what the command finds, in the form of rows.
func (e *editor) checkRows() (rows []string) {
	stdout, stderr := e.check("--format", "json", ".")
	for line := range strings.Lines(stderr) {
		place, message, ok := strings.Cut(strings.TrimSpace(line), ": error: ")
		if ok {
			place = filepath.ToSlash(place[:strings.LastIndexByte(place, ':')])
			rows = append(rows, place+" error invalid-config: "+message)
		}
	}
	if len(rows) == 0 {
		type finding struct {
			Path, Rule, Severity, Message string
			Line                          int
		}
		for _, f := range decode[struct{ Findings []finding }](e.t, []byte(stdout)).Findings {
			if f.Severity != "hint" {
				name := filepath.ToSlash(f.Path)
				rows = append(rows, fmt.Sprintf("%s:%d %s %s: %s", name, f.Line, f.Severity, f.Rule, f.Message))
			}
		}
	}
	return slices.Sorted(slices.Values(rows))
}

const (
	usesHeader = `#include "size.h"
int fill(float *h) {
  float *d;
  if (cudaMalloc(&d, 64)) return 1;
  int failed = cudaMemcpy(d, h, SIZE, cudaMemcpyHostToDevice);
  return cudaFree(d) || failed;
}
`
	rankFault = "RuntimeError: CUDA error: an illegal memory access was encountered\n"
)

// versions holds the texts that a file of each name may have.
var versions = map[string][]string{
	"a.cu":      {"", removedCall, wrongCopy, usesHeader},
	"b.cu":      {usesHeader, wrongCopy, "\x00\x00\x00binary"},
	"scale.cu":  {unguarded, ""},
	"size.h":    {"#define SIZE 64\n", "#define SIZE 128\n", "#ifndef SIZE\n#define SIZE 256\n#endif\n"},
	"run.sh":    {"nsys profile ./app --stats=true\n", "nvcc -arch=sm_35 a.cu\n"},
	"run.log":   {failedProfile, badWrite, "done\n"},
	"rank0.log": {rankFault, "step 1\n"},
	"node1.log": {"[rank1]: " + rankFault, "[rank1]: step 1\n"},
	"node2.log": {"[rank2]: " + rankFault},
	"rank1.log": {rankFault, "step 1\n"},

	"CMakeLists.txt":        {"add_compile_definitions(SIZE=32)\n", "find_package(CUDAToolkit 11.8)\n"},
	"compile_commands.json": {`[{"directory": ".", "file": "a.cu", "command": "nvcc -DSIZE=512 -Ilib a.cu"}]`, "[]"},
	".gitignore":            {"", "lib\n", "*.log\nb.cu\n"},
	".warplint.toml": {
		"", `exclude = ["lib"]`, `exclude = ["a.cu"]`, `toolkit = "12.4"`, `include-paths = ["src"]`,
		"[rules]\ncorrectness = 'info'\n", "[rules]\nportability = 'hint'\n", "exclud = []\n",
		"[per-path-ignores]\nsrc = ['correctness']\n", `defines = ["SIZE=1024"]`, `exclude = ["rank0.log"]`,
	},
}

// A history does to a workspace what a user and other programs do, at random.
type history struct {
	*panel
	*rand.Rand

	names []string
}

func pick[T any](h *history, from ...T) T { return from[h.IntN(len(from))] }

func (h *history) folder() string { return pick(h, "", "", "src/", "lib/", "src/deep/") }

// existing returns the name of a file, or "".
func (h *history) existing() string {
	var names []string
	err := fs.WalkDir(os.DirFS(h.root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	h.must(err)
	return pick(h, append(names, "")...)
}

func (h *history) must(err error) {
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *history) exists(name string) bool {
	_, err := os.Stat(h.path(name))
	return err == nil
}

func (h *history) write() string {
	base := pick(h, h.names...)
	name, text := h.folder()+base, pick(h, versions[base]...)
	// Like VS Code's watcher, it names only the outermost of what is new.
	news, kind := name, changed
	for above := name; !h.exists(above); above = filepath.Dir(above) {
		news, kind = above, created
	}
	h.save(name, text)
	h.announce(news, kind)
	return fmt.Sprintf("write %s: %q", name, text)
}

func (h *history) remove() string {
	name := h.existing()
	if name != "" {
		h.must(os.Remove(h.path(name)))
		h.announce(name, deleted)
	}
	return "remove " + name
}

func (h *history) move(from, to string) string {
	if from == "" || !h.exists(from) || h.exists(to) || !h.exists(filepath.Dir(to)) || strings.HasPrefix(to, from) {
		return "nothing"
	}
	h.must(os.Rename(h.path(from), h.path(to)))
	h.announce(from, deleted)
	h.announce(to, created)
	return "move " + from + " to " + to
}

func (h *history) moveFile() string {
	from := h.existing()
	return h.move(from, h.folder()+filepath.Base(from))
}

func (h *history) moveFolder() string {
	folders := []string{"src", "lib", "old", "src/deep"}
	return h.move(pick(h, folders...), pick(h, folders...))
}

func (h *history) removeFolder() string {
	name := pick(h, "old", "src/deep")
	h.must(os.RemoveAll(h.path(name)))
	h.announce(name, deleted)
	return "remove " + name
}

// edit changes a file in a buffer, and then saves it or drops the change. It closes the
// file, since the editor checks whatever is open, also what the command leaves out.
func (h *history) edit() string {
	name := h.existing()
	if name == "" {
		return "nothing"
	}
	before, err := os.ReadFile(h.path(name))
	h.must(err)
	text, uri := pick(h, versions[filepath.Base(name)]...), h.open(name, string(before))
	h.set(uri, text)
	saves := h.IntN(3) > 0
	if saves {
		h.save(name, text)
		h.notify("textDocument/didSave", object{"textDocument": object{"uri": uri}})
		h.announce(name, changed)
	}
	if h.IntN(2) == 0 {
		h.rows()
	}
	h.close(uri)
	return fmt.Sprintf("edit %s: %q, saved: %t", name, text, saves)
}

// switchBranch changes many files, and waits for nothing between them.
func (h *history) switchBranch() string {
	var steps []string
	for range 8 {
		steps = append(steps, pick(h, h.write, h.write, h.write, h.remove)())
	}
	return strings.Join(steps, "\n  ")
}

// restart does what the extension does after a restart.
func (h *history) restart() string {
	h.panel = newPanel(&editor{client: launch(h.t), root: h.root})
	h.initialize(rich, nil)
	h.execute("scanWorkspace")
	return "restart"
}

func TestThePanelEqualsTheCommand(t *testing.T) {
	for seed := range *scanSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			h := &history{panel: newPanel(start(t, rich)), Rand: rand.New(rand.NewPCG(seed, 0))}
			h.names = slices.Sorted(maps.Keys(versions))
			h.must(os.Mkdir(h.path(".git"), 0o755))
			steps, listed := []string{h.switchBranch(), h.switchBranch()}, 0
			h.execute("scanWorkspace")
			for i := range 80 {
				step := pick(h, h.write, h.write, h.write, h.edit, h.edit, h.remove, h.moveFile, h.moveFolder,
					h.removeFolder, h.switchBranch)
				if i == 60 {
					step = h.restart
				}
				steps = append(steps, step())
				want := h.checkRows()
				diff := cmp.Diff(want, h.rows())
				if diff != "" {
					t.Fatalf("after:\n%s\n(-command +panel):\n%s", strings.Join(steps, "\n"), diff)
				}
				listed += len(want)
			}
			if listed == 0 {
				t.Error("nothing was ever found")
			}
		})
	}
}

func TestAScanSaysWhyItChecksNothing(t *testing.T) {
	for name, tt := range map[string]struct {
		config  string
		options object
		want    string
	}{
		"syntax":   {config: `exclude = ["vendor"`, want: ".warplint.toml has a mistake, so nothing is checked"},
		"key":      {config: `exclud = ["vendor"]`, want: `did you mean \"exclude\"?`},
		"excluded": {config: `exclude = ["vendor"]`, want: "There is no source file"},
		"disabled": {options: object{"enable": false}, want: "warplint.enable is off"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPanel(newEditor(launch(t), bare, tt.options))
			p.save("vendor/a.cu", removedCall)
			p.save(".warplint.toml", tt.config)
			answer := string(p.execute("scanWorkspace"))
			if !strings.Contains(answer, tt.want) {
				t.Errorf("the answer is %s", answer)
			}
			p.expect("window/showMessage", tt.want)
			rows, faulty := strings.Join(p.rows(), "\n"), name == "syntax" || name == "key"
			if strings.Contains(rows, "a.cu") || strings.Contains(rows, "invalid-config") != faulty {
				t.Errorf("the panel lists %s", rows)
			}

			p.save(".warplint.toml", "")
			p.announce(".warplint.toml", changed)
			p.push(object{"enable": true})
			diff := cmp.Diff(p.checkRows(), p.rows())
			if diff != "" {
				t.Errorf("once that is corrected (-command +panel):\n%s", diff)
			}
		})
	}
}

func TestAScanWithNoFolderSaysSo(t *testing.T) {
	t.Parallel()
	e := &editor{client: launch(t)}
	e.call("initialize", object{"capabilities": object{"experimental": object{"warplint": object{"scan": true}}}})
	e.execute("scanWorkspace")
	e.expect("warplint/scan", "No folder is open")
}

func TestACancelledScanWithdrawsItsPartAndSaysSo(t *testing.T) {
	t.Parallel()
	e := newEditor(launchRigged(t), bare, nil)
	e.save("a.cu", removedCall)
	e.save("b.cu", removedCall+"// STALL")
	id := e.request("workspace/executeCommand", object{"command": "warplint.scanWorkspace"})
	e.shows(e.uri("a.cu"), "removed-api")
	e.notify("$/cancelRequest", object{"id": id})
	e.wantError(id, requestCancelled)
	e.shows(e.uri("a.cu"))
	e.expect("window/showMessage", "cancelled")
}

func TestAFileThatCannotBeAnalysedIsListed(t *testing.T) {
	t.Parallel()
	p := newPanel(newEditor(launchRigged(t), bare, nil))
	p.save("outside.cu", removedCall+"// PANIC-OUTSIDE")
	p.save("inside.cu", "#include \"a.h\"\n"+removedCall+"// PANIC-INSIDE")
	p.save("huge.cu", strings.Repeat(removedCall, 1<<19))
	answer := string(p.execute("scanWorkspace"))
	if answer != `{"files":0,"findings":0,"unread":3}` {
		t.Errorf("the answer is %s", answer)
	}
	p.shows(p.uri("huge.cu"), "not-checked")
	p.shows(p.uri("inside.cu"), "not-checked")
	p.shows(p.uri("outside.cu"), "not-checked")
	p.save("outside.cu", removedCall)
	p.announce("outside.cu", changed)
	p.shows(p.uri("outside.cu"), "removed-api")
}

// A path that is too long is unreadable even to the superuser.
func TestAnUnreadableFolderIsNamed(t *testing.T) {
	p := newPanel(start(t, bare))
	root, err := os.OpenRoot(p.root)
	if err != nil {
		t.Fatal(err)
	}
	deep := strings.Repeat(strings.Repeat("d", 200)+"/", 25)
	err = errors.Join(root.MkdirAll(deep, 0o755), root.Close())
	if err != nil {
		t.Fatal(err)
	}
	p.execute("scanWorkspace")
	rows := p.rows()
	if len(rows) != 1 || !strings.Contains(rows[0], "was not checked: file name too long") {
		t.Errorf("the panel lists %q", rows)
	}
	_, stderr := p.check(".")
	if !strings.Contains(stderr, "file name too long") || strings.Contains(stderr, "git ignores") {
		t.Errorf("the command says %s", stderr)
	}
}

func TestALargeLogThatGrowsIsReadAgainAfterAWhile(t *testing.T) {
	ty := newTypist(t)
	steps := strings.Repeat("step 1\n", 1<<20)
	ty.save("train.log", steps)
	ty.execute("scanWorkspace")
	ty.save("train.log", steps+failedProfile)
	ty.announce("train.log", changed)
	ty.wantCodes(ty.open("untitled:1", ""))
	ty.pause()
	ty.shows(ty.uri("train.log"), profileRule)
}

func TestAChangeToOneLogChecksItsJobAgain(t *testing.T) {
	p := newPanel(start(t, rich))
	p.save("node2.log", "[rank2]: "+rankFault)
	p.execute("scanWorkspace")
	alone := p.rows()
	p.save("node1.log", "[rank1]: "+rankFault)
	p.announce("node1.log", created)
	together := p.checkRows()
	diff := cmp.Diff(together, p.rows())
	if diff != "" || len(together) != 1 {
		t.Errorf("the command finds %q (-command +panel):\n%s", together, diff)
	}
	err := os.Remove(p.path("node1.log"))
	if err != nil {
		t.Fatal(err)
	}
	p.announce("node1.log", deleted)
	diff = cmp.Diff(alone, p.rows())
	if diff != "" {
		t.Errorf("once the other log is gone (-want +panel):\n%s", diff)
	}
}
