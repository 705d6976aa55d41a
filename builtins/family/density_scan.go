package family

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sort"

	"montecalc/builtins/simd/scalar"
)

// A probe is one point of the scan.
type probe struct {
	x, log  float64
	logMass float64 // the log of the mass, roughly, in the octave around x
	octave  bool    // its distance from the ray's origin is a power of two
	edge    bool    // a panel starts here
	// overflowed marks a NaN or an infinity that has been taken as zero.
	overflowed bool
}

// A ray scans outwards from an anchor, to infinity or half way to the next. Its
// steps grow with the distance, so it sees detail of any scale near the anchor.
type ray struct {
	origin, reach float64
	probes        []probe
}

func (r *ray) distance(p probe) float64 { return math.Abs(p.x - r.origin) }

// A grid says how many probes each octave gets from distance 2^from to 2^to. The others get one.
type grid struct{ perOctave, from, to int }

// grids are tried in turn, for as long as every probe finds zero.
var grids = [...]grid{{64, -12, 28}, {1024, -4, 20}, {64, -1000, 1000}, {8192, -8, 32}}

const (
	// A finite ray also takes even steps, this many for each probe that the grid gives an octave.
	evenSteps      = 16
	probesPerPanel = 16
	mostAnchors    = 20
	mostPeaks      = 64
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
	return math.Abs(b-a) < max(0x1p-40*min(math.Abs(a), math.Abs(b)), 0x1p-980)
}

func newRay(f *logFunction, origin, reach float64, g grid) *ray {
	r := &ray{origin: origin, reach: reach, probes: make([]probe, 0, 1<<12)}
	length, nearest := math.Abs(reach-origin), -1000
	size := math.Ilogb(origin)
	if origin != 0 {
		nearest = max(nearest, size-50)
	}
	for k := nearest; k <= 1020; k++ {
		d, n := math.Ldexp(1, k), 1
		if d >= length {
			break
		}
		if k >= g.from && k < g.to && k > nearest+12 || origin != 0 && k > size-6 && k < size+6 {
			n = g.perOctave
		}
		n = max(n, int(d/length*float64(evenSteps*g.perOctave)))
		for j := range n {
			step := float64(d * (1 + float64(j)/float64(n)))
			if x := origin + math.Copysign(step, reach-origin); step < length && finite.Contains(x) {
				r.probes = append(r.probes, probe{x: x, octave: j == 0, edge: j%(probesPerPanel*g.perOctave/64) == 0})
			}
		}
	}
	if finite.Contains(reach) {
		r.probes = append(r.probes, probe{x: reach, edge: true})
	}
	x, logs := make([]float64, len(r.probes)), make([]float64, len(r.probes))
	for i, p := range r.probes {
		x[i] = p.x
	}
	f.fill(logs, x)
	for i, y := range logs {
		r.probes[i].log = y
	}
	return r
}

// A scan is a set of rays that cover the range, from left to right.
type scan struct {
	rays []*ray
	peak float64 // the largest finite logMass of any probe
}

func newScan(f *logFunction, known anchors, g grid) (*scan, error) {
	s := &scan{peak: -inf}
	for i, b := range known[1:] {
		a := known[i]
		for _, origin := range [...]float64{a, b} {
			if finite.Contains(origin) {
				s.rays = append(s.rays, newRay(f, origin, a/2+b/2, g))
			}
		}
	}
	for _, r := range s.rays {
		for i := range r.probes {
			s.weigh(r, &r.probes[i])
		}
	}
	for _, r := range s.rays {
		for _, end := range r.ends() {
			end.forgiveOverflow(s.peak)
		}
		for i, p := range r.probes {
			// A lone infinity is a pole, which the next scan will have as an anchor.
			if math.IsNaN(p.log) || p.log == inf && i > 0 && r.probes[i-1].log == inf {
				return nil, badValue{r.plainestLike(i).x, p.log}
			}
		}
	}
	return s, nil
}

func (s *scan) weigh(r *ray, p *probe) {
	p.logMass = p.log
	if finite.Contains(p.log) {
		p.logMass += scalar.Log(r.distance(*p))
		s.peak = max(s.peak, p.logMass)
	}
}

