package script

import (
	"slices"
	"strings"
	"unicode"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// prompts holds what shells print before a command, after any "(environment) ".
var prompts = []struct {
	dialect cmdline.Dialect
	pattern *lazy.Regexp
}{
	{cmdline.PowerShell, prompt(`PS [^>]*> ?`)},
	{cmdline.Cmd, prompt(`[A-Za-z]:\\[^>]*> ?`)},
	{cmdline.POSIX, prompt(`\[[\w.-]+@[^\]]+\] ?[$#%] ?`)},
	{cmdline.POSIX, prompt(`[\w.-]+@[\w.-]+([: ][^$#%>]*)?[$#%>] ?`)},
	{cmdline.POSIX, prompt(`([\w.:~/-]*\$|[%❯λ]|\++) `)},
}

func prompt(pattern string) *lazy.Regexp { return lazy.New(`^(\([^)]*\) ?)*` + pattern) }

var (
	// doubtfulPrompt also starts comments, headings and list items.
	doubtfulPrompt = lazy.New(`^([#!] ?|[$*-] |\d\. |➜ \S+ (git:\S+ )?(✗ )?)`)
	codeSpan       = lazy.New("`[^`]+`")
	pathLike       = lazy.New(`[/\\]|\w\.\w`)
	sentenceEnd    = lazy.New(`[\pL)"][.,:]$|[?!]$`)
	// smallWords are the function words of English, which are rare in commands.
	smallWords = strings.Fields(`a after also an and are as at because before but by can did does fails for from gave
		gives has how i if in instead is it its my not of or prints says should so than that
		the then this to was we when which while will with without work worked works would
		you`)
)

// Typed returns the commands on one line of a log or a message: after a prompt,
// in backticks, or alone on the line. The line is free of prefixes and runs of
// spaces. Without a prompt, only what cannot be a sentence counts.
func Typed(doc *lint.Document, line sourcemap.Text) []*cmdline.Command {
	for _, p := range prompts {
		n := len(p.pattern.FindString(line.S))
		if n > 0 {
			return slices.DeleteFunc(readTyped(doc, line.From(n), p.dialect), isSentence)
		}
	}
	pieces := []sourcemap.Text{line.From(len(doubtfulPrompt.FindString(line.S)))}
	spans := codeSpan.FindAllStringIndex(line.S, -1)
	if spans != nil && !strings.HasPrefix(line.S, "sudo `") {
		pieces = nil
		for _, span := range spans {
			piece := line.Slice(span[0]+1, span[1]-1)
			pieces = append(pieces, piece.From(len(doubtfulPrompt.FindString(piece.S))))
		}
	}
	var commands []*cmdline.Command
	for _, piece := range pieces {
		found := readTyped(doc, piece, cmdline.POSIX)
		if !sentenceEnd.MatchString(piece.S) && !slices.ContainsFunc(found, isSentence) {
			commands = append(commands, slices.DeleteFunc(found, isFragment)...)
		}
	}
	if strings.HasPrefix(line.S, "#") {
		// Settings are far more often commented out than typed at root's bare prompt.
		return slices.DeleteFunc(commands, func(cmd *cmdline.Command) bool {
			return len(cmd.Env) > 0 || cmd.Words[0].Is("export")
		})
	}
	return commands
}

func readTyped(doc *lint.Document, line sourcemap.Text, dialect cmdline.Dialect) []*cmdline.Command {
	s := &Script{Doc: doc}
	switch {
	case dialect == cmdline.PowerShell || strings.HasPrefix(line.S, "$env:"):
		readPowerShell(s, line)
	case dialect == cmdline.Cmd || cmdline.LooksWindows(line.S) || strings.HasPrefix(line.S, "set "):
		readBatch(s, line)
	default:
		shell{script: s, escape: unchanged}.read(line)
	}
	return s.Commands
}

// isSentence reports whether a command has words that only prose would have.
func isSentence(cmd *cmdline.Command) bool {
	for i, w := range cmd.Words {
		bare := w.Span.End-w.Span.Start == len(w.Text)
		isValue := i > 0 && strings.HasPrefix(cmd.Words[i-1].Text, "-") && len(w.Text) == 1
		foreign := !pathLike.MatchString(w.Text) && strings.ContainsFunc(w.Text, func(r rune) bool {
			return r > unicode.MaxASCII
		})
		if bare && !isValue && (foreign ||
			slices.Contains(smallWords, strings.ToLower(strings.TrimRight(w.Text, ",.")))) {
			return true
		}
	}
	return false
}

// isFragment reports whether a command lacks anything to show that it was run.
// "NAME = value" is as likely a program's output, and "nvprof --csv" a mention.
func isFragment(cmd *cmdline.Command) bool {
	if len(cmd.Words) == 0 {
		return cmd.Dialect == cmdline.POSIX
	}
	return !slices.ContainsFunc(cmd.Words, func(w cmdline.Word) bool {
		return w.Is("export") || pathLike.MatchString(w.Text) || cmdline.IsInterpreter(w.Text)
	})
}
