package lang_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang"
	"montecalc/lang/langtest"
	"montecalc/lang/program"
)

func TestTiesInPlainArithmetic(t *testing.T) {
	for _, script := range []string{
		"0.1 + 0.2 == 0.3", "0.1 + 0.2 <= 0.3", "not 0.1 + 0.2 > 0.3", "not 0.1 + 0.2 != 0.3", "0.1 + 0.2 - 0.3 == 0",
		"sqrt(2)^2 == 2", "sin(pi) == 0", "cos(pi/3) == 0.5", "exp(log(10)) == 10", "1000^(1/3) == 10", "log(243, 3) == 5", "49*(1/49) == 1",
		"1e9 + 0.01 - 1e9 == 0.01", "sum(rep(0.1, 1000)) == 100", "sort([0.5, 1.3 - 1.1])[1] == 0.2", "acos(0.1*3/0.3 - 2e-16) < 1e-6",
		"floor(0.57*100) == 57", "ceil(0.07*100) == 7", "trunc(-0.57*100) == -57", "round(1.005*100) == 100", "round(1.015*100) == 102",
		"sign(0.3 - 0.1 - 0.2) == 0", "0.3 % 0.1 == 0", "0.7 % 0.2 == 0.1", "-0.3 % 0.1 == 0", "5.5 % inf == 5.5",
		"len(1..0.57*100) == 57", "len(rep(1, 0.07*100)) == 7", "(1..60)[0.57*100] == 57", "choose(0.57*100, 58) == 0",
		"dbinom(0.57*100, 100, 0.6) == dbinom(57, 100, 0.6)", "ppois(0.57*100, 50) == ppois(57, 50)", "dbinom(3, 10, 0.3) == dbinom(7, 10, 0.7)",
		"pdf(Categorical([0.2, 5]), 100.3 - 100.1) == 0.5", "cdf(Categorical([0.2, 5]), 100.3 - 100.1) == 0.5",
		"cdf(Truncated(Binomial(100, 0.5), 0, 0.57*100), 56) < 1", "pbinom(2, 5, 0.5) == 0.5", "beta(2, 3) == 1/12",
		"t0 = 0.1*3; t0 == 0.3", "a = 100.3; b = 100.1; d = a - b; twice = 2*d; twice == 0.4", "third = 1/3; z = 1 - 3*third; z == 0",
		"x = 0; " + strings.Repeat("x = x + 0.1; ", 100) + "x == 10",

		// Values that really differ.
		"1e9 + 0.01 > 1e9", "2e-20 > 1e-20", "1e-20 + 1e-20 > 1e-20", "1 + 1e-15 > 1", "0.30000000000000004 > 0.3", "2^52 + 1 > 2^52",
		"pnorm(8) < 1", "exp(-700) > 0", "exp(1e-14) > 1", "floor(1 - 1e-15) == 0", "sign(1e-300*0.1) == 1", "1e17 % 3 == 1",
		"abs(0.1 + 0.2 - 0.3) < 1e-16", "1/(0.1 + 0.2 - 0.3) > 5", "0.1*3 < inf", "0.1*inf == inf", "floor(1e15 + 0.5) == 1e15",
		"x = 1; " + strings.Repeat("x = x - (x^2 - 2)/(2*x); ", 80) + "x > 1.41421 and x*3 > 4.24264*1.0000001",
	} {
		if got := langtest.Plan(t, script).Values; len(got) != 1 || got[0] != 1 {
			t.Errorf("%s gives %v", script, got)
		}
	}
}

func TestRRoundsAsRDoes(t *testing.T) {
	for script, want := range map[string]float64{"0.1 + 0.2 == 0.3": 0, "floor(0.57*100)": 56, "pbinom(0.57*100, 100, 0.6) == pbinom(57, 100, 0.6)": 1} {
		scope, st, _ := langtest.Script(script)
		if plan, err := scope.Compile(st, lang.Known{RStream: true}); err != nil || plan.Values[0] != want {
			t.Errorf("%s gives %v, %v, want %v", script, plan.Values, err, want)
		}
	}
}

