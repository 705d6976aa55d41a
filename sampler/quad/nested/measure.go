package nested

import (
	"math"

	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/wide"
)

// measure fills in a panel's estimate, unless it returns places to cut it.
func (l *level) measure(p *panel) []cut {
	var t [batch]float64
	first, zeros := 0, believed
	switch p.shape {
	case tail:
		l.layOutTail(p)
		zeros = final
	case logarithmic:
		zeros = doubted
		fallthrough
	default:
		first = l.layOut(p, &t)
	}
	cuts, crowding := l.inspect(p, zeros)
	switch {
	case len(cuts) > 0 || l.cutOnly || l.failed:
		return cuts
	case p.shape == tail:
		l.bound(p)
	default:
		l.undoRounding(p, first)
		l.applyRule(p, first, &t)
	}
	if crowding != uncrowded && p.shape != tail && scalar.Finite(p.err) {
		for i := range nodes {
			p.reducible = max(p.reducible, 2*l.size[first+i])
		}
		if p.singular = [2]bool{}; crowding == hiding {
			p.reducible = inf
		}
	}
	if p.shape != tail && p.reducible > l.tolerance {
		l.countTurns(p, first)
	}
	return nil
}

// countTurns notes how much a panel oscillates, and whether it does so without end at one of its ends.
func (l *level) countTurns(p *panel, first int) {
	const endless = 1e4 // times the turns between the nodes, in the short stretch beyond them
	for _, g := range l.features {
		if !g.kind.repeats() {
			continue
		}
		l.tape.run(l.depth, l.x[0], l.x[first], l.x[first+nodes-1], l.x[l.n-1])
		v := l.tape.columns[g.ref]
		turns := math.Abs(v[2] - v[1])
		if g.kind == phase && turns > p.turns {
			p.turns = turns
		}
		for end, beyond := range [...]float64{v[0] - v[1], v[3] - v[2]} {
			p.singular[end] = p.singular[end] || p.marked[end] && !(math.Abs(beyond) < endless*(1+turns))
		}
	}
}

// undoRounding moves the values back to where the nodes should be, in a panel so narrow that rounding has displaced them.
func (l *level) undoRounding(p *panel, first int) {
	if l.slope[first]*l.RTol > resolution(l.x[first])/4 && l.slope[first+nodes-1]*l.RTol > resolution(l.x[first+nodes-1])/4 {
		return
	}
	r, f, folds := rule(), [nodes]float64(l.f[first:]), 0.0
	if p.shape == logarithmic {
		folds = p.folds()
	}
	for i, x := range l.x[first : first+nodes] {
		t := (x - p.from) / (p.to - p.from)
		switch p.shape {
		case square:
			t = math.Sqrt(t)
		case logarithmic:
			t = scalar.Log((x-p.origin)/(p.from-p.origin)) / folds
		}
		rate := 0.0
		for j, d := range r.derivative[i] {
			rate += d * f[j]
		}
		l.f[first+i] -= rate * (t - r.t[i])
	}
	l.tape.work += 2 * workOfRule
}

func (l *level) applyRule(p *panel, first int, t *[batch]float64) {
	r, f := rule(), (*[nodes]float64)(l.f[first:])
	var e estimate
	var c0, c1, c2, c3 float64
	for i, w := range r.weight {
		e.value, e.err, e.size = e.value+w*f[i], e.err+w*l.err[first+i], e.size+w*l.size[first+i]
		c0, c1, c2, c3 = c0+r.legendre[0][i]*f[i], c1+r.legendre[1][i]*f[i], c2+r.legendre[2][i]*f[i], c3+r.legendre[3][i]*f[i]
	}
	l.tape.work += workOfRule
	if !scalar.Finite(e.value) {
		// One node may have hit a point where the integrand is undefined; more than that is no accident.
		missing := 0
		for _, v := range f {
			if !scalar.Finite(v) {
				missing++
			}
		}
		p.reducible = inf
		if missing > 1 {
			*p = p.settled()
		}
		return
	}
	// The top coefficients measure the polynomial's error. If they are falling fast, the rule's is far less.
	const fast, leastShare = 100, 0.03 // a fall by that factor over eight degrees, and the most credit that it earns
	top, middle := math.Abs(c0)+math.Abs(c1), math.Abs(c2)+math.Abs(c3)
	p.estimate, p.reducible = e, top
	if top < middle/fast {
		p.reducible *= max(fast*top/middle, leastShare)
	}
	for j, i := range [...]int{0, nodes / 2, nodes - 1} {
		p.probes[j].x, p.probes[j].size = l.x[first+i], r.weight[i]*l.size[first+i]
	}
	p.probes[1].size = e.size
	l.checkEnd(p, 0, first, t, top)
	l.checkEnd(p, 1, first, t, top)
}

// checkEnd adds to the error whatever the guard points at one end see that the rule does not.
func (l *level) checkEnd(p *panel, end, first int, t *[batch]float64, top float64) {
	// A miss is a sign of a singularity if it is clear of the polynomial's error, of rounding and of the tolerance.
	const clear, shareOfTolerance = 4, 0.01
	const oneDigit = 0.1 // a value with a larger relative error says nothing
	r, node, inward := rule(), first, 1
	if end == 1 {
		node, inward = first+nodes-1, -1
	}
	var c [len(r.taylor)]float64
	for i := range nodes {
		f := l.f[node+inward*i]
		c[0], c[1], c[2] = c[0]+r.taylor[0][i]*f, c[1]+r.taylor[1][i]*f, c[2]+r.taylor[2][i]*f
		c[3], c[4] = c[3]+r.taylor[3][i]*f, c[4]+r.taylor[4][i]*f
	}
	if p.marked[end] && l.jumps { // a cut is only as exact as the feature that placed it
		p.err += l.size[node] / l.slope[node] * resolution(l.x[node]) / 8
	}
	span, genuine := r.t[0], false
	for i := node - inward; i >= 0 && i < l.n; i -= inward {
		if !scalar.Finite(l.f[i]) {
			continue
		}
		expected := c[0] + t[i]*(c[1]+t[i]*(c[2]+t[i]*(c[3]+t[i]*c[4])))
		miss := math.Abs(l.f[i]-expected) - 2*l.err[i] - math.Abs(c[4])*t[i]*t[i]*t[i]*t[i]
		if miss > clear*top && miss*span > max(sumRounding*p.size, shareOfTolerance*l.tolerance) {
			// Formulas such as (1 - cos(x))/x^2 fail near an end although nothing is there.
			if !genuine {
				noise := l.noise(l.x[i], wide.Epsilon)
				if genuine = noise < oneDigit && miss > clear*noise*l.size[i]; !genuine {
					continue
				}
			}
			p.singular[end] = p.marked[end]
		}
		p.reducible += max(miss, 0) * span
		span = t[i]
	}
}
