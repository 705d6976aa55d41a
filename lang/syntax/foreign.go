package syntax

import (
	"math"
	"slices"
	"strings"
)

// An advice is the wording of an error whose cause is one token.
type advice struct{ message, hint string }

func (a advice) at(span Span) *Error { return &Error{span, a.message, a.hint} }

var (
	latex       = advice{"montecalc does not read LaTeX", "write it plainly, as in X ~ Gamma(2, 3), E[X^4] or integrate(sin(x)/2, x, 0, pi)"}
	update      = advice{"a variable cannot be updated in this way", "write it out, as in a = a + 1"}
	conditional = advice{"there is no if ... else", "write ifelse(condition, a, b) or condition ? a : b"}
	membership  = advice{"there is no test of membership", "write a <= X <= b, or X == 1 or X == 2"}
	assignment  = advice{"this is not how a value is named", "write name = value"}
	unequal     = advice{"this is not how to write \"not equal\"", "write !="}
	doubleBars  = advice{"double bars may mean a norm or an absolute value", "write norm(x) or abs(x)"}
	summation   = advice{"there is no sign for a sum or a product", "write sum(Z) or prod(Z) for a vector Z"}
	dots        = advice{"three dots are not a range", "write 1..10, or declare a vector, as in X[10] ~ Normal(0, 1)"}
	imports     = advice{"there is nothing to import: every function and distribution is built in", "remove this line"}
	integral    = advice{"an integral is written as a call", "write integrate(x^2, x, 0, 1)"}
	pyFunction  = advice{"Python's lambda and def are not how a function is defined here", "write f(x) = x^2"}
)

// foreignSymbols are the signs of other languages that deserve a hint.
var foreignSymbols = map[string]advice{
	`\`: latex, "$": latex,
	"+=": update, "-=": update, "*=": update, "/=": update,
	":=": assignment, "->": assignment, "<<-": assignment, "←": assignment,
	"<>": unequal, "~=": unequal,
	"%in%": membership, "∈": membership,
	"∑": summation, "∏": summation,
	"‖": doubleBars, "...": dots,
	"//":     {"// is neither an operator nor a comment", "write floor(7/2) to divide and round down, or # to start a comment"},
	"/*":     {"/* is neither an operator nor a comment", "# starts a comment"},
	"%/%":    {"there is no operator %/%", "write floor(7/2) to divide and round down"},
	"%*%":    {"there is no operator %*%", "write dot(a, b)"},
	"@":      {"there is no operator @", "write dot(a, b)"},
	"=<":     {"there is no operator =<", "write <="},
	"=>":     {"there is no operator =>", "write >="},
	"===":    {"there is no operator ===", "write =="},
	"∫":      {"there is no integral sign", "write integrate(x^2, x, 0, 1)"},
	"⌊":      {"there is no sign for rounding", "write floor(x)"},
	"⌈":      {"there is no sign for rounding", "write ceil(x)"},
	"∛":      {"there is no sign for a cube root", "write x^(1/3)"},
	"°":      {"angles are in radians", "write 30*pi/180"},
	"≈":      {"there is no operator ≈", "write check E[X] == 1.48, which allows for the digits that are not typed"},
	"'":      {"there is no ' for a derivative or a transpose, or inside a number", "write the derivative out, dot(Z, Z), or 1000"},
	"±":      {"± stands for two values", "write one expression with + and another with -"},
	"—":      {"a long dash is not a minus sign", "write -"},
	"\ufffd": {"this is not valid text", "save the file as UTF-8"},
}

// foreignCalls are the calls in R that are statements here.
var foreignCalls = map[string]advice{
	"function": {"R's function(x) is not how a function is defined here", "write f(x) = x^2"},
	"set.seed": {"the seed is an option here, not a call", "write set seed = 64"},
	"source":   {"a script is not run with source", `write load "model.mc"`},
	"library":  imports,
}

// foreignWords are the words that other languages put between two operands.
// Anywhere else they are ordinary names.
var foreignWords = map[string]advice{
	"if": conditional, "else": conditional, "in": membership,
	"between": {"there is no keyword between", "write a < X < b"},
	"is":      {"there is no keyword is", "write X ~ Normal(0, 1) to declare, = to define, or == to compare"},
	"to":      {"there is no keyword to here", "write 1..5 for a range; limits are arguments, as in integrate(x^2, x, 0, 1)"},
	"from":    {"there is no keyword from", "limits are arguments, as in integrate(x^2, x, 0, 1) or plot curve x^2, x, 0, 1"},
	"step":    {"there is no keyword step", "write for d in 1..9 by 2 { 2^d }"},
	"vs":      {"there is no keyword vs", "write plot scatter X, Y"},
	"mod":     {"there is no operator mod", "write a % b"},
	"given":   {"\"given\" is written as a bar", "write E[X | X > 1]"},
	"where":   {"there is no keyword where", "write with, as in x^2 with x ~ Uniform(0, 1)"},
	"for":     {"there are no comprehensions", "vectors work element by element, as in sum((1..10)^2)"},
	"with":    {"with cannot be used here", "it comes once, after the whole query: E[X] with n=1e6, seed=1"},
	"AND":     {"there is no operator AND", "write and"},
	"OR":      {"there is no operator OR", "write or"},
}

// commonNames are the foreign words that count as such only before an operand, since 2 step may be a product.
var commonNames = []string{"step", "from", "to", "vs"}

// powerFunctions are those whose powers are written before the bracket, as in sin^2(x).
var powerFunctions = strings.Fields("sin cos tan sec csc cot sinh cosh tanh log ln")

// elementwise are functions that mean the same here as in NumPy and Python's math.
var elementwise = slices.Concat(powerFunctions, strings.Fields(`
	asin acos atan atan2 asinh acosh atanh arcsin arccos arctan arctan2 arcsinh arccosh arctanh
	exp expm1 log1p log2 log10 sqrt pow abs sign floor ceil round trunc gamma lgamma factorial erf erfc`))

// pythonRenames are the constants, and the functions that go by another name here.
var pythonRenames = map[string]string{
	"pi": "pi", "inf": "inf", "Inf": "inf",
	"power": "pow", "fabs": "abs", "absolute": "abs", "maximum": "pmax", "minimum": "pmin", "comb": "choose",
}

// pythonTraps are NumPy's functions whose namesakes here do something else.
var pythonTraps = map[string]advice{
	"var":      {"np.var divides by the length, and var by length - 1", "write var(x), or mean((x - mean(x))^2) for NumPy's value"},
	"std":      {"np.std divides by the length, and sd by length - 1", "write sd(x), or sqrt(mean((x - mean(x))^2)) for NumPy's value"},
	"max":      {"np.max takes an axis as its second argument, and max a value", "write max(x) for the largest element, or max(x, y) for the larger of two"},
	"min":      {"np.min takes an axis as its second argument, and min a value", "write min(x) for the smallest element, or min(x, y) for the smaller of two"},
	"array":    {"a vector needs no np.array", "write [1, 2, 4]"},
	"arange":   {"np.arange leaves out its end, and a range includes it", "write 0..9 for np.arange(10)"},
	"linspace": {"there is no np.linspace", "write (0..10)/10 for eleven points from 0 to 1"},
	"where":    {"there is no np.where", "write ifelse(condition, a, b)"},
}

// pythonMember returns what follows np. or math. in a name.
func pythonMember(text string) (string, bool) {
	module, member, dotted := strings.Cut(text, ".")
	return member, dotted && (module == "np" || module == "numpy" || module == "math")
}

// pythonName returns our name for a constant or an elementwise function of np or math.
func pythonName(member string) (string, bool) {
	if renamed, ok := pythonRenames[member]; ok {
		return renamed, true
	}
	return member, slices.Contains(elementwise, member)
}

// foreignToken returns the error for token i if it can be no part of a statement.
func foreignToken(p phrase, i int) error {
	t, next := &p[i], p.at(i+1)
	switch t.kind {
	case quoted:
		return Errorf(t.span, "text in quotes has no meaning here").WithHint("write names and numbers without quotes")
	case stray:
		if t.text == `\` && i == len(p)-1 {
			return Errorf(t.span, "a backslash does not join lines").WithHint("%s", goesOn)
		}
		if t.text == `"` {
			return Errorf(t.span, "this quote is never closed").WithHint(`add the missing "`)
		}
		if t.span.Text() == "\x00" {
			return foreignSymbols["\ufffd"].at(t.span)
		}
		if known, ok := foreignSymbols[t.text]; ok {
			return known.at(t.span)
		}
		return Errorf(t.span, "the character %s has no meaning here", Printable(t.span.Text()))
	case number:
		return badNumber(p, i)
	case name:
		if member, ok := pythonMember(t.text); ok && next.is("(") {
			return pythonCall(t.span, member)
		}
		if known, ok := foreignCalls[t.text]; ok && next.is("(") {
			return known.at(t.span)
		}
		isLambda := t.text == "lambda" && !next.isWord("with") && p.at(i+2).is(":", ",")
		if next.kind == name && (isLambda || t.text == "def" && p.at(i+2).is("(")) {
			return pyFunction.at(t.span)
		}
		if i == 0 && next.kind == name && (t.text == "import" || t.text == "from") {
			return imports.at(t.span)
		}
	}
	return nil
}

