package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A site is a place in a file at which something is typed.
type site struct {
	kind         string
	line, column int
}

// The kinds of site.
const (
	inKernel  = "device code"
	inHost    = "host code"
	atTop     = "the top level"
	openBrace = "an open brace"
)

// keys returns what is typed at s, an edit at a time.
func (s site) keys() []string {
	if s.kind == openBrace {
		return []string{"{", " int q", ";", "}"}
	}
	return []string{"int", " q", " = 1", ";"}
}

// sitesIn returns a few sites of each kind, evenly spread. It takes a brace alone on a line for a function's end.
func sitesIn(text string, each int) (sites []site) {
	lines := map[string][]int{}
	kind, statements := inHost, []int{}
	all := strings.Split(text, "\n")
	for i, line := range all {
		switch {
		case strings.Contains(line, "__global__"), strings.Contains(line, "__device__"):
			kind = inKernel
		case line == "};":
			kind, statements = inHost, nil
		case line == "}" && len(statements) > 0:
			middle := statements[len(statements)/2]
			lines[kind], lines[openBrace] = append(lines[kind], middle), append(lines[openBrace], middle)
			lines[atTop] = append(lines[atTop], min(i+1, len(all)-1))
			kind, statements = inHost, nil
		case strings.HasPrefix(line, " *"): // a comment, such as a licence
		case strings.HasPrefix(line, " ") && strings.HasSuffix(line, ");"):
			statements = append(statements, i)
		}
	}
	for i := range each {
		for _, kind := range slices.Sorted(maps.Keys(lines)) {
			line := lines[kind][(2*i+1)*len(lines[kind])/(2*each)]
			sites = append(sites, site{kind, line, len(all[line])})
		}
	}
	return sites
}

// A session is the cost of each edit, by the kind of its site, and the server's peak memory.
type session struct {
	costs  map[string][]cost
	peakMB float64
}

// typeAt types at each site, and deletes that again.
func typeAt(c *client, path, text string, sites []site) (session, error) {
	s := session{costs: map[string][]cost{}}
	c.open(path, "cuda", text)
	if !c.indexesAtLeisure {
		c.settle()
	}
	for _, at := range sites {
		column := at.column
		for _, key := range at.keys() {
			s.costs[at.kind] = append(s.costs[at.kind], c.replace(path, at.line, column, column, key))
			column += len(key)
		}
		s.costs[at.kind] = append(s.costs[at.kind], c.replace(path, at.line, at.column, column, ""))
	}
	var err error
	s.peakMB, err = c.close()
	return s, err
}

func (s session) all() []cost { return slices.Concat(slices.Collect(maps.Values(s.costs))...) }

// percentile returns that of the wall times, and that of the CPU times.
func percentile(costs []cost, percent int) cost {
	var walls, cpus []time.Duration
	for _, c := range costs {
		walls, cpus = append(walls, c.wall), append(cpus, c.cpu)
	}
	slices.Sort(walls)
	slices.Sort(cpus)
	i := len(costs) * percent / 100
	return cost{wall: walls[i], cpu: cpus[i]}
}

func (b *bench) serve(program, root string) *client {
	return connect(root, object{"includePaths": b.includes}, program, "serve")
}

func (b *bench) clangd(root string) *client {
	flags := []string{"-xcuda", "-std=c++17", "--cuda-gpu-arch=sm_80", "--cuda-path=" + b.cudaPath}
	for _, dir := range b.includes {
		flags = append(flags, "-I"+dir)
	}
	c := connect(root, object{"fallbackFlags": flags}, "clangd", "--background-index=false")
	c.indexesAtLeisure = true
	return c
}

var errNoFile = errors.New("it needs -file")

func (b *bench) keystroke() error {
	if b.file == "" {
		return errNoFile
	}
	data, err := os.ReadFile(b.file)
	if err != nil {
		return err
	}
	text, root, name := string(data), filepath.Dir(b.file), filepath.Base(b.file)
	sites := sitesIn(text, b.sites)
	if len(sites) == 0 {
		return errors.New("the file has no function to type in")
	}
	ours, err := typeAt(b.serve(b.warplint, root), b.file, text, sites)
	if err != nil {
		return err
	}
	var before session
	if b.baseline != "" {
		before, err = typeAt(b.serve(b.baseline, root), b.file, text, sites)
		if err != nil {
			return err
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(ours.costs)) {
		var theirs cost
		if b.baseline != "" {
			theirs = percentile(before.costs[kind], 50)
		}
		compare(fmt.Sprintf("A key in %s: %s", name, kind), percentile(ours.costs[kind], 50), "Baseline", theirs)
	}
	var peer session
	if b.cudaPath != "" {
		peer, err = typeAt(b.clangd(root), b.file, text, sitesIn(text, 1))
		if err != nil {
			return err
		}
	}
	for _, percent := range []int{50, 95} {
		var theirs cost
		if b.cudaPath != "" {
			theirs = percentile(peer.all(), percent)
		}
		compare(fmt.Sprintf("All keys in %s, %dth percentile", name, percent), percentile(ours.all(), percent),
			"clangd", theirs)
	}
	return nil
}

// editHeader types in the file while the largest of the first tree's files that name it are open too.
func (b *bench) editHeader() error {
	const users = 19
	if b.file == "" || len(b.trees) == 0 {
		return errors.Join(errNoFile, errNoTree)
	}
	data, readErr := os.ReadFile(b.file)
	files, err := sources(b.trees[0])
	if readErr != nil || err != nil {
		return errors.Join(readErr, err)
	}
	files = slices.DeleteFunc(files, func(f sourceFile) bool {
		return f.path == b.file || !strings.Contains(f.text, "/"+filepath.Base(b.file)+`"`) &&
			!strings.Contains(f.text, "/"+filepath.Base(b.file)+">")
	})
	files = largest(files, users)
	sites := slices.DeleteFunc(sitesIn(string(data), 1), func(s site) bool { return s.kind != inKernel })
	if len(sites) == 0 {
		return errors.New("the file has no device code to type in")
	}
	var keys, totals [2]cost
	for i, program := range b.builds() {
		c := b.serve(program, b.trees[0])
		for _, file := range files {
			c.open(file.path, "cuda", file.text)
		}
		c.open(b.file, "cuda", string(data))
		c.settle()
		start := c.cpu()
		var costs []cost
		for range 5 {
			costs = append(costs, c.replace(b.file, sites[0].line, sites[0].column, sites[0].column, ";"))
		}
		c.await(files)
		keys[i], totals[i].cpu = percentile(costs, 50), c.cpu()-start
		totals[i].peakMB, err = c.close()
		if err != nil {
			return err
		}
	}
	name := fmt.Sprintf("%s, with %d of its users open", filepath.Base(b.file), len(files))
	compare("A key in "+name, keys[0], "Baseline", keys[1])
	compare("Five keys, until the users are checked again", totals[0], "Baseline", totals[1])
	return nil
}
