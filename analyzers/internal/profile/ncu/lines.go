package ncu

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"slices"
	"sort"

	"github.com/warplint/warplint/analyzers/internal/profile"
)

// A lineTable maps the addresses of a module's instructions to lines of source. Its rows are in order.
type lineTable []lineRow

// A lineRow holds from its address to the next row's. Its line is 0 after the end of a function.
type lineRow struct {
	address uint64
	sourceLine
}

type sourceLine struct {
	file string
	line int
}

// readLineTable reads the table of a cubin that was built with -lineinfo, given the address at which each function's
// symbol was loaded. A cubin without one that can be read gives no rows. It changes cubin.
func readLineTable(cubin []byte, addresses map[uint32]uint64) (table lineTable) {
	defer func() {
		if recover() != nil { // debug/elf and debug/dwarf are not made for damaged input
			table = nil
		}
	}()
	const versionAt = 20 // where a cubin has the toolkit's version, and package elf insists on ELF's
	if len(cubin) < versionAt+4 {
		return nil
	}
	binary.LittleEndian.PutUint32(cubin[versionAt:], uint32(elf.EV_CURRENT))
	file, err := elf.NewFile(bytes.NewReader(cubin))
	if err != nil || file.Class != elf.ELFCLASS64 {
		return nil
	}
	section := func(name string) []byte {
		s := file.Section(name)
		if s == nil || s.Flags&elf.SHF_COMPRESSED != 0 || s.Offset+s.FileSize > uint64(len(cubin)) {
			return nil
		}
		return cubin[s.Offset : s.Offset+s.FileSize]
	}
	programs := slices.Clone(section(".debug_line"))
	relocate(programs, section(".rel.debug_line"), false, addresses)
	relocate(programs, section(".rela.debug_line"), true, addresses)
	for offset := 0; offset+4 < len(programs); offset += 4 + int(binary.LittleEndian.Uint32(programs[offset:])) {
		table = append(table, runProgram(programs, offset)...)
	}
	// A function may start where another ends.
	slices.SortStableFunc(table, func(a, b lineRow) int {
		return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(min(a.line, 1), min(b.line, 1)))
	})
	return table
}

// relocate adds each function's address to the places in the line programs that refer to it.
func relocate(programs, relocations []byte, hasAddend bool, addresses map[uint32]uint64) {
	size := 16
	if hasAddend {
		size = 24
	}
	le := binary.LittleEndian
	for entry := range slices.Chunk(relocations[:len(relocations)/size*size], size) {
		at := programs[le.Uint64(entry):]
		addend := le.Uint64(at)
		if hasAddend {
			addend = le.Uint64(entry[16:])
		}
		le.PutUint64(at, addresses[elf.R_SYM64(le.Uint64(entry[8:]))]+addend)
	}
}

// runProgram returns the rows of the line program at an offset. Package dwarf reaches a program only through a
// compilation unit, and -lineinfo writes none, so it is given one that holds nothing but that offset.
func runProgram(programs []byte, offset int) (rows []lineRow) {
	const data4, version, addressSize = 0x06, 2, 8
	abbreviations := []byte{1, byte(dwarf.TagCompileUnit), 0, byte(dwarf.AttrStmtList), data4, 0, 0, 0}
	unit := []byte{12, 0, 0, 0, version, 0, 0, 0, 0, 0, addressSize, 1}
	unit = binary.LittleEndian.AppendUint32(unit, uint32(offset))
	data, err := dwarf.New(abbreviations, nil, nil, unit, programs, nil, nil, nil)
	if err != nil {
		return nil
	}
	entry, _ := data.Reader().Next()
	program, err := data.LineReader(entry)
	var e dwarf.LineEntry
	for err == nil && program.Next(&e) == nil {
		row := lineRow{address: e.Address}
		if !e.EndSequence && e.File != nil {
			row.sourceLine = sourceLine{e.File.Name, e.Line}
		}
		rows = append(rows, row)
	}
	return rows
}

// A lineCounter adds up the counts of instructions by their lines.
type lineCounter struct {
	table  lineTable
	counts map[sourceLine]*profile.Counts
}

// at returns the counts of the lines that an instruction came from. As in ncu, it counts for each of the rows that
// share its row's address.
func (c *lineCounter) at(address uint64) (all []*profile.Counts) {
	const mostRows = 64
	last := sort.Search(len(c.table), func(i int) bool { return c.table[i].address > address }) - 1
	for i := last; i >= max(last-mostRows, 0) && c.table[i].address == c.table[last].address; i-- {
		line := c.table[i].sourceLine
		if line.line <= 0 {
			break
		}
		if c.counts[line] == nil {
			c.counts[line] = new(profile.Counts)
		}
		if !slices.Contains(all, c.counts[line]) {
			all = append(all, c.counts[line])
		}
	}
	return all
}

func (c *lineCounter) lines() (lines []profile.Line) {
	for at, counts := range c.counts {
		lines = append(lines, profile.Line{File: at.file, Number: at.line, Counts: *counts})
	}
	slices.SortFunc(lines, func(a, b profile.Line) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Number, b.Number))
	})
	return lines
}
