package script

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/jsonmap"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var (
	dockerEscape      = lazy.New("^(#.*\n)*?# *(?i:escape) *= *`")
	dockerInstruction = lazy.New(`^\s*(?i:onbuild\s+)?(\w+)\s+(?:--\S+\s+)*`)
	dockerHeredoc     = lazy.New(`(?:^|\s)<<-?["']?([A-Za-z_]\w*)["']?`)
	dockerBareHeredoc = lazy.New(`^<<\S+( (ba)?sh)?$`)
)

// A dockerfile reads the instructions that run commands or set variables.
type dockerfile struct {
	script *Script
	text   sourcemap.Text
	at     int
	// otherShell is true while commands go to a shell that is not POSIX.
	otherShell bool
}

func readDockerfile(s *Script, text sourcemap.Text) {
	s.Comments = lint.Comments{Opener: "#", Continuation: '\\'}
	windows := dockerEscape.MatchString(text.S)
	if windows {
		s.Comments.Continuation = '`'
	}
	d := &dockerfile{script: s, text: text, otherShell: windows}
	for d.at < len(text.S) {
		line := d.logicalLine()
		m := dockerInstruction.FindStringSubmatch(line.S)
		if m == nil {
			continue
		}
		args := line.From(len(m[0])).Trim(" \t")
		switch strings.ToUpper(m[1]) {
		case "RUN", "CMD", "ENTRYPOINT":
			d.run(args, d.heredocs(args))
		case "COPY", "ADD":
			d.heredocs(args)
		case "ENV":
			d.env(args)
		case "ARG":
			name, _, _ := strings.Cut(args.S, "=")
			d.script.forget(name)
		case "SHELL":
			d.otherShell = !strings.Contains(args.S, `sh"`) || strings.Contains(args.S, "pwsh")
		}
	}
}

// logicalLine joins continued lines, less the comments and blank lines among them.
func (d *dockerfile) logicalLine() sourcemap.Text {
	var b sourcemap.Builder
	for source := d.text.S; d.at < len(source); {
		start := d.at
		line := strings.TrimRight(source[start:lines.End(source, start)], " \t")
		d.at = lines.Next(source, start)
		code := strings.TrimLeft(line, " \t")
		if strings.HasPrefix(code, "#") {
			d.script.comment(d.text, start+len(line)-len(code))
		} else if code != "" {
			line, continued := strings.CutSuffix(line, string(d.script.Comments.Continuation))
			b.Copy(d.text, start, start+len(line))
			if !continued {
				break
			}
		}
	}
	return b.Text()
}

// heredocs passes over the here-documents that args open, and returns the last one's body.
func (d *dockerfile) heredocs(args sourcemap.Text) (body sourcemap.Text) {
	source := d.text.S
	for _, m := range dockerHeredoc.FindAllStringSubmatch(args.S, -1) {
		start, end := d.at, d.at
		for end < len(source) && strings.TrimSpace(source[end:lines.End(source, end)]) != m[1] {
			end = lines.Next(source, end)
		}
		body, d.at = d.text.Slice(start, end), lines.Next(source, end)
		d.script.Comments.Verbatim = append(d.script.Comments.Verbatim,
			lint.Span{Start: args.Whole().Start, End: d.text.Span(end, end).End + 1})
	}
	return body
}

func (d *dockerfile) run(args, heredoc sourcemap.Text) {
	sh := shell{script: d.script, escape: unchanged}
	list, err := jsonmap.Parse(args)
	if err == nil {
		d.script.direct(list.Elements(), "")
		return
	}
	switch {
	case d.otherShell:
	case heredoc.S == "":
		sh.read(args)
	case dockerBareHeredoc.MatchString(args.S) &&
		(!strings.HasPrefix(heredoc.S, "#!") || shebang.MatchString(heredoc.S)):
		sh.read(heredoc)
	}
}

// env reads "ENV A=1 B=2", which quotes as a shell does, and the older "ENV A 1".
func (d *dockerfile) env(args sourcemap.Text) {
	words := fields(args)
	if len(words) > 1 && cmdline.IsName(words[0].Text) {
		value := args.From(len(words[0].Text)).Trim(" \t")
		w := expanding(cmdline.Word{Span: value.Whole(), Text: strings.Trim(value.S, `"'`)}, "$")
		d.script.add(&cmdline.Command{Dialect: cmdline.Direct, Env: []cmdline.Assignment{
			{Span: args.Whole(), Name: words[0].Text, Value: w, Exported: true},
		}})
		return
	}
	first := len(d.script.Commands)
	shell{script: d.script}.read(args)
	for _, cmd := range d.script.Commands[first:] {
		cmd.Dialect = cmdline.Direct
		for i := range cmd.Env {
			cmd.Env[i].Exported = true
		}
	}
}
