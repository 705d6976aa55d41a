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
func (law LawAt) kernel(op *Op, f func(family.Law, float64) float64) kernel {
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

// speedUp gives op, which is f, faster kernels for when only one of its arguments varies.
func (law LawAt) speedUp(op *Op, f func(family.Law, float64) float64, chunked func(family.Law) family.ChunkFunc) {
	general, fixed := op.Kernel, sync.OnceValue(func() family.ChunkFunc { return chunked(law(nil)) })
	var tables sync.Map // by the constant arguments
	op.Kernel = func(dst []float64, x [][]float64) {
		switch line, ok := lineThrough(x); {
		case ok && len(x) == 1:
			fixed()(dst, x[0][:len(dst)])
		case !ok || line.varying == 0:
			general(dst, x)
		default:
			table, ok := tables.Load(line)
			if !ok {
				table, _ = tables.LoadOrStore(line, law.tabulate(line, len(x), f, general))
			}
			table.(kernel)(dst, x)
		}
	}
}

// A line is some arguments of which just one varies. The others are held as bits, so that a NaN equals itself.
type line struct {
	varying   int
	constants [4]uint64
}

func lineThrough(x [][]float64) (l line, ok bool) {
	if len(x) > len(l.constants) {
		return l, false
	}
	chunks := 0
	for i, arg := range x {
		if len(arg) == 1 {
			l.constants[i] = math.Float64bits(arg[0])
		} else {
			l.varying, chunks = i, chunks+1
		}
	}
	return l, chunks == 1
}

// tabulate returns a kernel for a line along which a parameter varies. It leaves to general what its table does not serve.
func (law LawAt) tabulate(along line, arity int, f func(family.Law, float64) float64, general kernel) kernel {
	table := family.AlongParameter(func(parameter float64) float64 {
		args := make([]float64, arity)
		for i := range args {
			args[i] = math.Float64frombits(along.constants[i])
		}
		args[along.varying] = parameter
		if l := law(args[1:]); l != nil && l.Support().Kind == family.Continuous {
			return f(l, args[0])
		}
		return math.NaN()
	})
	return patched(func(dst []float64, x [][]float64) { table(dst, x[along.varying]) }, general)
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

// TruncatedQuantile returns the operation (u, lo, hi) that gives a quantile of l, given that it lies from lo to hi.
func TruncatedQuantile(l family.Law) *Op {
	op := Quantile(func(limits []float64) family.Law {
		kept, _ := family.TruncateAnywhere(l, limits[0], limits[1])
		return kept
	}, family.Tail{})
	usual := family.TruncatedQuantiles(l)
	op.Kernel = patched(func(dst []float64, x [][]float64) { usual(dst, x[0], x[1], x[2]) }, op.Kernel)
	return op
}

// WithEach gives op, a CDF or a Quantile, its family's kernel for when several arguments vary, unless that is nil.
func WithEach(op *Op, each kernel) *Op {
	if each == nil {
		return op
	}
	alongLine, several := op.Kernel, patched(each, op.Kernel)
	op.Kernel = func(dst []float64, x [][]float64) {
		if _, ok := lineThrough(x); ok {
			alongLine(dst, x)
		} else {
			several(dst, x)
		}
	}
	return op
}
