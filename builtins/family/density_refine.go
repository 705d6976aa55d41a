package family

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// A panel is split for either of two reasons: its nodes show that it is not smooth, or the formula's bounds leave room
// for mass that its nodes did not see. Bounds can close in slowly, so the second is held to less.
const (
	// panelError is the error that a panel may add to the tail that it is part of, relatively.
	panelError = 1e-13
	// totalError is the most that the panels' errors may add up to, as a share of the mass.
	totalError = 1e-6
	// No feature that holds more than mostHidden of the mass can be missed, or the density is refused.
	// As far as the work allows, none that holds more than usualHidden is, or more than the tail that it stands in.
	mostHidden, usualHidden = 1e-4, 1e-10
	// negligibleMass is the share below which a far mode is not looked for. No run would draw from it.
	negligibleMass = 1e-30
	// smallestTail is the share down to which tails are accurate. It is near the least that a float64 holds.
	smallestTail = 1e-290
	// vanishingLogMass is the log of a share that underflows, with a margin.
	vanishingLogMass = -800

	// The work that may go into bounds is counted in the formula's operations, each of which takes about 0.2 µs.
	usualWork, mostWork = 2e5, 1e7
)

// A standard says how far a round of refinement goes.
type standard struct {
	// No tail counts as less than these shares of the mass: the first for errors, and the second for hidden mass.
	errorFloor, hiddenFloor float64
	hidden                  float64
	// splits and work are where it gives up.
	splits int
	work   float64
}

// refine splits panels: first those that matter to the total, and then, as far as a budget allows, those that matter to a tail.
// That may turn up more mass, so the total has the last word too.
func (d *density) refine() error {
	required := standard{1, 1, mostHidden, 40_000, mostWork}
	for _, s := range [...]standard{
		required,
		{1, negligibleMass, usualHidden, 2000, usualWork},
		{smallestTail, 1, mostHidden, 2000, mostWork},
		required,
	} {
		for splits := 0; splits < s.splits && d.f.work < s.work; {
			chosen := d.failing(s)
			if len(chosen) == 0 {
				break
			}
			if err := d.split(chosen); err != nil {
				return err
			}
			splits += len(chosen)
		}
		if s == required {
			if err := d.shortcoming(s); err != nil {
				return err
			}
		}
	}
	d.pieces = slices.DeleteFunc(d.pieces, func(p piece) bool { return p.logMass < d.logUnit+vanishingLogMass })
	d.tally()
	return nil
}

// shortcoming says why the pieces do not add up to a law that can be trusted, if they do not.
func (d *density) shortcoming(s standard) error {
	masses := d.tally()
	total, worst := 0.0, 0
	for i, p := range d.pieces {
		total += float64(masses[i] * p.doubt)
		if masses[i]*p.doubt > masses[worst]*d.pieces[worst].doubt {
			worst = i
		}
	}
	p := d.pieces[worst]
	switch {
	case d.logNorm == -inf:
		return errors.New("the density is zero, or too small for a float64, except perhaps at single points")
	case total < totalError*d.total():
	case p.power == nil:
		return fmt.Errorf("the density is too rough near %.6g to be integrated accurately", p.a)
	case p.power.upper():
		return thinsTooSlowly(p.b)
	default:
		return thinsTooSlowly(p.a)
	}
	s.errorFloor = inf
	if hiding := d.failing(s); len(hiding) > 0 {
		return fmt.Errorf("the formula does not rule out a narrow peak near %.6g; try a narrower range, or a simpler formula", d.pieces[hiding[0]].a)
	}
	return nil
}

func thinsTooSlowly(end float64) error {
	return fmt.Errorf("the density is not integrable, or only just: its mass thins too slowly towards %s", number(end))
}

// tally brings the ledger up to date, and returns the masses in it.
func (d *density) tally() []float64 {
	d.logUnit = leastLog
	for i := range d.pieces {
		d.logUnit = max(d.logUnit, d.pieces[i].logMass)
	}
	masses := d.inUnits(func(p *piece) float64 { return p.logMass })
	d.ledger = newLedger(masses)
	d.logNorm = d.logUnit + scalar.Log(d.total())
	return masses
}

// inUnits returns, in the ledger's units, a mass for each piece, given its log.
func (d *density) inUnits(logMass func(*piece) float64) []float64 {
	masses := make([]float64, len(d.pieces))
	for i := range d.pieces {
		masses[i] = logMass(&d.pieces[i]) - d.logUnit
	}
	simd.Exp(masses, masses)
	return masses
}

