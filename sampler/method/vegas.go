package method

import (
	"context"
	"fmt"
	"math"
	"slices"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/estimate"
)

var vegas = Method{
	Name: "vegas", Help: "Sobol points, drawn to the mass by a map that is learned first; for peaks",
	OnePass: true, Weighted: true, Outlook: Outlook{MostInputs: 100, Cost: 3, BestRate: 1.2, Speedup: 1.7}, run: runVegas,
}

// runVegas learns a map for each axis that crowds the points where the integrand
// is large (Lepage, 1978), freezes the maps, and estimates on fresh Sobol points.
func runVegas(ctx context.Context, in *Integrand, o Options) (*Sample, error) {
	_, axes := in.axes()
	maps, spent := learnMaps(ctx, in, o, min(axes, random.SobolDimensions))
	left := o.N - spent
	d := mapped(scrambledNets(o.Seed, (left/(mappedPerUnmapped+1)+1)*mappedPerUnmapped, axes), maps, nil)
	d.units = left / d.unit
	d.how = fmt.Sprintf("%s points to learn the map, then %d scrambles of %s Sobol points.", grouped(spent), d.units, grouped(d.unit))
	s, err := d.run(ctx, in, o)
	if err != nil {
		return nil, err
	}
	s.crowding = 1
	for _, m := range maps {
		s.crowding /= m.leastSlope()
	}
	if in.Weighting == nil {
		s.CompareWeighted(context.WithoutCancel(ctx))
		s.target()
		if !o.Pilot {
			s.confirmBySearch(ctx, o)
		}
	}
	if o.Reps == 1 {
		s.N += spent
	}
	return s, nil
}

// confirmBySearch checks the columns on which a plain run would be unreliable. A map that was
// fitted to a sample misses what the sample missed, so they stay so unless the search for rare mass agrees.
func (s *Sample) confirmBySearch(ctx context.Context, o Options) {
	const agreement = 4                                   // standard errors
	const enoughEffective = 10 * estimate.EnoughToAverage // with fewer, the error is too rough for agreement to mean much
	o.N, o.Rare = DefaultN, nil
	for _, f := range s.Findings {
		o.Rare = append(o.Rare, f.Missed)
	}
	if !slices.Contains(o.Rare, true) {
		return
	}
	search, err := runImportance(ctx, s.integrand, o)
	for i, rare := range o.Rare {
		if err != nil || !rare || search.Findings[i].Verdict != diagnose.OK {
			continue
		}
		se := search.Errors.Of(i)
		if math.Abs(s.Means[i]-search.Means[i]) < agreement*math.Hypot(se, s.Errors.Of(i)) && s.Moments.EffectiveN(i) > enoughEffective {
			s.Findings[i] = search.Findings[i]
			s.AddError(i, se) // the map may have missed whatever the search could not have told from its own error
		}
	}
}

// One point in nine is not mapped, which makes a defensive mixture (Hesterberg, 1995).
// No weight then exceeds 9, and mass that the maps have lost is still met.
const (
	mappedPerUnmapped = 8
	defensiveShare    = 1.0 / (mappedPerUnmapped + 1)
)

// mapped puts each net of a design through the maps, and follows it with its share of unmapped points.
// It shows seen, unless that is nil, the point that the maps take to each.
func mapped(d design, maps axisMaps, seen func(axis int, first int64, u []float64)) design {
	net, unmapped := d.unit, d.coordinates
	if net >= mappedPerUnmapped && !maps.isIdentity() {
		d.piece, d.unit, d.orderly = net/mappedPerUnmapped, net+net/mappedPerUnmapped, true
	}
	d.coordinates = func(w *worker) coordinates {
		inner := unmapped(w)
		var origins [random.MaxChunk]float64
		w.weights = make([]float64, w.in.compiled.Chunk)
		w.reweigh = func(slopes []float64) { // the weight is one over the density of the mixture
			if d.piece > 0 {
				simd.Div(slopes, []float64{1 - defensiveShare}, slopes)
				simd.Add(slopes, slopes, []float64{defensiveShare})
				simd.Div(slopes, []float64{1}, slopes)
			}
		}
		return func(u []float64, axis int, unit, first int64) bool {
			if !inner(u, axis, unit, first) {
				return false
			}
			at := unit*d.unit + first
			origin, m := u, maps[axis]
			if m != nil && first >= net {
				origin = origins[:len(u)]
				m.invert(origin, u, w.weights[at-w.first:])
			}
			if seen != nil {
				seen(axis, at, origin)
			}
			if m != nil && first < net {
				m.apply(u, w.weights[at-w.first:])
			}
			return true
		}
	}
	return d
}
