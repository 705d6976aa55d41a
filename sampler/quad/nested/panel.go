package nested

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"

	"montecalc/builtins/simd/scalar"
)

// A panel is a stretch of a line, in either direction. Its rule's variable t runs from 0 to 1.
type panel struct {
	shape            shape
	from, to, origin float64
	// marked ends are cuts or ends of the support, where anything may happen.
	marked [2]bool

	// The estimate's error is what dividing the panel would not cure.
	estimate
	curable float64
	// singular ends are those that the rule cannot follow.
	singular [2]bool
	turns    float64
	// probes are where to ask about rounding, with the sizes that they stand for.
	probes [3]struct{ x, size float64 }
	ladder
}

// A shape is the way that x depends on t.
type shape uint8

const (
	linear      shape = iota
	square            // the distance from `from` goes as t^2, which removes half powers
	logarithmic       // the distance from origin goes geometrically
	tip               // likewise, towards origin or infinity; it is only bounded, and not integrated
)

func (p panel) reversed() panel {
	return panel{from: p.to, to: p.from, marked: [2]bool{p.marked[1], p.marked[0]}}
}

// squared and tipped return the panel as one whose trouble is at its start.
func (p panel) squared() panel {
	if math.Abs(p.to-p.from) < 1e6*grain(p.from) { // the first node would be lost in rounding
		return p.tipped()
	}
	return panel{shape: square, from: p.from, to: p.to, marked: p.marked}
}

func (p panel) tipped() panel {
	return panel{shape: tip, origin: p.from, from: p.to, to: p.from, marked: [2]bool{p.marked[1], false}}
}

// settled returns the panel as one that is never to be divided.
func (p panel) settled() panel {
	p.err, p.curable = p.err+p.curable, 0
	return p
}

func (p panel) cutAt(x float64, marked bool) (first, second panel) {
	first = panel{origin: p.origin, from: p.from, to: x, marked: [2]bool{p.marked[0], marked}}
	second = panel{origin: p.origin, from: x, to: p.to, marked: [2]bool{marked, p.marked[1]}}
	if p.shape >= logarithmic {
		for _, part := range [...]*panel{&first, &second} {
			if ratio := (part.to - p.origin) / (part.from - p.origin); ratio > 3 || ratio < 1.0/3 {
				part.shape = logarithmic
			}
		}
	}
	if p.shape == tip {
		second.shape, second.peeled = tip, p.peeled
	}
	return first, second
}

// folds returns the log of the factor by which the distance from origin grows along the panel.
func (p *panel) folds() float64 {
	return scalar.Log(math.Abs(p.to-p.origin)) - scalar.Log(math.Abs(p.from-p.origin))
}

func (p *panel) at(t float64) float64 {
	switch p.shape {
	case square:
		t *= t
	case logarithmic:
		return p.origin + (p.from-p.origin)*scalar.Exp(t*p.folds())
	}
	return p.from + (p.to-p.from)*t
}

const nodes = 24

// A gaussRule is the Gauss-Legendre rule from 0 to 1, with other linear functions of its values.
type gaussRule struct {
	t, weight [nodes]float64
	// legendre gives the two highest coefficients of the interpolating polynomial, and two in the middle.
	legendre [4][nodes]float64
	// taylor gives that polynomial's first coefficients at t = 0.
	taylor [5][nodes]float64
}

var rule = sync.OnceValue(func() *gaussRule {
	var r gaussRule
	var t, weight [nodes]float64
	quad.Legendre{}.FixedLocations(t[:], weight[:], 0, 1)
	for i := range nodes {
		r.t[i], r.weight[i] = min(t[i], t[nodes-1-i]), weight[i]
		if i >= nodes/2 {
			r.t[i] = 1 - r.t[i]
		}
		previous, value := 0.0, 1.0
		for n := range nodes {
			k := float64(n)
			coefficient := (2*k + 1) * r.weight[i] * value
			for row, degree := range [...]int{nodes - 1, nodes - 2, nodes - 9, nodes - 10} {
				if n == degree {
					r.legendre[row][i] = coefficient
				}
			}
			term := coefficient * float64(1-2*(n%2))
			for j := range r.taylor {
				r.taylor[j][i] += term
				term *= -(k - float64(j)) * (k + float64(j) + 1) / float64((j+1)*(j+1))
			}
			previous, value = value, ((2*k+1)*(2*r.t[i]-1)*value-k*previous)/(k+1)
		}
	}
	return &r
})