// plainestLike returns the best example for a message among the run of NaN that
// starts at probe i: 0.5 says more than 9e-302.
func (r *ray) plainestLike(i int) probe {
	for i+1 < len(r.probes) && math.IsNaN(r.probes[i].log) && math.IsNaN(r.probes[i+1].log) && r.distance(r.probes[i]) < 0.5 {
		i++
	}
	return r.probes[i]
}

// scanRange scans until it has seen some mass and every pole in sight is an anchor.
func scanRange(f *logFunction, known *anchors) (*scan, error) {
	for level := 0; level < len(grids); {
		if len(*known) > mostAnchors {
			return nil, errors.New("the density has too many poles to integrate")
		}
		s, err := newScan(f, *known, grids[level])
		if err != nil {
			return nil, err
		}
		before := len(*known)
		for _, pole := range s.climbPeaks(f) {
			known.add(pole)
		}
		switch {
		case len(*known) > before:
		case s.peak > -inf:
			return s, nil
		default:
			level++
		}
	}
	return nil, errors.New("the density is zero wherever it was tried; if its mass is in a narrow band, give limits close to that")
}

// climbPeaks makes an edge of each sharp peak, so that the panels cannot miss
// it, and returns those that turn out to be poles.
func (s *scan) climbPeaks(f *logFunction) (poles []float64) {
	type peak struct {
		ray               *ray
		before, at, after probe
	}
	var peaks []peak
	for _, r := range s.rays {
		for i := 1; i < len(r.probes); i++ {
			before, p, after := r.probes[i-1], &r.probes[i], r.probes[min(i+1, len(r.probes)-1)]
			if before.overflowed || after.overflowed {
				continue
			}
			if p.log > before.log && p.log >= after.log && p.log > min(before.log, after.log)+0.01 {
				p.edge = true
				peaks = append(peaks, peak{r, before, *p, after})
			}
		}
	}
	slices.SortStableFunc(peaks, func(a, b peak) int { return cmp.Compare(b.at.log, a.at.log) })
	for _, p := range peaks[:min(len(peaks), mostPeaks)] {
		top, sharp := climb(f, p.before.x, p.at, p.after.x)
		r := p.ray
		if top.x != p.at.x {
			i := sort.Search(len(r.probes), func(i int) bool { return r.distance(r.probes[i]) >= r.distance(top) })
			s.weigh(r, &top)
			r.probes = slices.Insert(r.probes, i, top)
		}
		// Far from the mass, a fast oscillation looks as sharp as a pole.
		if sharp && top.logMass > s.peak-20 {
			poles = append(poles, poleNear(f, top))
		}
	}
	return poles
}

// poleNear returns the place of the pole whose highest value is top. If the
// density starts just past it, as in (x > c)/sqrt(x - c), that is the next float64.
func poleNear(f *logFunction, top probe) float64 {
	for _, x := range [...]float64{math.Nextafter(top.x, -inf), math.Nextafter(top.x, inf)} {
		if top.log < inf && f.at(x) < top.log-2 {
			return x
		}
	}
	return top.x
}

// climb closes in on the highest point between a and b, starting from top. It
// is sharp if the density is still rising towards it a few float64 values away.
func climb(f *logFunction, a float64, top probe, b float64) (_ probe, sharp bool) {
	var x, logs panelValues
	for range 30 {
		step := (b - a) / ruleOrder
		for j := range x {
			x[j] = a + float64(float64(j)*step)
		}
		f.fill(logs[:], x[:])
		for j, y := range logs {
			if y > top.log {
				top = probe{x: x[j], log: y, edge: true}
			}
		}
		if top.log == inf {
			return top, true
		}
		if top.log-slices.Min(logs[:]) < 0.01 {
			return top, false
		}
		if top.x+step == top.x {
			break
		}
		step = math.Abs(step)
		a, b = max(top.x-step, min(a, b)), min(top.x+step, max(a, b))
	}
	f.fill(logs[:2], []float64{top.x * (1 - 0x1p-42), top.x * (1 + 0x1p-42)})
	return top, top.log > max(logs[0], logs[1])+0.01
}
