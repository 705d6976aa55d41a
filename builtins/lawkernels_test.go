package builtins

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"montecalc/builtins/family"
)

func memberOf(f *family.Family) LawAt {
	return func(params []float64) family.Law {
		l, _ := f.New(params)
		return l
	}
}

// The operations share their arguments, many of which repeat, and some of which are invalid.
func TestLawKernelsMatchScalars(t *testing.T) {
	const n = 20_000
	r := rand.New(rand.NewPCG(5, 5))
	x := [][]float64{make([]float64, n), make([]float64, n), make([]float64, n)}
	for i := range n {
		x[0][i], x[1][i], x[2][i] = float64(r.IntN(5))/4, float64(r.IntN(60)), float64(r.IntN(60))/2
	}
	beta, gamma := memberOf(family.Beta), memberOf(family.Gamma)
	for _, op := range []*Op{CDF(beta, family.Tail{}), CDF(beta, family.Tail{Upper: true}), Quantile(gamma, family.Tail{}), LogDensity(gamma)} {
		got := make([]float64, n)
		op.Kernel(got, x)
		for i := range got {
			if want := op.Scalar(x[0][i], x[1][i], x[2][i]); !near(got[i], want, 0) {
				t.Fatalf("%s(%v, %v, %v): the kernel gives %v, the scalar form %v", op.Name, x[0][i], x[1][i], x[2][i], got[i], want)
			}
		}
	}
}

func TestPatchedKernelsAreExact(t *testing.T) {
	values := []float64{0, 1, -1, 0.1, -0.1, 0.3, 3, 7, -7, 30, 52, 365, 1029, 514, 2047, 2048, 1e6, 1e17, 1e300, 1e-300, 5e-324, inf, -inf, math.NaN()}
	for _, op := range []*Op{Mod, Lookup("choose")} {
		for _, y := range values {
			x := append(append([]float64(nil), values...), values...)
			op.Kernel(x, [][]float64{x, {y}})
			for i, got := range x {
				if want := op.Scalar(values[i%len(values)], y); !near(got, want, 0) {
					t.Errorf("%s(%v, %v): the kernel gives %v, the scalar form %v", op.Name, values[i%len(values)], y, got, want)
				}
			}
		}
	}
}

func TestOneVaryingParameter(t *testing.T) {
	parameter := []float64{0, -1, 1, 3, 40, inf, math.NaN()}
	for p := 0.003; p < 3000; p *= 1.021 {
		parameter = append(parameter, p)
	}
	for _, f := range []*family.Family{family.StudentT, family.Gamma, family.Beta, family.Weibull, family.Poisson, family.Uniform} {
		for _, op := range []*Op{CDF(memberOf(f), family.Tail{}), CDF(memberOf(f), family.Tail{Upper: true, Log: true}), Quantile(memberOf(f), family.Tail{})} {
			for _, x := range []float64{0.2, 0.975} {
				got := slices.Clone(parameter)
				op.Kernel(got, [][]float64{{x}, got, {2.5}}[:1+len(f.Params)])
				for i, p := range parameter {
					want := op.Scalar([]float64{x, p, 2.5}[:1+len(f.Params)]...)
					if !near(got[i], want, 2e-12*math.Abs(want)+1e-300) || want <= 1 && got[i] > 1 {
						t.Fatalf("%s of %s at %v, with the parameter %v: the kernel gives %v, the scalar form %v", op.Name, f.Name, x, p, got[i], want)
					}
				}
			}
		}
	}
}

func TestTruncatedQuantiles(t *testing.T) {
	limits := []float64{-inf, -50, -9, -1, 0, 0.5, 0.5001, 2, 7.5, 30, 45, inf, math.NaN()}
	var u, lo, hi []float64
	for _, a := range limits {
		for _, b := range limits {
			for _, p := range []float64{1e-6, 0.31, 0.77, 1 - 1e-6} {
				u, lo, hi = append(u, p), append(lo, a), append(hi, b)
			}
		}
	}
	for _, l := range []family.Law{memberOf(family.Normal)([]float64{0, 1}), memberOf(family.Gamma)([]float64{2, 3}), memberOf(family.Poisson)([]float64{4})} {
		op, got := TruncatedQuantile(l), make([]float64, len(u))
		op.Kernel(got, [][]float64{u, lo, hi})
		for i := range got {
			if want := op.Scalar(u[i], lo[i], hi[i]); !near(got[i], want, 1e-11*(1+math.Abs(want))) {
				t.Errorf("at %v, from %v to %v: the kernel gives %v, the scalar form %v", u[i], lo[i], hi[i], got[i], want)
			}
		}
	}
}

func TestSeveralVaryingArguments(t *testing.T) {
	const n = 4001
	r := rand.New(rand.NewPCG(7, 7))
	for _, f := range family.All {
		if f.CDFEach(family.Tail{}) == nil {
			continue
		}
		x, levels := make([][]float64, 1+len(f.Params)), make([]float64, n)
		for i := range n {
			var params []float64
			for j, p := range f.Params {
				v := 0.05 * math.Pow(2e4, r.Float64())
				if p.Domain.Hi == 1 {
					v = r.Float64()
				} else if p.Domain.Whole || i%4 == 0 {
					v = math.Ceil(v)
				}
				params, x[1+j] = append(params, v), append(x[1+j], v)
			}
			levels[i] = math.Pow(r.Float64(), float64(1+i%3*20))
			at := memberOf(f)(params).Quantile(levels[i], family.Tail{Upper: i%2 == 0})
			if odd := []float64{0, -1, 0.5, 1, 1e200, inf, -inf, math.NaN()}; i%100 < len(odd) {
				at, levels[i] = odd[i%100], odd[i%100]
			}
			x[0] = append(x[0], at)
		}
		for _, tail := range []family.Tail{{}, {Upper: true}, {Log: true}} {
			checkEach(t, f, CDF(memberOf(f), tail), f.CDFEach(tail), x)
			if each := f.QuantileEach(tail); each != nil {
				checkEach(t, f, Quantile(memberOf(f), tail), each, append([][]float64{levels}, x[1:]...))
			}
		}
	}
}

func checkEach(t *testing.T, f *family.Family, op *Op, each kernel, x [][]float64) {
	got := make([]float64, len(x[0]))
	each(got, x)
	if served := len(slices.DeleteFunc(slices.Clone(got), math.IsNaN)); served < len(got)/3 {
		t.Errorf("%s of %s: the kernel serves only %d of %d slots", op.Name, f.Name, served, len(got))
	}
	WithEach(op, each).Kernel(got, x)
	for i := range got {
		var args []float64
		for _, arg := range x {
			args = append(args, arg[i])
		}
		if want := op.Scalar(args...); !near(got[i], want, 1e-11*math.Abs(want)+1e-300) {
			t.Errorf("%s of %s%v: the kernel gives %v, the scalar form %v", op.Name, f.Name, args, got[i], want)
		}
	}
}
