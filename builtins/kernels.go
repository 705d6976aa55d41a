package builtins

import (
	"sync"

	"montecalc/builtins/simd"
)

type kernel = func(dst []float64, x [][]float64)

// patched returns the kernel that gives to rest the slots where usual gives NaN. It takes at most four arguments.
func patched(usual, rest kernel) kernel {
	return func(dst []float64, x [][]float64) {
		w := workspaces.Get().(*workspace)
		defer workspaces.Put(w)
		for start := 0; start < len(dst); start += len(w.results) {
			part := func(x []float64) []float64 { return x[min(start, len(x)-1):min(start+len(w.results), len(x))] }
			results, args := w.results[:len(part(dst))], w.args[:len(x)]
			for j := range x {
				args[j] = part(x[j])
			}
			usual(results, args)
			if slots := w.slots[:simd.Undefined(w.slots[:], results)]; len(slots) > 0 {
				for j, chunk := range args {
					args[j] = w.gathered[j][:len(slots)]
					for i, slot := range slots {
						args[j][i] = chunk[min(int(slot), len(chunk)-1)]
					}
				}
				rest(args[0], args)
				for i, slot := range slots {
					results[slot] = args[0][i]
				}
			}
			copy(dst[start:], results)
		}
	}
}

type workspace struct {
	results  [simd.MaxFlagging]float64 // since dst may be an argument
	slots    [simd.MaxFlagging]uint16
	args     [4][]float64
	gathered [4][simd.MaxFlagging]float64
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// slotBySlot returns a kernel for patched to fall back on, which gives it no constants.
func slotBySlot(f func(x, y float64) float64) kernel {
	return func(dst []float64, x [][]float64) {
		for i := range dst {
			dst[i] = f(x[0][i], x[1][i])
		}
	}
}
