package modes

import (
	"math"
	"slices"

	"montecalc/builtins/special"
)

// A Ridge is a way in which a density's mass is infinite: its marginal for one input does not thin out towards one end.
// No line or ray need show that, since the other variables may have to follow a curve.
type Ridge struct {
	Input int
	Upper bool
}

// ImproperRidge sends each input in turn from a mode towards its ends, while the other variables ascend. It returns nil if all is well.
func (m Mode) ImproperRidge() *Ridge {
	const mostInputs = 24 // each costs an ascent in all the others
	for j, d := range m.Domains {
		grouped := slices.ContainsFunc(m.Groups, func(g []int) bool { return len(g) > 1 && slices.Contains(g, j) })
		if len(m.X) > mostInputs || !m.Uses[j] || grouped {
			continue
		}
		for _, side := range []float64{1, -1} {
			if (side > 0 || d != HalfLine) && m.persists(j, side) {
				return &Ridge{j, side > 0}
			}
		}
	}
	return nil
}

// A course is three stages on the way to an end, about evenly spaced in the log of the distance or of the probability.
// A ridge that is thin beside its distance from 0 is soon lost in rounding, so it gets the near stages, and others the far.
type course struct {
	near, far [3]float64
	// logFall is how far below the mode's mass that at the first stage may be, for the rest to be worth trying.
	logFall float64
}

var (
	inScales = course{[3]float64{1e7, 1e9, 1e11}, [3]float64{1e30, 1e65, 1e100}, 100}
	inScores = course{[3]float64{4.5, 5.75, 6.75}, [3]float64{12, 17, 20.75}, 8}
)

// persists reports whether each stage towards one end of the j-th input holds as much mass as the last.
func (m Mode) persists(j int, side float64) bool {
	const (
		thin   = 1e-3  // a ridge's width over its distance from 0
		finest = 1e-12 // the least scale, beside the mode's own size
		slack  = 0.2   // the error in the log of a stage's mass
		keptUp = 0.85  // a rise that slows by more than this factor may yet turn into a fall
	)
	held, on, c := *m.Function, m.clone(), inScales
	held.Uses, on.Function = slices.Clone(m.Uses), &held
	if held.Uses[j] = false; m.Domains[j] == Score {
		c = inScores
	}
	logMassAt := func(stage float64) float64 {
		logP := 0.0
		if m.Domains[j] == Score {
			on.X[j], logP = side*stage, special.NormalTails(stage).LogSide(true)
		} else {
			on.Scale[j] = stage * max(m.Scale[j], finest*math.Abs(m.X[j]))
			on.X[j] = m.X[j] + side*on.Scale[j]
		}
		on.Ascend(0)
		return on.LogMass() + logP
	}
	if !slices.ContainsFunc(m.Groups, func(g []int) bool { return held.Uses[g[0]] }) {
		return false // nothing follows it, so a line scan will see all
	}
	stages, first := c.near, logMassAt(c.near[0])
	if !(first > m.LogMass()-c.logFall) {
		return false
	}
	if !slices.ContainsFunc(m.Groups, func(g []int) bool { return held.Uses[g[0]] && on.Scale[g[0]] < thin*math.Abs(on.X[g[0]]) }) {
		stages, first = c.far, logMassAt(c.far[0])
	}
	second := logMassAt(stages[1])
	return first > -inf && second > first-slack && logMassAt(stages[2])-second > keptUp*max(second-first, 0)-slack && !m.Over()
}
