package rare

import (
	"fmt"
	"math"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// movesPerShake is the number of evaluations in a shake.
const movesPerShake = 5

// Replicates whose standard deviation is more than this share of their mean are too skewed for a t interval.
const mostVariation = 0.5

// splitting estimates the means by climbing frozen ladders afresh. The points left
// behind at each level are a sample of the shell there, whatever the column.
func (s *rescue) splitting(other Answer) Answer {
	ladders, serving := s.chooseLadders()
	work, levels, moves := 0, 0, 1
	for _, l := range ladders {
		work, levels = work+l.pointWork+(len(l.levels)+1)*s.pointWork(s.Program), levels+len(l.levels)
		for _, level := range l.levels {
			moves += level.shakes * movesPerShake
		}
	}
	if len(ladders) == 0 {
		return refusal("There were no levels for splitting to climb.")
	}
	// Splitting needs far more evaluations than importance sampling does, and they are cheaper.
	const generosity, population = 32, 2048
	points := max(s.affordable(max(work/moves/2, 1), generosity)/float64(moves), references*replicates)
	points = min(points, max(float64(s.N)/2, references*replicates)) / replicates
	// At best each level adds 3/points to a replicate's relative variance.
	if !s.Splitting && 3*float64(levels)/points > mostVariation*mostVariation {
		return refusal("There were too many levels for splitting.")
	}
	climbs := int(math.Ceil(points / population))
	n := int(points) / climbs

	answer := Answer{Method: "splitting", N: int64(n) * int64(climbs*moves*replicates), ESS: math.NaN()}
	answer.How = fmt.Sprintf("Multilevel splitting reached the rare part in steps (%d in all), copying the draws that passed each, and multiplied the steps' chances.", levels)
	answer.Means = s.replicate(func(e *evaluator, d *dice, _ int) []float64 {
		// The second half holds the means of the magnitudes.
		means := make([]float64, 2*len(s.columns))
		for _, l := range ladders {
			for i := 0; i < climbs && s.ctx.Err() == nil; i++ {
				s.descend(l, n, e, d, func(column int, t tally) {
					if serving[column] == l {
						means[column] += t.sum / float64(climbs)
						means[len(s.columns)+column] += t.magnitude / float64(climbs)
					}
				})
			}
		}
		return means
	})
	for i := range s.columns {
		if answer.Why == "" && !s.columns[i].constant {
			answer.Why = s.doubtSplitting(i, answer, other)
		}
	}
	for r := range answer.Means {
		answer.Means[r] = answer.Means[r][:len(s.columns)]
	}
	return answer
}

// chooseLadders gives each column a ladder: an earlier one if that leads to its mass too, since a ratio gains from shared draws.
func (s *rescue) chooseLadders() (ladders, serving []*ladder) {
	serving = make([]*ladder, len(s.columns))
	for i, c := range s.columns {
		if c.main == nil || serving[i] != nil {
			continue
		}
		ladders, serving[i] = append(ladders, c.ladder), c.ladder
		g := c.main
		for j, sizes := range s.logSizes(g.z) {
			simd.Sub(sizes, sizes, g.logSizes)
			logSum, ess := normalise(sizes)
			logMass := g.logMass + logSum - scalar.Log(float64(len(sizes)))
			if serving[j] == nil && ess > float64(len(sizes))/8 && logMass > s.columns[j].logMass-1 {
				serving[j] = c.ladder
			}
		}
	}
	for i := range serving {
		if serving[i] == nil && len(ladders) > 0 {
			serving[i] = ladders[0]
		}
	}
	return ladders, serving
}

// descend climbs a ladder with n points, and reports what each shell adds to each column.
func (s *rescue) descend(l *ladder, n int, e *evaluator, d *dice, add func(column int, t tally)) {
	c := s.newClimb(l, n, d)
	for i := 0; s.ctx.Err() == nil; i++ {
		bar := inf
		if i < len(l.levels) {
			bar = l.levels[i].bar
		}
		if left := where(n, func(i int) bool { return c.seen[0][i] < bar || bar == inf }); len(left) > 0 {
			z, terms := c.z.pick(left), newCloud(len(s.columns), len(left))
			for j := range z {
				if z[j] == nil {
					z[j] = make([]float64, len(left))
					d.fill(standardNormal, z[j])
				}
			}
			s.weigh(e, z, slices.Repeat(k(c.logP-scalar.Log(float64(n))), len(left)), terms)
			for column, x := range terms {
				add(column, tallyOf(x))
			}
		}
		if bar == inf || !c.narrow(bar) {
			return
		}
		for range l.levels[i].shakes {
			c.shake(&l.levels[i], false)
		}
	}
}

// doubtSplitting says why the interval for a column may not hold. The other answer is that of importance sampling.
func (s *rescue) doubtSplitting(column int, split, other Answer) string {
	const lost = "Splitting follows one way to the rare part, and there are others that it missed."
	c := &s.columns[column]
	mass, sd := across(split.Means, len(s.columns)+column)
	se := standardError(split.Means, column)
	switch {
	case math.IsNaN(mass):
		return notFinite
	case !(sd < mostVariation*mass):
		return "Splitting was tried, but its repeats disagreed too much."
	case !c.hard:
		return ""
	case other.Why == "":
		a, _ := across(split.Means, column)
		b, _ := across(other.Means, column)
		if math.Abs(a-b) > 4*math.Hypot(se, standardError(other.Means, column)) {
			return lost
		}
		return ""
	case c.surprised || c.main == nil || !c.ladder.finished:
		return tooMany
	}
	// What the other routes and the scans found must lie among the points of the climb.
	for _, g := range s.groups {
		distinct := g.kind == climbed || g.kind == scouted && (g.breadth < len(s.inputs) || g.logMass > c.logMass+scalar.Log(3*mass))
		if g.column == column && distinct && s.share(g) > se/2 && s.ctx.Err() == nil && !s.reaches(c.main, g) {
			return lost
		}
	}
	return ""
}

// reaches reports whether, in every coordinate, a fair part of one group lies where another does.
func (s *rescue) reaches(main, g *group) bool {
	for j, x := range s.thinned(*g, 64).z {
		mean, sd := meanAndSD(x)
		if g.ess < fewest {
			sd = max(sd, 0.5)
		}
		near := where(len(main.z[j]), func(i int) bool { return math.Abs(main.z[j][i]-mean) <= 2*sd })
		if float64(len(near)) < s.share(g)*float64(len(main.z[j]))/20 {
			return false
		}
	}
	return true
}
