package method

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"montecalc/builtins/family"
	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
	"montecalc/sampler/estimate"
)

// A design spreads points over the unit cube more evenly than chance would, and
// the inputs are their quantiles. Each point is uniform, so the mean is unbiased.
// The points come in independent units, and the error is that among the units' means.
type design struct {
	unit, units int64 // the points in a unit, and the units in a run
	// orderly says that the start of a unit is not spread over the whole cube, so part of one is no estimate.
	orderly bool
	// piece, if not 0, cuts a unit into stretches that are asked for apart.
	piece int64
	how   string
	// coordinates returns the source of points for one worker.
	coordinates func(w *worker) coordinates
	// direct, if set, may give a sampler that fills a stretch of an input without inverting its distribution function.
	direct func(*program.Source) random.Sampler
}

// A coordinates function fills u with consecutive points of one unit along one
// axis. It reports false for an axis that the design leaves to independent draws.
type coordinates func(u []float64, axis int, unit, first int64) bool

var uniform = random.Uniform(0, 1)

// axes returns the axis of the cube for each draw, and how many there are. A draw with random parameters has none.
func (in *Integrand) axes() (axes []int, count int) {
	if in.inverses == nil {
		made := map[*program.Source]func(dst, u []float64){}
		for _, r := range in.Program.Draws() {
			source := in.Program.Code[r].Input.Source
			if made[source] == nil && source.Law != nil {
				made[source] = family.Inverse(source.Law)
			}
			in.inverses = append(in.inverses, made[source])
		}
	}
	for _, inverse := range in.inverses {
		axes = append(axes, count)
		if inverse != nil {
			count++
		}
	}
	return axes, count
}

// feed makes a worker take its inputs from the design.
func (d design) feed(in *Integrand) func(*worker) {
	axes, _ := in.axes()
	piece := cmp.Or(d.piece, d.unit)
	direct := make([]random.Sampler, len(axes))
	if d.direct != nil {
		for i, r := range in.Program.Draws() {
			direct[i] = d.direct(in.Program.Code[r].Input.Source)
		}
	}
	return func(w *worker) {
		coordinates := d.coordinates(w)
		w.machine.Feed = func(draw int, dst []float64, _ [][]float64) bool {
			if in.inverses[draw] == nil {
				return false
			}
			dst = dst[:w.past-w.first]
			for at := w.first; at < w.past; {
				end := min(at-at%piece+piece, w.past)
				stretch := dst[at-w.first : end-w.first]
				if direct[draw] != nil {
					direct[draw](w.stream, stretch)
				} else if !coordinates(stretch, axes[draw], at/d.unit, at%d.unit) {
					return false
				}
				at = end
			}
			if direct[draw] == nil {
				in.inverses[draw](dst, dst)
			}
			return true
		}
	}
}

// byDesign makes the run of a method from the function that lays out its design on some axes.
func byDesign(layOut func(o Options, axes int) (design, error)) func(context.Context, *Integrand, Options) (*Sample, error) {
	return func(ctx context.Context, in *Integrand, o Options) (*Sample, error) {
		_, axes := in.axes()
		d, err := layOut(o, axes)
		if err != nil {
			return nil, err
		}
		s, err := d.run(ctx, in, o)
		if err == nil && in.Weighting == nil && s.Freedom < inf {
			s.PlainErrors = s.Moments.Errors()
		}
		return s, err
	}
}

