package nested

import (
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
	"montecalc/lang/program"
)

// throughWaves sums a tip on which the integrand oscillates too many times to follow.
//
// It fades the integrand out smoothly over some hundreds of turns. That
// cancels the waves to many digits, and leaves the part that does not
// oscillate, which is extrapolated from fades of growing length. A fade gives
// sin(x) a value too, so the waves are separately shown to die away.
// It is ok if the tip is of this kind, even if the estimate is unknown.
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
	best, before := unknown, l.tape.work
	var drift drift
	for _, turns := range [...]float64{160, 1200} {
		end, ok := w.after(p.from, turns)
		if !ok || !w.gather(end) {
			break
		}
		if e, d := w.fade(turns); e.err < best.err {
			best, drift = e, d
		}
		if best.err <= 100*max(w.goal, l.RTol*math.Abs(best.value)) || 10*(l.tape.work-before) > l.Work-l.tape.work {
			break
		}
	}
	if scalar.Finite(best.err) {
		best.err += w.farDrift(drift)
	}
	return best, true
}

// waves is the state of throughWaves.
type waves struct {
	*level
	tip  *panel
	goal float64 // the tolerance of the whole line
	// phases are the gauges that grow without bound, the fastest first.
	phases []program.Ref

	// The nodes gathered so far, up to reached, with their turns since the start of the tip.
	turns, terms []float64
	reached      float64
	gathered     estimate
}

