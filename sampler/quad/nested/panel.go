package nested

import (
	"math"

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
	reducible float64
	// singular ends are those that the rule cannot follow.
	singular [2]bool
	turns    float64
	// probes are where to ask about rounding, with the sizes that they stand for.
	probes [3]struct{ x, size float64 }
	// signs stands for the side of zero that each feature is on.
	signs uint64
	tailSamples
}

// A shape is the way that x depends on t.
type shape uint8

const (
	linear      shape = iota
	square            // the distance from `from` goes as t^2, which removes half powers
	logarithmic       // the distance from origin goes geometrically
	tail              // likewise, towards origin or infinity; it is only bounded, and not integrated
)

func (p panel) reversed() panel {
	return panel{from: p.to, to: p.from, marked: [2]bool{p.marked[1], p.marked[0]}}
}

// squared and asTail return the panel as one whose trouble is at its start.
func (p panel) squared() panel {
	const firstNode = 1e-6                                    // about its share of the way along
	if firstNode*math.Abs(p.to-p.from) < resolution(p.from) { // it would be lost in rounding
		return p.asTail()
	}
	return panel{shape: square, from: p.from, to: p.to, marked: p.marked}
}

func (p panel) asTail() panel {
	return panel{shape: tail, origin: p.from, from: p.to, to: p.from, marked: [2]bool{p.marked[1], false}}
}

// settled returns the panel as one that is never to be divided.
func (p panel) settled() panel {
	p.err, p.reducible = p.err+p.reducible, 0
	return p
}

func (p panel) cutAt(x float64, marked bool) (first, second panel) {
	first = panel{origin: p.origin, from: p.from, to: x, marked: [2]bool{p.marked[0], marked}}
	second = panel{origin: p.origin, from: x, to: p.to, marked: [2]bool{marked, p.marked[1]}}
	const wide = 3 // a piece whose ends differ by less than this factor is as well taken as linear
	if p.shape >= logarithmic {
		for _, part := range [...]*panel{&first, &second} {
			if ratio := (part.to - p.origin) / (part.from - p.origin); ratio > wide || ratio < 1.0/wide {
				part.shape = logarithmic
			}
		}
	}
	if p.shape == tail {
		second.shape, second.removed = tail, p.removed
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

// Guard points stand at these fractions of a panel from a marked end, and one more as near as it can get.
// A lone input can afford more of them.
var (
	fewGuards  = []float64{1e-10, 1e-7, 1e-4}
	manyGuards = []float64{1e-60, 1e-40, 1e-28, 1e-20, 1e-17, 1e-15, 1e-13, 1e-12, 1e-11, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 5e-4}
)

// beforeNodes is a share of a panel that stops short of the rule's first node.
const beforeNodes = 1e-3

// layOut places a panel's points. The rule's nodes start at first; the rest are guard points, each t from its end.
func (l *level) layOut(p *panel, t *[batch]float64) (first int) {
	r, width, folds := rule(), p.to-p.from, 0.0
	if p.shape == logarithmic {
		folds = p.folds()
	}
	guard := func(end int, fraction float64) {
		at, rate := p.from, width
		switch {
		case p.shape == logarithmic && end == 0:
			rate = (p.from - p.origin) * folds
		case p.shape == logarithmic:
			at, rate = p.to, -(p.to-p.origin)*folds
		case end == 1:
			at, rate = p.to, -width*float64(1+p.shape)
		}
		nearest := min(resolution(at)/math.Abs(rate), beforeNodes)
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
		case p.shape == linear:
			fraction = (x - at) / rate
		case p.shape == square:
			u := math.Sqrt((x - p.from) / width)
			fraction, slope = fraction*2/(1+u), 2*width*u
		}
		t[l.n] = fraction
		z := nearEnd
		if math.Abs(x-at) < max(l.RTol*math.Abs(rate), 16*resolution(at)) {
			z = atEnd
		}
		// It answers for the stretch up to the next, which is a thousand times as far from the end.
		l.push(x, math.Abs(slope), min(1e3*fraction, r.t[0])+fewGuards[0], z)
	}
	fractions := fewGuards
	if len(l.levels) == 1 {
		fractions = manyGuards
	}

	l.n = 0
	guard(0, 0)
	for i := 0; i < len(fractions) && p.marked[0]; i++ {
		guard(0, fractions[i])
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
	for i := len(fractions) - 1; i >= 0 && p.marked[1]; i-- {
		guard(1, fractions[i])
	}
	guard(1, 0)
	return first
}
