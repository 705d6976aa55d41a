package diagnose

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/wide"
)

// A climb is multilevel splitting: a population of points that keeps its
// highest members, refills itself by Markov moves that stay as high, and so
// works its way into ever less probable regions while knowing their probability.
type climb struct {
	*probe
	particles []particle
	// logP is the log probability of the region that the particles fill.
	logP float64
	// stride is the size of a move, tuned as the region narrows.
	stride float64
	// moves is how many each particle makes at each level, and single how many in eight change one input only.
	moves, single int
	// patience is how many levels in a row may leave all the particles tied.
	patience int
	// holds are the conditions reached so far, which every move must keep.
	holds []gradient

	// cells are the regions left behind.
	cells  []cell
	levels []level
	over   func() bool
	// trial is the point being proposed.
	trial []float64
}

// A level is a region of a climb: its log probability, and the log of the median deviation in it.
type level struct{ logP, logDev float64 }

// A gradient gives the height of the point just evaluated and its error. +Inf is the top.
type gradient func() (height, err float64)

// An ending is why a climb stopped.
type ending int

const (
	arrived    ending = iota // it reached the top
	levelled                 // it stopped gaining height
	deep                     // it reached the least probability of interest
	blurred                  // rounding errors took over
	satisfied                // its caller had seen enough
	unfinished               // it ran out of work
)

const (
	// logFloor is the log of the least probability that a climb visits, 1e-30.
	logFloor = -69
	// logBase is the log probability at which a climb leaves a base. Deeper, a
	// slice could pass so near a pole that it would seem to have one of its own.
	logBase = -17
	moves   = 3
)

// newClimb starts from the first particles of the pilot.
func (pr *probe) newClimb(size int) *climb {
	c := &climb{probe: pr, stride: 0.6, moves: moves, single: 1, patience: 3, trial: make([]float64, len(pr.inputs))}
	for _, p := range pr.pilot[:min(size, len(pr.pilot))] {
		p.z = slices.Clone(p.z)
		c.particles = append(c.particles, p)
	}
	c.over = pr.allowance(len(c.particles) * moves * 56)
	return c
}

// suitCounts prepares a climb whose height is a count. That has long level stretches, which only moves of one input cross.
func (c *climb) suitCounts() {
	c.moves, c.single, c.patience = min(max(len(c.inputs)/3, moves), 24), 5, 8
	c.over = c.allowance(len(c.particles) * c.moves * 56)
}

// deviationHeight is the gradient that leads into the tails of the integrand.
func (pr *probe) deviationHeight() (height, err float64) {
	return heightOf(wide.Sub(pr.values[pr.output], pr.centre), 1)
}

// heightOf is the log of the size of x, or with sign -1 of its smallness.
func heightOf(x wide.Number, sign float64) (height, err float64) {
	if x.IsNaN() || x.Lost() {
		return -inf, 0
	}
	return sign * x.Log(), x.Err() / max(1, math.Abs(x.Log())/100)
}

// raise climbs a gradient, keeping one particle in every few at each level.
// If enough is not nil it is asked after each level.
func (c *climb) raise(up gradient, few int, enough func() bool) ending {
	if len(c.particles) < 2*few {
		return unfinished
	}
	for i := range c.particles {
		p := &c.particles[i]
		c.place(p.z)
		p.height, p.err = up()
	}
	var bars []float64
	for stalls := 0; ; {
		slices.SortStableFunc(c.particles, func(a, b particle) int { return cmp.Compare(b.height, a.height) })
		n := len(c.particles)
		bar := c.particles[n/few].height
		kept := slices.IndexFunc(c.particles, func(p particle) bool { return p.height == bar })
		if kept == 0 {
			// The best are tied: keep them all, and hope that a move finds something higher.
			if kept = slices.IndexFunc(c.particles, func(p particle) bool { return p.height < bar }); kept < 0 {
				kept, stalls = n, stalls+1
			}
		} else {
			bar, stalls = math.Nextafter(bar, inf), 0
			bars = append(bars, bar)
		}
		switch k := len(bars) - 1; {
		case kept == n && bar == inf:
			c.holds = append(c.holds, up)
			return arrived
		case stalls > c.patience || k >= 4 && bars[k]-bars[k-4] < 0.01:
			return levelled
		case c.particles[n/2].err > 1e-5:
			return blurred
		case c.logP < logFloor:
			return deep
		case c.over():
			return unfinished
		case c.witnesses[Undefined].cause != "" || enough != nil && enough():
			return satisfied
		}
		c.narrow(kept)
		c.shake(up, bar)
		c.record()
	}
}

// narrow leaves behind all but the first kept particles, and replaces them with copies of those.
func (c *climb) narrow(kept int) {
	n := len(c.particles)
	for i := kept; i < n; i++ {
		p, parent := &c.particles[i], c.particles[i%kept]
		c.cells = append(c.cells, c.cellOf(c.logP-math.Log(float64(n)), p.sight))
		copy(p.z, parent.z)
		parent.z = p.z
		*p = parent
	}
	before := c.logP
	if c.logP += math.Log(float64(kept) / float64(n)); before > logBase && c.logP <= logBase {
		c.leaveBase()
	}
}

