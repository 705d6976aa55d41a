package syntax

import (
	"errors"
	"slices"
	"testing"
)

var accepted = []struct{ typed, listing string }{
	// Numbers and names.
	{"[1., .5, 1e6, 1E-3, 010, 1_000_000, 0e999]", "[1 0.5 1e+06 0.001 10 1e+06 0]"},
	{"100000000000000000000*1e−3", "(* 1e+20 0.001)"},
	{"1..3", "(.. 1 3)"},
	{"S[a..n-1]", "(at S (.. a (- n 1)))"},
	{"[TRUE, False, true, Inf, ∞, np.inf, oo, π, 𝜋, math.pi]", "[true false true inf inf inf inf pi pi pi]"},
	{"[true.val, θ, µ, X₁, π_0, math.score, ﬁt, e\u0301]", "[true.val θ μ X1 π_0 math.score fit é]"},
	{"[in, let, nil, matches, count, len, if, else, _, with]", "[in let nil matches count len if else _ with]"},
	{"sum(Z, 2) + len(y) + f() + []", "(+ (+ (+ sum{Z 2} len{y}) f{}) [])"},
	{"np.exp(x)*math.pow(2, 3)*np.maximum(a, np.e)", "(* (* exp{x} pow{2 3}) pmax{a 2.718281828459045})"},

	{"[e − x, e-x, 10−3, √x + 1, 2!3!]", "[(- e x) (- e x) (- 10 3) (+ sqrt{x} 1) (* factorial{2} factorial{3})]"},
	{"2 step", "(* 2 step)"},
	{"a E[X]", "(* a E{X})"},

	// Precedence.
	{"a + b*c - d", "(- (+ a (* b c)) d)"},
	{"-x^2", "(- (^ x 2))"},
	{"2**3^-x*y", "(* (^ 2 (^ 3 (- x))) y)"},
	{"+x - +2", "(- x 2)"},
	{"2*5 % 3", "(% (* 2 5) 3)"},
	{"2*5 %% 3", "(* 2 (% 5 3))"},
	{"a/b %% c %% d*e", "(* (/ a (% (% b c) d)) e)"},
	{"(2*5) %% 3 %% 2", "(% (% (* 2 5) 3) 2)"},
	{"-a^2 %% 3", "(% (- (^ a 2)) 3)"},
	{"a < b <= c == d != e", "(a < b <= c == d != e)"},
	{"(a < b) == c", "((a < b) == c)"},
	{"a < b and c < d", "(and (a < b) (c < d))"},
	{"a & b && c || d or e", "(or (or (and (and a b) c) d) e)"},
	{"not a < b and !c + 1 > d", "(and (not (a < b)) (not ((+ c 1) > d)))"},
	{"not not a ? !b : not c", "ifelse{(not (not a)) (not b) (not c)}"},
	{"x>1?.5:y?lambda:2", "ifelse{(x > 1) 0.5 ifelse{y lambda 2}}"},

	// From a PDF and the blackboard.
	{"(5 × 4 · 3 ∗ 2) ÷ 3⁴ – 1", "(- (/ (* (* (* 5 4) 3) 2) (^ 3 4)) 1)"},
	{"exp(−x²/2)/√(2π)", "(/ exp{(/ (- (^ x 2)) 2)} sqrt{(* 2 pi)})"},
	{"10⁻³ ≤ xⁿ⁺¹ ≠ e^x²", "((^ 10 (- 3)) <= (^ x (+ n 1)) != (^ e (^ x 2)))"},
	{"√x/2 + √(x)^2", "(+ (/ sqrt{x} 2) (^ sqrt{x} 2))"},
	{"2x(1 - x) + (a)(b)", "(+ (* 2 x{(- 1 x)}) (* a b))"},
	{"2(x+1)^2", "(* 2 (^ (+ x 1) 2))"},
	{"-2x^2/3", "(/ (* (- 2) (^ x 2)) 3)"},
	{"2πx + 2√3", "(+ (* (* 2 pi) x) (* 2 sqrt{3}))"},
	{"x sin(x) cos(x)", "(* (* x sin{x}) cos{x})"},
	{"2e^-x * 3E[X]", "(* (* (* 2 (^ e (- x))) 3) E{X})"},
	{"x²y + e^{-2x}y + e^(2)y", "(+ (+ (* (^ x 2) y) (* (^ e (* (- 2) x)) y)) (* (^ e 2) y))"},
	{"sin^2(x) + cos²(x)y + log^{k}(x)", "(+ (+ (^ sin{x} 2) (* (^ cos{x} 2) y)) (^ log{x} k))"},
	{"-5!/2^k!", "(/ (- factorial{5}) (^ 2 factorial{k}))"},
	{"k!(n - k)! != 3", "((* factorial{k} factorial{(- n k)}) != 3)"},
	{"||x| - |y||", "abs{(- abs{x} abs{y})}"},
	{"2|x| + |x||y| + |x|y", "(+ (+ (* 2 abs{x}) (* abs{x} abs{y})) (* abs{x} y))"},
	{"|x| > 1 || |y| > 1", "(or (abs{x} > 1) (abs{y} > 1))"},

	// Queries.
	{"Pr[X > 1] + E(X) + Var[X] + 𝔼[𝑋⁴]", "(+ (+ (+ P{(X > 1)} E{X}) Var{X}) E{(^ X 4)})"},
	{"E[|X| | X > 1]", "E{(given abs{X} (X > 1))}"},
	{"E[X | |Y| > 1]", "E{(given X (abs{Y} > 1))}"},
	{"E[2|X| | Y>1]", "E{(given (* 2 abs{X}) (Y > 1))}"},
	{"P(X>2|2|Y|>1)", "P{(given (X > 2) ((* 2 abs{Y}) > 1))}"},
	{"E[c ? a : not b | A or B]", "E{(given ifelse{c a (not b)} (or A B))}"},
	{"Cov(X, Y | A)", "Cov{X (given Y A)}"},
	{"Quantile(W | K = 1, p=0.9)", "Quantile{(given W (K == 1)) p=0.9}"},
	{"P(A or B, C | D, F)", "P{(given (and (or A B) C) (and D F))}"},
	{"SD(X, Y | A, B)", "SD{X (given Y (and A B))}"},
	{"P(X = 3, (Y = 1) or sum(Z) = 2)", "P{(and (X == 3) (or (Y == 1) (sum{Z} == 2)))}"},
	{"I(X = 3)", "I{(X == 3)}"},
	{"E[pnorm(X, lower.tail = FALSE)]", "E{pnorm{X lower.tail=false}}"},
	{"P(X<-1)", "P{(X < (- 1))}"},

	// Definitions.
	{"a = 0.2; b <- 3;; c<-4 # three; (", "let a 0.2; let b 3; let c arrow 4"},
	{"a < -1", "(a < (- 1))"},
	{"A = X<-1", "let A (X < (- 1))"},
	{"sin(2*x)<-1", "(sin{(* 2 x)} < (- 1))"},
	{"f(x, y) = x*y; g(x) <- x; h() = 1", "define f [x y] (* x y); define g [x] x; define h [] 1"},
	{"m = E[x] with x ~ U(0,1)", "let m E{x} x ~ U{0 1}"},
	{"set = 3; help <- 1; plot ~ U; check(x) = x; set + load - 1; save", "let set 3; let help 1; declare plot ~ U; define check [x] x; (- (+ set load) 1); save"},

	// Declarations.
	{"X ∼ Gamma(shape=2, scale=1/3)", "declare X ~ Gamma{shape=2 scale=(/ 1 3)}"},
	{"X[3], Y[d+1], P[2] ~ Normal(mu[1], t_3)", "declare X[3] Y[(+ d 1)] P[2] ~ Normal{(at mu 1) t_3}"},
	{"X, Y ~ iid Unif[0, 1]", "declare X Y ~ Unif{0 1}"},
	{"X, Y i.i.d. ~ Exp[2]; iid X ~ D; X ~ D(1) iid", "declare X Y ~ Exp{2}; declare X ~ D; declare X ~ D{1}"},
	{"X ~ 1 + 2*Unif[0, 1]", "declare X ~ (+ 1 (* 2 Unif{0 1}))"},
	{"X | a, b ~ Beta(a, b)", "declare X ~ Beta{a b}"},
	{"X ~ t_3; X ~ t₃; X ~ t_k; X ~ t_{n-1}; X ~ t2", "declare X ~ t{3}; declare X ~ t{3}; declare X ~ t{k}; declare X ~ t{(- n 1)}; declare X ~ t2"},
	{"X ~ χ²(5); X ~ χ²_5; X ~ χ²₅; X ~ χ^2_k", "declare X ~ χ2{5}; declare X ~ χ2{5}; declare X ~ χ2{5}; declare X ~ χ2{k}"},

	// Options and commands.
	{"x*y with x, y ~ Uniform(0, 1), N=10^4, method=plain, z ~ D", "(* x y) n:(^ 10 4) method:plain x y ~ Uniform{0 1} z ~ D"},
	{"|x| with control=[X, X^2],seed=1", "abs{x} control:[X (^ X 2)] seed:1"},
	{"set time=2s; set time=50ms; set time = 1m30s; set time=2", "set time:2; set time:0.05; set time:90; set time:2"},
	{"set n = 1e7, seed = 1", "set n:1e+07 seed:1"},
	{"diagnose -E[X] with n=10", "diagnose (- E{X}) n:10"},
	{"compare E[X] with n=10", "compare E{X} n:10"},
	{"check P(X == 1) = 1/3 with n=10", "check (/ 1 3) P{(X == 1)} n:10"},
	{"E[X] with proposal X, Y ~ t(3), n=10", "E{X} n:10 proposal X Y ~ t{3}"},
	{"plot scatter X, Y with n=10 to “ﬁg².png”", "plot scatter ﬁg².png X Y n:10"},
	{"plot table to 'a.csv'", "plot table a.csv"},
	{"load(\"a;b.mc\")", "command load a;b.mc"},
	{"for d in 1..9 by 2 { a = 2^{d}; a }; 1", "for d {let a (^ 2 d); a} by 2 (.. 1 9); 1"},
	{"for (d in c(1, 2)) {\n for k in 1..d {\n (k\n+ d)\n k }\n}", "for d {for k {(+ k d); k} (.. 1 d)} c{1 2}"},
	{"help; help Gamma; help(E); help ~; help χ² ||", "command help; command help Gamma; command help E; command help ~; command help χ2 ||"},
	{"vars; clear; clear X, Y Z", "command vars; command clear; command clear X Y Z"},
	{"quit; exit; q(); quit(); q", "command quit; command quit; command quit; command quit; q"},

	// Layout.
	{"", ""},
	{"\ufeff\tE[X\u200b]\u00a0;", "E{X}"},
	{"a = 1\r\nb = (2 # two\n+ 3)", "let a 1; let b (+ 2 3)"},
	{"> a <- c(1,\n+ 2)\n> a", "let a c{1 2}; a"},
	{">>> f(1,\n... 2)", "f{1 2}"},
}

