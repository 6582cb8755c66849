package logs

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
)

// maxRanks bounds the ranks of one job.
const maxRanks = 1 << 16

var (
	// rankInPath matches the names that say outright that their number is a rank.
	rankInPath = lazy.New(`(?i)(?:rank|worker|workerlog|proc|task)[-_.]?(\d+)|[/\\](\d+)[/\\]std(?:out|err)|` +
		`\d_(\d+)_log\.(?:out|err)(?:\.gz)?$`)
	// stream matches what tells a rank's standard output from its standard error.
	stream       = lazy.New(`(?:std)?(?:out|err)(\.log)?(\.gz)?$`)
	number       = lazy.New(`\d+`)
	rankInOrigin = lazy.New(`^(?:\[rank ?(\d+)\]|\[\d+,(\d+)\]|(\d+)$)`)
)

// JobOf returns a key that the logs of one job's ranks share, or "" if path names no rank.
func JobOf(path string) string {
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
	if err != nil || rank >= maxRanks {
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

func (l *Log) numbers() []string {
	_, name := splitName(l.doc.Path)
	return number.FindAllString(name, -1)
}

// Ranks returns, in order, the ranks whose failures the log holds.
func (l *Log) Ranks() []int {
	ranks := slices.Collect(maps.Keys(l.ranks))
	for _, c := range l.causes {
		for _, origin := range c.origins {
			m := rankInOrigin.FindStringSubmatch(origin)
			if m == nil {
				continue
			}
			rank, err := strconv.Atoi(m[1] + m[2] + m[3])
			if err == nil && rank < maxRanks {
				ranks = append(ranks, rank)
			}
		}
	}
	slices.Sort(ranks)
	return slices.Compact(ranks)
}

// Jobs sorts the logs of one series into jobs of two or more, and leaves out the rest. Logs are one
// job if their names say so, or if their content does: numbered files may as well be separate runs.
func Jobs(series []*Log) [][]*Log {
	var jobs [][]*Log
	rest := slices.Clone(series)
	take := func(key func(*Log) string, isJob func([]*Log) bool) {
		for _, group := range groupBy(rest, key) {
			if len(group) > 1 && isJob(group) {
				jobs = append(jobs, group)
				rest = slices.DeleteFunc(rest, func(l *Log) bool { return slices.Contains(group, l) })
			}
		}
	}
	if len(series) == 0 {
		return nil
	}
	take(func(l *Log) string { return JobOf(l.doc.Path) }, func(group []*Log) bool {
		return JobOf(group[0].doc.Path) != ""
	})
	for place := range slices.Backward(series[0].numbers()) {
		otherNumbers := func(l *Log) string { return fmt.Sprint(slices.Delete(l.numbers(), place, place+1)) }
		take(otherNumbers, func(group []*Log) bool { return ranksFollow(group, place) })
	}
	if len(jobs) == 0 { // the names may hold a host and a process id, and nothing that they share
		take(func(*Log) string { return "" }, ranksDiffer)
	}
	return jobs
}

func groupBy(logs []*Log, key func(*Log) string) [][]*Log {
	var groups [][]*Log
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

// ranksFollow reports whether the number at one place of the logs' names counts ranks, or nodes of
// several ranks each. One log that names its ranks is enough if it has the number that they give it.
func ranksFollow(logs []*Log, place int) bool {
	ranked := slices.DeleteFunc(slices.Clone(logs), func(l *Log) bool { return len(l.Ranks()) == 0 })
	if len(ranked) != 1 {
		return ranksDiffer(logs)
	}
	ranks := ranked[0].Ranks()
	n, _ := strconv.Atoi(ranked[0].numbers()[place])
	first, last := ranks[0], ranks[len(ranks)-1]
	return first == n*len(ranks) && last == first+len(ranks)-1
}

// ranksDiffer reports whether at least two of the logs name ranks, and no two the same one, as separate runs would.
func ranksDiffer(logs []*Log) bool {
	owners := map[int]string{}
	ranked := map[string]bool{}
	for _, l := range logs {
		name := fmt.Sprint(l.numbers()) // the same for a rank's two streams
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

// filesByRank returns each rank's own log, if the job has one for each rank.
func filesByRank(job []*report) map[int]*report {
	if len(job) < 2 {
		return nil
	}
	files := numberedBy(job, func(r *report) int {
		_, rank := rankOf(r.Doc.Path)
		return rank
	})
	for place := len(job[0].numbers()) - 1; place >= 0 && files == nil; place-- {
		files = numberedBy(job, func(r *report) int { return r.numberAt(place) })
	}
	return files
}

// numberedBy returns the logs by their numbers, or nil if one has none or holds another rank than its number.
func numberedBy(job []*report, numberOf func(*report) int) map[int]*report {
	files := map[int]*report{}
	for _, r := range job {
		n := numberOf(r)
		if n < 0 || slices.ContainsFunc(r.Ranks(), func(rank int) bool { return rank != n }) {
			return nil
		}
		files[n] = r
	}
	return files
}

// numberAt returns the number at one place of the log's name if it could be a rank, and otherwise -1.
func (l *Log) numberAt(place int) int {
	numbers := l.numbers()
	if place >= len(numbers) {
		return -1
	}
	n, err := strconv.Atoi(numbers[place])
	if err != nil || n >= maxRanks {
		return -1
	}
	return n
}

// name returns the shortest end of the log's path that tells it from the others of its job.
func (r *report) name() string {
	base := filepath.Base(r.Doc.Path)
	shared := slices.ContainsFunc(r.job, func(other *report) bool {
		return other != r && filepath.Base(other.Doc.Path) == base
	})
	if shared {
		return filepath.Base(filepath.Dir(r.Doc.Path)) + "/" + base
	}
	return base
}
