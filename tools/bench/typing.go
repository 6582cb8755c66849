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

// A session is what one script has cost a server.
type session struct {
	// keys holds the cost of each key, by the kind of its site.
	keys map[string][]cost
	// deferred holds, for each site, the cost of the work that waited for the typing to end.
	deferred []cost
}

// typeAt runs each script at each site, and returns their sessions by name.
func typeAt(c *client, path, text string, sites []site, scripts ...script) (map[string]session, error) {
	sessions := map[string]session{}
	c.open(path, "cuda", text)
	if !c.indexesAtLeisure {
		c.settle()
	}
	for _, script := range scripts {
		s, press := session{keys: map[string][]cost{}}, c.press
		if script.isSlow {
			press = c.pressAndRest
		}
		for _, at := range sites {
			keys := script.keys(at)
			for _, k := range keys {
				s.keys[at.kind] = append(s.keys[at.kind], press(path, k))
			}
			if len(keys) > 0 && !c.indexesAtLeisure {
				s.deferred = append(s.deferred, c.save(path))
			}
		}
		sessions[script.name] = s
	}
	_, err := c.close()
	return sessions, err
}

func (s session) all() []cost { return slices.Concat(slices.Collect(maps.Values(s.keys))...) }

// mean returns the CPU time of the keys and of the deferred work, for each key.
func (s session) mean() cost {
	var total time.Duration
	for _, c := range append(s.all(), s.deferred...) {
		total += c.cpu
	}
	return cost{cpu: total / time.Duration(max(len(s.all()), 1))}
}

// percentile returns that of the wall times, and that of the CPU times.
func percentile(costs []cost, percent int) cost {
	if len(costs) == 0 {
		return cost{}
	}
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
	ours, err := typeAt(b.serve(b.warplint, root), b.file, text, sites, append(slices.Clip(scripts), slow)...)
	if err != nil {
		return err
	}
	var before, peer map[string]session
	if b.baseline != "" {
		before, err = typeAt(b.serve(b.baseline, root), b.file, text, sites, spread)
	}
	if b.cudaPath != "" && err == nil {
		peer, err = typeAt(b.clangd(root), b.file, text, sitesIn(text, 1), scripts...)
	}
	if err != nil {
		return err
	}
	for _, s := range scripts {
		compareSessions(fmt.Sprintf("%s in %s", s.name, name), ours[s.name], before[s.name], peer[s.name])
	}
	compareSessions(fmt.Sprintf("%s in %s", slow.name, name), ours[slow.name], session{}, peer[spread.name])
	return nil
}

func compareSessions(what string, ours, baseline, clangd session) {
	for _, kind := range slices.Sorted(maps.Keys(ours.keys)) {
		compare(what+": "+kind, percentile(ours.keys[kind], 50), "Baseline", percentile(baseline.keys[kind], 50))
	}
	for _, percent := range []int{50, 95} {
		compare(fmt.Sprintf("%s: %dth percentile of %d keys", what, percent, len(ours.all())),
			percentile(ours.all(), percent), "clangd", percentile(clangd.all(), percent))
	}
	compare(what+": the deferred work of a place", percentile(ours.deferred, 50), "", cost{})
	compare(what+": the mean, with deferred work", ours.mean(), "clangd", clangd.mean())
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
			costs = append(costs, c.press(b.file, insert(sites[0].end, ";")))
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
