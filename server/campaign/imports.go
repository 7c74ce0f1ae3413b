package campaign

import (
	"context"
	"errors"
	"fmt"

	"fizz/server/search/corpus"
	"fizz/server/target/trace"
)

// Imports are what a campaign takes from other tools.
type Imports struct {
	// Seeds are files and folders of inputs to start from.
	Seeds []string
	// Listed are more seeds, which the caller has listed itself.
	Listed     []corpus.Entry
	Dictionary [][]byte
	// Notes and Warnings are for the log.
	Notes, Warnings []string
	// CutsSeeds says that no seed may run at more than the limit on bytes, not even once.
	CutsSeeds bool
	// Arrivals, unless nil, is asked about once a second for more inputs to search from.
	Arrivals func() [][]byte
	// Longest is the size of the largest seed's file, or 0.
	Longest int
	// Sync, unless empty, is the folder in which to trade inputs with other fuzzers.
	Sync string
}

// AddSeeds checks files and folders of seeds, and adds them.
func (i *Imports) AddSeeds(paths ...string) error {
	entries, err := corpus.ListSeeds(trace.File, paths...)
	i.noteLongest(entries)
	i.Seeds = append(i.Seeds, paths...)
	return err
}

// AddListed adds seeds of plain bytes.
func (i *Imports) AddListed(entries []corpus.Entry) {
	i.noteLongest(entries)
	i.Listed = append(i.Listed, entries...)
}

func (i *Imports) noteLongest(entries []corpus.Entry) {
	for _, e := range entries {
		if e.Size <= corpus.MaxInputSize {
			i.Longest = max(i.Longest, int(e.Size))
		}
	}
}

// AddDictionary reads a dictionary, and adds its words.
func (i *Imports) AddDictionary(path string) error {
	d, err := corpus.LoadDictionary(path)
	i.Dictionary, i.Warnings = append(i.Dictionary, d.Words...), append(i.Warnings, d.Warnings...)
	return err
}

func (c *campaign) takeArrivals() {
	if c.Imports.Arrivals == nil {
		return
	}
	for _, input := range c.Imports.Arrivals() {
		c.exchange.inject(input[:min(len(input), c.raisedLimits().Bytes)])
	}
}

// openImports takes in all that is there before the search begins, so that a seed repeats a campaign.
func (c *campaign) openImports(ctx context.Context) (err error) {
	if len(c.Imports.Dictionary) > 0 && c.Strategy == Paper {
		c.Log.Warn("--dict has no effect on --strategy paper")
	} else if len(c.Imports.Dictionary) > 0 && !c.target.Source.Untyped() {
		c.Log.Warn("--dict has no effect on a program that reads __VERIFIER_nondet_*")
	}
	if len(c.Imports.Seeds)+len(c.Imports.Listed) == 0 && c.Imports.Sync == "" {
		return nil
	}
	s, err := c.newSeeder(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	err = s.readSeeds()
	if c.Imports.Sync != "" && err == nil {
		err = c.startTrading(s)
	}
	if err != nil && ctx.Err() != nil {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			c.Log.Warn(fmt.Sprintf("the time was up after %d seeds; raise --time, or shrink the corpus with fizz merge", s.count))
		}
		return nil // the search ends at once, and what was found is kept
	}
	return err
}

func (c *campaign) startTrading(s *seeder) error {
	c.preparation.set("reading the --sync folder")
	folder, err := corpus.OpenSync(c.Imports.Sync, c.Output.Path())
	if err != nil {
		return err
	}
	folder.Take(func(input []byte) bool {
		_, err = s.add(input)
		return err == nil
	})
	if err != nil {
		return errors.Join(err, folder.Close())
	}
	c.trader = c.newTrader(folder)
	c.keeper.Notify(c.trader.offer)
	return nil
}

func (c *campaign) closeImports() error {
	if c.trader == nil {
		return nil
	}
	return c.trader.close()
}
