package ordeal

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"fizz/server/results/ledger"
	"fizz/server/search/auto"
	"fizz/server/search/coverage"
	"fizz/server/search/engine"
	"fizz/server/search/paper"
	"fizz/server/target/abi"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// A search starts anew after this many regions, since false hits soon leave it nothing to find.
const regionsPerSearch = 10_000

var (
	errEnough    = errors.New("enough regions were damaged")
	regionLimits = trace.Limits{Records: 1000, Bytes: 256, Steps: 100_000, Time: 5 * time.Second, Memory: 1 << 30}
)

// damager is a real executor whose output is damaged before it is decoded.
type damager struct {
	*executor.Executor
	decoder *abi.Decoder
	random  *rand.Rand
	output  []byte
	// regions counts up to limit; accepted counts those that the decoder could not tell from real ones.
	regions, accepted, limit int
}

// Regions damages n outputs of a real target, and hands all that the decoder accepts to the
// engine, the coverage map, the ledger and each strategy in turn.
func (o *Ordeal) Regions(ctx context.Context, n int) error {
	path, err := o.build(ctx, "mixture", "mixture.c")
	if err != nil {
		return err
	}
	target, err := executor.Load(ctx, path, nil)
	if err != nil {
		return err
	}
	process, err := executor.New(ctx, target, executor.InProcess)
	if err != nil {
		return err
	}
	defer func() { _ = process.Close() }()
	d := &damager{Executor: process, decoder: process.Decoder(), random: o.Random}
	for search := 0; d.regions < n; search++ {
		d.limit = min(n, d.regions+regionsPerSearch)
		err := d.search(target, search%4 == 3)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil && !errors.Is(err, errEnough) {
			o.blame(fmt.Sprint("region ", d.regions), []string{err.Error()})
			d.regions = d.limit // so that a search that cannot start ends too
		}
	}
	o.say("%d damaged regions: the decoder accepted %d", d.regions, d.accepted)
	return nil
}

func (d *damager) search(target *executor.Target, byPaper bool) (err error) {
	defer func() {
		cause := recover()
		if cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	const memory = 256 << 20
	e := engine.New(d, coverage.New(target.Program, !byPaper), &engine.Tally{})
	book := ledger.New(target.Program)
	e.Observe(func(analysis string, r *trace.Result, gain *coverage.Gain) error {
		book.Observe(analysis, r, gain)
		return nil
	})
	if byPaper {
		return paper.New(e, paper.Options{Limits: regionLimits, Seed: d.random.Uint64(), MaxMemory: memory}).Run()
	}
	return auto.New(e, target.Program, auto.Options{Limits: regionLimits, Seed: d.random.Uint64(), MaxMemory: memory}).Run()
}

// Run hands over one input at a time, and asks for all hits, so that every run has an output.
func (d *damager) Run(b *trace.Batch, visit trace.Visit) error {
	one := *b
	one.AllHits = true
	for i := range b.Inputs {
		if d.regions == d.limit {
			return errEnough
		}
		one.Inputs, one.Seed = b.Inputs[i:i+1], b.Seed+uint64(i)
		goOn := true
		err := d.Executor.Run(&one, func(_ int, r *trace.Result) bool {
			damaged := d.damage(one.Inputs)
			if damaged != nil {
				r = damaged
			}
			if r.Novel || b.AllHits || b.Mode != trace.Screen {
				goOn = visit(i, r)
			}
			return true
		})
		if err != nil || !goOn {
			return err
		}
		one.Guide = nil
	}
	return nil
}

// damage returns what the decoder makes of the last output with a few changes, or nil.
func (d *damager) damage(inputs [][]byte) *trace.Result {
	d.output = append(d.output[:0], d.Output()...)
	for n := 1 + d.random.IntN(3); n > 0 && len(d.output) >= 4; n-- {
		at := d.random.IntN(len(d.output))
		word := d.output[min(at&^3, len(d.output)-4):]
		switch d.random.IntN(16) {
		case 0:
			d.output = d.output[:at]
		case 1, 2:
			copy(word[:min(len(word), 32)], d.output[d.random.IntN(len(d.output))&^3:])
		case 3, 4, 5:
			edges := []uint32{0, 1, 2, 1<<31 - 1, 1 << 31, 1<<32 - 1, 0x7ff00000, 0xfff80000}
			binary.LittleEndian.PutUint32(word, edges[d.random.IntN(len(edges))])
		case 6, 7, 8, 9:
			word[0] += byte(d.random.IntN(9) - 4)
		default:
			d.output[at] ^= 1 << d.random.IntN(8)
		}
	}
	d.regions++
	d.decoder.Reset(d.output)
	_, r, err := d.decoder.Next(inputs)
	if err != nil {
		return nil
	}
	d.accepted++
	return r
}
