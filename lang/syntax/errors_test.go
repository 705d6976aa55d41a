package syntax

import (
	"errors"
	"strings"
	"testing"
	"time"
)

var refused = []struct {
	typed         string
	column        int
	underlined    string
	message, hint string
}{
	{"1/2x", 1, "1/2x", "1/2x can be read in more than one way", "write (1/2)*x or 1/(2*x)"},
	{"1/2(x + 1)", 1, "1/2(x + 1)", "1/2(x + 1) can be read in more than one way", "write (1/2)*(x + 1) or 1/(2*(x + 1))"},
	{"a % 2x", 1, "a % 2x", "a % 2x can be read in more than one way", "write (a % 2)*x or a %(2*x)"},
	{"2x %% 3", 1, "2x %% 3", "2x %% 3 can be read in more than one way", "put brackets around the product or the remainder"},
	{"e^-2x", 1, "e^-2x", "e^-2x can be read in more than one way", "write (e^-2)*x or e^(-2*x)"},
	{"3x^2(1 - x)", 2, "x^2(1 - x)", "x^2(1 - x) can be read in more than one way", "write (x^2)*(1 - x) or x^(2*(1 - x))"},
	{"1/√2π", 1, "1/√2π", "1/√2π can be read in more than one way", "write (1/√2)*π or 1/(√2*π) or 1/√(2*π)"},
	{"√2π", 1, "√2π", "√2π can be read in more than one way", "write (√2)*π or √(2*π)"},
	{"n!/k!(n-k)!", 1, "n!/k!(n-k)!", "n!/k!(n-k)! can be read in more than one way", "write (n!/k!)*(n-k)! or n!/(k!*(n-k)!)"},
	{"sin^-1(x)", 1, "sin^-1", "sin^-1 may mean the inverse function or the reciprocal", "write asin(x) or 1/sin(x)"},
	{"cos⁻¹(x)", 1, "cos⁻¹", "cos⁻¹ may mean the inverse function or the reciprocal", "write acos(x) or 1/cos(x)"},
	{"sin^{1/2}(x)", 1, "sin^{1/2}", "this power of sin must come after its argument", "write sin(x)^(...)"},
	{"sin 2x", 1, "sin 2x", "sin needs brackets around its argument", "write sin(2*x)"},
	{"sin^2 x", 1, "sin^2 x", "sin needs brackets around its argument", "write sin(x)^2"},
	{"sin |x|", 1, "sin", "sin needs brackets around its argument", "write sin(...)"},
	{"x y", 1, "x y", "an operator is missing between x and y", "write x*y for a product, or x(y) for a function"},
	{"1 000", 1, "1 000", "an operator is missing between two numbers", "write a number with no spaces and one point at most, and put an operator or a comma between two"},
	{"(a)2", 4, "2", "an operator is missing before 2", "write * to multiply, or ^ for a power"},
	{"5!!", 2, "!!", "!! may mean a double factorial or the factorial of a factorial", "write (n!)! for the second; for the first, multiply the terms with prod"},
	{"a !b", 3, "!", "! after a space is not a factorial", "write 5! for a factorial, != for \"not equal\", or and not"},
	{"||x||", 1, "||x||", "double bars may mean a norm or an absolute value", "write norm(x) or abs(x)"},
	{"|2|x|-1|", 5, "|", "| means \"given\" only directly inside a query, as in E[X | X > 1]", "write or for a union, and abs(x) for an absolute value"},
	{"|x", 1, "|", "this | is never closed", "write |x| or abs(x) for an absolute value, and or for a union"},
	{"(|x)", 2, "|", "this | is never closed", "write |x| or abs(x) for an absolute value, and or for a union"},
	{"7 // 2", 3, "//", "// is neither an operator nor a comment", "write floor(7/2) to divide and round down, or # to start a comment"},
	{"1e999", 1, "1e999", "1e999 is too large: numbers go up to about 1.8e308", "write inf for infinity"},
	{"1e-999", 1, "1e-999", "1e-999 is too small: numbers go down to about 5e-324", "write 0, or work with logarithms"},
	{"1e+x", 1, "1e", "1e may be a product or a number whose exponent is missing", "write 1*e or, for example, 1e6"},
	{"0x1F", 1, "0x1F", "0x1F is not a decimal number", "write it in base ten"},
	{"2½", 2, "½", "the character ½ has no meaning here", ""},
	{"1...3", 2, "...", "three dots are not a range", "write 1..10, or declare a vector, as in X[10] ~ Normal(0, 1)"},
	{"xₙ₋₁", 3, "₋", "the character ₋ has no meaning here", ""},
	{"E[X] with n=1,000,000", 13, "1,000,000", "a number cannot have commas in it", "write 1000000, or use an exponent, as in 1e6"},
	{"E[X] with n=1,000", 13, "1,000", "a number cannot have commas in it", "write 1000 or 1.000, whichever is meant"},
	{"a = 0,5", 5, "0,5", "0,5 looks like a number with a decimal comma", "write 0.5; if two values are meant, put a space after the comma"},
	{"P(X < 0,5)", 7, "0,5", "0,5 looks like a number with a decimal comma", "write 0.5; if two values are meant, put a space after the comma"},
	{"E[0,5*X]", 3, "0,5", "0,5 looks like a number with a decimal comma", "write 0.5; if two values are meant, put a space after the comma"},
	{"pow(1,000, 2)", 5, "1,000", "a number cannot have commas in it", "write 1000 or 1.000, whichever is meant"},
	{"y = 1,2,3", 5, "1,2,3", "a number cannot have commas in it", "write a vector as [1,2,3]"},
	{"a, b", 2, ",", "a comma cannot be used here", "split statements with ;, write a vector as [1, 2], and put options after with"},
	{"integrate(exp(-x), (x, 0, oo))", 22, ",", "these brackets hold one value, not a list", "write a vector as [1, 2], and limits with no brackets of their own: integrate(f(x), x, 0, 1)"},
	{"A[1, 2]", 4, ",", "an element is chosen by one index", "write Z[2..4] for several elements, and M[1][2] in a matrix; a function takes round brackets"},
	{"Z[1:2]", 4, ":", "a colon is not a range: R's includes its end, and Python's does not", "write 1..3 for 1, 2, 3, and Z[1..3] for the first three elements"},
	{"2[x + 1]", 2, "[", "a number has no elements to choose from", "write 2*(...) to multiply"},
	{"f = function(x) x^2", 5, "function", "R's function(x) is not how a function is defined here", "write f(x) = x^2"},
	{"sapply(y, function(x) x^2)", 11, "function", "R's function(x) is not how a function is defined here", "write f(x) = x^2"},
	{"f = lambda x: x**2", 5, "lambda", "Python's lambda and def are not how a function is defined here", "write f(x) = x^2"},
	{"def f(x):", 1, "def", "Python's lambda and def are not how a function is defined here", "write f(x) = x^2"},
	{"E[X if X > 0.5 else 0]", 5, "if", "there is no if ... else", "write ifelse(condition, a, b) or condition ? a : b"},
	{"P(X in [1, 2])", 5, "in", "there is no test of membership", "write a <= X <= b, or X == 1 or X == 2"},
	{"np.var([1, 2, 4])", 1, "np.var", "np.var divides by the length, and var by length - 1", "write var(x), or mean((x - mean(x))^2) for NumPy's value"},
	{"np.max(Z)", 1, "np.max", "np.max takes an axis as its second argument, and max a value", "write max(x) for the largest element, or max(x, y) for the larger of two"},
	{"np.sum(Z)", 1, "np.sum", "np.sum is Python's, and only its constants and elementwise functions are read", "use montecalc's own function, with no prefix, as in sum(x) or mean(x)"},
	{"np.random.normal(0, 1)", 1, "np.random.normal", "a random variable is declared, not drawn with np.random.normal", "write X ~ Normal(0, 1)"},
	{"import numpy as np", 1, "import", "there is nothing to import: every function and distribution is built in", "remove this line"},
	{"X \\sim \\text{Gamma}(2, 3)", 3, "\\", "montecalc does not read LaTeX", "write it plainly, as in X ~ Gamma(2, 3), E[X^4] or integrate(sin(x)/2, x, 0, pi)"},
	{"x_{1}", 1, "x_{", "montecalc does not read LaTeX", "write X_1 for a name, or X[1] for an element"},
	{"E{X}", 2, "{", "E takes round brackets, not curly ones", "write E(...)"},
	{"\"a\"", 1, "\"a\"", "text in quotes has no meaning here", "write names and numbers without quotes"},
	{"f'(x)", 2, "'", "there is no ' for a derivative or a transpose, or inside a number", "write the derivative out, dot(Z, Z), or 1000"},
	{"a += 1", 3, "+=", "a variable cannot be updated in this way", "write it out, as in a = a + 1"},
	{"P(X < -2 | X > 2 | X > 0)", 18, "|", "a query can have only one |, which means \"given\"", "write or for a union, and join conditions with and"},
	{"P(A|B|C)", 6, "|", "a query can have only one |, which means \"given\"", "write or for a union, and join conditions with and"},
	{"P(X<2|X>1|X>0)", 10, "|", "a query can have only one |, which means \"given\"", "write or for a union, and join conditions with and"},
	{"a | b", 3, "|", "| means \"given\" only directly inside a query, as in E[X | X > 1]", "write or for a union, and abs(x) for an absolute value"},
	{"E[ifelse(A | B, 1, 0)]", 12, "|", "| means \"given\" only directly inside a query, as in E[X | X > 1]", "write or for a union, and abs(x) for an absolute value"},
	{"E[X |]", 5, "|", "a value is missing after |", ""},
	{"E[X", 2, "[", "this [ is never closed", "add the missing ]"},
	{"E[X)", 4, ")", "this ) does not match the [ before it", "close the [ with ] first"},
	{"X)", 2, ")", "this ) closes nothing", "remove it, or add the bracket that opens it"},
	{"x⁽²", 2, "⁽²", "the brackets of this superscript do not match", "write the exponent as ^(...)"},
	{"²", 1, "²", "this superscript has nothing to raise to a power", ""},
	{"()", 1, "()", "these brackets are empty", ""},
	{"1 +", 3, "+", "a value is missing after +", "a statement goes on to the next line only while a bracket is open"},
	{"* 2", 1, "*", "a value is missing before *", ""},
	{"f(1,)", 4, ",", "a value is missing after ,", ""},
	{"f(a=)", 4, "=", "a value is missing after =", ""},
	{"5%", 1, "5%", "% is the remainder of a division, not a percentage", "write 5/100"},
	{"a ? b", 3, "?", "this ? has no : after it", "write condition ? a : b"},
	{"a not b", 3, "not", "an operator is missing before not", "write and not, or !="},
	{"a + b = c", 7, "=", "= can only name a value, as in a = 2, or an argument, as in Gamma(2, rate=3)", "write == to compare; options follow with, as in E[X] with n=1e6"},
	{"a <- b <- 2", 8, "<-", "<- may be an assignment or a comparison here", "assign one name in each statement, or write < - to compare"},
	{"a =", 3, "=", "a value is missing after =", ""},
	{"not = 3", 1, "not", "not is an operator, and cannot be a name", "choose another name, or write != for \"not equal\""},
	{"Z[1] = 3", 1, "Z[1]", "Z[1] cannot be given a value of its own", "define a vector whole, as in y = [1, 2, 3], or compare with == or < -"},
	{"f(2) = 3", 3, "2", "a function's parameters must be plain names", "write f(x, y) = x*y to define a function, or == to compare"},
	{"f(x, x) = 3", 6, "x", "x is given twice", "remove or rename one of them"},
	{"f(x) = x with n=3", 10, "with n=3", "with belongs to a query, not to the definition of a function", "move it to the query, as in E[X] with n=1e6"},
	{"X ~", 3, "~", "a distribution is missing after ~", "write, for example, X ~ Normal(0, 1)"},
	{"~ A", 1, "~", "a name is missing before ~", "write X ~ Normal(0, 1) to declare a variable, or not to negate a condition"},
	{"P(~A)", 3, "~", "~ declares a random variable, and cannot be used here", "write not to negate a condition"},
	{"E[X ~ D]", 5, "~", "~ cannot be used inside an expression", "declare the variable in a statement of its own, or after with: x^2 with x ~ Uniform(0, 1)"},
	{"X + 1 ~ D", 1, "X + 1", "X + 1 cannot be declared: only names can stand before ~", "write X ~, X, Y ~ or, for a vector of ten, Z[10] ~"},
	{"X, X ~ D", 4, "X", "X is given twice", "remove or rename one of them"},
	{"X | X > 0 ~ Normal(0, 1)", 5, "X > 0", "only names can stand between | and ~", "write X | L ~ Poisson(L), or Truncated(Normal(0, 1), 0, inf) to restrict a distribution"},
	{"X ~ D with n=3", 7, "with n=3", "with belongs to a query, not to a declaration", "move it to the query, as in E[X] with n=1e6"},
	{"X ~ D, Y ~ D", 6, ",", "a comma cannot be used here", "split statements with ;, write a vector as [1, 2], and put options after with"},
	{"X1, ..., Xn ~ D", 5, "...", "three dots are not a range", "write 1..10, or declare a vector, as in X[10] ~ Normal(0, 1)"},
	{"E[X] with", 6, "with", "an option is missing after with", "write with n=1e6"},
	{"E[X] with n", 11, "n", "n is not of the form option=value", "write, for example, n=1e6, seed=1"},
	{"E[X] with n=", 12, "=", "a value is missing after =", ""},
	{"E[X] with n=1,", 14, ",", "a statement does not end in punctuation", "remove it"},
	{"E[X] with n=10 seed=1", 16, "seed", "a comma is missing before the option seed", "split options by commas, as in n=1e6, seed=1"},
	{"E[X] with n=1, N=2", 16, "N", "N is given twice", "remove or rename one of them"},
	{"E[X] with n=1 with seed=2", 15, "with", "with cannot be used here", "it comes once, after the whole query: E[X] with n=1e6, seed=1"},
	{"E[X] with time=2sec", 16, "2sec", "2sec is not a length of time", "write 50ms, 2s, 1m or 1h"},
	{"E[X] with plain, n=3", 11, "plain", "plain is not of the form option=value", "write, for example, n=1e6, seed=1"},
	{"E[X] with x ~ D, x ~ D", 18, "x", "x is given twice", "remove or rename one of them"},
	{"E[X with n=3]", 5, "with", "with cannot be used here", "it comes once, after the whole query: E[X] with n=1e6, seed=1"},
	{"E[X] n=3", 6, "n=", "options follow the word with", "write E[X] with n=1e6, or split two statements with ;"},
	{"set seed 3", 5, "seed 3", "seed 3 is not of the form option=value", "write, for example, n=1e6, seed=1"},
	{"set.seed(64)", 1, "set.seed", "the seed is an option here, not a call", "write set seed = 64"},
	{"set X ~ D", 7, "~", "set is for options, not for random variables", "declare it without set, as in X ~ Normal(0, 1)"},
	{"vars X", 6, "X", "vars takes nothing after it", "type vars alone"},
	{"clear 3", 7, "3", "clear takes only names", "write clear X Y, or clear alone to forget everything"},
	{"?Gamma", 1, "?", "a condition is missing before ?", "for help, type help and a topic"},
	{"e⁻ˣ²", 4, "²", "an operator is missing before ²", "write * to multiply, or ^ for a power"},
	{"5% - 1", 1, "5%", "% is the remainder of a division, not a percentage", "write 5/100"},
	{"log^-1(x)", 1, "log^-1", "log^-1 may mean the inverse function or the reciprocal", "write exp(x) or 1/log(x)"},
	{"1…3", 2, "…", "the character … has no meaning here", ""},
	{"{1, 2}", 1, "{", "curly brackets can only enclose an exponent, as in e^{-x}", "use round brackets to group, and square ones for a vector"},
	{"Z[1 +] ~ D", 5, "+", "a value is missing after +", ""},
	{"set n = (1", 9, "(", "this ( is never closed", "add the missing )"},
	{"E[X] with proposal=D", 11, "proposal=D", "a proposal names the variable that it draws", "write proposal X ~ Normal(3, 1)"},
	{"check E[X] < 1", 7, "E[X] < 1", "check needs one query and the value claimed for it", "write, for example, check E[X^4] == 1.481481"},
	{"for d in 1..3 { a; b", 15, "{", "this { is never closed", "add the missing }"},
	{"for d in 1..3 { }", 1, "for d in 1..3 { }", "a loop needs one or more statements in braces that open on this line", "write, for example, for d in 1..5 { 2^d }"},
	{"load model.mc", 6, "model.mc", "load needs a file name in quotes", `write, for example, load "model.mc"`},
	{"plot E[X]", 6, "E[X]", "plot needs the kind of plot first, and a space after it", "write, for example, plot hist X or plot trace E[X]; help plot lists them"},
	{"diagnose E[X", 11, "[", "this [ is never closed", "add the missing ]"},
	{"for(i in 1:2){i}", 11, ":", "a colon is not a range: R's includes its end, and Python's does not", "write 1..3 for 1, 2, 3, and Z[1..3] for the first three elements"},
	{"for i in 1 to 3 { i }", 12, "to", "there is no keyword to here", "write 1..5 for a range; limits are arguments, as in integrate(x^2, x, 0, 1)"},
	{"for i in 0..1 step 0.5 { i }", 15, "step", "there is no keyword step", "write for d in 1..9 by 2 { 2^d }"},
	{"for i in {1, 2} { i }", 10, "{", "a loop's values go in square brackets", "write for d in [1, 2, 5] { 2^d }"},
	{"load ~/a.mc", 6, "~/a.mc", "load needs a file name in quotes", "write, for example, load \"model.mc\""},
	{"load /a.mc", 6, "/a.mc", "load needs a file name in quotes", "write, for example, load \"model.mc\""},
	{"plot hist X \"a.png\"", 13, "\"a.png\"", "a file's name follows the word to", "write, for example, plot hist X to \"figure.png\""},
	{"plot hist X to \"a.png", 16, "\"", "this quote is never closed", "add the missing \""},
	{"E[X] with proposal ~ Normal(1, 1)", 11, "proposal ~ Normal(1, 1)", "a proposal names the variable that it draws", "write proposal X ~ Normal(3, 1)"},
	{"E[X] with proposal X = Normal(1, 1)", 11, "proposal X = Normal(1, 1)", "a proposal names the variable that it draws", "write proposal X ~ Normal(3, 1)"},
	{"E[w] where w ~ Normal(1, 1)", 6, "where", "the laws for one query follow the word with", "write E[x^2] with x ~ Uniform(0, 1), or E[X] with proposal X ~ Normal(3, 1)"},
	{"library(MASS)", 1, "library", "there is nothing to import: every function and distribution is built in", "remove this line"},

	// What is left of a page or a sentence.
	{"1 − e−x", 5, "e−x", "this may be a difference, or a power that lost its superscript when it was copied", "write e^(-x) or e - x"},
	{"e −(x + 1)", 1, "e −(", "this may be a difference, or a power that lost its superscript when it was copied", "write e^(-...) or e - ..."},
	{"2×10−3", 3, "10−3", "this may be a difference, or a power that lost its superscript when it was copied", "write 10^(-3) or 10 - 3"},
	{"E[X] with tol=10−3", 15, "10−3", "this may be a difference, or a power that lost its superscript when it was copied", "write 10^(-3) or 10 - 3"},
	{"√1 − x²", 1, "√1 −", "it is not clear where this root ends", "put brackets round all that is under it, as in √(1 - x)"},
	{"+ 2", 1, "+", "this line seems to go on from the one before", "a statement goes on to the next line only while a bracket is open; put brackets round the whole sum"},
	{"  - x", 3, "-", "this line seems to go on from the one before", "a statement goes on to the next line only while a bracket is open; put brackets round the whole sum"},
	{"2. E[X]", 1, "2.", "this looks like the number of an exercise", "remove it, or write * to multiply"},
	{"(b) P(X > 1)", 1, "(b)", "this looks like the number of an exercise", "remove it, or write * to multiply"},
	{"[1] 0.5", 1, "[1]", "this looks like output from R", "remove it, and write several values as [1.5, -2]"},
	{"y = [1.64 -1.70 -1.72]", 6, "1.64 -1.70", "a comma is missing, or this is a difference", "put commas between the values, as in [1.5, -2]; for a difference, put a space after the -"},
	{"0·05", 1, "0·05", "this dot may be a decimal point or a product", "write 0.05 or 0*05"},
	{"1.5 e-3", 1, "1.5 e-3", "this may be one number with a space before its exponent, or a product with e", "write 1.5e-3 or 1.5*e - 3"},
	{"[900, 1,250.5]", 7, "1,250.5", "a comma splits values, but 1,250.5 looks like one number", "write 1250.5; if they are separate values, put a space after every comma"},
	{"[1,5, 2,25]", 2, "1,5", "a comma splits values, but 1,5 looks like one number", "write 1.5; if they are separate values, put a space after every comma"},
	{"Let X ~ U(0, 1)", 1, "Let", "no word is needed here", "remove it: a = 2 and X ~ Normal(0, 1) define, and E[X] by itself prints"},
	{"if (a > 1) 2 else 3", 1, "if", "there is no if ... else", "write ifelse(condition, a, b) or condition ? a : b"},
	{"chek E[X] == 1", 1, "chek", "there is no command called chek", "did you mean check?"},
	{"P(X > 1) = ?", 10, "= ?", "a statement does not end in punctuation", "remove it"},
	{"E[X; X > 1]", 4, ";", "; cannot be used inside brackets", "split values with commas; for the mean over an event, write E[X*(X > 1)]"},
	{"E[X] = 0", 1, "E[X]", "E[X] is a query, so it cannot be given a value", "to test a value, write check E[X] == 0"},
	{"E[1{X > 1}]", 4, "{", "an indicator is not written with curly brackets", "write I(X > 1)"},
	{"E[(X - 1)^+]", 11, "+", "a value is missing after +", "for the positive part, write max(x, 0)"},
	{"P(X > 1 and < 2)", 13, "<", "a value is missing before <", "each comparison needs both its sides: X > 1 and X < 2, or 1 < X < 2"},
	{"integrate(x^2 dx, 0, 1)", 15, "dx", "an operator is missing before dx", "an integral needs no dx, as in integrate(x^2, x, 0, 1); for a product, write *"},
	{"a = 1 \\", 7, "\\", "a backslash does not join lines", "a statement goes on to the next line only while a bracket is open"},
	{"a\x00 \x00", 2, "\x00", "this is not valid text", "save the file as UTF-8"},
}