func TestTiesAddLittleToAProgram(t *testing.T) {
	const y = "y = [2.1, 3.4, 1.9, 2.8, 3.3, 0, 7.25, 4.4]; K[8] ~ DiscreteUniform(1, 8); X, Y ~ Binomial(30, 0.4); " +
		"Z ~ Normal(0, 1); s[200] ~ Categorical([-1, 1]); w = round(100*sin(1..300))/10; J[300] ~ DiscreteUniform(1, 300); "
	operations := func(query string) int {
		code := slices.Clone(langtest.Integrand(t, y+query).Code)
		return len(slices.DeleteFunc(code, func(in program.Instr) bool { return in.Kind == program.Const }))
	}
	for _, c := range []struct {
		statistic, relation string
		most                int // beyond the comparison itself
	}{
		{"X + Y", "== 7", 0}, {"X % 3", "== 1", 0}, {"y[K[1]]", "== 2.1", 0}, {"X/30", "== 0.4", 0}, {"0.1*Z + X", "== 0.3", 0},
		{"mean(y[K])", ">= mean(y)", 0}, {"var(y[K])", ">= var(y)", 0}, {"X/30 - Y/30", "> 0", 0},
		{"dbinom(X, 30, 0.4)", "<= dbinom(5, 30, 0.4)", 0}, {"prod(1 + 0.1*s)", "> 1", 0}, {"abs(mean(y[K]) - 3)/sd(y[K])", "> 1", 20},
		{"var(w[J])", ">= var(w)", 0},
	} {
		if added := operations("P("+c.statistic+c.relation+")") - operations("E["+c.statistic+"]") - 1; added > c.most {
			t.Errorf("the ties of %s %s take %d operations", c.statistic, c.relation, added)
		}
	}
}

// A formula is an expression in X and Y, with its exact value. That is nil after a division by zero.
type formula struct {
	text string
	at   func(x, y *big.Rat) *big.Rat
}

func decimal(text string) *big.Rat {
	r, _ := new(big.Rat).SetString(text)
	return r
}

func floorOf(x *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(x.Num(), x.Denom())) }

func someFormula(r *rand.Rand, depth int) formula {
	if depth == 0 {
		text := []string{"0.1", "0.3", "0.7", "1.1", "3", "0.25", "2.35", "10"}[r.IntN(8)]
		return []formula{
			{"X", func(x, _ *big.Rat) *big.Rat { return x }},
			{"Y", func(_, y *big.Rat) *big.Rat { return y }},
			{text, func(_, _ *big.Rat) *big.Rat { return decimal(text) }},
		}[r.IntN(3)]
	}
	operations := []struct {
		format string
		apply  func(z, a, b *big.Rat) *big.Rat
	}{
		{"(%s + %s)", (*big.Rat).Add}, {"(%s - %s)", (*big.Rat).Sub}, {"(%s - %s)", (*big.Rat).Sub}, {"(%s*%s)", (*big.Rat).Mul},
		{"(%s/%s)", func(z, a, b *big.Rat) *big.Rat {
			if b.Sign() == 0 {
				return nil
			}
			return z.Quo(a, b)
		}},
		{"((%s - %s)^2)", func(z, a, b *big.Rat) *big.Rat { return z.Mul(z.Sub(a, b), z) }},
		{"sqrt((%s - %s)^2)", func(z, a, b *big.Rat) *big.Rat { return z.Abs(z.Sub(a, b)) }},
		{"max(%s, %s)", func(_, a, b *big.Rat) *big.Rat { return slices.MaxFunc([]*big.Rat{a, b}, (*big.Rat).Cmp) }},
		{"(%[1]s < %[2]s ? %[1]s : 0)", func(z, a, b *big.Rat) *big.Rat { return map[bool]*big.Rat{true: a, false: z}[a.Cmp(b) < 0] }},
		{"floor(%s*%s)", func(z, a, b *big.Rat) *big.Rat { return floorOf(z.Mul(a, b)) }},
	}
	op, a, b := operations[r.IntN(len(operations))], someFormula(r, depth-1), someFormula(r, r.IntN(depth))
	if r.IntN(2) == 0 {
		a, b = b, a
	}
	return formula{fmt.Sprintf(op.format, a.text, b.text), func(x, y *big.Rat) *big.Rat {
		if p, q := a.at(x, y), b.at(x, y); p != nil && q != nil {
			return op.apply(new(big.Rat), p, q)
		}
		return nil
	}}
}

