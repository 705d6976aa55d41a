package syntax

import (
	"strings"
	"testing"
)

var misread = map[string][]string{
	"a comma is missing, or this is a difference": {
		"[1.64 -1.70]", "y = [1.64\n-1.70\n-1.72]", "[1.64\t-1.70\t-1.72]", "[ -1.64 -1.7 ]", "[1.64\u00a0−1.70]", "[1. -2.]", "[1e-03 -2e-03]",
		"y <- c(1.64 -1.70)", "mean(1.64 -1.70)", "[1, 2 -3, 4]", "[1, 2\n-3, 4]", "[[1 -2], [3, 4]]", "[1/2 -1/2, 3]", "[a -b]", "[cos(t) -sin(t)]", "[1 -inf, 2]",
		"y = 1.64 -1.70 -1.72", "y <- -1.64 -1.70 -1.72", "1.64\t-1.70", "sum(1.64 -1.70 -1.72)", "[1,5 -2,3]",
		"X ~ Categorical([1 -1])", "for x in [1 -1] { x }", "check y == [1 -1]", "check [1 -1] == y", "plot curve [x -x], x, 0, 1", "plot hist X with xlim=[-3 -1]",
	},
	"a comma is missing, or this is a sum":     {"[1.64 +1.70]", "[+1 +2 +3]"},
	"a comma is missing, or this is a product": {"[1 pi]", "[0 inf]", "[1 sqrt(2)]", "[cos(t) sin(t)]", "[1.2 (3.4), 5]"},
	"a comma is missing between two values":    {"[1 2 -3]", "[1.5\n2.5]", "c(1\t2)", "[1 250, 2 500]"},
	"output from R": {
		"[1] -1.96", " [1] -1.96 -0.5", "[13] -0.2", "z = [1] -1.96", "[1] -Inf", "[1] TRUE", "[1] NA", "> [1] 2", "check E[X] == [1] -0.5", "2*([1] -1.96)",
	},
	"a space before its exponent": {"1.5 e-3", "1.5 E-3", "1.5 e+03", "2 e -3", "[1, 2.5 e-10]", "E[X] with tol=1 e-3"},
	"lost its superscript":        {"1.5×10-3", "1.5 × 10–3", "2.5·10-3", "3 × 10 -4"},
	"a decimal point or a product": {
		"0·05", "1·96", "2⋅5", "P(X < 1·5)", "[0·1, 0·2]", "1·5×10⁻³", "1·5·10⁻³", "0·5·3", "1·5e-3",
	},
	"a comma splits values": {
		"[1,250, 2,500]", "c(1,250, 2,500, 12,750)", "[950, 1,250]", "[-1,250, 2,500.75]", "[1,250,000, 2,500,000]", "[1,250,\n2,500]", "max(1,250, 900)",
		"[1,5, 2,25]", "[0,5, 1, -1,5]", "[[1,250, 3], [4, 5]]",
	},
}

func TestPastedNumbersAreNotMisread(t *testing.T) {
	for cause, inputs := range misread {
		for _, typed := range inputs {
			if fault := mustRefuse(t, typed); !strings.Contains(fault.Message, cause) {
				t.Errorf("%q: %s, want %s", typed, fault.Message, cause)
			}
		}
	}
}

func TestLooseSpacingWithOneMeaningIsRead(t *testing.T) {
	for typed, clean := range map[string]string{
		"[5 - 1, 3-1]": "[5-1, 3-1]", "[1, -2, - 3]": "[1,-2,-3]", "5 -3": "5-3", "sqrt(1 -0.25)": "sqrt(1-0.25)", "(1\n-2\n-3)": "(1-2-3)",
		"[p, 1 -p]": "[p, 1-p]", "[2 x -1, 3]": "[2*x-1, 3]", "mean(x -1)": "mean(x-1)", "Z[n -1]": "Z[n-1]", "Z[1] -1.96": "Z[1]-1.96", "E[X -1]": "E[X-1]",
		"x -1 -2 -3": "x-1-2-3", "1 -2 -3x": "1-2-3*x", "[1] - 2": "[1]-2", "[(1 -2), 3]": "[(1-2), 3]", "[0, 2 pi]": "[0, 2*pi]", "[a and -b]": "[a&-b]",
		"2 e - 3": "2*e-3", "2 e^-3": "2*e^-3", "2*e-1": "2*e - 1", "2*10-3": "2*10 - 3", "2 × 10 - 3": "2*10 - 3",
		"1·2·3": "1*2*3", "2 · 3": "2*3", "2·10³": "2*10^3", "0.5·3": "0.5*3", "2·x": "2*x",
		"[100,200,300]": "[100, 200, 300]", "[1,250]": "[1, 250]", "[1,2, 3]": "[1, 2, 3]", "[1,2,3, 4,5,6]": "[1, 2, 3, 4, 5, 6]",
		"[120,135,142,150,\n160,170,180,190]": "[120, 135, 142, 150, 160, 170, 180, 190]", "[[1,2], [3,4]]": "[[1, 2], [3, 4]]", "[0.5,1.5, 2.5,3.5]": "[0.5, 1.5, 2.5, 3.5]",
		"dbinom(5,100, 0.1)": "dbinom(5, 100, 0.1)",
	} {
		got, err := parseText(typed)
		if want, _ := parseText(clean); err != nil || listStatements(got) != listStatements(want) {
			t.Errorf("%q is read as %s (%v), want %s", typed, listStatements(got), err, listStatements(want))
		}
	}
}

func TestPlainly(t *testing.T) {
	latin1 := func(r rune) bool { return r < 256 }
	for typed, want := range map[string]string{
		"E[𝑋 ∣ 𝑋 ⩽ 2]": "E[X | X <= 2]", "x² × y²⁴ + X₁": "x² × y^(24) + X1", "A∧B": "A and B", "eˣ⁻¹": "e^(x-1)", "変数 ⅓": "変数 ⅓",
	} {
		if got := Plainly(typed, latin1); got != want {
			t.Errorf("%s becomes %s, want %s", typed, got, want)
		}
	}
}
