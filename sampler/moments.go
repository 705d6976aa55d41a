package sampler

import (
	"context"
	"math"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// Moments holds the sums, and sums of products, of the columns. Each column is
// taken about a shift, so that Normal(1e9, 1) keeps its variance, and times a
// power of two, so that the squares of 1e200 and 1e-200 can be held.
type moments struct {
	n        int64
	shift    []float64
	scale    []float64
	sum      []float64
	products [][]float64 // lower triangle
	faults   []*fault
}

func newMoments(shift []float64) *moments {
	k := len(shift)
	numbers := make([]float64, 2*k+k*(k+1)/2)
	m := &moments{shift: shift, scale: numbers[:k], sum: numbers[k : 2*k], products: make([][]float64, k), faults: make([]*fault, k)}
	numbers = numbers[2*k:]
	for i := range k {
		m.scale[i] = 1
		m.products[i], numbers = numbers[:i+1], numbers[i+1:]
	}
	return m
}

// moments makes the pass. It fills in the tally too, unless that is nil.
func (p pass) moments(ctx context.Context, t *tally) *moments {
	type summary struct {
		*moments
		stretch
	}
	total := newMoments(p.job.shifts)
	sweep(ctx, p, func(w *worker) func() summary {
		return func() summary {
			s := summary{moments: newMoments(p.job.shifts)}
			if t == nil && s.moments.count(w) {
				return s
			}
			for w.next() {
				s.moments.add(w)
				if t != nil {
					t.add(&s.stretch, w)
				}
			}
			return s
		}
	}, func(s summary) {
		total.merge(s.moments)
		if t != nil {
			t.merge(s.stretch)
		}
		if p.watch != nil {
			p.watch(total.n, total)
		}
	})
	return total
}

// momentsOf returns the moments of a few points, each with a value for every column.
func momentsOf(points [][]float64) *moments {
	m := newMoments(points[0])
	m.n = int64(len(points))
	columns := make([][]float64, len(m.sum))
	for i := range columns {
		for _, point := range points {
			columns[i] = append(columns[i], point[i])
		}
		m.fit(i, simd.MaxDistance(columns[i], m.shift[i]))
		m.sum[i], m.products[i][i] = simd.Moments(columns[i], m.shift[i], m.scale[i])
		m.addProducts(i, columns)
	}
	return m
}

func isNotFinite(x float64) bool { return !scalar.Finite(x) }

// Sums of squares between these limits have neither overflowed nor lost terms that matter.
const tinySquares, hugeSquares = 1e-200, 1e200

// count takes a whole block of a lone event at once, if the machine can count it.
func (m *moments) count(w *worker) bool {
	if !w.job.plan.Counts() || w.points != nil || len(m.shift) != 1 || m.shift[0] != 0 {
		return false
	}
	hits, ok := w.machine.Count(w.stream, int(w.end-w.start))
	if !ok {
		w.begin(w.block, w.start, w.end-w.start)
		return false
	}
	m.n, m.sum[0], m.products[0][0] = w.end-w.start, hits, hits
	return true
}

func (m *moments) add(w *worker) {
	m.n += int64(len(w.outputs[0]))
	for i := range m.sum {
		sum, squares := simd.Moments(w.outputs[i], m.shift[i], m.scale[i])
		inRange := squares < hugeSquares && (squares+m.products[i][i] > tinySquares || w.job.columns[i].event)
		if !inRange && m.faults[i] == nil {
			size := simd.MaxDistance(w.outputs[i], m.shift[i])
			if !scalar.Finite(size) {
				m.faults[i] = w.repair(i, isNotFinite)
				size = simd.MaxDistance(w.outputs[i], m.shift[i])
			}
			m.fit(i, size)
			sum, squares = simd.Moments(w.outputs[i], m.shift[i], m.scale[i])
		}
		m.sum[i] += sum
		m.products[i][i] += squares
		m.addProducts(i, w.outputs)
	}
}

func (m *moments) addProducts(i int, columns [][]float64) {
	for j := range i {
		m.products[i][j] += simd.CrossMoment(columns[i], m.shift[i], m.scale[i], columns[j], m.shift[j], m.scale[j])
	}
}

// fit scales a column to take values this far from its shift.
func (m *moments) fit(i int, size float64) {
	if size > 0 && scalar.Finite(size) && (size*m.scale[i] > 1 || m.products[i][i] == 0) {
		_, exponent := math.Frexp(size)
		m.rescale(i, math.Ldexp(1, min(max(-exponent, -1020), 1020)))
	}
}

func (m *moments) rescale(i int, scale float64) {
	if scale == m.scale[i] {
		return
	}
	by := math.Ilogb(scale) - math.Ilogb(m.scale[i])
	m.scale[i] = scale
	m.sum[i] = math.Ldexp(m.sum[i], by)
	for j := range m.products {
		product := &m.products[max(i, j)][min(i, j)]
		*product = math.Ldexp(*product, by)
	}
	m.products[i][i] = math.Ldexp(m.products[i][i], by)
}

func (m *moments) merge(block *moments) {
	m.n += block.n
	for i := range m.sum {
		if m.products[i][i] == 0 || block.products[i][i] != 0 && block.scale[i] < m.scale[i] {
			m.rescale(i, block.scale[i])
		}
		block.rescale(i, m.scale[i])
	}
	for i := range m.sum {
		m.sum[i] += block.sum[i]
		for j, product := range block.products[i] {
			m.products[i][j] += product
		}
		if f := block.faults[i]; m.faults[i] == nil || f != nil && math.IsNaN(f.value) && !math.IsNaN(m.faults[i].value) {
			m.faults[i] = f
		}
	}
}

func (m *moments) means() []float64 {
	means := make([]float64, len(m.sum))
	for i := range means {
		means[i] = m.shift[i] + m.sum[i]/float64(m.n)/m.scale[i]
	}
	return means
}

// hits counts the draws on which an event held.
func (m *moments) hits(i int) float64 { return m.sum[i] / m.scale[i] }

// effective returns the number of equal weights that would be as good as those in a column.
func (m *moments) effective(i int) float64 {
	n := float64(m.n)
	mean := m.shift[i]*m.scale[i] + m.sum[i]/n
	if mean == 0 {
		return 0
	}
	return n / (1 + max(m.centred(i, i), 0)/n/mean/mean)
}

// centred returns the sum of products about the means, still scaled.
func (m *moments) centred(i, j int) float64 { return m.products[i][j] - m.sum[i]*m.sum[j]/float64(m.n) }

func (m *moments) varies(i int) bool { return m.centred(i, i) > 1e-14*m.products[i][i] }

func (m *moments) standardError(i int) float64 {
	return math.Sqrt(max(m.centred(i, i), 0)/float64(m.n)/float64(m.n-1)) / m.scale[i]
}

// directions splits the error of the means into independent parts: it returns
// the columns of the Cholesky factor of their covariance. A pivot lost to
// rounding is raised to the size of that rounding, which errs on the wide side.
func (m *moments) directions() [][]float64 {
	k := len(m.sum)
	factor := make([][]float64, k)
	for j := range k {
		factor[j] = make([]float64, k)
		if !m.varies(j) {
			continue
		}
		for i := j; i < k; i++ {
			if !m.varies(i) {
				continue
			}
			r := m.centred(i, j) / math.Sqrt(m.centred(i, i)) / math.Sqrt(m.centred(j, j))
			for _, earlier := range factor[:j] {
				r -= earlier[i] * earlier[j]
			}
			const rounding = 1e-14
			if i > j {
				factor[j][i] = r / factor[j][j]
				continue
			}
			factor[j][j] = math.Sqrt(max(r, rounding))
			if r < rounding {
				break
			}
		}
	}
	for _, direction := range factor {
		for i := range direction {
			if direction[i] != 0 {
				direction[i] *= m.standardError(i)
			}
		}
	}
	return factor
}
