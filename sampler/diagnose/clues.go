package diagnose

import (
	"math"
	"slices"

	"montecalc/builtins/family"
	"montecalc/builtins/special"
	"montecalc/lang/program"
)

// Clues are the places where the probe found the integrand to be large, for a
// sampler to start from. They are written in normal scores: an input is at the
// quantile whose probability is that of its score.
type Clues struct {
	// Mesh holds, if there is one input, the ascending scores that resolve the integrand along it.
	Mesh    []float64
	Regions []Region
}

// A Region is a sample from a set of log probability LogP. Its coordinates are the report's Inputs.
type Region struct {
	Points [][]float64
	LogP   float64
}

// A trail is what the probe leaves for Clues, in its own terms.
type trail struct {
	stations []station
	// regions holds, for each climb, the level that adds most to the variance.
	regions []Region
}

// leaveClue keeps the climb's present level if it adds more to the variance than any before.
func (c *climb) leaveClue() {
	share := func(l level) float64 { return l.logP + 2*l.logDev }
	last := len(c.levels) - 1
	if last == 0 {
		c.regions = append(c.regions, Region{})
	}
	if slices.ContainsFunc(c.levels[:last], func(l level) bool { return share(l) > share(c.levels[last]) }) {
		return
	}
	const most = 128
	region := Region{LogP: c.logP}
	for _, p := range spreadOut(c.particles, most) {
		region.Points = append(region.Points, slices.Clone(p.z))
	}
	c.regions[len(c.regions)-1] = region
}

// Inputs returns the inputs that the integrand depends on, in program order.
func (r *Report) Inputs() (inputs []*program.Input) {
	for _, ref := range r.refs {
		if in := r.program.Code[ref]; in.Kind == program.Draw {
			inputs = append(inputs, in.Input)
		}
	}
	return inputs
}

// Clues returns what the probe found.
func (r *Report) Clues() Clues {
	var clues Clues
	var laws []*marginal
	shared := map[*program.Source]*marginal{}
	for _, input := range r.Inputs() {
		if source := input.Source; source.Law != nil && shared[source] == nil {
			shared[source] = newMarginal(source.Law)
		}
		laws = append(laws, shared[input.Source])
	}
	for _, s := range r.stations {
		clues.Mesh = append(clues.Mesh, laws[0].score(s.x))
	}
	clues.Mesh = slices.DeleteFunc(clues.Mesh, func(z float64) bool { return !(math.Abs(z) < maxScore) })
	slices.Sort(clues.Mesh)
	for _, region := range r.regions {
		region.Points = slices.Clone(region.Points)
		for i, z := range region.Points {
			z = slices.Clone(z)
			for j, m := range laws {
				if m != nil && m.support.Kind == family.Continuous { // the probe's quantiles are bent between knots
					z[j] = m.score(m.at(z[j]).Float())
				}
			}
			region.Points[i] = z
		}
		clues.Regions = append(clues.Regions, region)
	}
	return clues
}

// score returns the normal score of x, or of the top of its step if it is an atom.
func (m *marginal) score(x float64) float64 {
	upper := x >= m.knot(0)
	return special.NormalQuantile(special.LogTail(m.logTail(x, upper), upper))
}

// LogRounding returns the log of the most that rounding was seen to move the mean, in a run of any size.
func (r *Report) LogRounding() float64 {
	if r.cure != nil && !r.outOfRange {
		return r.edgeBias
	}
	return max(r.edgeBias, r.noise(-logUnmet))
}
