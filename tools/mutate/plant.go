package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers"
)

// A tally counts the slips of one kind, and those that got a finding of each severity.
type tally struct{ planted, warned, informed int }

// A planter plants slips, one at a time and in memory.
type planter struct {
	out     io.Writer
	seed    uint64
	count   int
	kinds   string
	tallies map[string]*tally
}

// plant prints a line for each slip that it plants in some checkouts, and then the totals.
func plant(ctx context.Context, out io.Writer, args []string) error {
	p := planter{out: out, tallies: map[string]*tally{}}
	var names []string
	for _, k := range kinds {
		names, p.tallies[k.name] = append(names, k.name), &tally{}
	}
	flags := flag.NewFlagSet("mutate plant [FLAGS] CHECKOUT...", flag.ExitOnError)
	flags.Uint64Var(&p.seed, "seed", 1, "picks the sites")
	flags.IntVar(&p.count, "n", 3, "the most slips of one kind in one checkout")
	flags.StringVar(&p.kinds, "kinds", strings.Join(names, ","), "the kinds to plant")
	_ = flags.Parse(args) // it exits on an error
	for _, dir := range flags.Args() {
		c, err := openCheckout(dir)
		if err != nil {
			return err
		}
		err = p.plantIn(ctx, c)
		if err != nil {
			return err
		}
	}
	fmt.Fprintln(out, "# kind\tplanted\twarning or error\tinformation")
	for _, name := range names {
		t := p.tallies[name]
		if t.planted > 0 {
			fmt.Fprintf(out, "# %s\t%d\t%d\t%d\n", name, t.planted, t.warned, t.informed)
		}
	}
	return nil
}

// A site is a slip in one file.
type site struct {
	source *source
	slip   slip
}

func (p *planter) plantIn(ctx context.Context, c *checkout) error {
	for i, k := range kinds {
		if !slices.Contains(strings.Split(p.kinds, ","), k.name) {
			continue
		}
		var sites []site
		for _, s := range c.sources {
			for _, slip := range k.sites(s) {
				sites = append(sites, site{s, slip})
			}
		}
		order := rand.New(rand.NewPCG(p.seed, uint64(i))).Perm(len(sites))
		for _, j := range order[:min(p.count, len(order))] {
			found, err := c.gained(ctx, sites[j])
			if err != nil {
				return err
			}
			p.report(k, c, sites[j], found)
		}
	}
	return nil
}

func (p *planter) report(k kind, c *checkout, at site, found *analyzers.Finding) {
	t, verdict := p.tallies[k.name], "missed"
	t.planted++
	if found != nil {
		verdict = fmt.Sprintf("%s %s", found.Severity, found.Rule.ID)
		if found.Severity >= analyzers.Warning {
			t.warned++
		} else {
			t.informed++
		}
	}
	path := filepath.Base(c.root) + strings.TrimPrefix(at.source.path, c.root)
	old := strings.Join(strings.Fields(at.source.at(at.slip.span)), " ")
	fmt.Fprintf(p.out, "%s\t%s\t%s:%d\t%q -> %q\n",
		k.name, verdict, filepath.ToSlash(path), at.source.line(at.slip.start), old, at.slip.with)
}
