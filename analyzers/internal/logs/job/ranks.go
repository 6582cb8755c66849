package job

import (
	"slices"
	"strconv"

	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

// IsOneOfSeveral reports whether the log holds one rank, whose number is in its name.
func IsOneOfSeveral(l *record.Log) bool {
	ranks := l.Ranks()
	for place := range numbers(l) {
		if len(ranks) == 1 && numberAt(l, place) == ranks[0] {
			return true
		}
	}
	return false
}

// FilesByRank returns each rank's own log, if the job has one for each rank.
func FilesByRank(job []*record.Context) map[int]*record.Context {
	if len(job) < 2 {
		return nil
	}
	files := numberedBy(job, func(cx *record.Context) int {
		_, rank := rankOf(cx.Pass.Doc.Path)
		return rank
	})
	for place := len(numbers(job[0].Log)) - 1; place >= 0 && files == nil; place-- {
		files = numberedBy(job, func(cx *record.Context) int { return numberAt(cx.Log, place) })
	}
	return files
}

// numberedBy returns the logs by their numbers, or nil if one has none or holds another rank than its number.
func numberedBy(job []*record.Context, numberOf func(*record.Context) int) map[int]*record.Context {
	files := map[int]*record.Context{}
	for _, r := range job {
		n := numberOf(r)
		if n < 0 || slices.ContainsFunc(r.Log.Ranks(), func(rank int) bool { return rank != n }) {
			return nil
		}
		files[n] = r
	}
	return files
}

// numberAt returns the number at one place of the log's name if it could be a rank, and otherwise -1.
func numberAt(l *record.Log, place int) int {
	numbers := numbers(l)
	if place >= len(numbers) {
		return -1
	}
	n, err := strconv.Atoi(numbers[place])
	if err != nil || n >= record.MaxRanks {
		return -1
	}
	return n
}
