// Package job finds the logs that the ranks of one job wrote, by their names and by the ranks that they hold.
package job

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

var (
	// rankInPath matches the names that say outright that their number is a rank.
	rankInPath = lazy.New(`(?i)(?:rank|worker|workerlog|proc|task)[-_.]?(\d+)|[/\\](\d+)[/\\]std(?:out|err)|` +
		`\d_(\d+)_log\.(?:out|err)(?:\.gz)?$`)
	// stream matches what tells a rank's standard output from its standard error.
	stream = lazy.New(`(?:std)?(?:out|err)(\.log)?(\.gz)?$`)
	number = lazy.New(`\d+`)
)

// Of returns a key that the logs of one job's ranks share, or "" if path names no rank.
func Of(path string) string {
	job, _ := rankOf(path)
	return job
}

func rankOf(path string) (job string, rank int) {
	dir, name := splitName(path)
	all := rankInPath.FindAllStringSubmatchIndex(name, -1)
	if all == nil {
		return "", -1
	}
	m := slices.DeleteFunc(all[len(all)-1][2:], func(at int) bool { return at < 0 })
	rank, err := strconv.Atoi(name[m[0]:m[1]])
	if err != nil || rank >= record.MaxRanks {
		return "", -1
	}
	return dir + stream.ReplaceAllString(name[:m[0]]+"*"+name[m[1]:], "*"), rank
}

// splitName splits path before its last folder. Only that folder and the file's name can number a log.
func splitName(path string) (dir, name string) {
	dir = filepath.Dir(filepath.Dir(path))
	if dir == "." || !strings.HasPrefix(path, dir) {
		return "", path
	}
	return dir, path[len(dir):]
}

// SeriesOf returns a key that paths share if they differ only in their numbers, or "" if path has none.
func SeriesOf(path string) string {
	dir, name := splitName(path)
	if !number.MatchString(name) {
		return ""
	}
	return dir + stream.ReplaceAllString(number.ReplaceAllString(name, "*"), "*")
}

func numbers(l *record.Log) []string {
	_, name := splitName(l.Doc.Path)
	return number.FindAllString(name, -1)
}

// Group sorts the logs of one series into jobs of two or more, and leaves out the rest. Logs are one
// job if their names say so, or if their content does: numbered files may as well be separate runs.
func Group(series []*record.Log) [][]*record.Log {
	var jobs [][]*record.Log
	rest := slices.Clone(series)
	take := func(key func(*record.Log) string, isJob func([]*record.Log) bool) {
		for _, group := range groupBy(rest, key) {
			if len(group) > 1 && isJob(group) {
				jobs = append(jobs, group)
				rest = slices.DeleteFunc(rest, func(l *record.Log) bool { return slices.Contains(group, l) })
			}
		}
	}
	if len(series) == 0 {
		return nil
	}
	take(func(l *record.Log) string { return Of(l.Doc.Path) }, func(group []*record.Log) bool {
		return Of(group[0].Doc.Path) != ""
	})
	for place := range slices.Backward(numbers(series[0])) {
		otherNumbers := func(l *record.Log) string { return fmt.Sprint(slices.Delete(numbers(l), place, place+1)) }
		take(otherNumbers, func(group []*record.Log) bool { return ranksFollow(group, place) })
	}
	if len(jobs) == 0 { // the names may hold a host and a process id, and nothing that they share
		take(func(*record.Log) string { return "" }, ranksDiffer)
	}
	return jobs
}

func groupBy(logs []*record.Log, key func(*record.Log) string) [][]*record.Log {
	var groups [][]*record.Log
	index := map[string]int{}
	for _, l := range logs {
		i, seen := index[key(l)]
		if !seen {
			i, index[key(l)] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], l)
	}
	return groups
}

// ranksFollow reports whether the number at one position in the logs' names is a rank, or the index of a node.
// If only one log prints its ranks, they must fit the number in its name.
func ranksFollow(logs []*record.Log, place int) bool {
	ranked := slices.DeleteFunc(slices.Clone(logs), func(l *record.Log) bool { return len(l.Ranks()) == 0 })
	if len(ranked) != 1 {
		return ranksDiffer(logs)
	}
	ranks := ranked[0].Ranks()
	n, _ := strconv.Atoi(numbers(ranked[0])[place])
	first, last := ranks[0], ranks[len(ranks)-1]
	return first == n*len(ranks) && last == first+len(ranks)-1
}

// ranksDiffer reports whether at least two of the logs name ranks, and no two the same one, as separate runs would.
func ranksDiffer(logs []*record.Log) bool {
	owners := map[int]string{}
	ranked := map[string]bool{}
	for _, l := range logs {
		name := fmt.Sprint(numbers(l)) // the same for a rank's two streams
		for _, rank := range l.Ranks() {
			owner, taken := owners[rank]
			if taken && owner != name {
				return false
			}
			owners[rank], ranked[name] = name, true
		}
	}
	return len(ranked) > 1
}
