package lang_test

import (
	"math"
	"testing"

	"montecalc/lang/langtest"
)

var nan, inf = math.NaN(), math.Inf(1)

func near(got, want, tolerance float64) bool {
	return got == want || math.IsNaN(got) && math.IsNaN(want) || math.Abs(got-want) <= tolerance*math.Abs(want) && !math.IsInf(want, 0)
}

// The expected values are R's, where R has the function.
var arithmetic = map[string][]float64{
	// Where plain expr would silently give something else.
	"10000000000*10000000000":     {1e20},
	"123456789012345678901":       {123456789012345678901},
	"-5 % 3":                      {1},
	"5.5 % -2":                    {-0.5},
	"not 1 < 0":                   {1},
	"!2 > 1":                      {0},
	"2 == 2 == 2":                 {1},
	"1 == 1 < 2":                  {1},
	"3 > 2 > 1":                   {1},
	"log(-1) < 0":                 {nan},
	"[5, 6, 7][1]":                {5},
	"[5, 6, 7][2..3]":             {6, 7},
	"max(1, 0/0)":                 {nan},
	"median([1, 2, 0/0])":         {nan},
	"round([0.5, 1.5, 2.5])":      {0, 2, 2},
	"0 + 1/-0":                    {-inf},
	"z = -0; 0 + 1/z":             {-inf},
	"(2 > 1)*3":                   {3},
	"2 > 1 ? .5 : 2":              {0.5},
	"count = 2; in = 3; count*in": {6},
	"1.0001^10000":                {2.7181459268249255},
	"[sec(1), csc(1), cot(1)]":    {1.8508157176809255, 1.1883951057781212, 0.6420926159343306},
	"trunc([-2.7, 2.7])":          {-2, 2},
	"y = [1, 2, 4]; c(rev(y), y)": {4, 2, 1, 1, 2, 4},
	"log(1e-310)":                 {-713.8013788281542},
	"exp(709.7)":                  {1.6549840276802644e308},

	"-2^2":               {-4},
	"2^3^2":              {512},
	"2^-1*4":             {2},
	"1/2":                {0.5},
	"e^2":                {7.38905609893065},
	"log(8, 2)":          {3},
	"log(1000, base=10)": {3},
	"(-8)^(1/3)":         {nan},

	// A false condition wins, wherever it stands in a product.
	"(0 > 1)*log(-1)":         {0},
	"log(-1)*(0 > 1)*2":       {0},
	"2*(0 > 1)*log(-1)":       {0},
	"-(0 > 1)/sqrt(-1)":       {0},
	"(0 > 1) and log(-1) > 0": {0},
	"(1 > 0) or log(-1) > 0":  {1},
	"(1 > 0)*log(-1)":         {nan},
	"0*log(-1)":               {nan},
	"off = 0 > 1; off*inf":    {0},

	"sum(1..100)":                       {5050},
	"prod(1..5)":                        {120},
	"var([1, 2, 4])":                    {7.0 / 3},
	"sd([1e9 + 1, 1e9 + 2, 1e9 + 3])":   {1},
	"median([4, 1, 3, 2])":              {2.5},
	"sort([3, 1, 2])":                   {1, 2, 3},
	"cumsum([1, 2, 3])":                 {1, 3, 6},
	"cumprod([1, 2, 3])":                {1, 2, 6},
	"cummax([1, 3, 2])":                 {1, 3, 3},
	"diff([1, 4, 9])":                   {3, 5},
	"norm([3, 4])":                      {5},
	"dot([1, 2], [3, 4])":               {11},
	"len(2..19)":                        {18},
	"max([1, 5], 3)":                    {3, 5},
	"max(1, 7, 3)":                      {7},
	"c(1, 2..3, [4])":                   {1, 2, 3, 4},
	"rep([1, 2], 2)":                    {1, 2, 1, 2},
	"any([1, 2] > 1) + all([1, 2] > 1)": {1},
	"[[1, 2], [3, 4]][2][1]":            {3},
	"ifelse([1, 0], 7, 8)":              {7, 8},
	"P = [0.2, 0.8]; P[2]":              {0.8},

	"a = 1; b = a; a = 2; b":                   {1},
	"a = 1; a = a + 1; a":                      {2},
	"a = 2; f(x) = a*x; a = 3; f(1)":           {3},
	"x = 5; f(x) = 2*x; g(y) = f(y) + x; g(1)": {7},
	"f(x) = x + 1; f(f(1))":                    {3},
	"f(a, b) = a - b; f(b=1, a=3)":             {2},
	"beta = 3; beta(2, beta)":                  {1.0 / 12},
	"e = 2; e^3":                               {8},
	"x = 3; x(1 - x)^2":                        {12},
	"F(x) = 1 - x; F(3)":                       {-2},

	"pgamma(0.5, 2, 3) - pgamma(0.2, 2, 3)":                     {0.3202732173793677},
	"pgamma(0.5, 2, scale=1/3)":                                 {0.4421745996289254},
	"pnorm(30, lower.tail=FALSE)":                               {4.906713927148187e-198},
	"pnorm(-50, log.p=TRUE)":                                    {-1254.8313611394199},
	"pnorm(1, lower=F)":                                         {0.15865525393145705},
	"dnorm(1, mean=0, sd=2, log=TRUE)":                          {-1.737085713764618},
	"log(dnorm(100))":                                           {-5000.918938533205},
	"qt(0.975, [1, 10])":                                        {12.706204736174694, 2.2281388519862744},
	"dbinom([3, 3.5], 10, prob=0.5)":                            {0.1171875, 0},
	"pdf(Beta(1, 1), 0)":                                        {1},
	"pdf(Normal(0, var=4), 0)":                                  {0.19947114020071635},
	"cdf(4.5 + 2*Exponential(1), 6.5)":                          {1 - 1/math.E},
	"cdf(1 - Exponential(1), 0)":                                {1 / math.E},
	"quantile(Truncated(Exponential(1), 5, inf), 0.5)":          {5 + math.Ln2},
	"cdf(Mixture([1, 3], [Uniform(0, 1), Uniform(1, 2)]), 1.5)": {0.625},
	"pdf(Categorical([2, 0.5], [1, 3]), 0.5)":                   {0.75},
	"pdf(Dirichlet([2, 1, 1]), [0.5, 0.25, 0.25])":              {3},
	"pdf(MVNormal([0, 0], [[1, 0.5], [0.5, 1]]), [1, 1])":       {math.Exp(-2.0/3) / (2 * math.Pi * math.Sqrt(0.75))},
	"X ~ Exponential(2); cdf(X, 1)":                             {1 - math.Exp(-2)},
}

func TestArithmetic(t *testing.T) {
	for script, want := range arithmetic {
		plan := langtest.Plan(t, script)
		if !plan.Exact() || len(plan.Values) != len(want) {
			t.Errorf("%s gives %v, want %v", script, plan.Values, want)
			continue
		}
		for i, got := range plan.Values {
			if !near(got, want[i], 1e-12) {
				t.Errorf("%s gives %v, want %v", script, plan.Values, want)
			}
		}
	}
}

func TestListing(t *testing.T) {
	const want = `v1 = draw X()
v2 = less(0, v1)
v4 = log(v1)
v5 = mul(6, v4)
v6 = select(v2, v5, 0)
v7 = add(v6, v4)
return v7`
	if got := langtest.Integrand(t, "X ~ Normal(0, 1); f(x) = log(x); E[(X > 0)*(2*3)*f(X) + log(X)]").String(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