func mustRefuse(t *testing.T, typed string) *Error {
	t.Helper()
	statements, err := parseText(typed)
	fault, ok := errors.AsType[*Error](err)
	if !ok {
		t.Fatalf("%.80q was read as %.80s", typed, listStatements(statements))
	}
	return fault
}

func TestRefused(t *testing.T) {
	for _, test := range refused {
		fault := mustRefuse(t, test.typed)
		_, column := fault.Position()
		if column != test.column || fault.Span.Text() != test.underlined || fault.Message != test.message || fault.Hint != test.hint {
			t.Errorf("%q\n got %d %q: %s (%s)\nwant %d %q: %s (%s)", test.typed,
				column, fault.Span.Text(), fault.Message, fault.Hint, test.column, test.underlined, test.message, test.hint)
		}
	}
}

func TestPositionCountsLinesAndCharacters(t *testing.T) {
	_, err := Parse(&Source{Line: 7, Text: "f(α,\n 𝑋 + $)"})
	if line, column := err.(*Error).Position(); line != 8 || column != 6 {
		t.Errorf("got %d:%d, want 8:6", line, column)
	}
}

func TestExcerpt(t *testing.T) {
	long := strings.Repeat("x+", 1000)
	for _, test := range []struct{ typed, line, underline string }{
		{"a + 1/2x + b", "a + 1/2x + b", "    ^^^^"},
		{"f(1,\n\t1/2\tx,\n3)", "    1/2    x,", "    ^^^^^^^^"},
		{"(1/2\nx)", "(1/2", " ^^^"},
		{"変数 + e\u0301 + 😀", "変数 + e\u0301 + 😀", "           ^^"},
		{"a\u200b + \x1b[2J \u202e", `a\u200b + \x1b[2J \u202e`, "          ^^^^"},
		{long + "$" + long, "..." + long[:60] + "$" + long[:60] + "...", strings.Repeat(" ", 63) + "^"},
	} {
		if line, underline := mustRefuse(t, test.typed).Excerpt(); line != test.line || underline != test.underline {
			t.Errorf("got\n%s\n%s\nwant\n%s\n%s", line, underline, test.line, test.underline)
		}
	}
}