func TestAccepted(t *testing.T) {
	for _, test := range accepted {
		statements, err := parseText(test.typed)
		if err != nil {
			t.Errorf("%q: %v", test.typed, err)
		} else if got := listStatements(statements); got != test.listing {
			t.Errorf("%q\n got %s\nwant %s", test.typed, got, test.listing)
		}
	}
}

// walk visits n and every node under it, parents first.
func walk(n *Node, visit func(*Node)) {
	visit(n)
	for _, arg := range n.Args {
		walk(arg, visit)
	}
}

func TestSpansCoverWhatWasTyped(t *testing.T) {
	for typed, want := range map[string][]string{
		"(a + 𝑏)*−x²":        {"(a + 𝑏)*−x²", "(a + 𝑏)", "a", "𝑏", "−x²", "x²", "x", "²"},
		"E[|X| | Z[1] > 2]":  {"E[|X| | Z[1] > 2]", "|X| | Z[1] > 2", "|X|", "X", "Z[1] > 2", "Z[1]", "Z", "1", "2"},
		"not c ? 5! : √x":    {"not c ? 5! : √x", "not c", "c", "5!", "5", "√x", "x"},
		"f(rate = 2*5 %% 3)": {"f(rate = 2*5 %% 3)", "2*5 %% 3", "2", "5 %% 3", "5", "3"},
	} {
		root, err := ParseExpr(typed)
		if err != nil {
			t.Fatalf("%q: %v", typed, err)
		}
		var got []string
		walk(root, func(n *Node) { got = append(got, n.Span.Text()) })
		if !slices.Equal(got, want) {
			t.Errorf("%q: spans are %q, want %q", typed, got, want)
		}
	}
}

func TestBracketsAreRecorded(t *testing.T) {
	root, err := ParseExpr("[(a), a, P[1], P(1)]")
	if err != nil {
		t.Fatal(err)
	}
	got := []bool{root.Args[0].Bracketed, root.Args[1].Bracketed, root.Args[2].Square, root.Args[3].Square}
	if want := []bool{true, false, true, false}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStatementsBeforeAFaultAreKept(t *testing.T) {
	statements, err := parseText("a = 1; b = 2; c = $; d = 4")
	if _, ok := errors.AsType[*Error](err); !ok || listStatements(statements) != "let a 1; let b 2" {
		t.Errorf("got %q, %v", listStatements(statements), err)
	}
}

func TestParseExprTakesOneExpression(t *testing.T) {
	for _, typed := range []string{"", "a = 1", "a; b", "X ~ D", "(a"} {
		if node, err := ParseExpr(typed); err == nil {
			t.Errorf("%q was read as %s", typed, listNode(node))
		}
	}
}

func BenchmarkParseExpr(b *testing.B) {
	for b.Loop() {
		if _, err := ParseExpr("mean + sd*Normal(0, 1)"); err != nil {
			b.Fatal(err)
		}
	}
}
