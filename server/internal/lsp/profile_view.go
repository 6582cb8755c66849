package lsp

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/logsource"
)

// The views are the answers to the commands on profiles. Their times are in nanoseconds. Their text is plain, except
// that advice has code between backticks.
type (
	problemView struct {
		Problem string `json:"problem"`
		// Export is "nsys" or "ncu" if that tool could make the file readable.
		Export string `json:"export,omitempty"`
	}
	profileView struct {
		Title     string         `json:"title"`
		Headline  string         `json:"headline"`
		Steps     int            `json:"steps"`
		Causes    []causeView    `json:"causes"`
		Shares    []shareView    `json:"shares"`
		Kernels   []kernelView   `json:"kernels"`
		Functions []functionView `json:"functions"`
		Lines     []labelView    `json:"lines"`
		Chart     *chartView     `json:"chart"`
		Next      string         `json:"next"`
		Command   string         `json:"command"`
		Notes     []string       `json:"notes"`
	}
	causeView struct {
		Rule    string     `json:"rule"`
		Heading string     `json:"heading"`
		Message string     `json:"message"`
		Advice  []string   `json:"advice"`
		Share   float64    `json:"share"`
		Links   []linkView `json:"links"`
	}
	shareView struct {
		Label   string  `json:"label"`
		Time    int64   `json:"time"`
		Percent float64 `json:"percent"`
		Idle    bool    `json:"idle"`
	}
	kernelView struct {
		labelView
		Signature string  `json:"signature"`
		Time      int64   `json:"time"`
		Percent   float64 `json:"percent"`
		Calls     int     `json:"calls"`
		Registers int     `json:"registers"`
		// Memory and Compute are percentages of the GPU's peaks, or null.
		Memory  *float64 `json:"memory"`
		Compute *float64 `json:"compute"`
	}
	functionView struct {
		labelView
		Host  int64 `json:"host"`
		GPU   int64 `json:"gpu"`
		Idle  int64 `json:"idle"`
		Calls int   `json:"calls"`
	}
	labelView struct {
		Label string     `json:"label"`
		Links []linkView `json:"links"`
	}
	linkView struct {
		Label string         `json:"label"`
		URI   uri.URI        `json:"uri"`
		Range protocol.Range `json:"range"`
	}
	chartView struct {
		Length int64       `json:"length"`
		Lanes  []laneView  `json:"lanes"`
		Labels []labelView `json:"labels"`
	}
	laneView struct {
		Name string `json:"name"`
		Idle bool   `json:"idle"`
		// Bars has each one's start, end, label and count.
		Bars [][4]int64 `json:"bars"`
	}
	comparisonView struct {
		Headline  string       `json:"headline"`
		Ended     []causeView  `json:"ended"`
		Begun     []causeView  `json:"begun"`
		Remaining []causeView  `json:"remaining"`
		Shares    []changeView `json:"shares"`
		Kernels   []changeView `json:"kernels"`
		Notes     []string     `json:"notes"`
	}
	changeView struct {
		labelView
		Before  int64    `json:"before"`
		After   int64    `json:"after"`
		Verdict string   `json:"verdict"`
		Why     []string `json:"why"`
	}
)

// maxRows bounds each table of a view.
const maxRows = 500

func unreadView(path string, cause error) problemView {
	view := problemView{Problem: filepath.Base(path) + " " + strings.TrimSuffix(cause.Error(), ".") + "."}
	if errors.Is(cause, batch.ErrExportNeeded) {
		view.Export = exporters[strings.ToLower(filepath.Ext(path))]
	}
	return view
}

var exporters = map[string]string{".nsys-rep": "nsys", ".qdrep": "nsys", ".ncu-rep": "ncu", ".ncu-repz": "ncu"}

// views converts a list. The result is never nil, which a client would get as null.
func views[T, V any](list []T, view func(T) V) []V {
	converted := make([]V, len(list))
	for i, item := range list {
		converted[i] = view(item)
	}
	return converted
}

// A linker makes views, whose places in source are links.
type linker struct {
	search  *logsource.Search
	locator *locator
}

