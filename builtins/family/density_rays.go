package family

import (
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
)

// A probe is one point of a ray.
type probe struct {
	x, log  float64
	logMass float64 // the log of the mass, roughly, in the octave around x
	// overflowed marks a NaN or an infinity that has been taken as zero.
	overflowed bool
}

// A ray runs from an anchor to infinity, or half way to the next anchor. It has a probe
// at each doubling of the distance, from which the density's behaviour at its ends is read.
type ray struct {
	origin, reach float64
	probes        []probe
}

func (r *ray) distance(p probe) float64 { return math.Abs(p.x - r.origin) }

const (
	// The probes' distances run between these powers of two, which leave a little room for arithmetic.
	nearestOctave, farthestOctave = -1000, 1020
	// finestOctave is the power of two, relative to a point's size, at which its neighbours are a few float64 values away.
	finestOctave = -50
	// fewestOctaves are enough for a ray to show a trend.
	fewestOctaves = 10
	// mostAnchors bounds the work, which starts afresh at each pole.
	mostAnchors = 20
)

// anchors are the points where rays start, in order: the ends of the range, zero and the poles.
type anchors []float64

// add reports whether x was inside the range and clear of the other anchors.
func (a *anchors) add(x float64) bool {
	i, _ := slices.BinarySearch(*a, x)
	if i == 0 || i == len(*a) || crowded((*a)[i-1], x) || crowded(x, (*a)[i]) {
		return false
	}
	*a = slices.Insert(*a, i, x)
	return true
}

// crowded reports whether there are too few float64 values from a to b for two rays.
func crowded(a, b float64) bool {
	return math.Abs(b-a) < math.Ldexp(max(math.Ldexp(min(math.Abs(a), math.Abs(b)), finestOctave), math.Ldexp(1, nearestOctave)), fewestOctaves)
}

func newRay(f *logFunction, origin, reach float64) *ray {
	nearest := nearestOctave
	if origin != 0 {
		nearest = max(nearest, math.Ilogb(origin)+finestOctave)
	}
	var x []float64
	for k := nearest; k <= farthestOctave; k++ {
		// The last step, to the end of a finite ray, must not be so short that rounding hides its slope.
		d := math.Ldexp(1, k)
		if next := origin + math.Copysign(d, reach-origin); math.Sqrt2*d < math.Abs(reach-origin) && finite.Contains(next) {
			x = append(x, next)
		}
	}
	if finite.Contains(reach) {
		x = append(x, reach)
	}
	r, logs := &ray{origin, reach, make([]probe, len(x))}, make([]float64, len(x))
	f.fill(logs, x)
	for i, y := range logs {
		p := &r.probes[i]
		if *p = (probe{x: x[i], log: y, logMass: y}); finite.Contains(y) {
			p.logMass += scalar.Log(r.distance(*p))
		}
	}
	return r
}

// newRays returns rays that cover the range from left to right, and the largest finite logMass of any probe.
func newRays(f *logFunction, known anchors) (rays []*ray, peak float64, err error) {
	peak = -inf
	for i, b := range known[1:] {
		a := known[i]
		for _, origin := range [...]float64{a, b} {
			if finite.Contains(origin) {
				rays = append(rays, newRay(f, origin, a/2+b/2))
			}
		}
	}
	for _, r := range rays {
		for _, p := range r.probes {
			if finite.Contains(p.logMass) {
				peak = max(peak, p.logMass)
			}
		}
	}
	for _, r := range rays {
		for _, end := range r.ends() {
			end.forgiveOverflow(peak)
		}
		if i := slices.IndexFunc(r.probes, func(p probe) bool { return !(p.log < inf) }); i >= 0 {
			return nil, 0, badValue{r.plainestLike(i).x, r.probes[i].log}
		}
	}
	return rays, peak, nil
}

// plainestLike returns the best example for a message among the run of NaN that
// starts at probe i: 0.5 says more than 9e-302.
func (r *ray) plainestLike(i int) probe {
	for i+1 < len(r.probes) && math.IsNaN(r.probes[i].log) && math.IsNaN(r.probes[i+1].log) && r.distance(r.probes[i]) < 0.5 {
		i++
	}
	return r.probes[i]
}
