package rare

import (
	"math"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
	"montecalc/lang/machine"
	"montecalc/lang/program"
)

// A climb is multilevel splitting: a population that keeps its highest points,
// and refills itself by Markov moves that stay as high. It is always a sample
// of the normal law above the last bar, whose probability it knows.
type climb struct {
	*evaluator
	*dice
	// alike lists, for each coordinate, those that have the same law.
	alike map[int][]int
	logP  float64

	z, trial cloud
	// seen and tried hold the heights and the sizes at those points.
	seen, tried cloud
	// slack is how far the log density of each trial may still fall.
	slack, scratch []float64
}

// A level is a bar, and the moves that suit the region above it.
type level struct {
	bar float64
	// shakes is the number of rounds of moves: more where few points pass the bar.
	shakes int
	// spread is each coordinate's standard deviation, and stride the multiple of it that a drift moves.
	spread []float64
	stride float64
	// A leap is this multiple of the difference between two reference points.
	leap      float64
	reference cloud
	// renewal is the share of the inputs that are drawn afresh at once.
	renewal float64
}

// A ladder is what a climb along a route found.
type ladder struct {
	program *program.Program
	plan    *machine.Plan
	levels  []level
	// shells hold the points left behind at the levels that matter, weighted by the route's size.
	shells  []group
	logMass float64
	// finished is set if nothing that matters lies above the last level.
	finished bool
	// pointWork is the cost of moving one point at every level.
	pointWork int
}

func (s *rescue) newClimb(l *ladder, n int, d *dice) *climb {
	c := &climb{
		evaluator: s.newEvaluator(l.program, l.plan), dice: d, alike: map[int][]int{},
		z: make(cloud, len(s.inputs)), trial: make(cloud, len(s.inputs)), seen: newCloud(2, n), tried: newCloud(2, n),
		slack: make([]float64, n), scratch: make([]float64, n),
	}
	bySource := map[*program.Source][]int{}
	for _, j := range c.coordinates {
		c.z[j], c.trial[j] = make([]float64, n), make([]float64, n)
		d.fill(standardNormal, c.z[j])
		bySource[s.inputs[j].Source] = append(bySource[s.inputs[j].Source], j)
	}
	for _, j := range c.coordinates {
		c.alike[j] = bySource[s.inputs[j].Source]
	}
	c.run(c.z, c.seen)
	for i, height := range c.seen[0] {
		if math.IsNaN(height) {
			c.seen[0][i] = -inf
		}
	}
	return c
}

const (
	// logFloor is the log of the least probability that a climb visits.
	logFloor = -740
	// logNegligible is the log of a share of the mass that no estimate could notice.
	logNegligible = -16
)

// ascend climbs a route with n points, choosing levels as it goes. It gives up
// on a route that could not add to a mass already known, or after so much work.
func (s *rescue) ascend(p *program.Program, n int, logKnown float64, allowed int) *ladder {
	l := &ladder{program: p, plan: machine.NewPlan(p), logMass: -inf}
	c := s.newClimb(l, n, s.dice)
	defer func() { s.work += c.work }()
	flat := p.Code[p.Outputs[1]].Kind == program.Const
	next := level{stride: 0.8, renewal: 0.3, leap: 1 / math.Sqrt(float64(len(c.coordinates)))}
	for stalls := 0; c.work < allowed && c.logP > logFloor && s.ctx.Err() == nil; {
		heights := slices.Sorted(slices.Values(c.seen[0]))
		lowest, highest := heights[0], heights[n-1]
		next.bar = heights[n-n/4]
		stalls++
		if highest > lowest {
			// Where most are tied at the bottom, the bar is the next height up.
			stalls, next.bar = 0, max(next.bar, heights[slices.IndexFunc(heights, func(h float64) bool { return h > lowest })])
		}
		topSize := c.seen[1][slices.Index(c.seen[0], highest)]
		if lowest > arrived && topSize > -inf {
			l.finished = flat || stalls > 2 || c.logP+topSize < l.logMass+logNegligible
		} else {
			l.finished = c.logP+max(topSize, 0) < logKnown+logNegligible-4
		}
		if l.finished || stalls > min(n*n>>13, 200) {
			break
		}
		l.leave(c, next.bar)
		above := c.logP
		c.narrow(next.bar)
		next.shakes = max(int(above-c.logP), 1)
		if flat && next.bar > arrived {
			next.shakes += 2 // these points are all that the climb leaves
		}
		before := c.work
		for range next.shakes {
			c.survey(&next)
			c.shake(&next, true)
		}
		if stalls == 0 {
			l.levels, l.pointWork = append(l.levels, next), l.pointWork+(c.work-before)/n
		}
	}
	l.leave(c, inf)
	return l
}

