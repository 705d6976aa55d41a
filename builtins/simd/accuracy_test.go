package simd

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"montecalc/builtins/simd/scalar"
)

// evaluate applies a kernel to a whole group of copies of its arguments.
func evaluate(name string, x ...float64) float64 {
	if name == "Log1pMinus" {
		return scalar.Log1pMinus(x[0])
	}
	var args [][]float64
	for _, v := range x {
		args = append(args, slices.Repeat([]float64{v}, 16))
	}
	dst := make([]float64, 16)
	kernels[slices.IndexFunc(kernels, func(e elementwise) bool { return e.name == name })].kernel(dst, args)
	return dst[5]
}

// ulps counts the floats from got to want.
func ulps(got, want float64) float64 {
	switch {
	case same(got, want):
		return 0
	case got != got || want != want || math.Signbit(got) != math.Signbit(want) || math.IsInf(got, 0) || math.IsInf(want, 0):
		return inf
	}
	return math.Abs(float64(int64(math.Float64bits(got) - math.Float64bits(want))))
}

// tolerance is in ulps. Each is at most 2^-52 relative, so 450 are within 1e-13.
func tolerance(name string) float64 {
	return max(4, map[string]float64{"Pow": 450, "Log1pMinus": 16, "Lbeta": 8, "Ci": 8}[name])
}

func TestAgainstMpmath(t *testing.T) {
	text, err := os.ReadFile("testdata/reference.txt")
	if err != nil {
		t.Fatal(err)
	}
	onEachPath(t, func(t *testing.T) {
		worst := map[string]float64{}
		for line := range strings.Lines(string(text)) {
			fields := strings.Fields(line)
			name, x := fields[0], make([]float64, len(fields)-1)
			for i := range x {
				if x[i], err = strconv.ParseFloat(fields[i+1], 64); err != nil {
					t.Fatal(err)
				}
			}
			x, want := x[:len(x)-1], x[len(x)-1]
			got := evaluate(name, x...)
			if ulps(got, want) > tolerance(name) {
				t.Errorf("%s%v = %v, want %v", name, x, got, want)
			}
			worst[name] = max(worst[name], ulps(got, want))
		}
		for _, name := range slices.Sorted(maps.Keys(worst)) {
			t.Logf("%s: at most %v ulp", name, worst[name])
		}
	})
}

// Package math is right wherever a value is 0, 1, infinite or NaN, for these arguments.
func TestSpecialValues(t *testing.T) {
	oracles := map[string]func(float64) float64{
		"Exp": math.Exp, "Expm1": math.Expm1, "Sinh": math.Sinh, "Cosh": math.Cosh, "Tanh": math.Tanh,
		"Log": math.Log, "Log1p": math.Log1p, "Log2": math.Log2, "Log10": math.Log10,
		"Sin": math.Sin, "Cos": math.Cos, "Tan": math.Tan, "Asin": math.Asin, "Acos": math.Acos, "Atan": math.Atan,
		"Asinh": math.Asinh, "Acosh": math.Acosh, "Atanh": math.Atanh, "Erf": math.Erf, "Erfc": math.Erfc,
		"NormalCDF": func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 },
	}
	onEachPath(t, func(t *testing.T) {
		check := func(name string, want float64, x ...float64) {
			exact := want != want || want == 0 || math.Abs(want) == 1 || math.IsInf(want, 0) || math.IsInf(x[0], 0)
			if got := evaluate(name, x...); exact && !same(got, want) || math.Signbit(got) != math.Signbit(want) && want == want {
				t.Errorf("%s%v = %v, want %v", name, x, got, want)
			}
		}
		for _, x := range specials {
			for name, oracle := range oracles {
				check(name, oracle(x), x)
			}
			for _, y := range specials {
				check("Pow", math.Pow(x, y), x, y)
				if x/y != 0 || x == 0 || math.IsInf(y, 0) { // math loses the sign of a quotient that underflows
					check("Atan2", math.Atan2(x, y), x, y)
				}
			}
		}
	})
}

func TestExactValues(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		check := func(name string, want float64, x ...float64) {
			if got := evaluate(name, x...); got != want {
				t.Errorf("%s%v = %v, want exactly %v", name, x, got, want)
			}
		}
		check("Sin", 1, math.Pi/2)
		check("Cos", -1, math.Pi)
		check("Atan", math.Pi/4, 1)
		check("Asin", math.Pi/2, 1)
		check("Acos", math.Pi, -1)
		check("Exp", math.E, 1)
		check("Log", 1, math.E)
		check("NormalCDF", 0.5, 0)
		for p, z := range map[float64]float64{0: -inf, 0.5: 0, 1: inf} {
			check("NormalQuantile", z, p)
		}
		check("Lgamma", 0, 1)
		check("Lgamma", 0, 2)
		for k := -1074; k < 1024; k++ {
			check("Log2", float64(k), math.Ldexp(1, k))
			for _, e := range []int{1, 3, 30} {
				check("Pow", math.Ldexp(1, e*k), math.Ldexp(1, e), float64(k))
			}
		}
		for k := -307; k <= 308; k++ {
			power, _ := strconv.ParseFloat(fmt.Sprint("1e", k), 64)
			check("Log10", float64(k), power)
			if -22 <= k && k <= 22 {
				check("Pow", power, 10, float64(k))
			}
		}
		for base := int64(-100); base <= 100; base++ {
			for k := range int64(70) {
				power := new(big.Int).Exp(big.NewInt(base), big.NewInt(k), nil)
				if want, accuracy := power.Float64(); accuracy == big.Exact {
					check("Pow", want, float64(base), float64(k))
				}
			}
		}
	})
}
