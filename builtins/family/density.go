package family

import (
	"errors"
	"fmt"
	"math"
	"sort"
	"sync"

	"montecalc/builtins/random"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// A LogFormula is the log of a density that need not be normalised. Its functions are called one at a time.
type LogFormula struct {
	// Values evaluates it at no more than random.MaxChunk points. The law goes on calling it.
	Values  func(dst, x []float64)
	Enclose func(a, b float64) Enclosure
	// Size counts its operations.
	Size int
}

// An Enclosure is what a formula itself tells of its values over an interval.
type Enclosure struct {
	// Lo and Hi must close in as the interval shrinks.
	Lo, Hi float64
	// Gentle says that there is no detail much narrower than the interval.
	Gentle bool
}

// FromDensity returns the law whose density on the range from lo to hi is in
// proportion to exp(logf), and the log of that function's integral.
//
// It follows rays out from the ends of the range, from zero and from any poles (density_rays.go). Where the density has
// become a power of the distance along one, the rest is integrated exactly (density_ends.go). What lies between is cut
// into panels (density_panels.go), until each is smooth and the formula's bounds leave no room for a peak between its
// nodes (density_refine.go). From then on a polynomial serves for each (density_interpolant.go).
func FromDensity(logf LogFormula, lo, hi float64) (l Law, logNorm float64, err error) {
	if !(lo < hi) {
		return nil, 0, fmt.Errorf("hi must be above lo (%s), not %s", number(lo), number(hi))
	}
	if crowded(lo, hi) {
		return nil, 0, fmt.Errorf("the range from %s to %s is too narrow for its distance from zero", number(lo), number(hi))
	}
	calls := 0
	f, known := &logFunction{LogFormula: logf}, anchors{lo, hi}
	f.Values = func(dst, x []float64) {
		if calls++; calls <= mostCalls {
			logf.Values(dst, x)
			return
		}
		for i := range dst {
			dst[i] = math.NaN() // which ends the work
		}
	}
	known.add(0)
	for len(known) <= mostAnchors {
		d := &density{f: f}
		err := d.build(known)
		before := len(known)
		if bad, ok := errors.AsType[badValue](err); !ok {
			for _, pole := range d.poles() {
				known.add(pole)
			}
		} else if bad.log == inf && f.at(math.Nextafter(bad.x, inf)) < inf { // a lone infinity is a pole
			known.add(bad.x)
		}
		switch {
		case calls > mostCalls:
			return nil, 0, errors.New("the density has too much detail to integrate; try a narrower range, or a smoother formula")
		case len(known) > before:
		case err != nil:
			return nil, 0, err
		default:
			f.Values = logf.Values
			return newLaw(d), d.logNorm, nil
		}
	}
	return nil, 0, errors.New("the density has too many poles to integrate")
}

// mostCalls bounds the work of FromDensity. An ordinary density takes a few hundred.
const mostCalls = 4000

func (d *density) build(known anchors) error {
	rays, peak, err := newRays(d.f, known)
	if err != nil {
		return err
	}
	if err := d.cut(rays, peak, known[0], known[len(known)-1]); err != nil {
		return err
	}
	return d.refine()
}

// A logFunction is a LogFormula in use.
type logFunction struct {
	LogFormula
	work float64 // the operations that Enclose has gone through

	mu      sync.Mutex
	x, logs panelValues // buffers for calls made after FromDensity has returned
}

// leastLog is a log density that stands for -Inf in bounds, which do not reach that.
const leastLog = -1e300

func (f *logFunction) enclose(a, b float64) Enclosure {
	f.work += float64(f.Size)
	return f.Enclose(min(a, b), max(a, b))
}

// logRoom returns the log of the mass between the bounds, over a stretch of this width.
func (e Enclosure) logRoom(width float64) float64 {
	if e.Hi < leastLog {
		return -inf
	}
	return special.LogSub(e.Hi, e.Lo) + scalar.Log(width)
}

// fill sets logs to the function's values at x. It steps over an isolated NaN,
// such as that of sin(x - 1)/(x - 1) at 1.
func (f *logFunction) fill(logs, x []float64) {
	var holes []int
	for start := 0; start < len(x); start += random.MaxChunk {
		end := min(start+random.MaxChunk, len(x))
		f.Values(logs[start:end], x[start:end])
	}
	for i, y := range logs {
		if math.IsNaN(y) && !(i > 0 && i+1 < len(x) && math.IsNaN(logs[i-1]) && math.IsNaN(logs[i+1])) {
			holes = append(holes, i)
		}
	}
	for _, i := range holes {
		beside, there := []float64{math.Nextafter(x[i], -inf), math.Nextafter(x[i], inf)}, make([]float64, 2)
		f.Values(there, beside)
		logs[i] = min(there[0], there[1])
	}
}

func (f *logFunction) at(x float64) float64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.x[0] = x
	f.fill(f.logs[:1], f.x[:1])
	return f.logs[0]
}