// failing returns the positions of the panels that fall short of s, and can still be split.
func (d *density) failing(s standard) (chosen []int) {
	masses := d.tally()
	hidden := d.inUnits(func(p *piece) float64 { return p.logHidden })
	heaviest := d.pieces[slices.Index(masses, slices.Max(masses))]
	for i := range d.pieces {
		p := &d.pieces[i]
		if p.power != nil || p.atResolution() {
			continue
		}
		tail := min(d.below[i+1], d.above[i])
		// A power of the distance gets an interpolant, which is far faster than the formula, only within one octave.
		slow := p.interpolant == nil && masses[i] > s.hiddenFloor*d.total() && p.spansOctaves()
		if slow || masses[i]*p.doubt > panelError*max(tail, s.errorFloor*d.total()) {
			chosen = append(chosen, i)
			continue
		}
		allowed := min(s.hidden*d.total(), max(tail, s.hiddenFloor*d.total()))
		if hidden[i] > allowed && !p.bounded {
			p.bound(d.f)
			hidden[i] = scalar.Exp(p.logHidden - d.logUnit)
		}
		// Rounding can leave a stretch with no bound at all, as it does 1/(exp(x) - 1) below 1e-15. It is let be
		// once it is so short that it would not count even if it were as dense as the bulk of the law.
		if hidden[i] > allowed && (p.logHidden < inf || p.b-p.a > unboundedShare*(heaviest.b-heaviest.a) || d.total() == 0) {
			chosen = append(chosen, i)
		}
	}
	return chosen
}

// unboundedShare is the width, beside the heaviest panel's, of a stretch that need not be bounded.
const unboundedShare = 1e-10

// split cuts each of the chosen panels in two.
func (d *density) split(chosen []int) error {
	halves := make([]piece, 0, 2*len(chosen))
	for _, i := range chosen {
		p := d.pieces[i]
		left, right := p, p // the whole's bound on hidden mass holds for each half, until it has its own
		left.b, left.bounded = p.middle(), false
		right.a, right.bounded = left.b, false
		halves = append(halves, left, right)
	}
	if err := d.measure(halves); err != nil {
		return err
	}
	// Working from the back moves each piece once, in place.
	end := len(d.pieces)
	d.pieces = append(d.pieces, halves[:len(chosen)]...)
	for k, i := range slices.Backward(chosen) {
		left, right := halves[2*k], halves[2*k+1]
		if whole := d.pieces[i]; whole.relativeWidth() < halfTheDigits && max(left.top, right.top) > whole.top+stillRising && whole.top > -inf {
			d.support.Kind = Irregular
		}
		copy(d.pieces[i+k+2:], d.pieces[i+1:end])
		d.pieces[i+k], d.pieces[i+k+1], end = left, right, i
	}
	return nil
}

const (
	// halfTheDigits is the relative width within which a smooth function is a straight line, to the last digit.
	halfTheDigits = 0x1p-26
	// stillRising is a rise in the log density that, over so short a stretch, is the mark of a pole.
	stillRising = 1e-3
	// poleRise is how far a pole stands above the points at poleReach on either side, a thousand float64 values away.
	poleRise, poleReach = 0.01, 0x1p-42
	// cliff is a fall in the log density, from one float64 to the next, that no integrable pole has.
	cliff = 2
)

// poles returns the points, highest first, on which refinement has closed in without the density levelling off.
func (d *density) poles() (found []float64) {
	var narrowest []piece
	for _, p := range d.pieces {
		// Far from the mass, a fast oscillation looks as sharp as a pole.
		if p.power == nil && p.atResolution() && p.logMass > d.logNorm+scalar.Log(panelError) {
			narrowest = append(narrowest, p)
		}
	}
	slices.SortStableFunc(narrowest, func(p, q piece) int { return cmp.Compare(q.top, p.top) })
	for _, p := range narrowest {
		if slices.ContainsFunc(found, func(pole float64) bool { return crowded(pole, p.a) }) {
			continue
		}
		x := p.a
		for x < p.b && d.f.at(x) < p.top {
			x = math.Nextafter(x, inf)
		}
		if !(p.top > max(d.f.at(x*(1-poleReach)), d.f.at(x*(1+poleReach)))+poleRise) {
			continue
		}
		// If the density starts just past its pole, as (x > c)/sqrt(x - c) does, that is at the next float64.
		for _, beside := range [...]float64{math.Nextafter(x, -inf), math.Nextafter(x, inf)} {
			if d.f.at(beside) < p.top-cliff {
				x = beside
			}
		}
		found = append(found, x)
	}
	return found
}
