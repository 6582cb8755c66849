package logtext

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/warplint/warplint/analyzers/internal/lazy"
)

// longestLead is the number of words before a message from which the line must also match reporting.
const longestLead = 12

var (
	// statement matches the start of source code that holds a message or an error's name.
	statement = lazy.New(`^(//|/\*|\* |# ?[a-zA-Z]|(raise|throw|return|assert|case|except|if|elif|grep|echo)\b|` +
		`[-+] {0,8}\w+ ?\()|` +
		`\b(\w*print\w*|puts|warn|cout|cerr|(log|logger|logging|warnings)\.\w+|raises\w*|[Cc]ontains)( ?\(| <<| ")|` +
		`([^=A-Z\d][=!]=|\bcase|\breturn) [\w:.]*$|^[A-Z_]+ = \(?f?["']`)
	// quotedLabel matches the start of a message that a sentence quotes whole.
	quotedLabel = lazy.New(`"(Warning|[\w.]*Error): ([\w ]+: ?)?$|"==\w*=+ (\w+: )?$`)

	// raised matches the start of the line with which Python ends a traceback.
	raised = lazy.New(`^[\w.]+(Error|Exception): `)

	// reporting matches the words with which a person says that a message was printed.
	reporting = lazy.New(`(?i)error|fail|\bg[eo]t|\bs(ay|ee)|message|throw|: `)

	// personal words show a person speaking, wherever they stand.
	personal = strings.Fields("i'm i've i'd my me anyone anybody someone thanks subject re")
	// binding holds the function words and verbs that show a message to be quoted in a sentence.
	binding = strings.Fields(`a about an and are because but can error's errors fails fix fixed fixes gave get gets
		getting gives got happens how if is it like may means might occurs on or our return returns says see seeing
		should so that the this throws was we when why will would you your`)
)

// IsOutput reports whether a program printed line[start:end], as opposed to a
// person who writes about it or source code that holds it.
func IsOutput(line string, start, end int) bool {
	before, after := line[:start], line[end:]
	if isCode(before, after) {
		return false
	}
	if raised.MatchString(before) {
		return true
	}
	long := strings.Count(line[start:end], " ") >= 5
	if !strings.Contains(line[start:end], " ") && (isCited(before, after) || isParagraph(before, after)) {
		return false
	}
	quoted := strings.HasSuffix(before, ": ") || strings.HasSuffix(before, `"`) || strings.HasSuffix(before, "`") ||
		strings.HasSuffix(before, "'")
	if strings.HasSuffix(before, " `") && !reporting.MatchString(before) &&
		(strings.Count(before, " ") >= longestLead && isSentence(before) || goesOnAfterQuote(after)) {
		return false
	}
	if endsInQuotedLabel(before) || before == "Got error " && !isPersonal(after) {
		return true
	}
	if isQuestion(before) {
		return strings.HasSuffix(before, "? `") || strings.HasSuffix(before, `? "`) // the message follows the question
	}
	if isPersonal(before) || strings.HasPrefix(before, "- ") {
		return long && quoted
	}
	if isPersonal(after) && !long {
		return false
	}
	// What a logger or a check macro prints has signs that a sentence lacks.
	lead := before[strings.LastIndexAny(before, `:=()[]/\|>`)+1:]
	labelled := len(lead) < len(before)
	if isSentence(lead) && !strings.Contains(Lower(lead), "fail") &&
		(!labelled || !long && (continues(after) || strings.Count(lead, " ") > 8)) {
		return long && quoted
	}
	return labelled && !strings.HasSuffix(after, "?") || long || !continues(after) && !strings.HasSuffix(after, "?")
}

// IsSpeech reports whether a whole line reads like something that a person wrote.
func IsSpeech(line string) bool {
	return isPersonal(line) || !strings.ContainsAny(line, ":=([") && isSentence(line)
}

// isCited reports whether the name between before and after is part of an address or a sentence, or is marked up as
// documentation has it.
func isCited(before, after string) bool {
	word := before[strings.LastIndexByte(before, ' ')+1:]
	last, _ := utf8.DecodeLastRuneInString(before) // some scripts put no space between words
	inHelp := strings.HasPrefix(before, "--") && !strings.HasPrefix(before, "-- ") && !strings.HasPrefix(before, "---")
	return inHelp || strings.Contains(word, "://") || unicode.In(last, unicode.Han, unicode.Hiragana) ||
		strings.HasPrefix(after, "</") || strings.HasSuffix(after, "</p></td>") ||
		word == "`" && strings.HasPrefix(after, "`") &&
			(strings.Contains(before, "| ") || strings.Contains(after, " | "))
}

