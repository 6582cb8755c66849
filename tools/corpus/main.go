// Corpus runs warplint over pinned public code, from local clones.
//
//	corpus -clones DIR findings NEW [OLD]   the findings of a build, or how two builds differ
//	corpus -clones DIR recall BUILD [FILE]  which bug-fixing commits a build would have prompted
//	corpus -clones DIR fixes BUILD [FILE]   whether code still compiles, with $WARPLINT_NVCC, after a build's fixes
//
// DIR holds a clone, bare or not, of each repository, in a folder named OWNER+NAME.
package main

import (
	"cmp"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
)

var (
	//go:embed pins.tsv
	pins string
	//go:embed host-fixes.tsv
	hostFixes string
	//go:embed compiled.tsv
	compiled string
)

var errUsage = errors.New("usage: corpus -clones DIR findings NEW [OLD] | recall BUILD [FILE] | fixes BUILD [FILE]")

func main() {
	clones := flag.String("clones", "", "the folder that holds the clones")
	flag.Parse()
	err := run(os.Stdout, *clones, flag.Args())
	if err != nil {
		fmt.Fprintln(os.Stderr, "corpus:", err)
		os.Exit(2)
	}
}

func run(w io.Writer, clones string, args []string) error {
	if clones == "" || len(args) < 2 || len(args) > 3 {
		return errUsage
	}
	switch args[0] {
	case "findings":
		return findings(w, clones, args[1:])
	case "recall":
		table, err := readTable(args[2:], hostFixes)
		if err != nil {
			return err
		}
		return recall(w, clones, args[1], table)
	case "fixes":
		table, err := readTable(args[2:], compiled)
		if err != nil {
			return err
		}
		c, err := newCompiler(cmp.Or(os.Getenv("WARPLINT_NVCC"), "nvcc"))
		if err != nil {
			return err
		}
		return fixes(w, clones, args[1], table, c)
	}
	return errUsage
}

// readTable returns the text of the file that args names, or else builtIn.
func readTable(args []string, builtIn string) (string, error) {
	if len(args) == 0 {
		return builtIn, nil
	}
	data, err := os.ReadFile(args[0])
	return string(data), err
}

// rows returns the rows of a table, which must have at least the given number of columns.
func rows(table string, columns int) ([][]string, error) {
	var all [][]string
	for line := range strings.Lines(table) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		row := strings.Split(line, "\t")
		if len(row) < columns {
			return nil, fmt.Errorf("%q has fewer than %d columns", line, columns)
		}
		all = append(all, row)
	}
	return all, nil
}
