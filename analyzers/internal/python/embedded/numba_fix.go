package embedded

import (
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A numbaFixer turns the fixes that add a barrier or a guard, or make an update atomic, into Python.
type numbaFixer struct {
	*lowering
	pass *check.Pass
}

func (x numbaFixer) translate(edit lint.Edit, _ lint.Span) (lint.Span, string, bool) {
	code, text := strings.TrimSpace(edit.NewText), edit.Doc.Text
	line := lines.Start(text, edit.Span.Start)
	if strings.HasPrefix(edit.NewText, "\n") {
		line = lines.Next(text, edit.Span.Start)
	}
	at, ok := x.slots[line]
	condition, isGuard := strings.CutSuffix(strings.TrimPrefix(code, "if ("), ") return;")
	switch {
	case !ok:
	case edit.Span.Start < edit.Span.End:
		if strings.HasPrefix(code, "atomicAdd(") && !at.after {
			return x.atomic(at.stmt)
		}
	case code == "__syncthreads();" || code == "__syncwarp();":
		call := x.Spelling(at.stmt, "numba.cuda."+strings.Trim(code, "_();"))
		if call != "" {
			return x.insert(at, call+"()")
		}
	case isGuard && !strings.ContainsAny(condition, "!?/("):
		condition = strings.NewReplacer("&&", "and", "||", "or").Replace(x.words().Replace(condition))
		return x.insert(at, "if "+condition+":", "    return")
	}
	return lint.Span{}, "", false
}

// insert adds lines before a statement, or after it.
func (x numbaFixer) insert(at slot, code ...string) (lint.Span, string, bool) {
	change := x.pass.InsertBefore(at.stmt, code...)
	if change == nil {
		return lint.Span{}, "", false
	}
	if !at.after {
		return change[0].Span, change[0].NewText, true
	}
	end, added := lines.End(x.File.Text, at.stmt.Span().End), strings.TrimRight(change[0].NewText, "\r\n")
	return lint.Span{Start: end, End: end}, lines.Ending(x.File.Text) + added, true
}

// atomic rewrites a[i] += v.
func (x numbaFixer) atomic(s syntax.Stmt) (lint.Span, string, bool) {
	update, _ := s.(*syntax.Assign)
	add := x.Spelling(s, "numba.cuda.atomic.add")
	if update == nil || update.Op != "+" || add == "" {
		return lint.Span{}, "", false
	}
	target, _ := update.Targets[0].(*syntax.Subscript)
	if target == nil {
		return lint.Span{}, "", false
	}
	index := x.File.Source(target.Index)
	if _, several := target.Index.(*syntax.Sequence); several {
		index = x.pass.Operand(target.Index)
	}
	array, value := x.File.Source(target.X), x.File.Source(update.Value)
	return s.Span(), fmt.Sprintf("%s(%s, %s, %s)", add, array, index, value), true
}