// leave records the points below a bar as a shell, and forgets the shells that no longer matter.
func (l *ladder) leave(c *climb, bar float64) {
	left := where(len(c.slack), func(i int) bool { return c.seen[0][i] > arrived && c.seen[0][i] < bar })
	shell := group{weights: gather(c.seen[1], left)}
	shell.logMass, shell.ess = normalise(shell.weights)
	shell.logMass += c.logP - scalar.Log(float64(len(c.slack)))
	if shell.logMass > max(l.logMass+logNegligible, logFloor) {
		shell.z, l.logMass = c.z.pick(left), special.LogAdd(l.logMass, shell.logMass)
		l.shells = slices.DeleteFunc(append(l.shells, shell), func(g group) bool { return g.logMass < l.logMass+logNegligible })
	}
}

// narrow replaces the points below a bar with copies of the others. It reports whether there were any others.
func (c *climb) narrow(bar float64) bool {
	simd.LessEqual(c.scratch, k(bar), c.seen[0])
	kept, _ := simd.Moments(c.scratch, 0, 1)
	if kept == 0 {
		return false
	}
	n := len(c.scratch)
	c.logP += scalar.Log(kept / float64(n))
	parents := c.resample(c.scratch, n)
	for _, x := range slices.Concat(c.z, c.seen) {
		if x != nil {
			for i, parent := range parents {
				c.scratch[i] = x[parent]
			}
			copy(x, c.scratch)
		}
	}
	c.work += n * (40 + len(c.coordinates))
	return true
}

// references is the number of reference points. It is a power of two.
const references = 64

// survey fits a level's moves to the population.
func (c *climb) survey(l *level) {
	l.spread = make([]float64, len(c.z))
	for _, j := range c.coordinates {
		_, sd := meanAndSD(c.z[j])
		l.spread[j] = sd
		if sd == 0 { // all are copies of one
			l.spread[j] = 0.1
		}
	}
	chosen := make([]int, references)
	for i := range chosen {
		chosen[i] = i * len(c.slack) / references
	}
	l.reference = c.z.pick(chosen)
}

// shake moves every point several times. Each move leaves the normal law above the bar unchanged.
func (c *climb) shake(l *level, tune bool) {
	adjust := func(size *float64, accepted, wanted, most float64) {
		if tune {
			*size = min(*size*min(max(accepted/wanted, 0.2), 1.5), most)
		}
	}
	// Leaps follow a thin region among a few inputs. Among many they do less
	// good than fresh draws, and pull a point towards its own ancestors.
	const few, many = 8, 32
	for _, mostForLeaps := range []int{many, few} {
		c.drift(l)
		adjust(&l.stride, c.accept(l.bar), 0.4, 10)
		if len(c.coordinates) <= mostForLeaps {
			c.leap(l)
			adjust(&l.leap, c.accept(l.bar), 0.3, 1)
		} else {
			c.renew(l)
			adjust(&l.renewal, c.accept(l.bar), 0.4, 1)
		}
	}
	c.exchange()
	c.accept(l.bar)
}

// renew proposes fresh draws for some of the inputs.
func (c *climb) renew(l *level) {
	chance := k(max(l.renewal, 1/float64(len(c.coordinates))))
	for _, j := range c.coordinates {
		c.fill(standardUniform, c.scratch)
		c.fill(standardNormal, c.trial[j])
		simd.Less(c.scratch, c.scratch, chance)
		simd.Select(c.trial[j], c.scratch, c.trial[j], c.z[j])
	}
	clear(c.slack)
}

