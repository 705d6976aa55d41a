package special

import (
	"math"
	"math/big"
	"os"
	"strconv"
	"strings"
	"testing"

	"montecalc/builtins/simd/scalar"
)

var (
	inf, nan = math.Inf(1), math.NaN()

	unary = map[string]func(float64) float64{
		"Gamma": scalar.Gamma, "Lgamma": scalar.Lgamma, "Digamma": scalar.Digamma,
		"Erf": scalar.Erf, "Erfc": scalar.Erfc, "LogErfc": LogErfc, "Si": scalar.Si, "Ci": scalar.Ci, "Log1pmx": Log1pmx,
	}
	binary = map[string]func(a, b float64) float64{"Beta": Beta, "Lbeta": scalar.Lbeta, "LogRising": LogRising, "Choose": Choose}
)

func call(name string, args []float64) float64 {
	if len(args) == 1 {
		return unary[name](args[0])
	}
	return binary[name](args[0], args[1])
}

// The incomplete gamma and beta functions are held to mpmath through the families that use them.
func TestAgainstMpmath(t *testing.T) {
	text, err := os.ReadFile("testdata/truth.txt")
	if err != nil {
		t.Fatal(err)
	}
	worst := map[string]float64{}
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		var numbers []float64
		for _, field := range fields[1:] {
			x, err := strconv.ParseFloat(field, 64)
			if err != nil {
				t.Fatal(err)
			}
			numbers = append(numbers, x)
		}
		name, args, want := fields[0], numbers[:len(numbers)-1], numbers[len(numbers)-1]
		got := call(name, args)
		miss := math.Abs(got/want - 1)
		if !(miss < 3e-13) {
			t.Errorf("%s%v = %v, want %v", name, args, got, want)
		}
		worst[name] = max(worst[name], miss)
	}
	t.Logf("worst relative errors: %v", worst)
}

func TestWholeNumbersAreCorrectlyRounded(t *testing.T) {
	rounded := func(n *big.Int) float64 {
		x, _ := n.Float64()
		return x
	}
	for n := range int64(175) {
		if got, want := scalar.Gamma(float64(n+1)), rounded(new(big.Int).MulRange(1, n)); got != want {
			t.Errorf("%d! = %v, want %v", n, got, want)
		}
		for k := range n + 2 {
			// One that is halfway between two float64 values may go to either.
			exact := new(big.Int).Binomial(n, k)
			halfway := exact.BitLen()-int(exact.TrailingZeroBits()) == 54
			if got, want := Choose(float64(n), float64(k)), rounded(exact); got != want && !(halfway && math.Nextafter(got, want) == want) {
				t.Errorf("Choose(%d, %d) = %v, want %v", n, k, got, want)
			}
		}
	}
}

// These are R's answers, where R has the function.
func TestEdges(t *testing.T) {
	for _, c := range []struct {
		name string
		args []float64
		want float64
	}{
		{"Gamma", []float64{0}, nan}, {"Gamma", []float64{-3}, nan}, {"Gamma", []float64{172}, inf}, {"Gamma", []float64{inf}, inf},
		{"Lgamma", []float64{0}, inf}, {"Lgamma", []float64{-3}, inf}, {"Lgamma", []float64{-inf}, inf},
		{"Digamma", []float64{0}, nan}, {"Digamma", []float64{-inf}, nan}, {"Digamma", []float64{inf}, inf},
		{"LogErfc", []float64{inf}, -inf}, {"LogErfc", []float64{-inf}, math.Ln2},
		{"Si", []float64{0}, 0}, {"Si", []float64{-inf}, -math.Pi / 2},
		{"Ci", []float64{0}, -inf}, {"Ci", []float64{-1}, nan}, {"Ci", []float64{inf}, 0},
		{"Beta", []float64{0, 1}, inf}, {"Beta", []float64{-1, 2}, nan}, {"Beta", []float64{inf, 2}, 0}, {"Lbeta", []float64{1, 1}, 0},
		{"Choose", []float64{5, -1}, 0}, {"Choose", []float64{5, 2.2}, 10}, {"Choose", []float64{2000, 1000}, inf},
		{"Choose", []float64{-1, 1001}, -1}, {"Choose", []float64{1e6, 400}, inf}, {"Choose", []float64{inf, 2}, inf},
	} {
		if got := call(c.name, c.args); got != c.want && !(math.IsNaN(got) && math.IsNaN(c.want)) {
			t.Errorf("%s%v = %v, want %v", c.name, c.args, got, c.want)
		}
	}
}

func TestWildArguments(t *testing.T) {
	wild := []float64{nan, -inf, -1e308, -1e17, -2.5, 0, 5e-324, 1e-300, 1e-17, 0.5, 1, 250, 1e17, 1e150, 1e307, inf}
	for name, f := range unary {
		for _, x := range wild {
			if y := f(x); math.IsNaN(x) && !math.IsNaN(y) {
				t.Errorf("%s(NaN) = %v", name, y)
			}
		}
	}
	valid := func(x float64) bool { return x > 0 && x < inf }
	for _, a := range wild {
		for _, b := range wild {
			for name, f := range binary {
				if y := f(a, b); (math.IsNaN(a) || math.IsNaN(b)) && !math.IsNaN(y) {
					t.Errorf("%s(%v, %v) = %v", name, a, b, y)
				}
			}
			if p := IncompleteGamma(a, b).P; (valid(a) && b >= 0) != (p >= 0 && p <= 0.5) {
				t.Errorf("IncompleteGamma(%v, %v) has the smaller tail %v", a, b, p)
			}
			for _, x := range wild {
				if p := IncompleteBeta(a, b, FractionOf(x)).P; (valid(a) && valid(b) && x >= 0 && x <= 1) != (p >= 0 && p <= 0.5) {
					t.Errorf("IncompleteBeta(%v, %v, %v) has the smaller tail %v", a, b, x, p)
				}
			}
		}
	}
}

func TestRootSurvivesBadProposals(t *testing.T) {
	proposals := map[string]func(x float64) float64{
		"none":      func(float64) float64 { return nan },
		"stuck":     func(x float64) float64 { return x },
		"creeping":  func(x float64) float64 { return x * (1 + 1e-9) },
		"diverging": func(x float64) float64 { return -3 * x },
	}
	for name, propose := range proposals {
		for _, want := range []float64{-1e300, -1, 3e-200, 7} {
			steps := 0
			got := Root(func(x float64) (miss, next float64, final bool) {
				steps++
				return x - want, propose(x), false
			}, 1, -inf, inf)
			if got != want || steps >= 100 {
				t.Errorf("%s: found %v in %d steps, want %v", name, got, steps, want)
			}
		}
	}
}

func TestFirst(t *testing.T) {
	for _, whole := range []bool{false, true} {
		for _, want := range []float64{-inf, -1e300, -7, 0, 12, 1<<52 + 1, 1e300, inf} {
			for _, guess := range []float64{nan, -inf, 0, want, 1e18} {
				if got := First(func(x float64) bool { return x >= want }, guess, -inf, inf, whole); got != want {
					t.Errorf("whole %v, from %v: got %v, want %v", whole, guess, got, want)
				}
			}
		}
	}
}
