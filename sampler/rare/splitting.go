package rare

import (
	"fmt"
	"math"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/sampler/explore"
)

// Replicates whose standard deviation is more than this share of their mean are too skewed for a t interval.
const mostVariation = 0.5

// splitting estimates the means by repeating frozen schedules of levels. The points left behind
// at each level are a sample of the shell there, whatever the column. The other answer is that of importance sampling.
func (e *estimator) splitting(other Answer) Answer {
	schedules, serving := e.chooseSchedules()
	if len(schedules) == 0 {
		return refusal("There were no levels for splitting to pass.")
	}
	work, levels, moves := 0, 0, 1
	for _, s := range schedules {
		work, levels, moves = work+s.PointWork+(s.Levels()+1)*e.Batch.PointWork, levels+s.Levels(), moves+s.Moves()
	}
	// Splitting needs far more evaluations than importance sampling does, and they are cheaper.
	const moreEvaluations, mostPoints = 32, 2048
	const fewestPoints = explore.ReferencePoints * replicates
	points := max(min(e.affordable(max(work/moves/2, 1), moreEvaluations)/float64(moves), float64(e.N)/2), fewestPoints) / replicates
	// At best each level adds 3/points to a replicate's relative variance.
	if !e.Splitting && 3*float64(levels)/points > mostVariation*mostVariation {
		return refusal("There were too many levels for splitting.")
	}
	repeats := int(math.Ceil(points / mostPoints))
	n := int(points) / repeats

	answer := Answer{Method: "splitting", N: int64(n) * int64(repeats*moves*replicates), ESS: math.NaN()}
	answer.How = fmt.Sprintf("Multilevel splitting reached the rare part in steps (%d in all), copying the draws that passed each, and multiplied the steps' chances.", levels)
	answer.Means = e.replicate(n, func(w worker, r *explore.Rand, _ int) []float64 {
		// The second half holds the means of the magnitudes.
		means := make([]float64, 2*len(e.columns))
		for _, s := range schedules {
			for i := 0; i < repeats && e.ctx.Err() == nil; i++ {
				s.Repeat(n, r, w.budget, func(z explore.Points, logP float64) {
					terms := explore.NewPoints(len(e.columns), z.Len())
					w.weigh(z, slices.Repeat([]float64{logP - math.Log(float64(repeats))}, z.Len()), terms)
					for column, x := range terms {
						if t := tallyOf(x); serving[column] == s {
							means[column] += t.sum
							means[len(e.columns)+column] += t.magnitude
						}
					}
				})
			}
		}
		return means
	})
	for i, c := range e.columns {
		if answer.Why == "" && !c.constant {
			answer.Why = e.doubtSplitting(i, answer, other)
		}
	}
	for r := range answer.Means {
		answer.Means[r] = answer.Means[r][:len(e.columns)]
	}
	return answer
}

// chooseSchedules gives each column a schedule: an earlier one if that leads to its mass too, since a ratio gains from shared draws.
func (e *estimator) chooseSchedules() (schedules, serving []*explore.Schedule) {
	const leastEfficiency = 1.0 / 8
	serving = make([]*explore.Schedule, len(e.columns))
	for _, g := range e.Integrands {
		if g.Main == nil || serving[g.Output] != nil {
			continue
		}
		schedules, serving[g.Output] = append(schedules, g.Schedule), g.Schedule
		for j, sizes := range e.LogSizes(g.Main.Z) {
			simd.Sub(sizes, sizes, g.Main.LogSizes)
			logSum, ess := explore.Normalise(sizes)
			logMass := g.Main.LogMass + logSum - scalar.Log(float64(len(sizes)))
			if serving[j] == nil && ess > leastEfficiency*float64(len(sizes)) && logMass > e.columns[j].logUnit()-1 {
				serving[j] = g.Schedule
			}
		}
	}
	for i := range serving {
		if serving[i] == nil && len(schedules) > 0 {
			serving[i] = schedules[0]
		}
	}
	return schedules, serving
}

// doubtSplitting says why the interval for a column may not hold.
func (e *estimator) doubtSplitting(column int, split, other Answer) string {
	const lost = "Splitting follows one way to the rare part, and there are others that it missed."
	// Two estimates disagree past this many standard errors. A scan that is this many times heavier has found something else.
	const disagreement, heavier = 4, 3
	g := e.columns[column].Integrand
	mass, massError := across(split.Means, len(e.columns)+column)
	mean, se := across(split.Means, column)
	switch {
	case math.IsNaN(mass):
		return notFinite
	case !(massError*math.Sqrt(replicates-1) < mostVariation*mass):
		return "Splitting was tried, but its repeats disagreed too much."
	case g == nil:
		return ""
	case other.Why == "":
		if otherMean, otherSE := across(other.Means, column); math.Abs(mean-otherMean) > disagreement*math.Hypot(se, otherSE) {
			return lost
		}
		return ""
	case g.Unbounded || g.Main == nil || !g.Schedule.Finished:
		return tooMany
	}
	// What the other runs and the scans found must lie among the points of the main run.
	for _, r := range g.Regions {
		distinct := r.Source == explore.FromRun || r.Source == explore.FromScan && (r.Chosen < len(e.Inputs) || r.LogMass > g.LogUnit+scalar.Log(heavier*mass))
		if distinct && g.Share(r) > se/2 && e.ctx.Err() == nil && !e.overlaps(g.Main, r, g.Share(r)) {
			return lost
		}
	}
	return ""
}

// overlaps reports whether, in every coordinate, a fair part of the main region lies where another does, which has this share of the mass.
func (e *estimator) overlaps(main, r *explore.Region, share float64) bool {
	// A region of fewer than fewestPoints is taken to be at least leastSpread wide.
	const fewestPoints, leastSpread, fairPart = 6, 0.5, 0.05
	for j, x := range r.Thinned(explore.ReferencePoints, e.Random).Z {
		mean, sd := explore.MeanAndSD(x)
		if r.ESS < fewestPoints {
			sd = max(sd, leastSpread)
		}
		near := explore.Where(len(main.Z[j]), func(i int) bool { return math.Abs(main.Z[j][i]-mean) <= 2*sd })
		if float64(len(near)) < fairPart*share*float64(len(main.Z[j])) {
			return false
		}
	}
	return true
}