func TestNearest(t *testing.T) {
	candidates := []string{"X", "Y", "gamma", "Gamma", "Normal", "sqrt", "sort", "Exponential", "Exp", "exp"}
	for name, want := range map[string]string{
		"x": "X", "Z": "", "XY": "", "gamma": "Gamma", "normal": "Normal", "Nromal": "Normal",
		"sqr": "sqrt", "Exponentail": "Exponential", "EXP": "Exp", "Poisson": "", strings.Repeat("a", 1<<20): "",
	} {
		if got := Nearest(name, candidates); got != want {
			t.Errorf("Nearest(%.20q) = %q, want %q", name, got, want)
		}
	}
}

func TestNestingLimit(t *testing.T) {
	for _, level := range [][2]string{
		{"(", ")"}, {"f(", ")"}, {"[", "]"}, {"Z[", "]"}, {"|1+", "|"}, {"exp(-", ")"}, {"1+2*(", ")"},
		{"-", ""}, {"not ", ""}, {"√", ""}, {"x^", ""}, {"x^(", ")"}, {"a?b:", ""}, {"", "[1]"},
	} {
		nested := func(depth int) string { return strings.Repeat(level[0], depth) + "x" + strings.Repeat(level[1], depth) }
		if _, err := parseText(nested(maxNesting)); err != nil {
			t.Errorf("%d levels of %q: %v", maxNesting, level, err)
		}
		for _, depth := range []int{maxNesting + 2, 100_000} {
			if fault := mustRefuse(t, nested(depth)); !strings.Contains(fault.Message, "nested more than 500") {
				t.Errorf("%d levels of %q: %v", depth, level, fault)
			}
		}
	}
}

