package solver

import (
	"encoding/binary"
	"math/big"
	"math/bits"
)

// uint128 holds any operand or input value without allocating. Its arithmetic wraps.
type uint128 struct{ hi, lo uint64 }

var one = uint128{lo: 1}

func signExtend(x int64) uint128 { return uint128{uint64(x >> 63), uint64(x)} }

// bit returns 2^n, which is 0 from n = 128 on.
func bit(n int) uint128 {
	if n < 64 {
		return uint128{lo: 1 << n}
	}
	return uint128{hi: 1 << (n - 64)}
}

// ones returns 2^n - 1.
func ones(n int) uint128 { return bit(n).sub(one) }

func (x uint128) add(y uint128) uint128 {
	lo, carry := bits.Add64(x.lo, y.lo, 0)
	return uint128{x.hi + y.hi + carry, lo}
}

func (x uint128) sub(y uint128) uint128 {
	lo, borrow := bits.Sub64(x.lo, y.lo, 0)
	return uint128{x.hi - y.hi - borrow, lo}
}

func (x uint128) xor(y uint128) uint128 { return uint128{x.hi ^ y.hi, x.lo ^ y.lo} }
func (x uint128) and(y uint128) uint128 { return uint128{x.hi & y.hi, x.lo & y.lo} }
func (x uint128) less(y uint128) bool   { return x.hi < y.hi || x.hi == y.hi && x.lo < y.lo }
func (x uint128) zero() bool            { return x == uint128{} }
func (x uint128) half() uint128         { return uint128{x.hi >> 1, x.lo>>1 | x.hi<<63} }

// extend sign-extends the low n bits.
func (x uint128) extend(n int) uint128 { return x.and(ones(n)).xor(bit(n - 1)).sub(bit(n - 1)) }

func (x uint128) bitLen() int {
	if x.hi != 0 {
		return 64 + bits.Len64(x.hi)
	}
	return bits.Len64(x.lo)
}

func (x uint128) trailingZeros() int {
	if x.lo == 0 {
		return 64 + bits.TrailingZeros64(x.hi)
	}
	return bits.TrailingZeros64(x.lo)
}

// midpoint rounds down.
func midpoint(x, y uint128) uint128 { return x.and(y).add(x.xor(y).half()) }

func (x uint128) big(signed bool) *big.Int {
	if signed && int64(x.hi) < 0 {
		n := uint128{}.sub(x).big(false)
		return n.Neg(n)
	}
	n := new(big.Int).SetUint64(x.hi)
	return n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(x.lo))
}

var bigOnes128 = ones(128).big(false)

// fromBig returns n modulo 2^128.
func fromBig(n *big.Int) uint128 {
	var b [16]byte
	new(big.Int).And(n, bigOnes128).FillBytes(b[:])
	return uint128{binary.BigEndian.Uint64(b[:]), binary.BigEndian.Uint64(b[8:])}
}

// littleEndian reads up to 16 bytes.
func littleEndian(b []byte) uint128 {
	var all [16]byte
	copy(all[:], b)
	return uint128{binary.LittleEndian.Uint64(all[8:]), binary.LittleEndian.Uint64(all[:])}
}

// putLittleEndian writes up to 16 bytes.
func (x uint128) putLittleEndian(b []byte) {
	var all [16]byte
	binary.LittleEndian.PutUint64(all[:], x.lo)
	binary.LittleEndian.PutUint64(all[8:], x.hi)
	copy(b, all[:])
}
