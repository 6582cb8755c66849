// Package nsysthrow reads the C++ exceptions that Nsight Systems prints, on one line or on several. The type of the
// exception says what went wrong, whatever its message and wherever it was thrown.
package nsysthrow

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// Reader reads an exception from the line that gives its type.
var Reader = scan.Reader{Phrases: []string{"quaddcommon::"}, Read: read}

var (
	exceptionType = lazy.New(`exception type: \S*QuadD\w+::(\w+)Exception`)
	// tag matches a part of the exception's data, such as its message or its file.
	tag = lazy.New(`tag_(?:message|error_text|report_file_name|file_name) ?\*?\] = ([^\[]+)`)
)

// meanings explains the types of exception, less the word "Exception".
var meanings = []struct {
	types    []string
	say, why string
}{
	{
		[]string{"CorruptedData", "VersionTagReader", "ProtobufParse", "BadStream"},
		"the report is damaged, probably by the way it was downloaded or copied",
		"Its bytes are not those that nsys wrote. Copy it again as a binary file, as with `scp`, and compare " +
			"checksums. If they match, the run was killed as it wrote, or the viewer is older than that nsys.",
	},
	{
		[]string{"IncompleteFile", "ProtobufIncomplete", "ReadStream"},
		"the report is cut off",
		"nsys was killed before it had finished writing, the disk was full, or the copy is incomplete. Let nsys end " +
			"by itself, as with `--duration`, and compare the file's size with the original's.",
	},
	{
		[]string{"NewerReportVersion", "UnsupportedVersion"},
		"the report is from another version of Nsight Systems",
		"Open it with a version at least as new as the one that wrote it. A `.qdstrm` needs the very same version.",
	},
	{
		[]string{"Permission", "NoPermission", "SetFilePermissions", "CreateFile", "CreateDirectory", "WriteFile"},
		"Nsight Systems cannot write or reach a file",
		"Check that the output's folder and `TMPDIR` are yours, and have room. Another user may own `/tmp/nvidia`.",
	},
	{
		[]string{"FileNotFound", "DirectoryNotFound", "OpenFile"},
		"Nsight Systems cannot open a file",
		"Check that the path exists where nsys runs, which may be a container or another node.",
	},
	{
		[]string{"OutOfMemory"},
		"Nsight Systems ran out of host memory",
		"Record less: a shorter `--duration`, a capture range, or fewer APIs in `--trace`.",
	},
}

func read(s *scan.Scanner, line logtext.Line) bool {
	const linesOfData = 4
	m := exceptionType.FindStringSubmatchIndex(line.S)
	if m == nil {
		return false
	}
	for _, meaning := range meanings {
		if !slices.Contains(meaning.types, line.S[m[2]:m[3]]) {
			continue
		}
		last, data := line, line.S
		for _, below := range logtext.Take(line.Below(), linesOfData) {
			if !strings.HasPrefix(below.S, "std::exception::what") && !strings.Contains(below.Full.S, "tag_") {
				break
			}
			last, data = below, data+" "+below.Full.S
		}
		s.Take(line, last)
		c := s.Fault(rules.Named("profiler-failed"), meaning.say, line.Origin, line.Span(m[2], m[1]))
		if c == nil {
			return true
		}
		c.Message = meaning.say
		c.Advise(meaning.why)
		for _, said := range tag.FindAllStringSubmatch(data, linesOfData) {
			c.Explain("It says: %s", markdown.Code(logtext.Clip(strings.TrimSpace(said[1]))))
		}
		return true
	}
	return false
}
