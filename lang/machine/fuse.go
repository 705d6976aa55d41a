package machine

import (
	"math"

	"montecalc/builtins"
	"montecalc/builtins/simd"
	"montecalc/lang/program"
)

// A kernel computes a chunk from chunks and constants.
type kernel = func(dst []float64, x [][]float64)

// A fuser finds pairs and triples of cheap operations that one kernel can do
// in a single pass, since loads and stores are what they cost. Fused kernels
// round as the separate operations do, so fusing never changes a result.
type fuser struct {
	code []program.Instr
	uses []int
}

// fuse returns the kernel for instruction r and the values that it reads.
func (f fuser) fuse(r program.Ref) (kernel, []program.Ref) {
	in := f.code[r]
	if a, ok := f.squared(r); ok {
		if d, ok := f.inner(a, builtins.Sub); ok {
			return binary(simd.DiffSquare), d
		}
		return binary(simd.Mul), []program.Ref{a, a}
	}
	switch in.Op {
	case builtins.Add, builtins.Mul, builtins.And:
		// The later operand first: in a long sum it is the new term.
		for _, pair := range [][2]program.Ref{{in.Args[1], in.Args[0]}, {in.Args[0], in.Args[1]}} {
			if k, args := f.fuseSymmetric(in.Op, pair[0], pair[1]); k != nil {
				return k, args
			}
		}
	case builtins.Sub:
		if m, ok := f.inner(in.Args[0], builtins.Mul); ok {
			return ternary(simd.MulSub), []program.Ref{m[0], m[1], in.Args[1]}
		}
		if m, ok := f.inner(in.Args[1], builtins.Mul); ok {
			return ternary(simd.SubMul), []program.Ref{m[0], m[1], in.Args[0]}
		}
	case builtins.Div:
		if d := f.code[in.Args[1]]; d.Kind == program.Const && hasExactInverse(d.Value) {
			inverse := []float64{1 / d.Value}
			return func(dst []float64, x [][]float64) { simd.Mul(dst, x[0], inverse) }, in.Args[:1]
		}
	}
	return in.Op.Kernel, in.Args
}

func (f fuser) fuseSymmetric(op *builtins.Op, x, y program.Ref) (kernel, []program.Ref) {
	switch op {
	case builtins.Add:
		if a, ok := f.squared(x); ok && f.uses[x] == 1 {
			if d, ok := f.inner(a, builtins.Sub); ok {
				return ternary(simd.DiffSquareAdd), []program.Ref{d[0], d[1], y}
			}
			return binary(simd.SquareAdd), []program.Ref{a, y}
		}
		if m, ok := f.inner(x, builtins.Mul); ok {
			return ternary(simd.MulAdd), []program.Ref{m[0], m[1], y}
		}
	case builtins.Mul:
		if s, ok := f.inner(x, builtins.Add); ok {
			return ternary(simd.AddMul), []program.Ref{s[0], s[1], y}
		}
		if d, ok := f.inner(x, builtins.Sub); ok {
			return ternary(simd.DiffMul), []program.Ref{d[0], d[1], y}
		}
	case builtins.And:
		low, isLow := f.inner(x, builtins.Less)
		high, isHigh := f.inner(y, builtins.Less)
		if isLow && isHigh && low[1] == high[0] {
			return ternary(simd.Between), []program.Ref{low[0], low[1], high[1]}
		}
	}
	return nil, nil
}

// inner returns r's arguments if it applies op and nothing else needs its value.
func (f fuser) inner(r program.Ref, op *builtins.Op) ([]program.Ref, bool) {
	return f.code[r].Args, f.code[r].Op == op && f.uses[r] == 1
}

func (f fuser) squared(r program.Ref) (base program.Ref, ok bool) {
	if in := f.code[r]; in.Op == builtins.Pow && f.code[in.Args[1]].Kind == program.Const && f.code[in.Args[1]].Value == 2 {
		return in.Args[0], true
	}
	return 0, false
}

// pairExtremes matches each Min of two chunks with the Max of the same two, if there
// is one. A sorting network is made of such exchanges. Entries with no match are 0.
func pairExtremes(code []program.Instr) (larger, smaller []program.Ref) {
	larger, smaller = make([]program.Ref, len(code)), make([]program.Ref, len(code))
	minima := map[[2]program.Ref]program.Ref{}
	for i, in := range code {
		if in.Op == builtins.Min && code[in.Args[0]].Kind != program.Const && code[in.Args[1]].Kind != program.Const {
			minima[[2]program.Ref(in.Args)] = program.Ref(i)
		}
	}
	for i, in := range code {
		if in.Op != builtins.Max {
			continue
		}
		if least, ok := minima[[2]program.Ref(in.Args)]; ok {
			larger[least], smaller[i] = program.Ref(i), least
		}
	}
	return larger, smaller
}

// joinExchanges makes one step of each run of exchanges. A network has so many,
// on such short chunks, that a list of separate calls would not stay in cache.
func (plan *Plan) joinExchanges() {
	var joined []step
	for rest := plan.steps; len(rest) > 0; {
		if rest[0].larger == 0 {
			joined, rest = append(joined, rest[0]), rest[1:]
			continue
		}
		run := step{value: rest[0].value}
		position := map[int]int32{} // of each register among the run's arguments
		var exchanges [][4]int32
		for ; len(rest) > 0 && rest[0].larger != 0; rest = rest[1:] {
			var exchange [4]int32
			for i, r := range [...]program.Ref{rest[0].value, rest[0].larger, rest[0].args[0], rest[0].args[1]} {
				if _, ok := position[plan.register[r]]; !ok {
					position[plan.register[r]], run.args = int32(len(run.args)), append(run.args, r)
				}
				exchange[i] = position[plan.register[r]]
			}
			exchanges = append(exchanges, exchange)
		}
		run.kernel = func(_ []float64, x [][]float64) { simd.Exchange(x, exchanges) }
		joined = append(joined, run)
	}
	plan.steps = joined
}

func hasExactInverse(x float64) bool {
	fraction, exponent := math.Frexp(x)
	return math.Abs(fraction) == 0.5 && exponent > -1000 && exponent < 1000
}

func binary(k func(dst, a, b []float64)) kernel {
	return func(dst []float64, x [][]float64) { k(dst, x[0], x[1]) }
}

func ternary(k func(dst, a, b, c []float64)) kernel {
	return func(dst []float64, x [][]float64) { k(dst, x[0], x[1], x[2]) }
}
