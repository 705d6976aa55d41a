package estimate

import (
	"math"
	"testing"

	"montecalc/lang/langtest"
)

// sampleOf takes the draws of a statement's columns as if they were independent.
func sampleOf(t *testing.T, script string, columns ...[]float64) *Sample {
	plan := langtest.Plan(t, script)
	s := &Sample{Table: NewTable(t.Context(), plan, plan.Model, plan.Model), Independent: true, Freedom: inf}
	s.Moments = NewMoments(make([]float64, len(columns)))
	s.Moments.Add(columns, s.Columns, nil)
	s.N, s.Means, s.Errors = s.Moments.N, s.Moments.Means(), s.Moments.Errors()
	return s
}

// By the delta method, the error of a ratio is that of the mean of x - ratio*y, over the mean of y.
// Here that is sqrt(2.5/5)/2000, since x - 3y is -2, -1, 0, 1, 2. The scale must not matter.
func TestErrorOfARatio(t *testing.T) {
	for _, scale := range []float64{1, 0x1p-700, 0x1p700} {
		x, y := []float64{5995, 6002, 6000, 5998, 6005}, []float64{1999, 2001, 2000, 1999, 2001}
		for i := range x {
			x[i], y[i] = x[i]*scale, y[i]*scale
		}
		v := sampleOf(t, "X, Y ~ Normal(0, 1); E[X]/E[Y]", x, y).Values(Source{}, nil)[0]
		if want := math.Sqrt(0.5) / 2000; math.Abs(v.Raw-3) > 1e-14 || math.Abs(v.Noise.Size()/want-1) > 1e-5 || v.Irregular {
			t.Errorf("at the scale %g: got %v ± %v, want 3 ± %v", scale, v.Raw, v.Noise.Size(), want)
		}
	}
}

// The draws lie on the line x = 1 + 2u, so the regression must give 2 at the control's known mean, with no error left.
func TestControlRemovesWhatItExplains(t *testing.T) {
	u := []float64{0.1, 0.2, 0.25, 0.3, 0.4, 0.7, 0.9}
	var x []float64
	for _, v := range u {
		x = append(x, 1+2*v)
	}
	s := sampleOf(t, "U ~ Uniform(0, 1); E[1 + 2*U] with control=U", x, u)
	if !s.ApplyControls([]KnownMean{{Mean: 0.5}}) {
		t.Fatal("seven draws are too few for one control")
	}
	if v := s.Values(Source{}, nil)[0]; math.Abs(v.Raw-2) > 1e-12 || v.Noise.Size() > 1e-6 {
		t.Errorf("got %v ± %v", v.Raw, v.Noise.Size())
	}
}