func TestSizeLimit(t *testing.T) {
	if fault := mustRefuse(t, strings.Repeat("1+", maxStatementBytes/2)+"1"); !strings.Contains(fault.Message, "1 MB") {
		t.Error(fault)
	}
}

// At this length anything quadratic takes minutes, so the deadline can be
// generous enough for a busy machine and the race detector.
func TestLongInputCostsItsLength(t *testing.T) {
	const repeats = 100_000
	for _, parts := range [][3]string{
		{"", "x²+", "1"}, {"y = [", "1.5, ", "2]"}, {"", "x<", "y"}, {"2*", "3%%", "4"}, {"", "(a)", ""},
		{"P(", "A, ", "B)"}, {"", "2|x|+", "1"}, {"", "a=1;", ""}, {"", "é", ""}, {"f(", "1,\n", "1)"},
	} {
		start := time.Now()
		_, err := parseText(parts[0] + strings.Repeat(parts[1], repeats) + parts[2])
		if elapsed := time.Since(start); err != nil || elapsed > 20*time.Second {
			t.Errorf("%q: %v after %v", parts, err, elapsed)
		}
	}
}

func TestNestedComparisonsAreNotCopied(t *testing.T) {
	const depth = 100
	root, err := ParseExpr(strings.Repeat("0 < (", depth) + "x" + strings.Repeat(") < 1", depth))
	if err != nil {
		t.Fatal(err)
	}
	nodes := 0
	walk(root, func(*Node) { nodes++ })
	if want := 3*depth + 1; nodes != want {
		t.Errorf("%d nodes, want %d", nodes, want)
	}
}
