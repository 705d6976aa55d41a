// Package figure carries out plot statements: it runs what a figure needs, and
// returns a picture for package plot to draw.
package figure

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/repl/plot"
	"montecalc/repl/query"
	"montecalc/sampler"
	"montecalc/sampler/diagnose"
)

type plotKind struct {
	name, arguments, example, help string
	least, most                    int // arguments
	// options are its own, besides those of every plot.
	options string
	// refuses lists the options of a query that it cannot honour.
	refuses string
	draw    func(*figure, context.Context) (*plot.Picture, error)
}

const (
	openEnded = "tol rtol time"
	notDraws  = openEnded + " reps method strata control means level"
)

var plotKinds = []plotKind{
	{"trace", "QUERY", "E[X^4] with reps=10", "the running estimate, a line for each of reps; scaled=true shows the error times root n",
		1, 1, "scaled reference", openEnded, (*figure).plotTrace},
	{"clt", "QUERY", "E[X^4]", "the results of reps=1000 runs of n=1e4, against the normal curve",
		1, 1, "bins reference", openEnded, (*figure).plotCLT},
	{"error", "QUERY", "E[X^4] with method=[plain, sobol]", "the error against n, log-log, for one method or method=[plain, grid, sobol]",
		1, 1, "method reference", openEnded, (*figure).plotError},
	{"hist", "EXPR", "X^2", "the histogram, with the density where it is known", 1, 1, "bins given", notDraws, (*figure).plotHist},
	{"tail", "EXPR", "1/X", "the chance of a value that large, log-log, with the tail index", 1, 1, "given", notDraws, (*figure).plotTail},
	{"scatter", "X, Y, CONDITION", "X, Y, X^2 + Y^2 < 1", "n=1000 draws, marked by the condition, which is optional",
		2, 3, "given", notDraws, (*figure).plotScatter},
	{"curve", "EXPR, x, lo, hi", "sin(x)/x, x, 0, 20", "a function, or several as in [f(x), g(x)]", 4, 4, "", notDraws + " seed rng", (*figure).plotCurve},
	{"table", "", "", "the results of the last for loop, with their intervals", 0, 0, "", notDraws + " seed rng n", (*figure).plotTable},
}

// Kinds lists the plots, for help and completion.
func Kinds() []lang.Entry {
	var list []lang.Entry
	for _, k := range plotKinds {
		list = append(list, lang.Entry{Name: k.name, Usage: strings.TrimSpace("plot " + k.name + " " + k.arguments), Help: k.help})
	}
	return list
}

func kindOfPlot(st *syntax.Statement) (plotKind, error) {
	var names []string
	for _, k := range plotKinds {
		if names = append(names, k.name); k.name != st.Name.Text {
			continue
		}
		if len(st.Args) < k.least || len(st.Args) > k.most {
			if k.most == 0 {
				return k, syntax.Errorf(st.Args[0].Span, "plot %s takes no arguments", k.name)
			}
			return k, syntax.Errorf(st.Span, "plot %s takes %s", k.name, k.arguments).WithHint("write, for example, plot %s %s", k.name, k.example)
		}
		return k, nil
	}
	err := syntax.Errorf(st.Name.Span, "there is no plot called %s", st.Name.Span.Brief())
	alsoCalled := map[string]string{"histogram": "hist", "density": "hist", "function": "curve", "convergence": "trace"}
	if nearest := cmp.Or(alsoCalled[st.Name.Text], syntax.Nearest(st.Name.Text, names)); nearest != "" {
		return plotKind{}, err.WithHint("did you mean %s?", nearest)
	}
	return plotKind{}, err.WithHint("the plots are %s", strings.Join(names, ", "))
}

// Draw makes the picture that a plot statement asks for. The table is that of the last loop, or nil.
// If ctx ends, the picture is of the draws so far.
func Draw(ctx context.Context, runner *query.Runner, st *syntax.Statement, table *Table) (*plot.Picture, error) {
	kind, err := kindOfPlot(st)
	if err != nil {
		return nil, err
	}
	f := &figure{Statement: *st, runner: runner, table: table, reference: math.NaN()}
	if err := f.readOptions(kind); err != nil {
		return nil, err
	}
	p, err := kind.draw(f, ctx)
	if err != nil {
		return nil, err
	}
	f.applyOptions(p)
	if ctx.Err() != nil {
		p.Caption = append(p.Caption, "The run was interrupted.")
	}
	return p, nil
}

