// Package modes finds where an unnormalised density has its mass, when nothing is known of its place or its scale.
//
// The density is the magnitude of a program's output. Along one variable it is tabulated at every scale (line.go).
// In several, coordinate ascent from many starts finds the modes (modes.go), and Newton's method gives the Laplace
// approximation at each (laplace.go). A ridge of unending mass shows that the density is improper (ridge.go).
package modes

import (
	"math"
	"slices"

	"montecalc/builtins/wide"
	"montecalc/lang/program"
	"montecalc/sampler/explore"
)

var inf = math.Inf(1)

// A Domain says what a coordinate of a point is.
type Domain int

const (
	// Score is the normal score of an input that has a law of its own. The searches hold it still.
	Score Domain = iota
	// HalfLine and WholeLine are the ranges (0, ∞) and (-∞, ∞) of a variable.
	HalfLine
	WholeLine
)

// A Space is what the functions of one search have in common. A point of it has a coordinate for each input.
type Space struct {
	Domains []Domain
	// Groups lists the variables. Those in one group are used alike, so a line along the first stands for all.
	Groups [][]int
	Random *explore.Rand
	Budget *explore.Budget
	// Over reports whether the present stage of the search has used up its work.
	Over func() bool
}

// A Function is a density on a Space.
type Function struct {
	*Space
	// Uses says which inputs it depends on.
	Uses  []bool
	probe *explore.Probe
}

// NewFunction returns the magnitude of a program's first output. The program must draw all the inputs of the space, in order.
func (s *Space) NewFunction(p *program.Program) *Function {
	f := &Function{Space: s, probe: explore.NewModel(p).NewProbe(s.Budget)}
	upstream := p.Upstream(p.Outputs[0])
	for _, r := range p.Draws() {
		_, used := slices.BinarySearch(upstream, r)
		f.Uses = append(f.Uses, used)
	}
	return f
}

// LogAt returns the log of the density at a point. What cannot be computed counts as no mass.
func (f *Function) LogAt(x []float64) float64 {
	f.place(x)
	return orNoMass(logSize(f.probe.Output(0)))
}

func (f *Function) place(x []float64) {
	scores := slices.Clone(x)
	for j, d := range f.Domains {
		if d != Score {
			scores[j] = 0
		}
	}
	f.probe.SetScores(scores)
	for j, d := range f.Domains {
		if d != Score {
			f.probe.SetValue(j, x[j])
		}
	}
	f.probe.Update()
}

// logSize returns the log of a magnitude, or NaN if it is infinite, undefined or lost in rounding.
func logSize(v wide.Number) float64 {
	// The log must be right to a tenth, or to three digits. Noise below exp(logVanishing) is as good as 0.
	const absolute, relative, logVanishing = 0.1, 1e-3, -1e5
	switch log := v.Log(); {
	case v.Finite() && !v.Lost() && v.Err() <= absolute+relative*math.Abs(log):
		return log
	case v.Lost() && log < logVanishing:
		return -inf
	}
	return math.NaN()
}

func orNoMass(log float64) float64 {
	if math.IsNaN(log) {
		return -inf
	}
	return log
}
