package lang_test

import (
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"montecalc/builtins/random"
	"montecalc/lang"
	"montecalc/lang/langtest"
	"montecalc/lang/machine"
)

// firstValue returns the value of a script's last statement, or its first draw if it is random.
func firstValue(script string) (float64, error) {
	scope, st, err := langtest.Script(script)
	if err != nil {
		return 0, err
	}
	plan, err := scope.Compile(st, lang.Known{})
	if err != nil {
		return 0, err
	}
	if plan.Exact() {
		return plan.Values[0], nil
	}
	m := machine.NewPlan(plan.Model).NewMachine()
	var s random.Stream
	s.Seed(7, 0)
	m.Run(&s)
	return m.Outputs[0][0], nil
}

// finiteArgument matches a number that is a whole argument of a call.
var finiteArgument = regexp.MustCompile(`[-\d.][-+\d.e]*[,)]`)

// disguised returns call with the finite arguments that are in the mask made to look random.
func disguised(call string, mask int) string {
	return finiteArgument.ReplaceAllStringFunc(call, func(arg string) string {
		if chosen := mask&1 == 1; chosen {
			arg = arg[:len(arg)-1] + " + 0*V" + arg[len(arg)-1:]
		}
		mask >>= 1
		return arg
	})
}

func TestRFunctions(t *testing.T) {
	text, err := os.ReadFile("testdata/rfunctions.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		call, result, _ := strings.Cut(strings.TrimSpace(line), " => ")
		want, _ := strconv.ParseFloat(result, 64)
		got, err := firstValue(call)
		if (err != nil) != math.IsNaN(want) || err == nil && !near(got, want, 1e-9) {
			t.Errorf("%s gives %v, %v; want %v", call, got, err, want)
		}
		if err != nil {
			continue
		}
		for _, mask := range []int{1, 6, 7} {
			// A formula may be undefined at infinity, and where a random parameter shrinks the law to a point.
			mayBeNaN := strings.Contains(call, "(Inf") || mask > 1 && degenerate.MatchString(call)
			got, err := firstValue(disguise + disguised(call, mask))
			if err != nil && strings.Contains(err.Error(), "ncp") { // it cannot be told from 0
				continue
			}
			if err != nil || !near(got, want, 1e-7) && !(math.Abs(want) < 1e-300 && math.Abs(got) < 1e-15) && !(mayBeNaN && math.IsNaN(got)) {
				t.Errorf("%s gives %v, %v; want %v", disguised(call, mask), got, err, want)
			}
		}
	}
}

// degenerate matches a call whose law is all at one point.
var degenerate = regexp.MustCompile(`^.(l?norm\(.*, \d, 0|(gamma|chisq|beta)\(.*, 0|geom\(.*, 1)[,)]`)

func TestRFunctionsRefuseWhatIsNoLaw(t *testing.T) {
	for call, want := range map[string]string{
		"pt(2, 10, ncp=1)":          "noncentral laws are not supported",
		"pchisq(3, 2, 1.5)":         "noncentral laws are not supported",
		"pf(2, 3, 4, TRUE)":         "noncentral laws are not supported",
		"dbeta(0.3, 2, 3, 1)":       "noncentral laws are not supported",
		"pgamma(1, 2, 3, FALSE)":    "this is pgamma's scale, but its rate is given too",
		"pexp(1, 2, 3)":             "lower.tail must be TRUE or FALSE",
		"qbinom(0.9, 100, p=0.5)":   "size must be a whole number",
		"pnorm(1, 0, Inf)":          "sd must be finite",
		"pnorm(1, Inf, 1)":          "mean must be finite",
		"ppois(1, Inf)":             "lambda must be finite",
		"pexp(1, 0)":                "rate must be positive",
		"pgamma(1, -1, Inf)":        "shape must be zero or more",
		"pf(1, Inf, 0)":             "df2 must be positive",
		"pt(1, -Inf)":               "df must be positive",
		"pnbinom(1, Inf, 0.5)":      "size must be finite",
		"pnbinom(1, Inf, mu=-1)":    "mu must be zero or more",
		"pweibull(1, shape=Inf, 1)": "shape must be finite",
	} {
		if got, err := firstValue(call); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, %v; want %q", call, got, err, want)
		}
	}
}
