package family

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// cut makes the first pieces, and the support, from a scan.
func (d *density) cut(s *scan, lo, hi float64) error {
	d.support = Support{Lo: End{At: lo}, Hi: End{At: hi}}
	var bounds [][2]float64
	for _, r := range s.rays {
		var skips [2]int
		for k, end := range r.ends() {
			e, err := end.ending(s.peak)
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
		if last := len(r.probes) - skips[1]; skips[0] < last {
			bounds = appendPanels(bounds, r.probes[skips[0]:last], s.peak)
		}
	}
	panels, err := d.measure(bounds)
	d.pieces = append(d.pieces, panels...)
	slices.SortFunc(d.pieces, func(p, q piece) int { return cmp.Compare(p.a, q.a) })
	if err == nil && len(d.pieces) == 0 {
		err = errors.New("the density is zero except at single points")
	}
	return err
}

// levelsOff reports whether the density has stopped rising as it nears the end.
func (e rayEnd) levelsOff() bool { return e.probe(0).log <= e.probe(1).log+1e-12 }

// appendPanels adds the bounds of the panels between the edges among these
// probes, except where the mass is too far below the peak to be represented.
func appendPanels(bounds [][2]float64, probes []probe, peak float64) [][2]float64 {
	start := probes[0]
	top := start.log
	for i, p := range probes[1:] {
		top = max(top, p.log)
		if !p.edge && i+2 < len(probes) {
			continue
		}
		if a, b := min(start.x, p.x), max(start.x, p.x); top+scalar.Log(b-a) > peak-800 {
			bounds = append(bounds, [2]float64{a, b})
		}
		start, top = p, p.log
	}
	return bounds
}

// measure makes a panel between each pair of bounds.
func (d *density) measure(bounds [][2]float64) ([]piece, error) {
	const nodes = ruleOrder + 1
	panels := make([]piece, 0, len(bounds))
	x, logs := make([]float64, random.MaxChunk), make([]float64, random.MaxChunk)
	for batch := range slices.Chunk(bounds, random.MaxChunk/nodes) {
		n := len(batch) * nodes
		for i, b := range batch {
			placeNodes(x[i*nodes:], b[0], b[1])
		}
		d.f.fill(logs[:n], x[:n])
		for i, y := range logs[:n] {
			if !(y < inf) {
				return nil, badValue{x[i], y}
			}
		}
		for i, b := range batch {
			values := logs[i*nodes : (i+1)*nodes]
			interpolant := newInterpolant(values)
			panel := newPanel(b[0], b[1], values)
			panel.interpolant = interpolant
			panels = append(panels, panel)
		}
	}
	return panels, nil
}

// newPanel overwrites logs, the log density at the nodes.
func newPanel(a, b float64, logs []float64) piece {
	top := slices.Max(logs)
	if top == -inf {
		return piece{a: a, b: b, logMass: -inf, top: top}
	}
	for j := range logs {
		logs[j] -= top
	}
	simd.Exp(logs, logs)
	mean, err := average(logs)
	p := piece{a: a, b: b, logMass: top + scalar.Log(mean) + scalar.Log(b-a), top: top}
	// Halving cannot remove the noise from rounding the logs or the nodes, or from subnormal values.
	noise := float64(0x1p-50 * (math.Abs(top) + 1/p.relativeWidth()))
	if subnormal(top) {
		noise += scalar.Exp(logSubnormal - 34 - top)
	}
	if doubt := err / mean; doubt > 1e-9+min(noise, 1e-4) {
		p.doubt = doubt
	}
	return p
}

func (p piece) relativeWidth() float64 { return (p.b - p.a) / max(math.Abs(p.a), math.Abs(p.b)) }

// refine halves the panels that are not smooth: first those that matter to the
// total, and then, as far as a budget allows, those that matter to a tail.
func (d *density) refine() error {
	for _, pass := range [...]struct {
		smallestTail float64
		budget       int
	}{{1, 20000}, {1e-290, 2000}} {
		for pass.budget > 0 {
			halved, err := d.halve(pass.smallestTail)
			if err != nil {
				return err
			}
			if halved == 0 {
				break
			}
			pass.budget -= halved
		}
	}
	masses := d.tally()
	total, worst := 0.0, 0
	for i, p := range d.pieces {
		total += float64(masses[i] * p.doubt)
		if masses[i]*p.doubt > masses[worst]*d.pieces[worst].doubt {
			worst = i
		}
	}
	if total < 1e-6*d.total() {
		return nil
	}
	p := d.pieces[worst]
	if p.power == nil {
		return fmt.Errorf("the density is too rough near %.6g to be integrated accurately", p.a)
	}
	end := p.a
	if p.power.upper() {
		end = p.b
	}
	return fmt.Errorf("the density is not integrable, or only just: its mass thins too slowly towards %s", number(end))
}

// tally brings the ledger up to date, and returns the masses in it.
func (d *density) tally() []float64 {
	d.logUnit = -inf
	for i := range d.pieces {
		d.logUnit = max(d.logUnit, d.pieces[i].logMass)
	}
	masses := make([]float64, len(d.pieces))
	for i := range d.pieces {
		masses[i] = d.pieces[i].logMass - d.logUnit
	}
	simd.Exp(masses, masses)
	d.ledger = newLedger(masses)
	d.logNorm = d.logUnit + scalar.Log(d.total())
	return masses
}

// halve splits each panel whose error is large beside the tail that it is part
// of, counting no tail as less than smallestTail. It returns how many it split.
func (d *density) halve(smallestTail float64) (int, error) {
	var chosen []int
	var bounds [][2]float64
	for i, mass := range d.tally() {
		p := &d.pieces[i]
		tail := max(min(d.below[i+1], d.above[i]), smallestTail*d.total())
		if p.power == nil && mass*p.doubt > 1e-13*tail && p.relativeWidth() > 0x1p-50 {
			middle := p.a + (p.b-p.a)/2
			chosen, bounds = append(chosen, i), append(bounds, [2]float64{p.a, middle}, [2]float64{middle, p.b})
		}
	}
	halves, err := d.measure(bounds)
	if err != nil {
		return 0, err
	}
	// Working from the back moves each piece once, in place.
	end := len(d.pieces)
	d.pieces = append(d.pieces, halves[:len(chosen)]...)
	for k, i := range slices.Backward(chosen) {
		left, right := halves[2*k], halves[2*k+1]
		// Still rising at this width is the mark of a pole too weak for the scan to have seen.
		if whole := d.pieces[i]; whole.relativeWidth() < 0x1p-26 && max(left.top, right.top) > whole.top+1e-3 {
			d.support.Kind = Irregular
		}
		copy(d.pieces[i+k+2:], d.pieces[i+1:end])
		d.pieces[i+k], d.pieces[i+k+1], end = left, right, i
	}
	return len(chosen), nil
}
