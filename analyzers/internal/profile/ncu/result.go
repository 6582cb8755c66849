package ncu

import (
	"math"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/profile"
)

func (r *reportReader) readResult(result []byte) {
	l := &profile.Launch{Kernel: string(r.get(result, resultName).bytes)}
	module := r.get(result, resultSource, sourceReference).number
	lines := &lineCounter{table: r.modules[module], counts: map[sourceLine]*profile.Counts{}}
	for metric := range r.each(result, resultMetric) {
		r.readMetric(l, lines, metric)
	}
	l.Lines = lines.lines()
	_, l.CountsSource = l.Metrics[profile.IdealSectors]
	for rule := range r.each(result, resultRule) {
		for item := range r.each(r.get(rule, ruleBody).bytes, bodyItem) {
			r.readAdvice(l, item)
		}
	}
	r.run.Launches = append(r.run.Launches, l)
}

func (r *reportReader) readMetric(l *profile.Launch, lines *lineCounter, metric []byte) {
	id, value := r.get(metric, metricName).number, r.get(metric, metricValue).bytes
	if id >= uint64(len(r.names)) {
		r.early = append(r.early, earlyMetric{l, id, r.number(value)})
		return
	}
	name := r.names[id]
	if name == deviceName {
		r.run.GPU.Name = string(r.get(value, valueText).bytes)
	}
	if r.keep(name) {
		l.Set(name, r.number(value), 0)
	}
	i := slices.IndexFunc(counters, func(c counter) bool { return c.metric == name })
	if i >= 0 && len(lines.table) > 0 {
		r.readInstances(metric, counters[i], lines)
	}
}

// readInstances adds a counter's value for each instruction to the lines that the instruction came from.
func (r *reportReader) readInstances(metric []byte, c counter, lines *lineCounter) {
	for instance := range r.each(metric, metricInstance) {
		address := r.get(instance, instanceAddress, valueAddress).number
		value := r.number(r.get(instance, instanceValue).bytes)
		if value > 0 && !math.IsInf(value, 0) {
			for _, counts := range lines.at(address) {
				*c.in(counts) += value
			}
		}
	}
}

// number returns a metric's value, or NaN if it has none.
func (r *reportReader) number(value []byte) float64 {
	for n, f := range r.fields(value) {
		switch n {
		case valueText:
		case valueFloat:
			return float64(math.Float32frombits(uint32(f.number)))
		case valueDouble:
			return math.Float64frombits(f.number)
		default:
			return float64(f.number)
		}
	}
	return math.NaN()
}

func (r *reportReader) readAdvice(l *profile.Launch, item []byte) {
	message, estimate := r.get(item, itemMessage).bytes, r.get(item, itemSpeedup).bytes
	speedup := 0.0
	if r.get(estimate, speedupType).number == wholeKernel {
		speedup = math.Float64frombits(r.get(estimate, speedupValue).number)
	}
	switch r.get(message, messageType).number {
	case warning, optimisation:
		AddAdvice(l, string(r.get(message, messageText).bytes), speedup, len(l.Advice)+1)
	}
}
