package explore

import (
	"cmp"
	"math"
	"slices"

	"montecalc/lang/program"
)

// mostTargets is the number that are tried on a plain sample, to choose those that deserve a splitting run.
const mostTargets = 512

// shortlist returns the targets that a plain sample of this size leaves something to find in, in the order in which to follow them.
// Copies may differ in their parameters, so of each class the most promising few are kept, and every class has a turn before any has a second.
func (b *importanceBuilder) shortlist(targets []target, points int, r *Rand, budget *Budget) (chosen []target) {
	const mostTurns = 4
	if targets = targets[:min(len(targets), mostTargets)]; !slices.ContainsFunc(targets, func(t target) bool { return !t.isSingular() || t.copies > 1 }) {
		return targets
	}
	var classes [][]candidate
	place := map[uint64]int{}
	for i, ranks := range b.ranksAt(targets, r.Fill(NewPoints(len(b.model.Inputs), points)), budget) {
		t := targets[i]
		if !t.isSingular() && t.isExplored(ranks) {
			continue
		}
		if _, ok := place[t.class()]; !ok {
			place[t.class()], classes = len(classes), append(classes, nil)
		}
		classes[place[t.class()]] = append(classes[place[t.class()]], candidate{t, t.promise(ranks)})
	}
	for _, copies := range classes {
		slices.SortStableFunc(copies, func(a, b candidate) int { return cmp.Compare(b.promise, a.promise) })
		// A copy that can be far larger than the likeliest has a first turn too.
		largest := slices.MaxFunc(copies, func(a, b candidate) int { return cmp.Compare(a.logBound, b.logBound) })
		if largest.turn = 0; largest.logBound > copies[0].logBound+1 {
			chosen = append(chosen, largest.target)
		}
		for turn, c := range copies {
			if c.turn = turn; c.isSingular() {
				c.copies = max(c.copies*countAlike(copies, points)/len(copies), 1)
			}
			if turn < mostTurns || c.kind == towardsTerm {
				chosen = append(chosen, c.target)
			}
		}
	}
	slices.SortStableFunc(chosen, func(a, b target) int { return cmp.Compare(a.turn, b.turn) })
	return chosen
}

type candidate struct {
	target
	promise float64
}

// isExplored reports whether a plain sample with these ranks often closes the target's gap, and comes near its proved bound.
func (t target) isExplored(ranks []float64) bool {
	const fewestHits, logShortfall = 4, 3
	hits := slices.DeleteFunc(slices.Clone(ranks), func(rank float64) bool { return !(rank > gapClosed) })
	return len(hits) >= fewestHits && !(t.logBound > heightOf(slices.Max(hits))+logShortfall)
}

// promise says how near a plain sample with these ranks comes to a target. For a pole or the edge of a
// domain it is minus the reliability index, which is the mean distance from there in standard deviations.
func (t target) promise(ranks []float64) float64 {
	if !t.isSingular() {
		return slices.MaxFunc(ranks, cmp.Compare)
	}
	distances := make([]float64, len(ranks))
	for i, rank := range ranks {
		if rank < gapClosed {
			distances[i] = math.Exp(2*gapClosed - rank)
		} else if t.kind == towardsPole {
			distances[i] = math.Exp(-heightOf(rank))
		}
	}
	mean, sd := MeanAndSD(distances)
	if index := mean / sd; index > 0 {
		return -index
	}
	return 0
}

// countAlike counts the copies, in order of promise, whose reliability index is within the sampling error of the first's.
func countAlike(copies []candidate, points int) int {
	// The best and the worst of many equal copies differ by about this many times the relative error of one.
	const spread = 8
	least := copies[0].promise * (1 + spread/math.Sqrt(2*float64(points)))
	return len(Where(len(copies), func(i int) bool { return copies[i].promise >= least }))
}

// ranksAt returns each target's ranks at some points.
func (b *importanceBuilder) ranksAt(targets []target, z Points, budget *Budget) Points {
	var outputs []program.Ref
	for _, t := range targets {
		outputs = append(outputs, b.rank(t))
	}
	ranks := NewPoints(len(targets), z.Len())
	b.model.Compile(b.Finish(outputs...), budget).NewBatch(z.Len(), budget).Run(z, ranks)
	return ranks
}
