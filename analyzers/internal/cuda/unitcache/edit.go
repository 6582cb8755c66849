package unitcache

import (
	"slices"
	"sort"

	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/internal/textdiff"
)

// An edit is the byte range in which two texts differ.
type edit struct{ start, oldEnd, newEnd int }

func compare(before, after string) edit {
	start, oldEnd, newEnd := textdiff.Bounds(before, after)
	return edit{start, oldEnd, newEnd}
}

// moved returns t, a token after the edit, at its new offsets.
func (e edit) moved(t token.Token) token.Token {
	by := int32(e.newEnd - e.oldEnd)
	t.Start, t.End = t.Start+by, t.End+by
	return t
}

// A site is where in a unit an edit lies.
type site struct {
	// fn is the function whose body holds the edit. It is nil if no token changed.
	fn *sema.Func
	// opener and closer are its braces, as they should be after the edit.
	opener, closer token.Token
}

// locate finds the site of e in the version before it, given the written tokens after it.
func (e edit) locate(before *version, source []token.Token) (site, bool) {
	unchanged := e.oldEnd == e.start && e.newEnd == e.start
	if unchanged || e.liesBetweenStatements(before.source, source) {
		return site{}, true
	}
	for _, f := range slices.Concat(before.pass.Info.Funcs, before.pass.Info.Deferred) {
		braces, ok := f.Decl.Braces()
		if ok {
			opener, closer := before.pass.Info.Unit.Tokens[braces.First], before.pass.Info.Unit.Tokens[braces.Last]
			if isWritten(opener) && isWritten(closer) && int(opener.End) <= e.start && e.oldEnd <= int(closer.Start) {
				return site{f, opener, e.moved(closer)}, true
			}
		}
	}
	return site{}, false
}

// bracesAround returns the indexes of the nearest braces of functions on either side of e, in the unit before it.
func (e edit) bracesAround(info *sema.Info) (from, to int, ok bool) {
	tokens := info.Unit.Tokens
	from, to = -1, len(tokens)
	for _, f := range slices.Concat(info.Funcs, info.Deferred) {
		braces, hasBody := f.Decl.Braces()
		if !hasBody {
			continue
		}
		opener, closer := tokens[braces.First], tokens[braces.Last]
		if isWritten(closer) && closer.Text == "}" && int(closer.End) <= e.start {
			from = max(from, braces.Last)
		}
		if isWritten(opener) && e.oldEnd <= int(opener.Start) {
			to = min(to, braces.First)
		}
	}
	return from, to, from >= 0 && to < len(tokens)
}

// liesBetweenStatements reports whether e changes only comments and space, and none inside an expression.
func (e edit) liesBetweenStatements(before, after []token.Token) bool {
	if len(before) != len(after) {
		return false
	}
	next := sort.Search(len(before), func(i int) bool { return int(before[i].End) > e.start })
	if next == 0 || before[next-1] != after[next-1] || !slices.Contains([]string{";", "{", "}"}, before[next-1].Text) {
		return false
	}
	return next == len(before) || int(before[next].Start) >= e.oldEnd && after[next] == e.moved(before[next])
}

// isWritten reports whether t stands in the main file, outside any macro.
func isWritten(t token.Token) bool { return t.File == 0 && !t.Has(token.FromMacro|token.InArgument) }

// confines reports whether the edit left the unit's tokens outside the site unchanged.
// It reads no token of before, since those have been overwritten.
func (s site) confines(before, after *preproc.Unit) bool {
	if !haveSameDirectives(before, after) {
		return false
	}
	grown := len(after.Tokens) - len(before.Tokens)
	if s.fn == nil {
		return grown == 0
	}
	braces, _ := s.fn.Decl.Braces()
	if braces.Last+grown <= braces.First {
		return false
	}
	closer := after.Tokens[braces.Last+grown]
	return after.Tokens[braces.First] == s.opener && isWritten(closer) && closer.Start == s.closer.Start
}

// haveSameDirectives reports whether two units ran the same directives, on the same headers, to their ends.
func haveSameDirectives(before, after *preproc.Unit) bool {
	return slices.Equal(before.Directives, after.Directives) &&
		slices.EqualFunc(before.Docs[1:], after.Docs[1:], sameDocument) && len(before.Limits)+len(after.Limits) == 0
}

// change returns the tokens that e has replaced in a unit. Before and after hold those from the index start on.
func (e edit) change(before, after []token.Token, start int) syntax.Change {
	before, after = before[:len(before)-1], after[:len(after)-1] // the EOF
	head, tail, most := 0, 0, min(len(before), len(after))
	for head < most && before[head] == after[head] && (before[head].File != 0 || int(before[head].End) <= e.start) {
		head++
	}
	for head+tail < most && e.follows(before[len(before)-1-tail], after[len(after)-1-tail]) {
		tail++
	}
	shift := syntax.Shift{From: start + len(before) - tail, By: len(after) - len(before)}
	return syntax.Change{First: start + head, Shift: shift}
}

// follows reports whether now is the token old, and e does not lie after it.
func (e edit) follows(old, now token.Token) bool {
	if old.File != 0 {
		return old == now
	}
	return int(old.Start) >= e.oldEnd && e.moved(old) == now
}

func sameDocument(a, b *lint.Document) bool { return a.Path == b.Path && a.Text == b.Text }
