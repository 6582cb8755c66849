// Workloads scores warplint on the profiles that capture.sh has made, against expected.tsv. Run it at the top of the
// repository:
//
//	go run ./tools/workloads FOLDER
//
// A planted cause counts if it is the first in the summary, with its function or line. A healthy run may have none.
package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

//go:embed expected.tsv
var expected string

// firstCause captures the rule and the text of a summary's first cause.
var firstCause = regexp.MustCompile(`(?m)^1\. .*\[(.*)\]\n((?:   .*\n)+)`)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: workloads FOLDER")
		os.Exit(2)
	}
	var planted, found, healthy, alarms int
	for _, line := range strings.Split(strings.TrimSpace(expected), "\n")[1:] {
		row := strings.Split(line, "\t")
		cmd := exec.Command("go", "run", "./server/cmd/warplint", "profile", filepath.Join(os.Args[1], row[0]))
		cmd.Stderr = os.Stderr
		summary, err := cmd.Output()
		if err != nil {
			os.Exit(2)
		}
		rule, text := "-", "-"
		m := firstCause.FindStringSubmatch(string(summary))
		if m != nil {
			rule, text = m[1], strings.Join(strings.Fields(m[2]), " ")
		}
		right := rule == row[1] && strings.Contains(text, row[2])
		if !right {
			fmt.Fprintf(os.Stdout, "%s: want %s, got %s: %s\n", row[0], row[1], rule, text)
		}
		switch {
		case row[1] == "-" && right:
			healthy++
		case row[1] == "-":
			healthy, alarms = healthy+1, alarms+1
		case right:
			planted, found = planted+1, found+1
		default:
			planted++
		}
	}
	fmt.Fprintf(os.Stdout, "found %d of %d causes, with false alarms on %d of %d healthy runs\n", found, planted,
		alarms,
		healthy)
}