// wavesOf returns nil unless a tip has very many turns in the part that matters.
func (l *level) wavesOf(p *panel) *waves {
	w := &waves{level: l, tip: p, goal: l.tolerance, reached: p.from}
	span, crowded := map[program.Ref]float64{}, false
	for _, g := range l.gauges {
		if g.kind == phase || g.kind == lattice {
			at := func(s float64) float64 { return w.phaseAt(g.ref, p.along(s)) }
			s := p.worth
			if p.beyond > l.tolerance {
				s = p.end
			}
			// A phase that overflows is fast enough.
			crowded = crowded || !(math.Abs(at(s)-at(0)) < 500) && scalar.Finite(at(0))
			if !(math.Abs(at(p.end)-at(0)) < 10) && scalar.Finite(at(0)) {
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

// after returns the point of the tip at which the fastest phase has made so many turns since from.
func (w *waves) after(from, turns float64) (x float64, ok bool) {
	start, way := w.phaseAt(w.phases[0], from), math.Copysign(1, w.tip.to-from)
	end := w.tip.along(w.tip.end)
	x = way * special.First(func(x float64) bool {
		return !(math.Abs(w.phaseAt(w.phases[0], way*x)-start) < turns)
	}, way*from, way*from, way*end, false)
	return x, x != end && math.Abs(math.Abs(w.phaseAt(w.phases[0], x)-start)-turns) < 0.01*turns
}

// dieAway reports whether the integral over one wave falls like a power, as far out as can be computed.
func (w *waves) dieAway() bool {
	if !w.Conditional {
		return scalar.Finite(w.tip.beyond) || w.tip.end > 0 && w.envelope(w.tip.end-1, false) < w.envelope(w.tip.end/2, false)/10
	}
	// A phase that grows exponentially soon overflows.
	end := w.tip.end - 1
	for end > 1 && !(math.Abs(w.phaseAt(w.phases[0], w.tip.along(end+1))) < 1e300) {
		end *= 0.8
	}
	near, middle, far := w.envelope(end/2, true), w.envelope(end*3/4, true), w.envelope(end, true)
	return middle < 0.8*near && far < 0.8*middle || far == 0
}

// envelope returns the largest integrand near s e-folds along the tip, for each e-fold or for each slowest turn.
func (w *waves) envelope(s float64, byTurn bool) float64 {
	rate := 1.0
	if byTurn {
		rate = inf
		for _, r := range w.phases {
			rate = min(rate, math.Abs(w.phaseAt(r, w.tip.along(s+0.01))-w.phaseAt(r, w.tip.along(s))))
		}
	}
	w.n = 0
	for i := range batch {
		x := w.tip.along(s + 0.01*math.Sqrt(float64(i)/batch))
		w.push(x, math.Abs(x-w.tip.origin), 1, inside)
	}
	w.tape.run(w.depth, w.x[:w.n]...)
	w.evaluate(doubted)
	top := 0.0
	for i := range w.n {
		top = max(top, w.size[i]+w.err[i])
	}
	return top / rate
}

// visit integrates between two points of the tip, and passes on each node's phase and term.
func (w *waves) visit(from, to, absolute, relative float64, node func(phase, term float64)) estimate {
	stretch, _ := panel{shape: tip, origin: w.tip.origin, from: from, marked: [2]bool{from == w.tip.from}}.cutAt(to, false)
	panels, total := w.refine(w.admit(nil, stretch), func(e estimate) { w.tolerance = max(absolute, relative*e.size) })
	if w.failed {
		return unknown
	}
	var t [batch]float64
	for _, p := range panels {
		if p.from == p.to { // an extrapolated piece has no nodes
			return unknown
		}
		if p.shape == tip {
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
	start := w.phaseAt(w.phases[0], w.tip.from)
	w.gathered.add(w.visit(w.reached, x, w.goal, w.RTol/10, func(phase, term float64) {
		w.turns, w.terms = append(w.turns, math.Abs(phase-start)), append(w.terms, term)
	}))
	w.reached = x
	return scalar.Finite(w.gathered.err)
}

// A drift is the part of the integrand that does not oscillate: its integral for each e-fold of the phase, and how that falls.
type drift struct{ turns, density, power float64 }

// A fade is a normal curve's tail, this many standard deviations from its middle to each end.
const fadeWidth = 7

// fade extrapolates from fades of growing length, of which the last ends after so many turns.
// Each takes up the last two thirds of its length.
func (w *waves) fade(turns float64) (estimate, drift) {
	const ratio = 1.3
	// Counted from the phase's own zero, a power of the distance is a power of the turns.
	offset := min(math.Abs(w.phaseAt(w.phases[0], w.tip.from)), turns/20)
	var sums []float64
	for length := turns; length > max(18, 3*offset); length /= ratio {
		sum := 0.0
		for i, at := range w.turns {
			if z := 3*(at+offset)/length - 2; z < -1 {
				sum += w.terms[i]
			} else if z < 1 {
				sum += w.terms[i] * scalar.Erfc(z*fadeWidth/math.Sqrt2) / 2
				w.tape.work += 20
			}
		}
		sums = append(sums, sum)
	}
	last, before := sums[0]-sums[1], sums[1]-sums[2]
	noise := w.gathered.err + 1e-14*w.gathered.size
	e := estimate{sums[0], 4*(math.Abs(last)+math.Abs(before)) + noise, w.gathered.size}
	if math.Abs(last) <= noise/10 || math.Abs(last) < math.Abs(before)/100 {
		e.err = 4*math.Abs(last) + noise
		return e, drift{}
	}
	if fall := last / before; !(math.Abs(fall) < 0.98) {
		return unknown, drift{}
	}
	var series accelerator
	for _, sum := range slices.Backward(sums) {
		e.value, e.err = series.next(sum)
	}
	e.err += noise
	step := scalar.Log(ratio)
	return e, drift{turns / 1.7, math.Abs(last) / step, scalar.Log(math.Abs(before/last)) / step}
}

// farDrift measures the drift far beyond the fades, and returns how much it may add to what they foretold.
func (w *waves) farDrift(d drift) (err float64) {
	const length = 40
	previous := inf
	for _, turns := range [...]float64{1e4, 1e6, 1e8} {
		from, ok := w.after(w.tip.from, turns)
		rounding := turns * 1e-14 * (1 + math.Abs(from/(from-w.tip.origin)))
		if !ok || rounding > 1e-3 {
			break
		}
		// The slowest phase must make enough turns too.
		to, ok := w.after(from, length)
		slowest := w.phases[len(w.phases)-1]
		stretch := length / math.Abs(w.phaseAt(slowest, to)-w.phaseAt(slowest, from))
		if !ok || !(stretch < 30) {
			return inf
		}
		to, _ = w.after(from, length*stretch)
		start, sum := w.phaseAt(w.phases[0], from), 0.0
		e := w.visit(from, to, 0, max(rounding, 1e-9), func(phase, term float64) {
			z := (2*math.Abs(phase-start)/(length*stretch) - 1) * fadeWidth
			sum += term * scalar.Exp(-z*z/2)
		})
		perFold := turns / (length * stretch) * 2 * fadeWidth / math.Sqrt(2*math.Pi)
		density, noise := math.Abs(sum)*perFold, (e.err+max(rounding, 1e-9)*e.size)*perFold
		foretold := 0.0
		if d.density > 0 {
			foretold = d.density * scalar.Pow(turns/d.turns, -d.power)
		}
		switch {
		case !scalar.Finite(noise) || density > noise && density > 0.8*previous:
			return inf
		case density > noise+4*foretold && turns == 1e8:
			return inf
		case density > noise+4*foretold || density+noise < foretold/4:
			err += 20 * math.Abs(density-foretold)
		}
		previous = density + noise
	}
	return err
}
