// Package script finds the commands in scripts, build files and terminal sessions.
//
// Reading never fails: what a reader cannot make out is skipped and counted, and
// what it cannot evaluate is opaque. Nothing is run, and no other file is opened.
// The package knows no GPU tool.
package script

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// MaxSize is the size in bytes of the largest document that Read examines.
const MaxSize = 4 << 20

// Unknown stands in a word's text for an expansion of Make's or VS Code's that a shell could not parse.
const Unknown = "${_}"

// A Script holds the commands of one document.
type Script struct {
	Doc      *lint.Document
	Commands []*cmdline.Command
	// Job holds the options of the "#SBATCH" lines that Slurm would read.
	Job      []cmdline.Word
	Comments lint.Comments
	// Quoted is true of the commands in a log, which shows only a part of each session.
	Quoted bool
	// Skipped counts the places that could not be read.
	Skipped int
}

// A format reads one kind of file into s.
type format func(s *Script, text sourcemap.Text)

var shebang = lazy.New(`^#! ?\S*/(env +(-S +)?)?(ba|da|k|z|a|t?c|fi)?sh\b`)

// Claims reports whether doc is in a format that Read knows, judging by its name,
// its language and its first line.
func Claims(doc *lint.Document) bool { return formatOf(doc) != nil }

// Read finds the commands in doc.
func Read(doc *lint.Document) *Script {
	s := &Script{Doc: doc}
	read := formatOf(doc)
	if read != nil && len(doc.Text) <= MaxSize {
		read(s, sourcemap.Of(doc.Text, lint.Span{End: len(doc.Text)}))
		s.resolve()
		slices.SortFunc(s.Comments.Spans, func(a, b lint.Span) int { return a.Start - b.Start })
	}
	return s
}

func formatOf(doc *lint.Document) format {
	name := strings.ToLower(filepath.Base(doc.Path))
	switch name {
	case "cmakelists.txt":
		return readCMake
	case "tasks.json", "launch.json":
		return readTasks
	}
	switch filepath.Ext(name) {
	case ".sh", ".bash", ".zsh", ".ksh", ".csh", ".tcsh", ".fish", ".slurm", ".sbatch", ".pbs":
		return readShell
	case ".bat", ".cmd":
		return readBatch
	case ".ps1", ".psm1":
		return readPowerShell
	case ".mk", ".mak":
		return readMakefile
	case ".cmake":
		return readCMake
	case ".dockerfile":
		return readDockerfile
	case ".log", ".out", ".err", ".md":
		return nil
	}
	switch stem, _, _ := strings.Cut(name, "."); {
	case stem == "makefile" || stem == "gnumakefile" || doc.Language == "makefile":
		return readMakefile
	case stem == "dockerfile" || stem == "containerfile" || doc.Language == "dockerfile":
		return readDockerfile
	case doc.Language == "bat":
		return readBatch
	case doc.Language == "powershell":
		return readPowerShell
	case doc.Language == "cmake":
		return readCMake
	case doc.Language == "shellscript" || doc.Language == "sh" || shebang.MatchString(doc.Text):
		return readShell
	}
	return nil
}

// add records a command unless it is empty.
func (s *Script) add(cmd *cmdline.Command) {
	if len(cmd.Words) > 0 || len(cmd.Env) > 0 {
		cmd.Doc = s.Doc
		s.Commands = append(s.Commands, cmd)
	}
}

// comment records the comment that runs from t.S[i] to the end of its line, and returns that end.
func (s *Script) comment(t sourcemap.Text, i int) int {
	end := lines.End(t.S, i)
	s.Comments.Spans = append(s.Comments.Spans, t.Span(i, end))
	return end
}

// verbatim records that t.S[i:j] is a literal, so that no suppression comment is inserted in it.
func (s *Script) verbatim(t sourcemap.Text, i, j int) {
	if strings.Contains(t.S[i:j], "\n") {
		s.Comments.Verbatim = append(s.Comments.Verbatim, t.Span(i, j))
	}
}

// after returns the offset just past the first closer in text from offset i on,
// or the text's length.
func after(text string, i int, closer string) int {
	n := strings.Index(text[i:], closer)
	if n >= 0 {
		return i + n + len(closer)
	}
	return len(text)
}

// continuation returns the length of the mark and the line end that start text, or 0.
func continuation(text string, mark byte) int {
	if len(text) < 2 || text[0] != mark || text[1] != '\n' && text[1] != '\r' {
		return 0
	}
	return lines.Next(text, 1)
}