// refuseLaws is for the plots that draw nothing at random.
func (f *figure) refuseLaws() error {
	if bindings := slices.Concat(f.Bindings, f.Proposals); len(bindings) > 0 {
		return syntax.Errorf(bindings[0].Law.Span, "plot %s draws nothing at random, so it takes no law", f.Name.Text)
	}
	return nil
}

// compile compiles an expression with the figure's other options. Its n is 0 unless the user chose one.
func (f *figure) compile(expr *syntax.Node) (query.Request, error) {
	st := f.Statement
	st.Verb, st.Expr = syntax.Evaluate, expr
	r, err := f.runner.Compile(&st)
	r.Tol, r.RTol, r.Time = 0, 0, 0 // they may have been set as defaults
	return r, err
}

// compileQuery compiles the one query that a figure is about.
func (f *figure) compileQuery() (query.Request, error) {
	r, err := f.compile(f.Args[0])
	switch {
	case err != nil:
	case r.Plan.Count != 1:
		err = syntax.Errorf(r.Span, "plot %s shows one value, but this has %d", f.Name.Text, r.Plan.Count)
	case len(r.Plan.Statistics) == 0:
		err = r.NothingRandom()
	}
	return r, err
}

// truth returns the value that the estimates should approach, and its name in the legend. It is NaN if none is known.
func (f *figure) truth(r sampler.Result) (value float64, name string) {
	switch {
	case !math.IsNaN(f.reference):
		return f.reference, "reference " + withinError(f.reference, r.RawError)
	case r.Reference == nil:
		return math.NaN(), ""
	}
	value, name = r.Reference.Value, "reference "
	if math.Abs(value) <= r.Reference.Error {
		value = 0
	}
	if r.Reference.Improper {
		name = "improper integral "
	}
	return value, name + withinError(value, r.RawError)
}

// withinError writes a value to 7 digits, or as many more as tell it from a run with this standard error.
func withinError(value, se float64) string {
	digits := 7.0
	if needed := math.Ceil(math.Log10(math.Abs(value) / se)); needed > digits {
		digits = min(needed, 15)
	}
	return syntax.Significant(value, int(digits))
}

// verdictCaption returns the last lines of a caption: the verdict, and the run's own line.
func verdictCaption(about string, r sampler.Result, run string) []string {
	verdict := strings.TrimSuffix(about+r.VerdictName()+": "+cmp.Or(r.Caveat, r.Reason), ": ")
	if r.Verdict == diagnose.OK && r.Caveat == "" { // its reason is a few words
		return []string{verdict + " · " + run}
	}
	return []string{verdict, run}
}

// runCaption says how to repeat a plot.
func runCaption(method string, n int64, reps int, seed uint64) string {
	text := "n = " + count(n)
	if reps > 1 {
		text = count(int64(reps)) + " runs of " + text
	}
	return strings.TrimPrefix(fmt.Sprintf("%s, %s, seed %d", method, text, seed), ", ")
}

func count(n int64) string { return sampler.Count(float64(n)) }

// typed is an expression as the user wrote it, cut short if it is very long.
func typed(span syntax.Span) string { return shortened(span.Text()) }

func shortened(whole string) string {
	const most = 120 // characters: two lines of a title
	text := []rune(whole)
	if len(text) > most {
		text = append(text[:most], '…')
	}
	return string(text)
}

// subject is the text of an expression, with the laws that the statement gives its variables.
func (f *figure) subject(text string) string {
	joint := " with "
	for i, b := range slices.Concat(f.Bindings, f.Proposals) {
		if i >= len(f.Bindings) {
			joint += "proposal "
		}
		text += joint + shortened(b.Text())
		joint = ", "
	}
	return text
}
