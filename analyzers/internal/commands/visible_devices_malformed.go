package commands

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

//go:embed visible_devices_malformed.md
var visibleDevicesMalformedPage string

var visibleDevicesMalformed = &lint.Rule{
	ID: "visible-devices-malformed", Category: lint.Command, Severity: lint.Warning, Page: visibleDevicesMalformedPage,
}

var (
	number      = lazy.New(`\d+`)
	firstField  = lazy.New(`^[^\s;&]*`)
	listPiece   = lazy.New(`^[\d,]+$`)
	rangeOfGPUs = lazy.New(`^(\d+)-(\d+)$`)

	// misspellings holds the values that are plainly meant as a list of indexes, but are none.
	misspellings = []struct {
		pattern *lazy.Regexp
		fault   string
	}{
		{lazy.New(`^\d+([ ;]+\d+)+$`), "its indexes must be separated by commas"},
		{rangeOfGPUs, "it takes no ranges"},
		{lazy.New(`^\[\d+(, ?\d+)*\]$`), "it takes no brackets"},
		{lazy.New(`^cuda:\d+(, ?(cuda:)?\d+)*$`), "it takes bare indexes, without cuda:"},
		{lazy.New(`^["']\d+(, ?\d+)*["']$`), "the quotes are part of the value"},
	}
)

func checkDeviceLists(pass *lint.Pass, s *script.Script) {
	for _, cmd := range s.Commands {
		checkSpacedName(pass, cmd)
	}
	for cmd, a := range deviceLists(s) {
		if !a.Value.Opaque && !checkSplitValue(pass, cmd, a) {
			checkSpelling(pass, cmd, a)
		}
	}
}

// checkSpacedName finds "CUDA_VISIBLE_DEVICES = 0", which assigns nothing to that name.
func checkSpacedName(pass *lint.Pass, cmd *cmdline.Command) {
	report := func(span, gap lint.Span, effect string) {
		value := firstField.FindString(pass.Doc.Text[gap.End:])
		f := pass.Report(visibleDevicesMalformed, span, "the space before = keeps %s from being set", visibleDevices)
		f.Severity, f.Detail = lint.Error, effect
		f.Remedy = "Remove the spaces around `=`."
		level := lint.Review // the value may be meant to be empty, and the next word to be a command
		if indexList.MatchString(strings.Trim(value, `"'`)) {
			level = lint.Safe
		}
		if strings.TrimSpace(pass.Doc.Text[gap.Start:gap.End]) == "=" {
			offer(f, level, "Remove the spaces around =", pass.Replace(gap, "="))
		}
	}
	for _, a := range cmd.Env {
		if a.Name != visibleDevices && strings.TrimRight(a.Name, " ") == visibleDevices && cmd.Dialect == cmdline.Cmd {
			blanks := len(a.Value.Text) - len(strings.TrimLeft(a.Value.Text, " "))
			gap := lint.Span{Start: a.Span.Start + len(visibleDevices), End: a.Value.Span.Start + blanks}
			report(a.Span, gap, "cmd.exe makes the space part of the name, and so sets another variable.")
		}
	}
	words := cmd.Words
	if len(words) > 0 && words[0].Is("export") {
		words = words[1:]
	}
	if cmd.Dialect != cmdline.POSIX || len(words) < 2 || !words[0].Is(visibleDevices) ||
		!strings.HasPrefix(words[1].Text, "=") {
		return
	}
	gap := lint.Span{Start: words[0].Span.End, End: words[1].Span.Start + 1}
	if words[1].Is("=") && len(words) > 2 {
		gap.End = words[2].Span.Start
	}
	report(cmdline.SpanOf(words[:2]...), gap, "The shell reads an assignment only where `=` follows the name directly.")
}

// checkSplitValue finds "=0, 1" without quotes, and reports whether it did.
func checkSplitValue(pass *lint.Pass, cmd *cmdline.Command, a cmdline.Assignment) bool {
	if cmd.Dialect != cmdline.POSIX || a.Value.Text != "" && !listPiece.MatchString(a.Value.Text) {
		return false
	}
	whole, list := a.Span, a.Value.Text
	for _, w := range cmd.Words {
		if w.Span.Start < whole.End {
			continue
		}
		if w.Opaque || !listPiece.MatchString(w.Text) ||
			strings.TrimSpace(pass.Doc.Text[whole.End:w.Span.Start]) != "" {
			break
		}
		whole.End, list = w.Span.End, list+","+w.Text
	}
	indexes := number.FindAllString(list, -1)
	if whole == a.Span || indexes == nil {
		return false
	}
	meant := strings.Join(indexes, ",")
	f := pass.Report(visibleDevicesMalformed, whole, "the shell ends the value of %s at the space", visibleDevices)
	f.Severity = lint.Error
	f.Detail = fmt.Sprintf("It reads %s, and takes what follows for a command or another name.",
		markdown.Code(visibleDevices+"="+a.Value.Text))
	f.Remedy = "Write `" + meant + "`, with no spaces."
	a.Value.Span.End = whole.End
	expands := strings.Contains(pass.Doc.Text[whole.Start:whole.End], "$")
	if !expands {
		offer(f, lint.Safe, "Write "+meant, cmd.Assign(a, meant))
	}
	return true
}

func checkSpelling(pass *lint.Pass, cmd *cmdline.Command, a cmdline.Assignment) {
	for _, m := range misspellings {
		if !m.pattern.MatchString(a.Value.Text) {
			continue
		}
		meant, ok := meantList(a.Value.Text)
		if !ok {
			return
		}
		f := pass.Report(visibleDevicesMalformed, a.Span, "%s is %s, but %s", visibleDevices, a.Value.Text, m.fault)
		f.Detail = "The program will probably see fewer GPUs than you meant, or none."
		f.Remedy = "Write `" + meant + "`."
		if a.Value.Variable == "" {
			offer(f, lint.Review, "Write "+meant, cmd.Assign(a, meant))
		}
		return
	}
}

func meantList(value string) (string, bool) {
	indexes := number.FindAllString(value, -1)
	if !rangeOfGPUs.MatchString(value) {
		return strings.Join(slices.Compact(indexes), ","), true
	}
	first, err1 := strconv.Atoi(indexes[0])
	last, err2 := strconv.Atoi(indexes[1])
	list, ok := indexRange(first, last)
	return list, ok && err1 == nil && err2 == nil
}
