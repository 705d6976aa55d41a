package rstream

import (
	"math"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

func settledUniform(lo, hi float64) (float64, bool) {
	if !scalar.Finite(lo) || !scalar.Finite(hi) || hi < lo {
		return nan, true
	}
	return lo, lo == hi
}

func drawUniform(g *Generator, dst []float64, lo, hi param) {
	g.uniforms(dst)
	if len(lo)+len(hi) == 2 {
		relocate(dst, lo, param{hi[0] - lo[0]})
		return
	}
	for i, u := range dst {
		dst[i] = lo.at(i) + float64((hi.at(i)-lo.at(i))*u)
	}
}

// relocate sets x to location + scale*x.
func relocate(x []float64, location, scale param) {
	if len(location)+len(scale) > 2 || location[0] != 0 || scale[0] != 1 {
		simd.MulAdd(x, x, scale, location)
	}
}

func settledLocated(location, scale float64) (float64, bool) {
	if location != location || !(scale >= 0 && scale < inf) {
		return nan, true
	}
	return location, scale == 0 || !scalar.Finite(location)
}

func drawNormal(g *Generator, dst []float64, mean, sd param) {
	g.fineUniforms(dst)
	simd.NormalQuantile(dst, dst)
	relocate(dst, mean, sd)
}

func settledLogNormal(meanlog, sdlog float64) (float64, bool) {
	if value, ok := settledLocated(meanlog, sdlog); ok {
		return scalar.Exp(value), true
	}
	return 0, false
}

func drawLogNormal(g *Generator, dst []float64, meanlog, sdlog param) {
	drawNormal(g, dst, meanlog, sdlog)
	simd.Exp(dst, dst)
}

func drawCauchy(g *Generator, dst []float64, location, scale param) {
	drawUniform(g, dst, param{0}, param{math.Pi})
	simd.Tan(dst, dst)
	relocate(dst, location, scale)
}

func settledWeibull(shape, scale float64) (float64, bool) {
	if scale == 0 {
		return 0, true
	}
	return nan, !(shape > 0 && shape < inf && scale > 0 && scale < inf)
}

func drawWeibull(g *Generator, dst []float64, shape, scale param) {
	var space [batch]float64
	exponent := space[:len(shape)]
	simd.Div(exponent, param{1}, shape)
	g.uniforms(dst)
	simd.Log(dst, dst)
	simd.Neg(dst, dst)
	simd.Pow(dst, dst, exponent)
	simd.Mul(dst, dst, scale)
}

// normalEdges brackets a normal by its first word w, between edges w>>edgeShift
// and the next. That is enough to tell how most draws of a rejection method
// end, so their normals can wait, and be worked out together.
var normalEdges = func() (edges [1<<(32-edgeShift) + 1]float64) {
	for i := range edges {
		edges[i] = float64(i) / float64(len(edges)-1)
	}
	simd.NormalQuantile(edges[:], edges[:])
	return edges
}()

const edgeShift = 22

// exceptions are the draws of a batch that could not wait.
type exceptions struct {
	count  int
	slots  [batch]uint16
	values [batch]float64
}

// add notes a draw, and leaves in its place a uniform that is quick to invert.
func (e *exceptions) add(dst []float64, slot int, value float64) {
	dst[slot], e.slots[e.count], e.values[e.count] = 0.5, uint16(slot), value
	e.count++
}

func (e *exceptions) restore(dst []float64) {
	for i, slot := range e.slots[:e.count] {
		dst[slot] = e.values[i]
	}
}
