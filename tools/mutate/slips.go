package main

import (
	"regexp"
	"slices"
	"strings"
)

// A slip replaces a part of a source file.
type slip struct {
	span
	with string
}

// A kind is a sort of slip. Its sites are found by patterns, and not by warplint's parser,
// so that code which warplint cannot read gets its share of slips.
type kind struct {
	name  string
	sites func(*source) []slip
}

var kinds = []kind{
	{"barrier", deletedBarriers},
	{"guard-dropped", droppedGuards},
	{"guard-loosened", loosenedGuards},
	{"grid", roundedDownGrids},
	{"extents", swappedExtents},
	{"sizeof", droppedSizeofs},
	{"shared-size", droppedSharedSizes},
	{"stream", droppedStreams},
	{"free", droppedFrees},
	{"offset", narrowedOffsets},
}

var (
	blockBarrier = regexp.MustCompile(`__syncthreads\s*\(\s*\)|\bcg::sync\((?:cta|block)\)|\b(?:cta|block)\.sync\(\)`)
	condition    = regexp.MustCompile(`\b(if|for)\s*\(`)
	comparison   = regexp.MustCompile(`(?:^|[(&|;])\s*((\w+)\s*(<|>=)\s*([A-Za-z_][\w.]*))\s*(?:$|[)&|;])`)
	roundedUp    = regexp.MustCompile(`(\s*\+\s*(?:[\w.]+\s*-\s*1|\([\w.]+\s*-\s*1\)|\d+))\s*\)\s*/\s*\w`)
	ceilingCall  = regexp.MustCompile(`(?i)\b(?:\w+::)*(?:\w*ceil_?div|\w*div_?(?:round_?)?up|div_?ceil|cdiv)\s*\(`)
	gridName     = regexp.MustCompile(`(?i)^\s*(?:\w+\s+)*\w*(?:grid|blocks|block_num)[\w.]*\s*[=({]|<<<`)
	gridVariable = regexp.MustCompile(`(?i)\bdim3\s+\w*(?:grid|blocks|block_num)\w*\s*\(`)
	memoryCall   = regexp.MustCompile(`\bcuda(?:Malloc|Memcpy|Memset|HostAlloc)\w*\s*\(`)
	scaling      = regexp.MustCompile(`\*\s*sizeof\s*\([\w :*]+\)|sizeof\s*\([\w :*]+\)\s*\*`)
	oneByte      = regexp.MustCompile(`\b(?:u?char|u?int8_t|bool)\s*\)`)
	asyncCall    = regexp.MustCompile(`\bcudaMem(?:cpy|set)Async\s*\(`)
	freeCall     = regexp.MustCompile(`\bcudaFree(?:Host|Array)?\s*\(`)
	wideProduct  = regexp.MustCompile(`\b(u?int64_t|size_t|long long)\s+\w+\s*=[^;]*\w\s*\*\s*\w[^;]*;`)
	wideCast     = regexp.MustCompile(`(\((?:u?int64_t|size_t)\)|static_cast<(?:u?int64_t|size_t)>)[\w.() ]+\*`)
)

func deletedBarriers(s *source) (slips []slip) {
	for _, m := range s.find(blockBarrier, s.whole()) {
		slips = append(slips, slip{m[0], "(void)0"})
	}
	return slips
}

// A guard compares an index that comes from blockIdx with an extent.
type guard struct {
	whole, operator, extent span
	inLoop                  bool
}

// guards lists the guards of each condition in the file's kernels.
func guards(s *source) (conditions [][]guard) {
	for _, body := range s.kernels() {
		indexes := s.indexes(body)
		for _, head := range s.find(condition, body) {
			var found []guard
			for _, m := range s.find(comparison, s.inside(head[0].end-1)) {
				if indexes[s.at(m[2])] && !indexes[s.at(m[4])] {
					found = append(found, guard{m[1], m[3], m[4], s.at(head[1]) == "for"})
				}
			}
			conditions = append(conditions, found)
		}
	}
	return conditions
}