func (d design) run(ctx context.Context, in *Integrand, o Options) (*Sample, error) {
	if d.units*o.Reps < 2 {
		return nil, syntax.Errorf(o.Span, "n is too small for this method to measure its own error").WithHint("raise n")
	}
	o.N = d.unit * d.units
	s, p := newSample(in), o.pass(in)
	p.points = d.feed(in)
	tally := &estimate.Tally{Ends: []int64{d.unit}, Shifts: in.shifts}
	if !s.measure(ctx, o, p, tally) || s.N < 2*d.unit && d.orderly && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if s.N < 2*d.unit { // it was cut short, and an even spread does no worse than chance
		s.Errors = s.Moments.Errors()
		return s, nil
	}
	units := tally.PeriodMeans(s.N)
	if s.How = d.how; s.N < p.n && d.how != "" {
		s.How += fmt.Sprintf(" It stopped after %d.", len(units))
	}
	s.Pool(units)
	s.N, s.Freedom = int64(len(units))*d.unit, max(s.Freedom/s.freedomDivisor(), 1)
	if o.Reps > 1 {
		s.Checkpoints = []int64{o.N}
		for ; int64(len(units)) >= d.units; units = units[d.units:] {
			var replicate estimate.Sample
			replicate.Pool(units[:d.units])
			s.Runs = append(s.Runs, [][]float64{replicate.Means})
		}
	}
	return s, nil
}

// freedomDivisor says by how much a few units measure their own variance worse than
// normal ones would. An even spread leaves most of the error in the one stratum that
// holds a tail or a singularity, so it is skewed. The values are those at which the intervals cover.
func (s *Sample) freedomDivisor() float64 {
	const bounded, unbounded = 2, 6
	for i, c := range s.Columns {
		if f := s.integrand.Finding(i, float64(s.N)); !c.Auxiliary && !scalar.Finite(f.Hi-f.Lo) {
			return unbounded
		}
	}
	return bounded
}

// group joins sets of points that are independent already, such as antithetic pairs, into
// about as many units as measure the error well. It leaves none over if it can.
func (o Options) group(set int64) (unit, units int64) {
	const enoughUnits = 1000 // they give the standard error to 2%
	sets := o.N / set
	wanted := min(max(enoughUnits/o.Reps, 1), sets)
	if wanted == 0 {
		return set, 0
	}
	for units = wanted; units < 4*wanted; units++ {
		if sets%units == 0 {
			return sets / units * set, units
		}
	}
	return sets / wanted * set, sets / (sets / wanted)
}

// shrink maps (0, width] into (0, 1).
func shrink(u []float64, width int64) {
	simd.Mul(u, u, []float64{1 / float64(width)})
	simd.Min(u, u, []float64{1 - estimate.Epsilon/2})
}

// AllowForUnseen adds to the errors what no n points can rule out, however they
// are spread: a jump that falls between two of them, or a tail beyond them all.
// That is lost in the error of a plain run, but not in that of a design or of control variates.
func (s *Sample) AllowForUnseen() {
	const (
		ruleOfThree   = 3     // a region that n points miss has a probability below 3/n, at 95%
		jumpWidth     = 4     // the same, with a margin for a jump of unknown height
		jumpHeight    = 6     // in standard deviations: the whole range of a normal sample
		outlier       = 8     // in standard deviations; up to here a tail shows in the sample
		quantileError = 1e-13 // of the inverse distribution functions, in standard deviations
	)
	if s.Independent || s.Moments == nil {
		return
	}
	n, in := float64(s.N), s.integrand
	jumps := estimate.Discontinuous(in.Program)
	for i, c := range s.Columns {
		if i == s.WeightColumn {
			continue
		}
		f, sd := in.Finding(i, n), s.Moments.StandardError(i)*math.Sqrt(float64(s.Moments.N))
		var unseen float64
		switch {
		case c.Auxiliary || c.Event && !s.Targeted && f.Lo != f.Hi:
			unseen = ruleOfThree / n
		case jumps[in.Program.Outputs[i]]:
			unseen = jumpWidth * min(jumpHeight*sd, f.Hi-f.Lo) / n
		}
		if hidden := in.Finding(i, n*max(s.crowding, 1)).Hidden; hidden > outlier*sd/n && scalar.Finite(hidden) {
			unseen = max(unseen, hidden)
		}
		s.AddError(i, max(unseen/2, quantileError*sd)) // a 95% bound is two standard errors
	}
}