func pythonCall(span Span, member string) *Error {
	if trap, ok := pythonTraps[member]; ok {
		return trap.at(span)
	}
	if member == "random.seed" || member == "random.default_rng" {
		return foreignCalls["set.seed"].at(span)
	}
	if strings.HasPrefix(member, "random.") {
		return Errorf(span, "a random variable is declared, not drawn with %s", span.Brief()).WithHint("write X ~ Normal(0, 1)")
	}
	return Errorf(span, "%s is Python's, and only its constants and elementwise functions are read", span.Brief()).
		WithHint("use montecalc's own function, with no prefix, as in sum(x) or mean(x)")
}

// badNumber refuses a literal that a float64 cannot hold, or that runs into
// letters which make it look like another kind of number.
func badNumber(p phrase, i int) error {
	t, next := &p[i], p.at(i+1)
	digits, _, _ := strings.Cut(strings.ToLower(t.text), "e")
	switch {
	case math.IsInf(t.value, 0):
		return Errorf(t.span, "%s is too large: numbers go up to about 1.8e308", t.span.Brief()).WithHint("write inf for infinity")
	case t.value == 0 && strings.ContainsAny(digits, "123456789"):
		return Errorf(t.span, "%s is too small: numbers go down to about 5e-324", t.span.Brief()).WithHint("write 0, or work with logarithms")
	case next.is("%") && !next.spaced && p.at(i+2).is("+", "-") && p[i+2].spaced: // 5% - x is not 5 % -x
		return percentage(p[i : i+2])
	case next.kind != name || next.spaced:
		return nil
	}
	both := t.span.through(next.span)
	switch {
	case strings.EqualFold(next.text, "e") && !p.at(i+2).is("^", raise, "(", "["):
		return Errorf(both, "%s may be a product or a number whose exponent is missing", both.Brief()).
			WithHint("write %s*%s or, for example, %[1]se6", t.span.Brief(), next.text)
	case t.text == "0" && len(next.text) > 1 && strings.ContainsAny(next.text[:1], "xXbo"):
		return Errorf(both, "%s is not a decimal number", both.Brief()).WithHint("write it in base ten")
	}
	return nil
}
