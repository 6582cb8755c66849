package analyzers

import (
	"path/filepath"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs"
)

// JobOf returns a key that the logs of one job share, where each rank has a file
// of its own, such as "rank3.log" or "3/stderr.log". It returns "" if path names no rank.
func JobOf(path string) string { return logs.JobOf(path) }

// SeriesOf returns a key that logs share if their paths differ only in their
// numbers, as those of one job do, but also those of separate runs. [Jobs] tells
// the two apart. It returns "" if path is not that of a numbered log.
// The traces in a folder are one series, since they are named after hosts and times.
func SeriesOf(path string) string {
	if hasSuffix(path, ".json") && !IsScript(path) {
		return filepath.Join(filepath.Dir(path), "*.json")
	}
	if IsCode(path) || !isLogName(path) && JobOf(path) == "" {
		return ""
	}
	return logs.SeriesOf(path)
}

// Jobs sorts the analyses of one series of logs into jobs of two or more, by their
// names and by the ranks that they hold. It leaves out the rest.
func Jobs(series []*Analysis) [][]*Analysis {
	var scanned []*logs.Log
	owners := map[*logs.Log]*Analysis{}
	for _, a := range series {
		if a.log != nil {
			scanned, owners[a.log] = append(scanned, a.log), a
		}
	}
	var jobs [][]*Analysis
	for _, members := range logs.Jobs(scanned) {
		var job []*Analysis
		for _, log := range members {
			job = append(job, owners[log])
		}
		jobs = append(jobs, job)
	}
	return jobs
}

// MayNeedJob reports whether a log's findings can depend on the other logs of its
// series: its name or its content shows it to be the output of some ranks.
func (a *Analysis) MayNeedJob() bool {
	if a.IsSummary() {
		return a.run().Ranks > 1
	}
	return a.log != nil && (JobOf(a.doc.Path) != "" || SeriesOf(a.doc.Path) != "" && len(a.log.Ranks()) > 0)
}

// Together reads the analyses of one job's logs as a whole, and returns new ones
// in the same order. A fault that many ranks print is then one finding, and related
// places may lie in any of the logs. An analysis of something else is returned as it is.
func Together(analyses []*Analysis) []*Analysis { return together(analyses, nil) }

// Within is like [Together], for a reader who sees a's log alone, which is one of
// job. Each of its failures is then a finding, with a link to the cause.
func (a *Analysis) Within(job []*Analysis) *Analysis {
	return together(job, a.log)[slices.Index(job, a)]
}

func together(analyses []*Analysis, open *logs.Log) []*Analysis {
	var members []int
	var alone []*logs.Log
	for i, a := range analyses {
		if a.log != nil {
			members, alone = append(members, i), append(alone, a.log)
		}
	}
	scanned := logs.Join(alone)
	var passes []*lint.Pass
	var drafts []draft
	for k, i := range members {
		drafts = append(drafts, newDraft(scanned[k].Document(), analyses[i].opts))
		passes = append(passes, drafts[k].pass)
		if alone[k] == open {
			open = scanned[k]
		}
	}
	if len(passes) > 0 {
		passes[0].Guard(nil, func() { logs.Report(passes, scanned, open) })
	}
	joined := slices.Clone(analyses)
	for k, i := range members {
		joined[i] = drafts[k].analysis(scanned[k])
	}
	return joined
}
