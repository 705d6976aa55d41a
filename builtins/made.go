package builtins

import (
	"math"
	"slices"
	"sync"

	"montecalc/builtins/bounds"
	"montecalc/builtins/family"
	"montecalc/builtins/simd"
	"montecalc/builtins/wide"
)

// The operations in this file are made for one model, around its data or its laws.

// Table returns the operation that gives values[k], counting from 1, and NaN for any other k.
func Table(values []float64, complaint string) *Op {
	size := float64(len(values))
	at := func(k float64) float64 {
		if k >= 1 && k <= size && k == math.Floor(k) {
			return values[int(k)-1]
		}
		return math.NaN()
	}
	rows := sync.OnceValue(func() [][2]float64 {
		rows := make([][2]float64, len(values))
		for i, v := range values {
			rows[i][0] = v
		}
		return rows
	})
	whole := sync.OnceValue(func() fact { return hull(values) }) // a bootstrap asks for it once for each element
	return &Op{
		Name: "table", Params: one, Complaint: complaint, Scalar: unary(at), Cancels: true, Site: ByItsArguments,
		Kernel: func(dst []float64, k [][]float64) { simd.Listed(dst, rows(), k[0], 1, size) },
		Bounds: rule1(func(k fact) fact {
			from, to := math.Ceil(max(k.Lo, 1)), min(k.Hi, size)
			if from > to {
				return bounds.Anything()
			}
			f := whole()
			if from > 1 || to < size {
				f = hull(values[int(from)-1 : int(to)])
			}
			return f.Doubted(k.Wild || !k.Whole || k.Lo < 1 || k.Hi > size)
		}),
		Wide: rule1(func(k number) number {
			if k.Err() > 0 && sinPi(k).Lost() && k.Log() < math.Log(size+1) || k.Lost() {
				return wide.Unknown
			}
			return wide.Exact(at(k.Float()))
		}),
		Domain: rule1(func(k number) number { return wide.Min(wide.Sub(k, wide.One), wide.Sub(wide.Exact(size), k)) }),
	}
}

func hull(values []float64) fact {
	f := bounds.Const(values[0])
	for _, v := range values[1:] {
		f = bounds.Hull(f, bounds.Const(v))
	}
	return f
}

// Require returns the operation that passes x on where the condition c holds, and is NaN elsewhere.
func Require(complaint string) *Op {
	nan := []float64{math.NaN()}
	return &Op{
		Name: "require", Params: []string{"c", "x"}, Complaint: complaint, Passes: []int{1}, Requires: true,
		Scalar: binary(func(c, x float64) float64 { return Select.Scalar(c, x, nan[0]) }),
		Kernel: func(dst []float64, x [][]float64) { simd.Select(dst, x[0], x[1], nan) },
		Bounds: rule2(func(c, x fact) fact { return x.Doubted(c.Wild || c.Lo != 1) }),
		Wide: rule2(func(c, x number) number {
			if c.Lost() {
				return x // a parameter that rounds onto the edge of its domain is taken to be inside
			}
			return selectWide(c, x, wide.NaN)
		}),
	}
}

// A LawAt gives the law that has these parameters, or nil if they are invalid.
// For a fixed law there are none.
type LawAt func(params []float64) family.Law

// CDF returns the operation (x, params...) that gives a tail probability.
func CDF(law LawAt, tail family.Tail) *Op {
	cdf := func(l family.Law, x float64) float64 { return l.CDF(x, tail) }
	op := law.op("cdf", cdf)
	op.Site = OverResult
	law.speedUp(op, cdf, func(l family.Law) family.ChunkFunc { return family.CDFs(l, tail) })
	op.Rounding = logOrNot(tail, op.Rounding, tailError)
	logTail := law.scalar(func(l family.Law, x float64) float64 { return l.CDF(x, family.Tail{Upper: tail.Upper, Log: true}) })
	op.Wide = func(x []number) number {
		log := wide.ThroughAll(logTail, x)
		if !x[0].Ordinary() && !x[0].Lost() {
			// Past the range of a float64 only a probability that is not small can be told.
			edge := slices.Clone(x)
			edge[0] = wide.Exact(x[0].Sign() * math.Exp(math.Copysign(640, x[0].Log())))
			if log = wide.ThroughAll(logTail, edge); log.Float() < -30 {
				return logOrNot(tail, wide.Unknown, wide.Noise(log.Float()))
			}
		}
		if log.IsZero() {
			log = wide.Noise(-740) // the other tail may only have underflowed
		}
		return logOrNot(tail, log, wide.Exp(log))
	}
	op.Bounds = func(x []fact) fact {
		f := logOrNot(tail, bounds.Range(-inf, 0).Doubted(true), bounds.Range(0, 1))
		if len(x) > 1 {
			return f.Doubted(!law.validOver(x[1:]) || x[0].Wild)
		}
		fixed := law(nil)
		if fixed == nil {
			return bounds.Anything()
		}
		if s := fixed.Support(); s.Kind == family.Continuous && s.Lo.At == -inf && s.Hi.At == inf {
			p := bounds.Probability(bounds.OfLaw(s), x[0])
			f = logOrNot(tail, bounds.Log(p), p)
		}
		ends := bounds.Monotone(func(v float64) float64 { return op.Scalar(v) }, -inf, inf, x[0])
		if ends.Lo > -inf {
			f.Wild = ends.Wild
		}
		return f.Within(ends.Lo, ends.Hi)
	}
	op.Margin, op.Feature = func(x []number) number {
		return wide.Div(wide.One, logOrNot(tail, wide.Exp(op.Wide(x)), op.Wide(x)))
	}, Peak
	return op
}