// Sentinels stand at these fractions of a panel from a marked end, and one more as near as it can get.
// A lone input can afford more of them.
var (
	fewSentinels  = []float64{1e-10, 1e-7, 1e-4}
	manySentinels = []float64{1e-60, 1e-40, 1e-28, 1e-20, 1e-17, 1e-15, 1e-13, 1e-12, 1e-11, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 5e-4}
)

// layOut places a panel's points. The rule's nodes start at first; the rest are sentinels, each t from its end.
func (l *level) layOut(p *panel, t *[batch]float64) (first int) {
	r, width, folds := rule(), p.to-p.from, 0.0
	if p.shape == logarithmic {
		folds = p.folds()
	}
	sentinel := func(end int, fraction float64) {
		at, rate := p.from, width
		switch {
		case p.shape == logarithmic && end == 0:
			rate = (p.from - p.origin) * folds
		case p.shape == logarithmic:
			at, rate = p.to, -(p.to-p.origin)*folds
		case end == 1:
			at, rate = p.to, -width*float64(1+p.shape)
		}
		nearest := min(max(grain(at)/math.Abs(rate), 1/vast), 1e-3)
		if fraction > 0 && fraction < 4*nearest {
			return
		}
		fraction = max(fraction, nearest)
		x, slope := at+rate*fraction, rate
		switch {
		case p.shape == logarithmic:
			slope = (x - p.origin) * folds
			fraction = math.Abs(scalar.Log1p((x-at)/(at-p.origin)) / folds)
		case p.shape == square && end == 0:
			if fraction > r.t[0]*r.t[0]/4 {
				return
			}
			fraction = math.Sqrt((x - at) / width)
			slope = 2 * width * fraction
		case p.shape == square:
			u := math.Sqrt((x - p.from) / width)
			fraction, slope = fraction*2/(1+u), 2*width*u
		}
		t[l.n] = fraction
		z := margin
		if math.Abs(x-at) < max(l.RTol*math.Abs(rate), 16*grain(at)) {
			z = fringe
		}
		l.push(x, math.Abs(slope), min(1e3*fraction, r.t[0])+1e-10, z)
	}
	ladder := fewSentinels
	if len(l.levels) == 1 {
		ladder = manySentinels
	}

	l.n = 0
	sentinel(0, 0)
	for i := 0; i < len(ladder) && p.marked[0]; i++ {
		sentinel(0, ladder[i])
	}
	first = l.n
	// A slope is that at x as rounded, so that it cancels a pole's growth exactly.
	for i, t := range r.t {
		x, slope := p.from+width*t, width
		switch {
		case p.shape == square:
			x = p.from + width*t*t
			slope = 2 * width * math.Sqrt((x-p.from)/width)
		case p.shape == logarithmic:
			x = p.origin + (p.from-p.origin)*scalar.Exp(t*folds)
			slope = (x - p.origin) * folds
		case i >= nodes/2:
			x = p.to - width*r.t[nodes-1-i]
		}
		l.push(x, math.Abs(slope), 1, inside)
	}
	for i := len(ladder) - 1; i >= 0 && p.marked[1]; i-- {
		sentinel(1, ladder[i])
	}
	sentinel(1, 0)
	return first
}

// measure fills in a panel's estimate, unless it returns places to cut it.
func (l *level) measure(p *panel) []cut {
	var t [batch]float64
	first, zeros := 0, believed
	switch p.shape {
	case tip:
		l.layOutTip(p)
		zeros = final
	case logarithmic:
		zeros = doubted
		fallthrough
	default:
		first = l.layOut(p, &t)
	}
	cuts, crowding := l.inspect(p, zeros)
	switch {
	case len(cuts) > 0 || l.rough || l.failed:
		return cuts
	case p.shape == tip:
		l.bound(p)
	default:
		l.applyRule(p, first, &t)
	}
	if crowding != uncrowded && p.shape != tip && isFinite(p.err) {
		for i := range nodes {
			p.curable = max(p.curable, 2*l.size[first+i])
		}
		if p.singular = [2]bool{}; crowding == hiding {
			p.curable = inf
		}
	}
	if p.shape != tip && p.curable > l.tolerance {
		l.countTurns(p, first)
	}
	return nil
}