// logIntegral integrates from a to b, which must lie within one panel.
func (f *logFunction) logIntegral(a, b float64) float64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	placeNodes(f.x[:], a, b)
	f.fill(f.logs[:], f.x[:])
	for i, y := range f.logs {
		if !(y < inf) {
			f.logs[i] = -inf
		}
	}
	stretch := piece{a: a, b: b}
	stretch.integrate(f.logs[:])
	return stretch.logMass
}

type density struct {
	f       *logFunction
	support Support
	pieces  []piece // in order, with gaps where there is no mass
	// ledger holds the pieces' masses, in units of e^logUnit.
	ledger
	logUnit, logNorm float64
	moments          cachedMoments
}

// A piece is a stretch of the range whose mass is known.
type piece struct {
	a, b    float64
	logMass float64
	doubt   float64   // the relative error of the mass, or 0 if it has converged
	power   *powerEnd // nil for a panel, which has the other fields

	bottom, top float64      // of the log density at the nodes
	interpolant *interpolant // nil unless it is smooth
	origin      float64      // of its ray
	logHidden   float64      // as bound gives, for this panel if it is bounded, and otherwise for one that held it
	bounded     bool
}

func (d *density) logDensity(x float64) float64 {
	p := d.pieces[d.pieceAt(x)]
	if p.interpolant != nil && x >= p.a && x <= p.b {
		return p.interpolant.at((x-p.a)/(p.b-p.a)) - d.logNorm
	}
	if y := d.f.at(x); !math.IsNaN(y) {
		return y - d.logNorm
	}
	// The formula has failed at an end, as x*log(x) does, or overflowed far out.
	if p.power != nil && x >= p.a && x <= p.b {
		return p.logMass + p.power.logDensity(x) - d.logNorm
	}
	return -inf
}

// pieceAt returns the index of the first piece that reaches x, or of the last.
func (d *density) pieceAt(x float64) int {
	return sort.Search(len(d.pieces)-1, func(i int) bool { return d.pieces[i].b >= x })
}

// logNearlyAll is the log of a tail so large that the other is better found directly.
const logNearlyAll = -0.1

func (d *density) tails(x float64) special.Tails {
	i := d.pieceAt(x)
	p := d.pieces[i]
	x = min(max(x, p.a), p.b)
	side := func(upper bool) float64 {
		beyond, a, b := d.below[i], p.a, x
		if upper {
			beyond, a, b = d.above[i+1], x, p.b
		}
		var within float64
		switch {
		case p.power != nil:
			within = p.logMass + p.power.tails(x).LogSide(upper)
		case p.interpolant != nil:
			within = p.logIntegral(a, b)
		default:
			within = d.f.logIntegral(a, b)
		}
		return special.LogAdd(scalar.Log(beyond)+d.logUnit, within) - d.logNorm
	}
	upper := d.above[i+1] < d.below[i]
	logTail := side(upper)
	if logTail > logNearlyAll { // this piece holds nearly everything
		upper = !upper
		logTail = side(upper)
	}
	return special.LogTail(logTail, upper)
}

func (d *density) quantile(t special.Tails) float64 {
	i := d.holding(t)
	p, beyond := d.pieces[i], d.below[i]
	if t.Upper {
		beyond = d.above[i+1]
	}
	share := special.LogTail(special.LogSub(t.Log+d.logNorm, scalar.Log(beyond)+d.logUnit)-p.logMass, t.Upper)
	if p.power != nil {
		return min(max(p.power.quantile(share), p.a), p.b)
	}
	return invert(d, t, uniform{p.a, p.b}.quantile(share), d.support.Lo.At, d.support.Hi.At)
}

func (d *density) Support() Support            { return d.support }
func (d *density) Moments() (mean, sd float64) { return d.moments.of(d) }
func (d *density) Sampler() random.Sampler     { return newLaw(d).inverseSampler() }

// A badValue is a log density that is NaN or +Inf.
type badValue struct{ x, log float64 }

func (b badValue) Error() string {
	if math.IsNaN(b.log) {
		return fmt.Sprintf("the density is negative or undefined at %.6g", b.x)
	}
	return fmt.Sprintf("the density is not integrable: it is infinite, or overflows, around %.6g", b.x)
}
