package profile

import (
	"cmp"
	"slices"
	"time"

	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Chart is a timeline that is small enough to draw. Its times count from the start of its first step.
type Chart struct {
	Length time.Duration
	Lanes  []Lane
	Labels []Label
}

// A Lane is one row of a chart.
type Lane struct {
	Name string
	// Idle is true of the lane that shows the gaps in the GPU's work.
	Idle bool
	// Bars are in order, and do not overlap.
	Bars []Bar
}

// A Bar is one event, or Count short ones that lie too close together to draw apart.
type Bar struct {
	Interval
	// Label is the index of the longest one's label.
	Label, Count int
	longest      time.Duration
}

// A Label says what a bar is, and where its source may be.
type Label struct {
	Text   string
	Places []lint.Place
}

// barsPerLane bounds the detail of a chart: shorter events than this part of its length are joined.
const barsPerLane = 20_000

// A labelKey tells labels apart.
type labelKey struct {
	text   string
	owner  Name
	kernel bool
}

type chartMaker struct {
	Chart
	*account
	shown  Interval
	labels map[labelKey]int
}

// Draw returns the chart of a run's steps, or nil if it has no timeline.
func Draw(r *Run) *Chart {
	if r.Timeline == nil {
		return nil
	}
	a := r.Timeline.account()
	m := &chartMaker{account: a, shown: a.gpu, labels: map[labelKey]int{}}
	// The host's part of the first step is shown too, unless it ran far ahead.
	if a.host.Start > a.gpu.Start-a.gpu.Length() {
		m.shown.Start = min(a.host.Start, a.gpu.Start)
	}
	m.Length = m.shown.Length()
	kernels, communication, copies := Lane{Name: "Kernels"}, Lane{Name: "Collectives"}, Lane{Name: "Copies"}
	for i := range a.work {
		w, lane := &a.work[i], &kernels
		if w.Kind == Copy || w.Kind == Migration {
			lane = &copies
		} else if a.collective[w.Name] {
			lane = &communication
		}
		m.add(lane, w.Interval, labelKey{a.t.names[w.Name], a.t.launchSite(w).owner, w.Kind == Kernel})
	}
	idle := Lane{Name: "GPU idle", Idle: true}
	for _, g := range a.gaps {
		m.add(&idle, g.Interval, labelKey{text: "idle " + reasonTexts[g.reason], owner: g.owner})
	}
	m.Lanes = slices.DeleteFunc([]Lane{m.hostLane(), m.callLane(), kernels, communication, copies, idle},
		func(l Lane) bool { return len(l.Bars) == 0 && !l.Idle })
	return &m.Chart
}

// hostLane shows the main thread's innermost function or annotation.
func (m *chartMaker) hostLane() Lane {
	lane := Lane{Name: "Host"}
	var moments []time.Duration
	for _, r := range m.t.ranges {
		_, own := m.t.frames[r.Name]
		if r.Thread == m.t.main && (own || r.Kind == AnnotationRange) {
			moments = append(moments, r.Start, r.End)
		}
	}
	slices.Sort(moments)
	for i := 1; i < len(moments); i++ {
		owner := m.t.siteAt(m.t.main, moments[i-1]).owner
		if owner != 0 {
			m.add(&lane, Interval{moments[i-1], moments[i]}, labelKey{owner: owner})
		}
	}
	return lane
}

func (m *chartMaker) callLane() Lane {
	lane := Lane{Name: "CUDA calls"}
	for _, c := range slices.SortedStableFunc(slices.Values(m.t.calls), func(a, b Call) int {
		return cmp.Compare(a.Start, b.Start)
	}) {
		m.add(&lane, c.Interval, labelKey{text: m.t.names[c.Name], owner: m.t.siteAt(c.Thread, c.Start).owner})
	}
	return lane
}

// add takes a lane's events in the order of their starts.
func (m *chartMaker) add(lane *Lane, i Interval, key labelKey) {
	i = i.clip(m.shown)
	if i.Length() == 0 {
		return
	}
	bar := Bar{Interval{i.Start - m.shown.Start, i.End - m.shown.Start}, m.label(key), 1, i.Length()}
	if len(lane.Bars) == 0 {
		lane.Bars = append(lane.Bars, bar)
		return
	}
	last := &lane.Bars[len(lane.Bars)-1]
	switch {
	case bar.End <= last.End || bar.End-last.Start < m.Length/barsPerLane:
		last.End, last.Count = max(last.End, bar.End), last.Count+1
		if bar.longest > last.longest {
			last.Label, last.longest = bar.Label, bar.longest
		}
	case bar.Start == last.End && bar.Label == last.Label && key.text == "":
		last.End = bar.End // the same function goes on
	default:
		bar.Start = max(bar.Start, last.End)
		lane.Bars = append(lane.Bars, bar)
	}
}

func (m *chartMaker) label(key labelKey) int {
	i, known := m.labels[key]
	if known {
		return i
	}
	var l Label
	text := key.text
	if key.kernel {
		text = kernelname.Name(text)
		l.Places = []lint.Place{{Kernel: text}}
	}
	l.Text = shorten(text) + m.t.in(key.owner)
	if key.text == "" {
		l.Text = m.t.ownerText(key.owner)
	}
	f, own := m.t.frames[key.owner]
	if own {
		l.Places = append(l.Places, f.place())
	}
	m.labels[key], m.Labels = len(m.Labels), append(m.Labels, l)
	return m.labels[key]
}
