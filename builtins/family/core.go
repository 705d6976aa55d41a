package family

import (
	"math"
	"sync"

	"montecalc/builtins/random"
	"montecalc/builtins/special"
)

var inf, nan = math.Inf(1), math.NaN()

// A core is the mathematics of one law. The edge cases that all laws share are
// left to the law that wraps it.
type core interface {
	// logDensity takes a finite x in the support, ends included, and whole if the Kind is Integers.
	logDensity(x float64) float64
	// tails takes the same, but never the upper end.
	tails(x float64) special.Tails
	// quantile takes tails that are not zero. Where there are atoms it need only come close.
	quantile(t special.Tails) float64
	Support() Support
	Moments() (mean, sd float64)
	Sampler() random.Sampler
}

// A core withAtoms may have atoms elsewhere than at every whole number of its support.
type withAtoms interface {
	// nearestAtom returns NaN if there are none.
	nearestAtom(x float64) float64
}

// law implements Law on top of a core.
type law struct {
	core
	lo, hi float64
	whole  bool
}

func newLaw(c core) *law {
	s := c.Support()
	return &law{c, s.Lo.At, s.Hi.At, s.Kind == Integers}
}

func (l *law) LogDensity(x float64) float64 { return l.logDensity(l.snap(x)) }

func (l *law) CDF(x float64, t Tail) float64 { return t.write(l.tails(l.snap(x))) }

func (l *law) Quantile(p float64, t Tail) float64 {
	target, ok := t.read(p)
	if !ok {
		return nan
	}
	x := l.quantile(target)
	if target.Log > -inf && l.hasAtoms() {
		return l.firstReaching(p, t, x)
	}
	return x
}

func (l *law) logDensity(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return nan
	case x < l.lo || x > l.hi || math.IsInf(x, 0) || l.whole && x != math.Floor(x):
		return -inf
	}
	return l.core.logDensity(x)
}

func (l *law) tails(x float64) special.Tails {
	switch {
	case math.IsNaN(x):
		return special.Tail(nan, false)
	case x >= l.hi || x < l.lo || x == -inf:
		return special.Tail(0, x >= l.hi)
	case l.whole:
		x = math.Floor(x)
	}
	return l.core.tails(x)
}

// tailsBefore counts an atom at x in the upper tail.
func (l *law) tailsBefore(x float64) special.Tails {
	if l.nearestAtom(x) == x {
		x = math.Nextafter(x, -inf)
	}
	return l.tails(x)
}

func (l *law) quantile(t special.Tails) float64 {
	switch {
	case t.Log > -inf:
		return min(max(l.core.quantile(t), l.lo), l.hi)
	case t.Upper:
		return l.hi
	}
	return l.lo
}

func (l *law) nearestAtom(x float64) float64 {
	if a, ok := l.core.(withAtoms); ok {
		return a.nearestAtom(x)
	}
	if l.whole {
		return min(max(math.Round(x), l.lo), l.hi)
	}
	return nan
}

// NearestAtom returns the atom of l that is nearest to x, or NaN if it has none.
func NearestAtom(l Law, x float64) float64 {
	if a, ok := l.(withAtoms); ok {
		return a.nearestAtom(x)
	}
	return nan
}

func (l *law) hasAtoms() bool { return l.whole || !math.IsNaN(l.nearestAtom(0)) }

// snap moves x onto an atom that it misses only by rounding, as 0.3 misses 3*0.1.
func (l *law) snap(x float64) float64 {
	if !l.whole {
		if atom := l.nearestAtom(x); math.Abs(atom-x) < 0x1p-50*math.Abs(atom) {
			return atom
		}
	}
	return x
}

func (t Tail) write(tails special.Tails) float64 {
	if t.Log {
		return tails.LogSide(t.Upper)
	}
	return tails.Side(t.Upper)
}

func (t Tail) read(p float64) (tails special.Tails, ok bool) {
	if t.Log {
		return special.LogTail(p, t.Upper), p <= 0
	}
	return special.Tail(p, t.Upper), p >= 0 && p <= 1
}

// own gives the combinators the same view of any Law.
func own(l Law) *law {
	if ours, ok := l.(*law); ok {
		return ours
	}
	return newLaw(foreign{l})
}

// foreign is the core of a Law from another package.
type foreign struct{ Law }

func (f foreign) logDensity(x float64) float64 { return f.LogDensity(x) }

func (f foreign) tails(x float64) special.Tails {
	if lower := f.CDF(x, Tail{Log: true}); lower < -math.Ln2 {
		return special.LogTail(lower, false)
	}
	return special.LogTail(f.CDF(x, Tail{Upper: true, Log: true}), true)
}

func (f foreign) quantile(t special.Tails) float64 {
	return f.Quantile(t.Log, Tail{Upper: t.Upper, Log: true})
}

// exponentialEnd is an infinite end beyond which the mass falls like exp(-rate * t^order).
func exponentialEnd(at, rate, order float64) End {
	// A rate that has overflowed must not read as one that beats every other.
	return End{At: at, Power: inf, Rate: min(rate, math.MaxFloat64), Order: order}
}

// wholeLine is the support of a continuous law with two ends like hi.
func wholeLine(hi End) Support {
	lo := hi
	lo.At = -inf
	return Support{Lo: lo, Hi: hi}
}

// logDensityAtEnd is the limit at d = 0 of the log of a density like d^(power-1) * e^logFactor.
func logDensityAtEnd(power, logFactor float64) float64 {
	return special.Xlogy(power-1, 0) + logFactor
}

// scratch lends a second chunk to the samplers that need one.
var scratch = sync.Pool{New: func() any { return new([random.MaxChunk]float64) }}

func borrowChunk() *[random.MaxChunk]float64 { return scratch.Get().(*[random.MaxChunk]float64) }

// transformed returns a sampler that passes each chunk of draws through change.
func transformed(draw random.Sampler, change func(x []float64)) random.Sampler {
	return func(s *random.Stream, dst []float64) {
		draw(s, dst)
		change(dst)
	}
}

// withScratch returns a sampler that lends draw a spare chunk as long as dst.
func withScratch(draw func(s *random.Stream, dst, spare []float64)) random.Sampler {
	return func(s *random.Stream, dst []float64) {
		spare := borrowChunk()
		draw(s, dst, spare[:len(dst)])
		scratch.Put(spare)
	}
}