// links returns the sites of some places. One that is in doubt gives a few candidates.
func (l *linker) links(places []analyzers.Place) []linkView {
	const mostCandidates = 3
	links := []linkView{}
	for _, place := range places {
		m := l.search.Locate(place)
		for _, site := range m.Sites[:min(len(m.Sites), mostCandidates)] {
			at := l.locator.location(site.Doc, site.Span)
			label := fmt.Sprintf("%s:%d", filepath.Base(site.Doc.Path), at.Range.Start.Line+1)
			if !m.Certain {
				label += "?"
			}
			links = append(links, linkView{label, at.URI, at.Range})
		}
	}
	return links
}

func (l *linker) cause(c analyzers.Cause) causeView {
	advice := slices.DeleteFunc([]string{c.Detail, c.Remedy, c.Caveat}, func(text string) bool { return text == "" })
	return causeView{string(c.Bottleneck), c.Heading(), c.Sentence(), advice, c.Share, l.links(c.Places)}
}

func (l *linker) profile(a *analyzers.Analysis) *profileView {
	p, _ := a.Profile()
	view := &profileView{
		Title: p.Title, Headline: p.Headline, Steps: p.Steps, Causes: views(p.Causes, l.cause), Next: p.Next,
		Command: p.Command, Notes: append(p.Notes, a.Stats().Limits...), Chart: l.chart(a.Chart()),
		Shares: []shareView{}, Kernels: []kernelView{}, Functions: []functionView{}, Lines: []labelView{},
	}
	for _, s := range p.Shares {
		view.Shares = append(view.Shares, shareView{s.Label, int64(s.Time), s.Percent, s.Idle})
	}
	for _, k := range p.Kernels[:min(len(p.Kernels), maxRows)] {
		row := kernelView{
			labelView{k.Label(), l.links(k.Places)}, k.Name, int64(k.Time), k.Percent, k.Calls, k.Registers, nil, nil,
		}
		if k.HasLimits {
			row.Memory, row.Compute = &k.Memory, &k.Compute
		}
		view.Kernels = append(view.Kernels, row)
	}
	for _, f := range p.Functions[:min(len(p.Functions), maxRows)] {
		label := labelView{f.String(), l.links([]analyzers.Place{{File: f.File, Line: f.Line}})}
		view.Functions = append(view.Functions,
			functionView{label, int64(f.Host), int64(f.GPU), int64(f.Idle), f.Calls})
	}
	for _, line := range p.Lines[:min(len(p.Lines), maxRows)] {
		view.Lines = append(view.Lines, labelView{line.String(), l.links([]analyzers.Place{line.Place})})
	}
	if max(len(p.Kernels), len(p.Functions), len(p.Lines)) > maxRows {
		view.Notes = append(view.Notes, fmt.Sprintf("A table shows only its first %d rows.", maxRows))
	}
	return view
}

func (l *linker) chart(c *analyzers.Chart) *chartView {
	if c == nil {
		return nil
	}
	view := &chartView{Length: int64(c.Length), Labels: []labelView{}}
	for _, label := range c.Labels {
		view.Labels = append(view.Labels, labelView{label.Text, l.links(label.Places)})
	}
	for _, lane := range c.Lanes {
		bars := make([][4]int64, len(lane.Bars))
		for i, bar := range lane.Bars {
			bars[i] = [4]int64{int64(bar.Start), int64(bar.End), int64(bar.Label), int64(bar.Count)}
		}
		view.Lanes = append(view.Lanes, laneView{lane.Name, lane.Idle, bars})
	}
	return view
}

func (l *linker) comparison(c *analyzers.Comparison) *comparisonView {
	change := func(c analyzers.Change) changeView {
		return changeView{
			labelView{c.Name, l.links(c.Places)}, int64(c.Before), int64(c.After), c.Verdict(),
			append([]string{}, c.Why...),
		}
	}
	return &comparisonView{
		Headline: c.Headline, Ended: views(c.Ended, l.cause), Begun: views(c.Begun, l.cause),
		Remaining: views(c.Remaining, l.cause), Shares: views(c.Shares, change), Kernels: views(c.Kernels, change),
		Notes: append([]string{}, c.Notes...),
	}
}