// logOrNot picks the form that a probability is written in.
func logOrNot[T any](tail family.Tail, log, plain T) T {
	if tail.Log {
		return log
	}
	return plain
}

// Quantile returns the operation (p, params...) that inverts CDF.
func Quantile(law LawAt, tail family.Tail) *Op {
	quantile := func(l family.Law, p float64) float64 { return l.Quantile(p, tail) }
	op := law.op("quantile", quantile)
	law.speedUp(op, quantile, func(l family.Law) family.ChunkFunc { return family.Quantiles(l, tail) })
	op.Complaint = "a quantile of a probability outside 0 to 1, or with invalid parameters"
	ofLog := law.scalar(func(l family.Law, p float64) float64 { return l.Quantile(p, family.Tail{Upper: tail.Upper, Log: true}) })
	op.Wide = func(x []number) number {
		q := wide.ThroughAll(op.Scalar, x)
		if !tail.Log && !x[0].Ordinary() {
			q = wide.ThroughAll(ofLog, append([]number{wide.Log(x[0])}, x[1:]...))
		}
		if x[0].Err() > 0 && (q.IsInf() || !q.Ordinary() || q.IsZero() && !x[0].Ordinary()) {
			return wide.Unknown // the quantile has left the range of a float64
		}
		return q
	}
	op.Bounds = func(x []fact) fact {
		p := x[0]
		if len(x) > 1 || tail.Log || law(nil) == nil {
			return bounds.Anything()
		}
		f := bounds.Monotone(func(p float64) float64 { return op.Scalar(p) }, 0, 1, p)
		return bounds.Quantile(bounds.OfLaw(law(nil).Support()), p).Within(f.Lo, f.Hi).Doubted(f.Wild)
	}
	op.Domain = func(x []number) number {
		return logOrNot(tail, wide.Neg(x[0]), wide.Mul(x[0], wide.Sub(wide.One, x[0])))
	}
	op.Margin, op.Feature, op.Cancels = op.Domain, Pole, true
	return op
}

// LogDensity returns the operation (x, params...) that gives the log of a
// density or mass, for the cases where a family's formula would lose digits.
func LogDensity(law LawAt) *Op {
	op := law.op("logDensity", family.Law.LogDensity)
	op.Site = ByItsArguments
	op.Rounding = logLawError
	op.Bounds = func([]fact) fact { return bounds.Anything() }
	op.Wide = func(x []number) number {
		log := wide.ThroughAll(op.Scalar, x)
		if log.IsInf() && x[0].Log() > 300 {
			return wide.Unknown // more likely an overflow than the end of the support
		}
		return log
	}
	op.Margin, op.Feature, op.Cancels = func(x []number) number { return wide.Exp(wide.Neg(op.Wide(x))) }, Pole, true
	return op
}

func (law LawAt) scalar(f func(family.Law, float64) float64) func(...float64) float64 {
	return func(x ...float64) float64 {
		if l := law(x[1:]); l != nil {
			return f(l, x[0])
		}
		return math.NaN()
	}
}

func (law LawAt) op(name string, f func(family.Law, float64) float64) *Op {
	op := &Op{Name: name, Complaint: "a distribution with invalid parameters", Scalar: law.scalar(f), Cost: 60, Rounding: plainLawError}
	op.Kernel = law.kernel(op, f)
	return op
}

// Corners returns the laws at the corners of a box of parameters, or nil if one
// of them is invalid. An end that is never reached is replaced by a point near it.
func (law LawAt) Corners(params []bounds.Fact) []family.Law {
	laws := make([]family.Law, 1<<len(params))
	for corner := range laws {
		at := make([]float64, len(params))
		for i, p := range params {
			at[i] = min(max([2]float64{p.Lo, p.Hi}[corner>>i&1], -FarParameter), FarParameter)
			if at[i] == 0 && !p.MayBeZero() {
				at[i] = math.Copysign(1/FarParameter, p.Lo+p.Hi)
			}
		}
		if laws[corner] = law(at); laws[corner] == nil {
			return nil
		}
	}
	return laws
}

// FarParameter stands in for an unbounded parameter in Corners.
const FarParameter = 1e15

// validOver reports whether the parameters are proved valid. The valid ones form
// a convex set, except that some must be whole, which a point between the corners shows.
func (law LawAt) validOver(params []fact) bool {
	inside := make([]float64, len(params))
	for i, p := range params {
		lo, hi := max(p.Lo, -1e6), min(p.Hi, 1e6)
		if inside[i] = lo + (hi-lo)/math.Pi; p.Whole {
			inside[i] = math.Ceil(inside[i])
		}
		if p.Wild {
			return false
		}
	}
	return law(inside) != nil && law.Corners(params) != nil
}
