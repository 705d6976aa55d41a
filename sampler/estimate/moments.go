package estimate

import (
	"math"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// Moments holds the sums, and sums of products, of the columns. Each column is
// taken about a shift, so that Normal(1e9, 1) keeps its variance, and times a
// power of two, so that the squares of 1e200 and 1e-200 can be held.
type Moments struct {
	N        int64
	shift    []float64
	scale    []float64
	sum      []float64
	products [][]float64 // the lower triangle
}

// NewMoments returns the moments of no draws, about these shifts.
func NewMoments(shift []float64) *Moments {
	k := len(shift)
	numbers := make([]float64, 2*k+k*(k+1)/2)
	m := &Moments{shift: shift, scale: numbers[:k], sum: numbers[k : 2*k], products: make([][]float64, k)}
	numbers = numbers[2*k:]
	for i := range k {
		m.scale[i] = 1
		m.products[i], numbers = numbers[:i+1], numbers[i+1:]
	}
	return m
}

// momentsOf returns the moments of a few points, each with a value for every column.
func momentsOf(points [][]float64) *Moments {
	m := NewMoments(points[0])
	m.N = int64(len(points))
	columns := make([][]float64, len(m.sum))
	for i := range columns {
		for _, point := range points {
			columns[i] = append(columns[i], point[i])
		}
		m.fitScale(i, simd.MaxDistance(columns[i], m.shift[i]))
		m.sum[i], m.products[i][i] = simd.Moments(columns[i], m.shift[i], m.scale[i])
		m.addProducts(i, columns)
	}
	return m
}

// SetHits makes m the moments of n draws of a lone event, which held on some of them.
func (m *Moments) SetHits(hits float64, n int64) { m.N, m.sum[0], m.products[0][0] = n, hits, hits }

// Add takes in a chunk of draws of each column. If some draws of a column are not finite, it first lets repair replace them.
func (m *Moments) Add(chunk [][]float64, columns []Column, repair func(column int)) {
	// Sums of squares between these limits have neither overflowed nor lost terms that matter.
	const tinySquares, hugeSquares = 1e-200, 1e200
	m.N += int64(len(chunk[0]))
	for i := range m.sum {
		sum, squares := simd.Moments(chunk[i], m.shift[i], m.scale[i])
		inRange := squares < hugeSquares && (squares+m.products[i][i] > tinySquares || columns[i].Event)
		if !inRange && scalar.Finite(m.sum[i]) {
			size := simd.MaxDistance(chunk[i], m.shift[i])
			if !scalar.Finite(size) {
				repair(i)
				size = simd.MaxDistance(chunk[i], m.shift[i])
			}
			m.fitScale(i, size)
			sum, squares = simd.Moments(chunk[i], m.shift[i], m.scale[i])
		}
		m.sum[i] += sum
		m.products[i][i] += squares
		m.addProducts(i, chunk)
	}
}

func (m *Moments) addProducts(i int, chunk [][]float64) {
	for j := range i {
		m.products[i][j] += simd.CrossMoment(chunk[i], m.shift[i], m.scale[i], chunk[j], m.shift[j], m.scale[j])
	}
}

// fitScale scales a column to take values this far from its shift.
func (m *Moments) fitScale(i int, size float64) {
	const mostExponent = 1020 // so that the scale is a normal float64
	if size > 0 && scalar.Finite(size) && (size*m.scale[i] > 1 || m.products[i][i] == 0) {
		_, exponent := math.Frexp(size)
		m.rescale(i, math.Ldexp(1, min(max(-exponent, -mostExponent), mostExponent)))
	}
}

func (m *Moments) rescale(i int, scale float64) {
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

// Merge adds the draws of a block, which has the same shifts. It may rescale the block.
func (m *Moments) Merge(block *Moments) {
	m.N += block.N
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
	}
}

// Means returns the mean of each column.
func (m *Moments) Means() []float64 {
	means := make([]float64, len(m.sum))
	for i := range means {
		means[i] = m.shift[i] + m.sum[i]/float64(m.N)/m.scale[i]
	}
	return means
}

// SetMean replaces the mean of a column, and keeps its sums of products about the shift.
// It returns the share of the sum of squares that is variance, and the share that one draw at this distance from the shift has.
func (m *Moments) SetMean(i int, mean, distance float64) (varianceShare, drawShare float64) {
	m.sum[i] = (mean - m.shift[i]) * m.scale[i] * float64(m.N)
	scaled := distance * m.scale[i]
	return m.centred(i, i) / m.products[i][i], scaled * scaled / m.products[i][i]
}

// Hits counts the draws on which an event held.
func (m *Moments) Hits(i int) float64 { return m.sum[i] / m.scale[i] }

// EffectiveN returns Kish's effective sample size for the weights in a column.
func (m *Moments) EffectiveN(i int) float64 {
	n := float64(m.N)
	mean := m.shift[i]*m.scale[i] + m.sum[i]/n
	if mean == 0 {
		return 0
	}
	return n / (1 + max(m.centred(i, i), 0)/n/mean/mean)
}

// centred returns the sum of products about the means, still scaled.
func (m *Moments) centred(i, j int) float64 { return m.products[i][j] - m.sum[i]*m.sum[j]/float64(m.N) }

// sumRounding is the relative error that rounding leaves in a long sum.
const sumRounding = 1e-14

// Varies reports whether the draws of a column differ by more than rounding.
func (m *Moments) Varies(i int) bool { return m.centred(i, i) > sumRounding*m.products[i][i] }

// StandardError returns that of a column's mean, for independent draws.
func (m *Moments) StandardError(i int) float64 {
	return math.Sqrt(max(m.centred(i, i), 0)/float64(m.N)/float64(m.N-1)) / m.scale[i]
}

// Errors returns those of the means, for independent draws: the columns of the Cholesky factor of
// their covariance. A pivot lost to rounding is raised to the size of that rounding, which errs on the wide side.
func (m *Moments) Errors() Errors {
	k := len(m.sum)
	factor := make(Errors, k)
	for j := range k {
		factor[j] = make([]float64, k)
		if !m.Varies(j) {
			continue
		}
		for i := j; i < k; i++ {
			if !m.Varies(i) {
				continue
			}
			r := m.centred(i, j) / math.Sqrt(m.centred(i, i)) / math.Sqrt(m.centred(j, j))
			for _, earlier := range factor[:j] {
				r -= earlier[i] * earlier[j]
			}
			if i > j {
				factor[j][i] = r / factor[j][j]
				continue
			}
			factor[j][j] = math.Sqrt(max(r, sumRounding))
			if r < sumRounding {
				break
			}
		}
	}
	for _, direction := range factor {
		for i := range direction {
			if direction[i] != 0 {
				direction[i] *= m.StandardError(i)
			}
		}
	}
	return factor
}

// ErrorsAt returns the errors that the means of n such draws would have.
func (m *Moments) ErrorsAt(n int64) Errors {
	errors := m.Errors()
	errors.scale(math.Sqrt(float64(m.N) / float64(n)))
	return errors
}

// Errors splits the error of the columns' means into independent parts. Each says how far every mean moves when that part is one standard error.
type Errors [][]float64

// Of returns the standard error of one column's mean.
func (e Errors) Of(column int) (se float64) {
	for _, direction := range e {
		se = math.Hypot(se, direction[column])
	}
	return se
}

func (e Errors) scale(factor float64) {
	for _, direction := range e {
		simd.Mul(direction, direction, []float64{factor})
	}
}
