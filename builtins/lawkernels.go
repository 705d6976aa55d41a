package builtins

import (
	"math"
	"slices"
	"sync"
	"unsafe"

	"montecalc/builtins/family"
)

// kernel calls f on each slot. It makes the law again only when the parameters
// change, and it keeps recent results, since parameters are often counts.
func (law LawAt) kernel(op *Op, f func(family.Law, float64) float64) func([]float64, [][]float64) {
	return func(dst []float64, x [][]float64) {
		recent := recentCalls.Get().(*callCache)
		defer recentCalls.Put(recent)
		args, params := make([]float64, len(x)), []float64(nil)
		var l family.Law
		for i := range dst {
			for j, chunk := range x {
				args[j] = chunk[min(i, len(chunk)-1)]
			}
			result, known := recent.place(op, args)
			if !known {
				if l == nil || !slices.Equal(params, args[1:]) {
					params = append(params[:0], args[1:]...)
					l = law(params)
				}
				if *result = math.NaN(); l != nil {
					*result = f(l, args[0])
				}
			}
			dst[i] = *result
		}
	}
}

// speedUp gives op a faster kernel for when the law is fixed.
func (law LawAt) speedUp(op *Op, chunked func(family.Law) family.ChunkFunc) {
	general, fixed := op.Kernel, sync.OnceValue(func() family.ChunkFunc { return chunked(law(nil)) })
	op.Kernel = func(dst []float64, x [][]float64) {
		if len(x) == 1 && len(x[0]) >= len(dst) {
			fixed()(dst, x[0][:len(dst)])
		} else {
			general(dst, x)
		}
	}
}

// A callCache holds, for each hash of a call, the last call that had it.
type callCache [1 << callHashBits]struct {
	op     *Op
	args   [4]uint64
	result float64
}

const callHashBits = 13

var recentCalls = sync.Pool{New: func() any { return new(callCache) }}

// place returns where a call's result is kept, and whether it is there already. If not, the caller must put it there.
func (c *callCache) place(op *Op, args []float64) (result *float64, known bool) {
	var key [4]uint64
	if len(args) > len(key) {
		c[0].op = nil
		return &c[0].result, false
	}
	hash := uint64(uintptr(unsafe.Pointer(op)))
	for i, a := range args {
		key[i] = math.Float64bits(a)
		hash = (hash ^ key[i] ^ key[i]>>32) * 0x9e3779b97f4a7c15
	}
	entry := &c[hash>>(64-callHashBits)]
	known = entry.op == op && entry.args == key
	entry.op, entry.args = op, key
	return &entry.result, known
}
