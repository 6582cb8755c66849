package script

import (
	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/jsonmap"
)

// jsonWord returns v as a word, in which any of the signs starts an expansion.
func jsonWord(v jsonmap.Value, signs string) cmdline.Word {
	return expanding(cmdline.Word{Span: v.Span(), Text: v.Text().S, Listed: true, Opaque: !v.IsString()}, signs)
}

func jsonWords(list []jsonmap.Value, signs string) (words []cmdline.Word) {
	for _, e := range list {
		words = append(words, jsonWord(e, signs))
	}
	return words
}

// direct records a list of values as a command, and reads the script that it may
// give to "sh -c". Any of the signs starts an expansion.
func (s *Script) direct(list []jsonmap.Value, signs string) {
	cmd := &cmdline.Command{Dialect: cmdline.Direct, Words: jsonWords(list, signs)}
	s.add(cmd)
	if w := cmd.Words; len(w) > 2 && (w[0].Program() == "sh" || w[0].Program() == "bash") && w[1].Is("-c") {
		shell{script: s, escape: jsonmap.Escape}.read(list[2].Text())
	}
}
