package mutate

import "math/bits"

// Random is a small, fast generator (wyrand). Mutation draws several numbers for each input, and
// the calls of math/rand through an interface would cost as much as running a small program.
type Random uint64

// Uint64 implements rand.Source.
func (r *Random) Uint64() uint64 {
	*r += 0xa0761d6478bd642f
	high, low := bits.Mul64(uint64(*r), uint64(*r)^0xe7037ed1a0b428db)
	return high ^ low
}

// Below returns a number from 0 to n-1.
func (r *Random) Below(n int) int {
	high, _ := bits.Mul64(r.Uint64(), uint64(n))
	return int(high)
}

// Between returns a number from least to limit-1.
func (r *Random) Between(least, limit int) int { return least + r.Below(limit-least) }

// Fraction returns a number that is at least 0 and below 1. It has the 53 bits that a float64 holds.
func (r *Random) Fraction() float64 { return float64(r.Uint64()>>11) / (1 << 53) }

// OneIn is true once in n times.
func (r *Random) OneIn(n int) bool { return r.Below(n) == 0 }

// Coin is true half of the time. The mutators toss it where neither choice is known to be better.
func (r *Random) Coin() bool { return r.Uint64()>>63 == 0 }

// Skewed returns a number from 0 to n-1, mostly a small one: each bit length is about equally likely.
func (r *Random) Skewed(n int) int {
	return r.Below(min(n, 1<<r.Below(bits.Len(uint(n))+1)))
}

// Pick returns one of the elements.
func Pick[T any](r *Random, from []T) T { return from[r.Below(len(from))] }
