package family

import (
	"montecalc/builtins/random"
	"montecalc/builtins/simd/scalar"
)

const (
	// mostAtoms is the longest list of masses to make, which takes a few milliseconds.
	mostAtoms = 1 << 16
	// logOmitted is the log of the mass that a table may leave out of each tail:
	// 1e-20, which the longest run would not meet.
	logOmitted = -46
)

// atoms lists the masses of a law on the whole numbers, from first on. It
// returns nil if more than mostAtoms of them matter.
func (l *law) atoms() (first float64, masses []float64) {
	first = l.Quantile(logOmitted, Tail{Log: true})
	n := l.Quantile(logOmitted, Tail{Upper: true, Log: true}) - first + 1
	if !(n >= 1 && n <= mostAtoms) {
		return 0, nil
	}
	// One more on each side gives a law that is all but constant its sd.
	first--
	masses = make([]float64, int(n)+2)
	for i := range masses {
		masses[i] = scalar.Exp(l.logDensity(first + float64(i)))
	}
	return first, masses
}

// aliasSampler returns nil if the table would be too long.
func (l *law) aliasSampler() random.Sampler {
	first, masses := l.atoms()
	if masses == nil {
		return nil
	}
	return random.Table(first, masses)
}
