package session

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/repl/plot"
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
	draw    func(*Session, context.Context, *figure) (*plot.Picture, error)
}

const (
	openEnded = "tol rtol time"
	notDraws  = openEnded + " reps method strata control means level"
)

var plotKinds = []plotKind{
	{"trace", "QUERY", "E[X^4] with reps=10", "the running estimate, a line for each of reps; scaled=true shows the error times root n",
		1, 1, "scaled reference", openEnded, (*Session).plotTrace},
	{"clt", "QUERY", "E[X^4]", "the results of reps=1000 runs of n=1e4, against the normal curve",
		1, 1, "bins reference", openEnded, (*Session).plotCLT},
	{"error", "QUERY", "E[X^4] with method=[plain, sobol]", "the error against n, log-log, for one method or method=[plain, grid, sobol]",
		1, 1, "method reference", openEnded, (*Session).plotError},
	{"hist", "EXPR", "X^2", "the histogram, with the density where it is known", 1, 1, "bins given", notDraws, (*Session).plotHist},
	{"tail", "EXPR", "1/X", "the chance of a value that large, log-log, with the tail index", 1, 1, "given", notDraws, (*Session).plotTail},
	{"scatter", "X, Y, CONDITION", "X, Y, X^2 + Y^2 < 1", "n=1000 draws, marked by the condition, which is optional",
		2, 3, "given", notDraws, (*Session).plotScatter},
	{"curve", "EXPR, x, lo, hi", "sin(x)/x, x, 0, 20", "a function, or several as in [f(x), g(x)]", 4, 4, "", notDraws + " seed rng", (*Session).plotCurve},
	{"table", "", "", "the results of the last for loop, with their intervals", 0, 0, "", notDraws + " seed rng n", (*Session).plotTable},
}

// PlotKinds lists the plots, for help and completion.
func PlotKinds() []lang.Entry {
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

func (s *Session) plot(ctx context.Context, st *syntax.Statement) (out Outcome, err error) {
	kind, err := kindOfPlot(st)
	if err != nil {
		return out, err
	}
	f, err := s.figure(st, kind)
	if err != nil {
		return out, err
	}
	if f.format, err = s.plotFormat(st.Words); err != nil {
		return out, err
	}
	defer func(queries uint64, defaults settings) {
		if err != nil { // the streams have moved on
			s.queries, s.defaults = queries, defaults
		}
	}(s.queries, s.defaults)
	p, err := kind.draw(s, ctx, f)
	if err != nil {
		return out, err
	}
	f.dress(p)
	if ctx.Err() != nil {
		p.Caption = append(p.Caption, "The run was interrupted.")
	}
	if f.format == "" {
		return Outcome{Picture: p}, nil
	}
	if ctx.Err() != nil { // part of a picture must not replace a whole one
		return out, ctx.Err()
	}
	path := pathOf(st)
	refuseUnlessPlot := func(old *bufio.Reader) error {
		if !plot.IsPlot(old, f.format) {
			return refusal("it holds something that plot did not write")
		}
		return nil
	}
	if err := replaceFile(path, refuseUnlessPlot, func(w io.Writer) error { return p.Write(w, f.format) }); err != nil {
		return out, fileError(st, "write", path, err)
	}
	return Outcome{Text: "wrote " + syntax.Printable(path)}, nil
}

// plotFormat returns the ending of the file to write, or "" for the terminal.
func (s *Session) plotFormat(path []syntax.Word) (string, error) {
	if len(path) == 0 {
		return "", nil
	}
	if !s.config.Files {
		return "", syntax.Errorf(path[0].Span, "files are turned off here").WithHint("leave out the file, and the plot is drawn in characters")
	}
	format := strings.ToLower(filepath.Ext(path[0].Text))
	if !slices.Contains(plot.Formats, format) {
		return "", syntax.Errorf(path[0].Span, "the name of a plot's file must end in one of %s", strings.Join(plot.Formats, ", "))
	}
	return format, nil
}

// plotRequest compiles an expression with the figure's other options. Its n is 0 unless the user chose one.
func (s *Session) plotRequest(f *figure, expr *syntax.Node) (request, error) {
	st := f.Statement
	st.Verb, st.Expr = syntax.Evaluate, expr
	r, err := s.request(&st)
	r.Tol, r.RTol, r.Time = 0, 0, 0 // they may have been set as defaults
	return r, err
}

// plotQuery compiles the one query that a figure is about.
func (s *Session) plotQuery(f *figure) (request, error) {
	r, err := s.plotRequest(f, f.Args[0])
	switch {
	case err != nil:
	case r.Plan.Count != 1:
		err = syntax.Errorf(r.Span, "plot %s shows one value, but this has %d", f.Name.Text, r.Plan.Count)
	case len(r.Plan.Statistics) == 0:
		err = nothingRandom(r)
	}
	return r, err
}

// truth returns the value that the estimates should approach, and its name in the legend. It is NaN if none is known.
func (f *figure) truth(r sampler.Result) (value float64, name string) {
	switch {
	case !math.IsNaN(f.reference):
		return f.reference, "reference " + rounded(f.reference, 7)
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
	return value, name + rounded(value, 7)
}

// verdictCaption returns the last lines of a caption: the verdict, and the run's own line.
func verdictCaption(about string, r sampler.Result, run string) []string {
	verdict := strings.TrimSuffix(about+r.Verdict.String()+": "+r.Reason, ": ")
	if r.Verdict == diagnose.OK { // its reason is a few words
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

func rounded(x float64, digits int) string {
	return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(x+0, 'g', digits, 64)), "+")
}

// typed is an expression as the user wrote it, cut short if it is very long.
func typed(span syntax.Span) string {
	const most = 120
	text := []rune(span.Text())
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
		text += joint + typed(syntax.Span{Source: b.Law.Span.Source, Start: b.Targets[0].Name.Span.Start, End: b.Law.Span.End})
		joint = ", "
	}
	return text
}

// spread returns points from lo to hi, evenly or in even ratios.
func spread(lo, hi float64, points int, log bool) []float64 {
	xs := make([]float64, points)
	for i := range xs {
		t := float64(i) / float64(points-1)
		switch {
		case log:
			xs[i] = math.Exp((1-t)*math.Log(lo) + t*math.Log(hi))
		case scalar.Finite((hi - lo) * float64(points)):
			xs[i] = lo + (hi-lo)*float64(i)/float64(points-1)
		default:
			xs[i] = (1-t)*lo + t*hi
		}
	}
	xs[0], xs[points-1] = lo, hi
	return xs
}

// curveOf tabulates a function.
func curveOf(s plot.Series, xs []float64, f func(float64) float64) plot.Series {
	for _, x := range xs {
		s.Add(x, f(x))
	}
	return s
}

// withoutOutliers returns a range for an axis if some values lie so far out that they should be cut off.
func withoutOutliers(values []float64, log bool, keep ...float64) plot.Range {
	bulk := plot.Bulk(values)
	if log || !slices.ContainsFunc(values, func(v float64) bool { return scalar.Finite(v) && (v < bulk.Lo || v > bulk.Hi) }) {
		return plot.Range{}
	}
	return including(bulk, keep...).Padded()
}

func including(r plot.Range, values ...float64) plot.Range {
	for _, v := range values {
		if scalar.Finite(v) {
			r = plot.Range{Lo: min(r.Lo, v), Hi: max(r.Hi, v)}
		}
	}
	return r
}