// drift proposes an autoregressive step in every coordinate. Strides vary from point to point, since modes vary in width.
func (c *climb) drift(l *level) {
	variety, strides := c.slack, c.tried[0]
	c.fill(standardNormal, variety)
	simd.Mul(variety, variety, k(1/math.Sqrt(float64(len(c.coordinates)))))
	simd.Exp(variety, variety)
	for _, j := range c.coordinates {
		simd.Mul(strides, variety, k(l.stride*l.spread[j]))
		simd.Min(strides, strides, k(1))
		c.fill(standardNormal, c.scratch)
		simd.Mul(c.scratch, c.scratch, strides)
		simd.SubMul(strides, strides, strides, k(1))
		simd.Sqrt(strides, strides)
		simd.MulAdd(c.trial[j], c.z[j], strides, c.scratch)
	}
	clear(c.slack)
}

// leap proposes a step along the difference of two reference points, which follows a thin region.
func (c *climb) leap(l *level) {
	a, b := c.Perm(references), c.Perm(references)
	var steps [references]float64
	c.fill(standardExponential, c.slack)
	for _, j := range c.coordinates {
		for i := range steps {
			steps[i] = l.leap * (l.reference[j][a[i]] - l.reference[j][b[i]])
		}
		for i := 0; i < len(c.scratch); i += references {
			copy(c.scratch[i:], steps[:])
		}
		simd.Add(c.trial[j], c.z[j], c.scratch)
		simd.AddMul(c.scratch, c.trial[j], c.z[j], c.scratch)
		simd.SubMul(c.slack, c.scratch, k(0.5), c.slack)
	}
}

// exchange proposes the moves that cross between modes: inputs with one law
// change places, or one input changes sides or is drawn afresh.
func (c *climb) exchange() {
	clear(c.slack)
	for _, j := range c.coordinates {
		copy(c.trial[j], c.z[j])
	}
	// Turns of a shuffled list add up to every permutation.
	shuffled := c.alike[c.coordinates[c.IntN(len(c.coordinates))]]
	c.Shuffle(len(shuffled), func(a, b int) { shuffled[a], shuffled[b] = shuffled[b], shuffled[a] })
	for i := range c.slack {
		j := c.coordinates[c.IntN(len(c.coordinates))]
		alike := c.alike[j]
		switch kind, turn := c.IntN(8), c.IntN(len(alike)); {
		case kind == 0:
			c.trial[j][i] = -c.z[j][i]
		case kind < 3 || len(alike) == 1:
			c.trial[j][i] = c.NormFloat64()
		case kind < 5:
			c.trial[j][i], c.trial[alike[turn]][i] = c.z[alike[turn]][i], c.z[j][i]
		default:
			for _, j := range alike {
				c.trial[j][i] = c.z[alike[turn]][i]
				if turn++; turn == len(alike) {
					turn = 0
				}
			}
		}
	}
	c.work += 30 * len(c.slack)
}

// accept moves the points whose trials are high and probable enough, and returns their share.
func (c *climb) accept(bar float64) float64 {
	c.run(c.trial, c.tried)
	moved := c.scratch
	simd.LessEqual(moved, k(bar), c.tried[0])
	simd.LessEqual(c.slack, k(0), c.slack)
	simd.Mul(moved, moved, c.slack)
	count, _ := simd.Moments(moved, 0, 1)
	if math.IsNaN(count) {
		for i, m := range moved {
			if math.IsNaN(m) {
				moved[i] = 0
			}
		}
		count, _ = simd.Moments(moved, 0, 1)
	}
	for _, j := range c.coordinates {
		simd.Select(c.z[j], moved, c.trial[j], c.z[j])
	}
	for i := range c.seen {
		simd.Select(c.seen[i], moved, c.tried[i], c.seen[i])
	}
	c.work += len(moved) * (4 + 2*len(c.coordinates))
	return count / float64(len(moved))
}