// leaveBase offers two of the particles as starting points for slices and rays.
func (c *climb) leaveBase() {
	for _, i := range []int{0, len(c.particles) / 7} {
		c.bases = append(c.bases, base{z: slices.Clone(c.particles[i].z), logP: c.logP, climbed: true})
	}
}

// shake moves each particle a few times, by steps that leave the normal law unchanged above the bar.
func (c *climb) shake(up gradient, bar float64) {
	for range c.moves {
		tuned, accepted := 0.0, 0.0
		for i := range c.particles {
			p := &c.particles[i]
			kind := max(c.random.IntN(8)+1-c.single, 0)
			ok := c.propose(p.z, kind) && c.try(p, up, bar)
			if kind > 2 {
				if tuned++; ok {
					accepted++
				}
			}
		}
		c.stride = min(c.stride*math.Exp(2.5*(accepted/max(tuned, 1)-0.4)), 1)
		if c.cancelled() {
			return
		}
	}
}

// propose sets the trial point, and reports whether it passes the test for the normal law.
func (c *climb) propose(z []float64, kind int) bool {
	switch kind {
	case 0:
		// One input afresh, which is how a count changes or a heavy term gets its turn.
		copy(c.trial, z)
		c.trial[c.random.IntN(len(z))] = c.random.NormFloat64()
	case 1, 2:
		// Along the difference of two particles, which follows a thin region.
		a, b := c.particles[c.random.IntN(len(c.particles))].z, c.particles[c.random.IntN(len(c.particles))].z
		step, logRatio := (0.2+c.random.Float64())/math.Sqrt(float64(len(z))), 0.0
		for i, v := range z {
			c.trial[i] = v + step*(a[i]-b[i])
			logRatio += (v - c.trial[i]) * (v + c.trial[i]) / 2
		}
		return -c.random.ExpFloat64() < logRatio
	default:
		keep := math.Sqrt(1 - c.stride*c.stride)
		for i, v := range z {
			c.trial[i] = keep*v + c.stride*c.random.NormFloat64()
		}
	}
	return true
}

// try moves a particle to the trial point if that is high enough.
func (c *climb) try(p *particle, up gradient, bar float64) bool {
	c.place(c.trial)
	height, err := up()
	if failure(c.values[c.output]) != OK {
		c.meet(c.logP - math.Log(float64(len(c.particles))))
	}
	if !(height >= bar) || slices.ContainsFunc(c.holds, func(hold gradient) bool { h, _ := hold(); return h < inf }) {
		return false
	}
	copy(p.z, c.trial)
	p.height, p.err, p.sight = height, err, c.look(c.logP)
	return true
}

func (c *climb) record() {
	logs := make([]float64, len(c.particles))
	for i, p := range c.particles {
		logs[i], _ = c.deviation(p.g)
	}
	slices.Sort(logs)
	c.levels = append(c.levels, level{c.logP, logs[len(logs)/2]})
	c.leaveClue()
}

// fading reports whether the levels add ever less to the variance, and by now too little to matter.
func (c *climb) fading() bool {
	k := len(c.levels) - 1
	share := func(l level) float64 { return l.logP + 2*(l.logDev-c.logSpread) }
	return k >= 4 && c.logP < -12 && share(c.levels[k]) < -5 && share(c.levels[k]) < share(c.levels[k-3])-1.5
}

// finish adds the climb's profile to the report.
func (c *climb) finish() {
	if len(c.levels) == 0 {
		return
	}
	for _, p := range c.particles {
		c.cells = append(c.cells, c.cellOf(c.logP-math.Log(float64(len(c.particles))), p.sight))
	}
	if c.logP > logBase {
		c.leaveBase()
	}
	c.profiles = append(c.profiles, newProfile(c.cells, ""))
}

// indexOver returns the tail index that a stretch of the levels shows, given as shares of their number.
func (c *climb) indexOver(from, to float64) float64 {
	n := float64(len(c.levels))
	levels := c.levels[int(from*n):int(math.Ceil(to*n))]
	var meanP, pp, pDev float64
	for _, l := range levels {
		meanP += l.logP / float64(len(levels))
	}
	for _, l := range levels {
		pp, pDev = pp+(l.logP-meanP)*(l.logP-meanP), pDev+(l.logP-meanP)*(l.logDev-levels[0].logDev)
	}
	if len(levels) < 3 || !(pDev < 0) || math.IsInf(pDev, 0) {
		return inf
	}
	return -pp / pDev
}

// onset returns the log probability at which the levels' share of E|g|^p stops falling, or -Inf if it never does.
func (c *climb) onset(p float64) float64 {
	lowest, at := inf, 0
	for i, l := range c.levels {
		if share := l.logP + 1.15*p*l.logDev; l.logDev > -inf && share < lowest-0.7 {
			lowest, at = share, i
		}
	}
	if at+3 >= len(c.levels) {
		return -inf
	}
	return c.levels[at].logP
}