// Each formula is compared with its own value at one point, as a statistic is with the observed one.
func TestTiesAgreeWithRationalArithmetic(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	values := []string{"-0.3", "0", "0.1", "0.2", "0.7", "1.1", "2.1"}
	ties := 0
	for range 1500 {
		f, seen := someFormula(r, 1+r.IntN(3)), [2]int{r.IntN(len(values)), r.IntN(7)}
		observed := f.at(decimal(values[seen[0]]), big.NewRat(int64(seen[1]), 1))
		relation := r.IntN(3)
		if observed == nil || !strings.Contains(f.text, "X") || !strings.Contains(f.text, "Y") {
			continue
		}
		script := fmt.Sprintf("f(X, Y) = %s; obs = f(%s, %d); X ~ Categorical([%s]); Y ~ DiscreteUniform(0, 6); P(f(X, Y) %s obs)",
			f.text, values[seen[0]], seen[1], strings.Join(values, ", "), []string{"<", "==", ">"}[relation])
		p := langtest.Integrand(t, script)
		for i := range 7 * len(values) {
			var point []float64
			for _, draw := range p.Draws() {
				point = append(point, map[string]float64{"X": float64(1 + i/7), "Y": float64(i % 7)}[p.Code[draw].Input.Name])
			}
			exact := f.at(decimal(values[i/7]), big.NewRat(int64(i%7), 1))
			if exact == nil {
				continue
			}
			if exact.Cmp(observed) == 0 {
				ties++
			}
			if got := p.Values(point, nil)[p.Outputs[0]]; (got == 1) != (exact.Cmp(observed) == relation-1) {
				t.Errorf("%s gives %v at X = %s, Y = %d, where f is %v and obs %v", script, got, values[i/7], i%7, exact, observed)
				break
			}
		}
	}
	if ties < 2000 {
		t.Errorf("only %d points were ties", ties)
	}
}

// atDraw returns a call in x as it comes out with x drawn, and with x a constant.
func atDraw(t *testing.T, call string, x float64) (drawn, constant float64) {
	p := langtest.Integrand(t, "x ~ Normal(0, 1); E["+call+"]")
	drawn = p.Values([]float64{x}, nil)[p.Outputs[0]]
	return drawn, langtest.Plan(t, fmt.Sprintf("x = %v; %s", x, call)).Values[0]
}

func TestAFunctionHasOneValue(t *testing.T) {
	for _, op := range builtins.Functions {
		for _, args := range [][]string{{"x"}, {"x, 2.5", "0, x", "30, x", "x, x"}}[len(op.Params)-1] {
			for _, x := range []float64{-2, -0.3, 0, 0.7, 1, 5, 23, 800} {
				if drawn, constant := atDraw(t, op.Name+"("+args+")", x); !near(drawn, constant, 0) {
					t.Errorf("%s(%s) at %v is %v for a draw, and %v for a constant", op.Name, args, x, drawn, constant)
				}
			}
		}
	}
}

// A density takes a faster route for a draw, so its two values need only be tied.
func TestADensityHasOneValue(t *testing.T) {
	for _, f := range family.All {
		for _, size := range []float64{1, 2, 40, 3000} {
			var params []string
			for i, p := range f.Params {
				value := size * []float64{1, 3, 2}[i]
				if p.Domain.Hi == 1 {
					value = 0.3
				}
				params = append(params, fmt.Sprint(value))
			}
			law := f.Name + "(" + strings.Join(params, ", ") + ")"
			for _, p := range []float64{1e-9, 0.1, 0.5, 0.999} {
				x := langtest.Plan(t, fmt.Sprintf("quantile(%s, %v)", law, p)).Values[0]
				x = min(x, 1e300)
				for _, function := range []string{"pdf", "cdf"} {
					script := fmt.Sprintf("X ~ Categorical([%v, 2.5]); P(%s(%s, X) == %[2]s(%[3]s, %[1]v))", x, function, law)
					if model := langtest.Integrand(t, script); model.Values([]float64{1}, nil)[model.Outputs[0]] != 1 {
						t.Errorf("%s is false at its first value", script)
					}
				}
			}
		}
	}
}
