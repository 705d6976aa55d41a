package nested

import (
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
	"montecalc/lang/program"
)

// throughWaves sums a tail on which the integrand oscillates too many times to follow.
//
// It tapers the integrand out smoothly over some hundreds of turns. That
// cancels the waves to many digits, and leaves the part that does not
// oscillate, which is extrapolated from tapers of growing length. A taper gives
// sin(x) a value too, so the waves are separately shown to die away.
// It is ok if the tail is of this kind, even if the estimate is unknown.
func (l *level) throughWaves(p *panel) (e estimate, ok bool) {
	if len(l.levels) > 1 {
		return unknown, false
	}
	w := l.wavesOf(p)
	if w == nil {
		return unknown, false
	}
	if !w.dieAway() {
		return unknown, true
	}
	defer func() { l.tolerance = w.goal }()
	// The longer taper is tried if the shorter is two digits short of the aim, and there is work to spare for it.
	const short, long, nearAim, dearer = 160, 1200, 100, 10
	best, before := unknown, l.tape.work
	var trend trend
	for _, turns := range [...]float64{short, long} {
		end, ok := w.after(p.from, turns)
		if !ok || !w.gather(end) {
			break
		}
		if e, d := w.taper(turns); e.err < best.err {
			best, trend = e, d
		}
		if best.err <= nearAim*max(w.goal, l.RTol*math.Abs(best.value)) || dearer*(l.tape.work-before) > l.Work-l.tape.work {
			break
		}
	}
	if scalar.Finite(best.err) {
		best.err += w.farTrend(trend)
	}
	return best, true
}

// waves is the state of throughWaves.
type waves struct {
	*level
	tail *panel
	goal float64 // the tolerance of the whole line
	// phases are the features that grow without bound, the fastest first.
	phases []program.Ref

	// The nodes gathered so far, up to reached, with their turns since the start of the tail.
	turns, terms []float64
	reached      float64
	gathered     estimate
}

// wavesOf returns nil unless a tail has very many turns in the part that matters.
func (l *level) wavesOf(p *panel) *waves {
	const tooMany, unbounded = 500, 10 // turns: more than panels should follow, and more than a phase that settles would make
	w := &waves{level: l, tail: p, goal: l.tolerance, reached: p.from}
	span, crowded := map[program.Ref]float64{}, false
	for _, g := range l.features {
		if g.kind.repeats() {
			at := func(s float64) float64 { return w.phaseAt(g.ref, p.along(s)) }
			s := p.worth
			if p.beyond > l.tolerance {
				s = p.end
			}
			// A phase that overflows is fast enough.
			crowded = crowded || !(math.Abs(at(s)-at(0)) < tooMany) && scalar.Finite(at(0))
			if !(math.Abs(at(p.end)-at(0)) < unbounded) && scalar.Finite(at(0)) {
				w.phases, span[g.ref] = append(w.phases, g.ref), math.Abs(at(min(3, s))-at(0))
			}
		}
	}
	if !crowded || len(w.phases) == 0 {
		return nil
	}
	slices.SortStableFunc(w.phases, func(a, b program.Ref) int { return int(math.Copysign(1, span[b]-span[a])) })
	return w
}

func (w *waves) phaseAt(r program.Ref, x float64) float64 {
	w.tape.run(w.depth, x)
	return w.tape.columns[r][0]
}

// after returns the point of the tail at which the fastest phase has made so many turns since from.
func (w *waves) after(from, turns float64) (x float64, ok bool) {
	const nearEnough = 0.01 // a phase that misses by more has jumped or overflowed
	start, way := w.phaseAt(w.phases[0], from), math.Copysign(1, w.tail.to-from)
	end := w.tail.along(w.tail.end)
	x = way * special.First(func(x float64) bool {
		return !(math.Abs(w.phaseAt(w.phases[0], way*x)-start) < turns)
	}, way*from, way*from, way*end, false)
	return x, x != end && math.Abs(math.Abs(w.phaseAt(w.phases[0], x)-start)-turns) < nearEnough*turns
}

// dieAway reports whether the integral over one wave falls like a power, as far out as can be computed.
func (w *waves) dieAway() bool {
	const falling = 0.8 // over a quarter of the tail, even x^-0.01 falls by more
	// A phase that grows exponentially soon overflows.
	end := w.tail.end - 1
	for end > 1 && !(math.Abs(w.phaseAt(w.phases[0], w.tail.along(end+1))) < hugest) {
		end *= 0.8
	}
	near, middle, far := w.envelope(end/2), w.envelope(end*3/4), w.envelope(end)
	return middle < falling*near && far < falling*middle || far == 0
}

// envelope returns the largest integrand near s e-folds along the tail, for each turn of the slowest phase.
func (w *waves) envelope(s float64) float64 {
	const span = 0.01 // in e-folds
	rate := inf
	for _, r := range w.phases {
		rate = min(rate, math.Abs(w.phaseAt(r, w.tail.along(s+span))-w.phaseAt(r, w.tail.along(s))))
	}
	w.n = 0
	for i := range batch {
		x := w.tail.along(s + span*math.Sqrt(float64(i)/batch))
		w.push(x, math.Abs(x-w.tail.origin), 1, inside)
	}
	w.tape.run(w.depth, w.x[:w.n]...)
	w.evaluate(doubted)
	top := 0.0
	for i := range w.n {
		top = max(top, w.size[i]+w.err[i])
	}
	return top / rate
}