// isParagraph reports whether a name stands in running text: many binding words, and none of the signs of a logger or a
// check macro.
func isParagraph(before, after string) bool {
	const fewest = 4
	if strings.ContainsAny(before, ":=[") || strings.ContainsAny(after, ":=") {
		return false
	}
	words := strings.Fields(Lower(before + " " + after))
	return len(slices.DeleteFunc(words, func(word string) bool { return !slices.Contains(binding, word) })) >= fewest
}

func isCode(before, after string) bool {
	if strings.HasSuffix(after, ") {") ||
		strings.HasSuffix(after, `");`) && (strings.Contains(before, `("`) || strings.HasPrefix(before, `"`)) {
		return true
	}
	tableRow := before == `{"` && strings.HasSuffix(after, ",")
	if tableRow || strings.HasPrefix(before, "message(") ||
		strings.HasSuffix(before, " ::") {
		return true
	}
	enumerator := strings.HasSuffix(after, ",") &&
		(before == "" && strings.HasPrefix(after, " = ") ||
			after == "," && strings.HasSuffix(before, " = ") && strings.Count(before, " ") == 2)
	assigned := strings.HasSuffix(before, " = ") && strings.Count(before, " ") <= 3 &&
		strings.HasPrefix(after, ";")
	if enumerator || assigned {
		return true
	}
	const reach = 120
	if len(before) > reach {
		before = "…" + before[len(before)-reach:]
	}
	return before != "" && (strings.ContainsAny(before, `"'=/*#`) || strings.Count(before, " ") <= 2) &&
		statement.MatchString(before)
}

func endsInQuotedLabel(text string) bool {
	const longestLabel = 80
	trimmed := strings.TrimSuffix(text, " ")
	return (strings.HasSuffix(trimmed, ":") || strings.HasSuffix(trimmed, "=")) &&
		quotedLabel.MatchString(text[max(len(text)-longestLabel, 0):])
}

// goesOnAfterQuote reports whether a sentence continues where the code marks around a message close.
func goesOnAfterQuote(after string) bool {
	_, rest, closed := strings.Cut(after, "`")
	return closed && continues(rest) && isSentence(rest)
}

// isQuestion reports whether text starts by asking about something.
func isQuestion(text string) bool {
	first, _, _ := strings.Cut(text, " ")
	return slices.Contains([]string{"Do", "Does", "Did", "Have", "Are", "Is", "What", "Why", "How"}, first) &&
		!strings.Contains(text, ": ")
}

func isPersonal(text string) bool {
	previous := ""
	for word := range strings.FieldsSeq(text) {
		// A logger's level "I" comes before a file name.
		if (previous == "I" || previous == "i") && isWord(word) ||
			len(word) < 9 && slices.Contains(personal, Lower(strings.TrimRight(word, ",.:!"))) {
			return true
		}
		previous = word
	}
	return false
}

// isSentence reports whether text has one of the words in binding, or is in another script.
func isSentence(text string) bool {
	foreign := 0
	for _, r := range text {
		if r > unicode.MaxASCII && unicode.IsLetter(r) {
			foreign++
		}
	}
	return foreign >= 9 || slices.ContainsFunc(strings.Fields(Lower(text)), func(word string) bool {
		return slices.Contains(binding, word)
	})
}

// continues reports whether what follows a message goes on with a sentence.
func continues(after string) bool {
	words := strings.SplitN(strings.TrimLeft(after, "\"'`,"), " ", 5)
	if len(words) < 3 || words[0] != "" || !isWord(words[1]) || !isWord(words[2]) {
		return false
	}
	return !strings.ContainsAny(after, ":=([/") &&
		!slices.Contains([]string{
			"at line", "on line", "in file", "on device", "in function", "in func", "after launching", "in call",
			"in kernel", "at file", "in stream", "on gpu",
		}, words[1]+" "+words[2])
}

func isWord(s string) bool {
	s = strings.TrimRight(s, ",.?")
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsLower(r) && r != '\'' })
}

// IsRemark is a stricter test than IsOutput, for a line of which only the shape is
// known. It reports whether a person speaks in it, or a sentence leads up to start.
func IsRemark(line string, start int) bool {
	const longestLabel = 5
	lead := line[strings.LastIndexAny(line[:start], `:=)]`)+1 : start]
	return isPersonal(line) || strings.HasSuffix(line, "?") || isSentence(lead) ||
		strings.Count(lead, " ") > longestLabel || strings.Count(line[:start], "`")%2 == 1
}
