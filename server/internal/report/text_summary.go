package report

import (
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/fix"
)

func (w *textWriter) count(file *File) {
	w.known += file.Known
	switch {
	case file.Stats.Unchecked != "":
		w.unchecked++
	case len(file.Stats.Limits) > 0:
		w.files++
		w.partial++
	default:
		w.files++
	}
}

func (w *textWriter) tally(f *analyzers.Finding) {
	_, ok := fix.Best(f, analyzers.Safe)
	_, reviewable := fix.Best(f, analyzers.Review)
	if ok {
		w.safe++
	} else if reviewable {
		w.review++
	}
	if w.worst == nil || f.Severity > w.worst.Severity {
		w.worst = f
	}
}

func (w *textWriter) Close() error {
	var counts []string
	for severity := analyzers.Error; severity > analyzers.Off; severity-- {
		switch n := w.found[severity]; {
		case n == 0:
		case severity == analyzers.Info:
			counts = append(counts, fmt.Sprintf("%d info", n))
		case severity == analyzers.Hint && !w.opts.Hints:
			counts = append(counts, Count(n, "hint")+" (shown by --hints)")
		default:
			counts = append(counts, Count(n, severity.String()))
		}
	}
	if len(counts) == 0 {
		counts = []string{"no findings"}
	}
	if w.files > 0 || w.unchecked == 0 {
		fmt.Fprintln(w.out, w.opts.paint(bold, "Checked "+Count(w.files, "file")+": "+strings.Join(counts, ", ")+"."))
	}
	if w.partial > 0 {
		fmt.Fprintf(w.out, "Checked only in part: %s.\n", Count(w.partial, "file"))
	}
	if w.unchecked > 0 {
		fmt.Fprintln(w.out, w.opts.paint(bold, "Not checked: "+Count(w.unchecked, "file")+"."))
	}
	if w.known > 0 {
		fmt.Fprintf(w.out, "The baseline hides %s.\n", Count(w.known, "older finding"))
	}
	if !w.opts.NoAdvice {
		w.advise()
	}
	return w.out.Flush()
}

func (w *textWriter) advise() {
	if w.safe > 0 {
		fmt.Fprintf(w.out, "--fix repairs %d; --diff shows how.\n", w.safe)
	}
	if w.review > 0 {
		fmt.Fprintf(w.out, "--fix --review repairs %d whose fix needs your review; --diff --review shows how.\n",
			w.review)
	}
	if w.worst != nil && !w.opts.Explain {
		fmt.Fprintf(w.out, "For causes and remedies, add --explain or run \"warplint explain %s\".\n", w.worst.Rule.ID)
	}
}
