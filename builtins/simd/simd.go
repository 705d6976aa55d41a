// Package simd applies arithmetic, elementary functions, reductions and the
// inner loops of samplers to chunks of numbers.
//
// An elementwise kernel takes dst first. An argument of length 1 is a constant;
// any other is at least as long as dst, and may be dst itself. No kernel
// allocates or writes past len(dst). The functions are within 4 ulp, and Pow
// within 1e-13 relative. Lbeta and Ci are within 8; beside their zeros, and those
// of Lgamma and Digamma below 0, it is the absolute error that stays that small.
//
// Each kernel is written once, as a formula in the module under gen, which emits
// assembly for AVX2 and AVX-512, and a portable Go loop. All perform the same
// roundings, so a result depends neither on the processor nor on where in a chunk
// its element lies. The widest assembly that the processor can run takes whole
// groups of sixteen elements, and the loop takes the rest. The build tag purego
// leaves the assembly out, and GODEBUG=cpu.avx512f=off holds a run to AVX2.
//
// The sampling kernels serve package random, the table kernels package family,
// those for incomplete functions package special, and those for designs package
// sampler. Most take no constants for slices. One that flags slots lists them in
// ascending order and returns how many. It takes at most MaxFlagging elements, and only
// counts if slots is nil.
package simd

//go:generate go run -C gen .

type instructionSet int

const (
	portable instructionSet = iota
	avx2
	avx512
)

// path is the code that kernels run. Only tests change it.
var path = widestPath()

// A Generator is sixteen SFC64 generators side by side: the words a, b, c and
// counter of each. Element i of a chunk is drawn from lane i mod 16.
type Generator [4][16]uint64

const (
	// Layers is the length of a ziggurat's table.
	Layers = 1024
	// SearchSteps is how far one call of SearchCounts goes.
	SearchSteps = 4
	// FractionSteps is how far one call of ContinueGammaTail or ContinueBetaTail goes.
	FractionSteps = 4
	// WarpBins is one less than the number of knots that Warp takes.
	WarpBins = 64
	// GuideBits and PieceRows give the shape of the tables of Piecewise.
	GuideBits, PieceRows = 5, 5
)

// Pow sets dst to x^y, as scalar.Pow defines it.
func Pow(dst, x, y []float64) {
	if len(y) != 1 {
		pow(dst, x, y)
		return
	}
	switch exponent := y[0]; {
	case exponent == 2:
		Mul(dst, x, x)
	case exponent == 3:
		powThree(dst, x)
	case exponent == 4:
		powFour(dst, x)
	case exponent == 0.5:
		powHalf(dst, x)
	case exponent == -1:
		Div(dst, []float64{1}, x)
	case len(x) > 1 && -64 < exponent && exponent < 64 && exponent == float64(int(exponent)):
		powWhole(dst, x, exponent)
	default:
		pow(dst, x, y)
	}
}

// indexMask returns what to and an index with, to read an argument for n elements.
func indexMask(x []float64, n int) int {
	if len(x) == 1 {
		return 0
	}
	if len(x) < n {
		panic("simd: an argument is shorter than dst")
	}
	return -1
}

func repeatFirst(dst []float64) {
	for done := 1; done < len(dst); done *= 2 {
		copy(dst[done:], dst[:done])
	}
}

// Fill sets every element of dst to x. It doubles what is done, so that the copies are wide.
func Fill(dst []float64, x float64) {
	if len(dst) > 0 {
		dst[0] = x
	}
	for n := 1; n < len(dst); n *= 2 {
		copy(dst[n:], dst[:n])
	}
}
