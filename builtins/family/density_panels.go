package family

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// cut makes the support and the first pieces: for each ray, the powers at its ends and one panel between them.
func (d *density) cut(rays []*ray, peak, lo, hi float64) error {
	d.support = Support{Lo: End{At: lo}, Hi: End{At: hi}}
	var panels []piece
	for _, r := range rays {
		var skips [2]int
		for k, end := range r.ends() {
			e, err := end.ending(d.f, peak)
			if err != nil {
				return err
			}
			skips[k] = e.skip
			if e.rest != nil {
				d.pieces = append(d.pieces, *e.rest)
			}
			switch end.limit() {
			case lo:
				d.support.Lo.Power = e.power
			case hi:
				d.support.Hi.Power = e.power
			default:
				if e.power < 1 && !end.levelsOff() {
					d.support.Kind = Irregular
				}
			}
		}
		if first, last := skips[0], len(r.probes)-1-skips[1]; first < last {
			from, to := r.probes[first].x, r.probes[last].x
			panels = append(panels, piece{a: min(from, to), b: max(from, to), origin: r.origin, logHidden: inf})
		}
	}
	err := d.measure(panels)
	d.pieces = append(d.pieces, panels...)
	slices.SortFunc(d.pieces, func(p, q piece) int { return cmp.Compare(p.a, q.a) })
	return err
}

// measure fills in what each panel's nodes show.
func (d *density) measure(panels []piece) error {
	const nodes = ruleOrder + 1
	x, logs := borrowChunk(), borrowChunk()
	defer scratch.Put(x)
	defer scratch.Put(logs)
	for batch := range slices.Chunk(panels, random.MaxChunk/nodes) {
		n := len(batch) * nodes
		for i, p := range batch {
			placeNodes(x[i*nodes:], p.a, p.b)
		}
		d.f.fill(logs[:n], x[:n])
		for i, y := range logs[:n] {
			if !(y < inf) {
				return badValue{x[i], y}
			}
		}
		for i := range batch {
			values := logs[i*nodes : (i+1)*nodes]
			batch[i].interpolant = newInterpolant(values)
			batch[i].integrate(values)
		}
	}
	return nil
}

// integrate sets a panel's mass from logs, the log density at its nodes, which it overwrites.
func (p *piece) integrate(logs []float64) {
	const (
		// The rule's estimate of its error is so generous that below this the mass has nearly all its digits.
		converged = 1e-9
		// No more than this is put down to rounding.
		mostNoise = 1e-4
	)
	if p.bottom, p.top, p.doubt = slices.Min(logs), slices.Max(logs), 0; p.top == -inf {
		p.logMass = -inf
		return
	}
	for j := range logs {
		logs[j] -= p.top
	}
	simd.Exp(logs, logs)
	mean, err := average(logs)
	p.logMass = p.top + scalar.Log(mean) + scalar.Log(p.b-p.a)
	// Splitting cannot remove the noise from rounding the logs or the nodes.
	noise := math.Ldexp(math.Abs(p.top)+1/p.relativeWidth(), finestOctave)
	if doubt := err / mean; doubt > converged+min(noise, mostNoise) {
		p.doubt = doubt
	}
}

// bound sets logHidden to the log of the most mass that a peak or a dip could add or take away between two nodes.
func (p *piece) bound(f *logFunction) {
	// A gentle function passes its highest node by less than this share of its range: a parabola, by a hundredth.
	// An overshoot below 1 is one that the rule's own estimate of its error shows.
	const overshoot = 0.05
	e := f.enclose(p.a, p.b)
	if excess := float64(overshoot * (p.top - p.bottom)); e.Gentle && excess < 1 {
		e.Hi = -inf
	} else if e.Gentle && excess < inf {
		e.Hi = min(e.Hi, p.top+excess)
	}
	widestGap := 0.5 - rule().fromEnd[ruleOrder/2-1]
	p.logHidden, p.bounded = e.logRoom(widestGap*(p.b-p.a)), true
}

func (p *piece) relativeWidth() float64 { return (p.b - p.a) / max(math.Abs(p.a), math.Abs(p.b)) }

// atResolution reports whether a panel is only a few float64 values wide.
func (p *piece) atResolution() bool { return p.relativeWidth() <= 1.0/(1<<-finestOctave) }

// spansOctaves reports whether the distance from the ray's origin more than doubles along a panel.
func (p *piece) spansOctaves() bool {
	ratio := (p.a - p.origin) / (p.b - p.origin)
	return ratio > 2 || ratio < 0.5
}

// middle returns where to split a panel: among its octaves, if it has several whole ones.
func (p *piece) middle() float64 {
	if a, b := math.Ilogb(p.a-p.origin), math.Ilogb(p.b-p.origin); max(a-b, b-a) > 1 {
		return p.origin + math.Copysign(math.Ldexp(1, (a+b)/2), p.a-p.origin)
	}
	return p.a + (p.b-p.a)/2
}