// countTurns notes how much a panel oscillates, and whether it does so without end at one of its ends.
func (l *level) countTurns(p *panel, first int) {
	for _, g := range l.gauges {
		if g.kind != phase && g.kind != lattice {
			continue
		}
		l.tape.run(l.depth, l.x[0], l.x[first], l.x[first+nodes-1], l.x[l.n-1])
		v := l.tape.columns[g.ref]
		turns := math.Abs(v[2] - v[1])
		if g.kind == phase && turns > p.turns {
			p.turns = turns
		}
		for end, beyond := range [...]float64{v[0] - v[1], v[3] - v[2]} {
			p.singular[end] = p.singular[end] || p.marked[end] && !(math.Abs(beyond) < 1e4*(1+turns))
		}
	}
}

func (l *level) applyRule(p *panel, first int, t *[batch]float64) {
	r, f := rule(), (*[nodes]float64)(l.f[first:])
	var e estimate
	var c0, c1, c2, c3 float64
	for i, w := range r.weight {
		e.value, e.err, e.size = e.value+w*f[i], e.err+w*l.err[first+i], e.size+w*l.size[first+i]
		c0, c1, c2, c3 = c0+r.legendre[0][i]*f[i], c1+r.legendre[1][i]*f[i], c2+r.legendre[2][i]*f[i], c3+r.legendre[3][i]*f[i]
	}
	l.tape.work += 300
	if !isFinite(e.value) {
		// One node may have hit a point where the integrand is undefined; more than that is no accident.
		missing := 0
		for _, v := range f {
			if !isFinite(v) {
				missing++
			}
		}
		p.curable = inf
		if missing > 1 {
			*p = p.settled()
		}
		return
	}
	// The top coefficients measure the polynomial's error. If they are falling fast, the rule's is far less.
	top, middle := math.Abs(c0)+math.Abs(c1), math.Abs(c2)+math.Abs(c3)
	p.estimate, p.curable = e, top
	if top < middle/100 {
		p.curable *= max(100*top/middle, 0.03)
	}
	for j, i := range [...]int{0, nodes / 2, nodes - 1} {
		p.probes[j].x, p.probes[j].size = l.x[first+i], r.weight[i]*l.size[first+i]
	}
	p.probes[1].size = e.size
	l.checkEnd(p, 0, first, t, top)
	l.checkEnd(p, 1, first, t, top)
}

// checkEnd adds to the error whatever the sentinels at one end see that the rule does not.
func (l *level) checkEnd(p *panel, end, first int, t *[batch]float64, top float64) {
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
	if p.marked[end] { // a cut is only as exact as the gauge that placed it
		p.err += l.size[node] / l.slope[node] * grain(l.x[node]) / 8
	}
	span, real := r.t[0], false
	for i := node - inward; i >= 0 && i < l.n; i -= inward {
		if !isFinite(l.f[i]) {
			continue
		}
		expected := c[0] + t[i]*(c[1]+t[i]*(c[2]+t[i]*(c[3]+t[i]*c[4])))
		miss := math.Abs(l.f[i]-expected) - 2*l.err[i] - math.Abs(c[4])*t[i]*t[i]*t[i]*t[i]
		if miss > 4*top && miss*span > 0x1p-50*p.size && miss*span > l.tolerance/100 {
			// Formulas such as (1 - cos(x))/x^2 fail near an end although nothing is there.
			if !real {
				noise := l.noise(l.x[i])
				if real = noise < 0.1 && miss > 4*noise*l.size[i]; !real {
					continue
				}
			}
			p.singular[end] = p.marked[end]
		}
		p.curable += max(miss, 0) * span
		span = t[i]
	}
}
