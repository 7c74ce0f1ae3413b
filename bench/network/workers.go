package main

import (
	"context"
	"errors"
	"fmt"
	"syscall"
)

// The last branch cannot be covered, so the search goes on.
const sleeper = `#include <unistd.h>
int __VERIFIER_nondet_int(void);
int main(void) {
  usleep(5000);
  int x = __VERIFIER_nondet_int(), y = __VERIFIER_nondet_int();
  if (x == 77777 && y > x) return 1;
  if (x > 3 && x < 2) return 2;
}
`

// workers compares four workers with one, on a target that sleeps 5 ms.
func (l *lab) workers(ctx context.Context) error {
	if err := l.build(ctx, "sleeper", sleeper); err != nil {
		return err
	}
	fmt.Println("| workers | executions a second |\n| ---: | ---: |")
	rates := map[int]float64{}
	for _, count := range []int{1, 4} {
		address, err := freeAddress()
		if err != nil {
			return err
		}
		if rates[count], err = l.rate(ctx, "--listen", address, count); err != nil {
			return err
		}
		fmt.Printf("| %d | %.0f |\n", count, rates[count])
	}
	verdict("\nfour workers to one", rates[4]/rates[1], 3.3)
	return nil
}

// rate is that of a whole campaign on the sleeper, its start included.
func (l *lab) rate(ctx context.Context, flag, address string, count int) (float64, error) {
	var workers []*process
	for range count {
		workers = append(workers, l.startWorker(ctx, address, "sleeper"))
	}
	folder := fmt.Sprint("workers", flag, count)
	err := l.start(ctx, l.fizz, "fuzz sleeper -o %s --jobs 0 --time %v %s %s", folder, l.time, flag, address).wait()
	for _, w := range workers {
		err = errors.Join(err, w.stop(syscall.SIGINT))
	}
	if err != nil {
		return 0, err
	}
	s, err := l.summary(folder)
	if err != nil {
		return 0, err
	}
	return float64(s.Executions) / s.Seconds, nil
}