func droppedGuards(s *source) (slips []slip) {
	for _, g := range slices.Concat(guards(s)...) {
		if !g.inLoop {
			slips = append(slips, slip{g.whole, map[string]string{"<": "true", ">=": "false"}[s.at(g.operator)]})
		}
	}
	return slips
}

func loosenedGuards(s *source) (slips []slip) {
	for _, g := range slices.Concat(guards(s)...) {
		slips = append(slips, slip{g.operator, map[string]string{"<": "<=", ">=": ">"}[s.at(g.operator)]})
	}
	return slips
}

func roundedDownGrids(s *source) (slips []slip) {
	isGrid := func(at span) bool { return gridName.MatchString(s.at(s.statement(at))) }
	for _, m := range s.find(roundedUp, s.whole()) {
		if isGrid(m[0]) {
			slips = append(slips, slip{m[1], ""})
		}
	}
	for _, m := range s.find(ceilingCall, s.whole()) {
		list := s.inside(m[0].end - 1)
		args := s.split(list)
		if len(args) == 2 && isGrid(m[0]) {
			quotient := "((" + s.at(args[0]) + ") / (" + s.at(args[1]) + "))"
			slips = append(slips, slip{span{m[0].start, list.end + 1}, quotient})
		}
	}
	return slips
}

func swappedExtents(s *source) (slips []slip) {
	swap := func(a, b span) {
		if s.at(a) != s.at(b) {
			slips = append(slips, slip{span{a.start, b.end}, s.at(b) + s.text[a.end:b.start] + s.at(a)})
		}
	}
	for _, found := range guards(s) {
		if len(found) > 1 {
			swap(found[0].extent, found[1].extent)
		}
	}
	for _, m := range s.find(gridVariable, s.whole()) {
		args := s.split(s.inside(m[0].end - 1))
		if len(args) > 1 {
			swap(args[0], args[1])
		}
	}
	return slips
}

func droppedSizeofs(s *source) (slips []slip) {
	for _, call := range s.find(memoryCall, s.whole()) {
		for _, m := range s.find(scaling, s.inside(call[0].end-1)) {
			if !oneByte.MatchString(s.at(m[0])) {
				slips = append(slips, slip{m[0], ""})
			}
		}
	}
	return slips
}

// zeroed returns the slip that puts 0 for the argument at an index, if there is one and it is not 0 already.
func zeroed(s *source, args []span, index int) []slip {
	if index >= len(args) || slices.Contains([]string{"0", "NULL", "nullptr"}, s.at(args[index])) {
		return nil
	}
	return []slip{{args[index], "0"}}
}

func droppedSharedSizes(s *source) (slips []slip) {
	for _, config := range s.launches() {
		slips = append(slips, zeroed(s, config, 2)...)
	}
	return slips
}

func droppedStreams(s *source) (slips []slip) {
	for _, config := range s.launches() {
		slips = append(slips, zeroed(s, config, 3)...)
	}
	for _, call := range s.find(asyncCall, s.whole()) {
		stream := 4
		if strings.Contains(s.at(call[0]), "set") {
			stream = 3
		}
		slips = append(slips, zeroed(s, s.split(s.inside(call[0].end-1)), stream)...)
	}
	return slips
}

func droppedFrees(s *source) (slips []slip) {
	for _, call := range s.find(freeCall, s.whole()) {
		args := s.inside(call[0].end - 1)
		if zeroed(s, s.split(args), 0) != nil {
			slips = append(slips, slip{span{call[0].start, args.end + 1}, "cudaSuccess"})
		}
	}
	return slips
}

func narrowedOffsets(s *source) (slips []slip) {
	for _, body := range s.kernels() {
		for _, m := range s.find(wideProduct, body) {
			slips = append(slips, slip{m[1], "int"})
		}
		for _, m := range s.find(wideCast, body) {
			slips = append(slips, slip{m[1], ""})
		}
	}
	return slips
}