// visit integrates between two points of the tail, and passes on each node's phase and term.
func (w *waves) visit(from, to, absolute, relative float64, node func(phase, term float64)) estimate {
	stretch, _ := panel{shape: tail, origin: w.tail.origin, from: from, marked: [2]bool{from == w.tail.from}}.cutAt(to, false)
	panels, total := w.refine(w.admit(nil, stretch), func(e estimate) { w.tolerance = max(absolute, relative*e.size) })
	if w.failed {
		return unknown
	}
	var t [batch]float64
	for _, p := range panels {
		if p.from == p.to { // an extrapolated piece has no nodes
			return unknown
		}
		if p.shape == tail {
			continue
		}
		p.marked = [2]bool{}
		first := w.layOut(&p, &t)
		w.tape.run(w.depth, w.x[:w.n]...)
		w.evaluate(believed)
		for i, weight := range rule().weight {
			node(w.tape.columns[w.phases[0]][first+i], weight*w.f[first+i])
		}
	}
	return total
}

// gather extends the nodes to x.
func (w *waves) gather(x float64) bool {
	start := w.phaseAt(w.phases[0], w.tail.from)
	w.gathered.add(w.visit(w.reached, x, w.goal, w.RTol/10, func(phase, term float64) {
		w.turns, w.terms = append(w.turns, math.Abs(phase-start)), append(w.terms, term)
	}))
	w.reached = x
	return scalar.Finite(w.gathered.err)
}

// A trend is the part of the integrand that does not oscillate: its integral for each e-fold of the phase, and how that falls.
type trend struct{ turns, density, power float64 }

// A taper is a normal curve's tail, this many standard deviations from its middle to each end.
const taperWidth = 7

// taper extrapolates from tapers of growing length, of which the last ends after so many turns.
// Each takes up the last two thirds of its length.
func (w *waves) taper(turns float64) (estimate, trend) {
	const (
		ratio       = 1.3   // of one length to the next
		fewestTurns = 18    // in which a taper still cancels the waves
		rounding    = 1e-14 // of a sum of so many terms
		settled     = 100   // a change that has fallen by this factor needs no extrapolation
		converging  = 0.98  // and one that has fallen by less than this allows none
		middle      = 1.7   // the last change comes from about the turns over this
	)
	// Counted from the phase's own zero, a power of the distance is a power of the turns.
	offset := min(math.Abs(w.phaseAt(w.phases[0], w.tail.from)), turns/20)
	var sums []float64
	for length := turns; length > max(fewestTurns, 3*offset); length /= ratio {
		sum := 0.0
		for i, at := range w.turns {
			if z := 3*(at+offset)/length - 2; z < -1 {
				sum += w.terms[i]
			} else if z < 1 {
				sum += w.terms[i] * scalar.Erfc(z*taperWidth/math.Sqrt2) / 2
				w.tape.work += workOfScalar
			}
		}
		sums = append(sums, sum)
	}
	last, before := sums[0]-sums[1], sums[1]-sums[2]
	noise := w.gathered.err + rounding*w.gathered.size
	e := estimate{sums[0], 4*(math.Abs(last)+math.Abs(before)) + noise, w.gathered.size}
	if math.Abs(last) <= noise/10 || math.Abs(last) < math.Abs(before)/settled {
		e.err = 4*math.Abs(last) + noise
		return e, trend{}
	}
	if fall := last / before; !(math.Abs(fall) < converging) {
		return unknown, trend{}
	}
	var series accelerator
	for _, sum := range slices.Backward(sums) {
		e.value, e.err = series.next(sum)
	}
	e.err += noise
	step := scalar.Log(ratio)
	return e, trend{turns / middle, math.Abs(last) / step, scalar.Log(math.Abs(before/last)) / step}
}

// farTrend measures the trend far beyond the tapers, and returns how much it may add to what they foretold.
func (w *waves) farTrend(d trend) (err float64) {
	const (
		length, farthest = 40, 1e8 // in turns: that of each window, and the place of the last
		mostStretch      = 30      // of a window, for the sake of a slower phase
		phaseRounding    = 1e-14   // for each turn
		mostRounding     = 1e-3    // beyond which nothing can be measured
		aim              = 1e-9
		falling          = 0.8 // the trend must fall by this factor from each window to the next
		asForetold       = 4   // and be within this factor of the forecast,
		foldsToCome      = 20  // or else the difference counts over so many e-folds
	)
	previous := inf
	for _, turns := range [...]float64{1e4, 1e6, farthest} {
		from, ok := w.after(w.tail.from, turns)
		rounding := turns * phaseRounding * (1 + math.Abs(from/(from-w.tail.origin)))
		if !ok || rounding > mostRounding {
			break
		}
		// The slowest phase must make enough turns too.
		to, ok := w.after(from, length)
		slowest := w.phases[len(w.phases)-1]
		stretch := length / math.Abs(w.phaseAt(slowest, to)-w.phaseAt(slowest, from))
		if !ok || !(stretch < mostStretch) {
			return inf
		}
		to, _ = w.after(from, length*stretch)
		start, sum := w.phaseAt(w.phases[0], from), 0.0
		e := w.visit(from, to, 0, max(rounding, aim), func(phase, term float64) {
			z := (2*math.Abs(phase-start)/(length*stretch) - 1) * taperWidth
			sum += term * scalar.Exp(-z*z/2)
		})
		perFold := turns / (length * stretch) * 2 * taperWidth / math.Sqrt(2*math.Pi)
		density, noise := math.Abs(sum)*perFold, (e.err+max(rounding, aim)*e.size)*perFold
		foretold := 0.0
		if d.density > 0 {
			foretold = d.density * scalar.Pow(turns/d.turns, -d.power)
		}
		switch {
		case !scalar.Finite(noise) || density > noise && density > falling*previous:
			return inf
		case density > noise+asForetold*foretold && turns == farthest:
			return inf
		case density > noise+asForetold*foretold || density+noise < foretold/asForetold:
			err += foldsToCome * math.Abs(density-foretold)
		}
		previous = density + noise
	}
	return err
}
