package sampler

import (
	"cmp"
	"context"
	"fmt"

	"montecalc/builtins/family"
	"montecalc/builtins/random"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// A design spreads points over the unit cube more evenly than chance would, and
// the inputs are their quantiles. Each point is uniform, so the mean is unbiased.
// The points come in independent units, and the error is that among the units' means.
type design struct {
	unit, units int64 // a run's
	// orderly says that the start of a unit is not spread over the whole cube.
	orderly bool
	// mirrored says that each stretch is made of opposite quantiles, which a symmetric law can give without inverting.
	mirrored bool
	// piece, if not 0, cuts a unit into stretches that are asked for apart.
	piece int64
	how   string
	// coordinates returns, for one worker, a function that fills u with
	// consecutive points of one unit along one axis. It reports false for an
	// axis that the design leaves to independent draws.
	coordinates func(w *worker) coordinates
}

type coordinates func(u []float64, axis int, unit, first int64) bool

// inverses returns the quantile function of each draw, or nil if its parameters are random.
func (j *job) inverses() []func(dst, u []float64) {
	if j.once.inverses == nil {
		made := map[*program.Source]func(dst, u []float64){}
		for _, r := range j.program.Draws() {
			source := j.program.Code[r].Input.Source
			if made[source] == nil && source.Law != nil {
				made[source] = family.Inverse(source.Law)
			}
			j.once.inverses = append(j.once.inverses, made[source])
		}
	}
	return j.once.inverses
}

// axes returns the axis of the cube for each draw, or none, and how many axes there are.
func (j *job) axes() (axes []int, count int) {
	for _, inverse := range j.inverses() {
		if inverse == nil {
			axes = append(axes, none)
		} else {
			axes = append(axes, count)
			count++
		}
	}
	return axes, count
}

// feed makes a worker take its inputs from the design.
func (d design) feed(j *job) func(*worker) {
	inverses := j.inverses()
	axes, _ := j.axes()
	piece := cmp.Or(d.piece, d.unit)
	mirrors := make([]random.Sampler, len(axes))
	if d.mirrored {
		for i, r := range j.program.Draws() {
			mirrors[i] = mirror(j.program.Code[r].Input.Source)
		}
	}
	return func(w *worker) {
		coordinates := d.coordinates(w)
		w.machine.Feed = func(draw int, dst []float64, _ [][]float64) bool {
			if inverses[draw] == nil {
				return false
			}
			dst = dst[:w.past-w.first]
			for at := w.first; at < w.past; {
				end := min(at-at%piece+piece, w.past)
				stretch := dst[at-w.first : end-w.first]
				if mirrors[draw] != nil {
					mirrors[draw](w.stream, stretch)
				} else if !coordinates(stretch, axes[draw], at/d.unit, at%d.unit) {
					return false
				}
				at = end
			}
			if mirrors[draw] == nil {
				inverses[draw](dst, dst)
			}
			return true
		}
	}
}

// designed makes a method of a function that lays out a design.
func designed(build func(r round, axes int) (design, error)) func(round, context.Context, *job) (*sample, error) {
	return func(r round, ctx context.Context, j *job) (*sample, error) {
		_, axes := j.axes()
		d, err := build(r, axes)
		if err != nil {
			return nil, err
		}
		s, err := r.follow(ctx, j, d)
		if s != nil && j.Weighting == nil && s.freedom < inf {
			s.plainErrors = s.moments.directions()
		}
		return s, err
	}
}

// follow samples a job by a design.
func (r round) follow(ctx context.Context, j *job, d design) (*sample, error) {
	if d.units*r.reps() < 2 {
		return nil, syntax.Errorf(r.Span, "n is too small for this method to measure its own error").WithHint("raise n")
	}
	r.n = d.unit * d.units
	p := r.pass(j)
	p.points = d.feed(j)
	s, t := &sample{job: j, how: d.how}, &tally{ends: []int64{d.unit}, shifts: j.shifts}
	if !r.measure(ctx, s, p, t) || s.n < 2*d.unit && d.orderly {
		return nil, nil
	}
	if s.n < 2*d.unit { // interrupted; an even spread does no worse than chance
		s.errors, s.freedom, s.how = s.moments.directions(), inf, ""
		return s, nil
	}
	units := t.periods(s.n)
	if s.n < p.n && d.how != "" {
		s.how += fmt.Sprintf(" It stopped after %d.", len(units))
	}
	among := momentsOf(units)
	freedom := max(float64(among.n-1)/s.lopsidedness(), 1)
	s.n, s.means, s.errors, s.freedom = among.n*d.unit, among.means(), among.directions(), freedom
	if r.Reps > 1 {
		s.checkpoints = []int64{r.n}
		for ; int64(len(units)) >= d.units; units = units[d.units:] {
			s.runs = append(s.runs, [][]float64{momentsOf(units[:d.units]).means()})
		}
	}
	return s, nil
}

// lopsidedness says by how much a few units measure their own variance worse than
// normal ones would. An even spread leaves most of the error in the one stratum
// that holds a tail or a singularity, so it is skewed and has outliers.
func (s *sample) lopsidedness() float64 {
	for _, c := range s.columns {
		if c.report == nil {
			continue
		}
		if f := s.finding(c); !scalar.Finite(f.Hi - f.Lo) {
			return 6
		}
	}
	return 2
}
