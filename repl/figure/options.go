package figure

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/repl/plot"
	"montecalc/repl/query"
)

// A figure is a plot statement whose own options have been read and taken out.
type figure struct {
	syntax.Statement
	runner *query.Runner
	table  *Table // of the last loop, or nil

	title     string
	x, y      plot.Axis
	log       bool // the user has said which axes are logarithmic
	bins      int
	scaled    bool
	reference float64 // NaN unless the user gave one
	given     *syntax.Node
	methods   []syntax.Option
}

type plotOption struct {
	name, example, help string
	// read returns false for a value that is not like the example.
	read func(f *figure, value *syntax.Node, number func(*syntax.Node) float64) bool
}

const (
	everyPlot = "title xlabel ylabel xlim ylim log"
	// mostBins is about as many bars as a page has columns of pixels.
	mostBins = 1000
	// mostColours is the number of lines that the palette can tell apart.
	mostColours = int(plot.Red)
)

var plotOptions = []plotOption{
	{"title", `"The dartboard"`, "the title", readText(func(f *figure) *string { return &f.title })},
	{"xlabel", "radius", "the label of the x axis", readText(func(f *figure) *string { return &f.x.Label })},
	{"ylabel", "volume", "the label of the y axis", readText(func(f *figure) *string { return &f.y.Label })},
	{"xlim", "[0, 3]", "the ends of the x axis, the lower first", readLimits(func(f *figure) *plot.Range { return &f.x.Range })},
	{"ylim", "[-20, 20]", "the ends of the y axis, the lower first", readLimits(func(f *figure) *plot.Range { return &f.y.Range })},
	{"log", "y", "x, y, xy or none, for the axes that are logarithmic", func(f *figure, v *syntax.Node, _ func(*syntax.Node) float64) bool {
		f.log, f.x.Log, f.y.Log = true, strings.Contains(v.Name, "x"), strings.Contains(v.Name, "y")
		return v.Kind == syntax.Name && listed("x y xy none", v.Name)
	}},
	{"bins", "30", "the number of bars, from 1 to 1000", func(f *figure, v *syntax.Node, number func(*syntax.Node) float64) bool {
		bins := number(v)
		f.bins = int(bins)
		return bins >= 1 && bins <= mostBins && bins == math.Floor(bins)
	}},
	{"scaled", "true", "true to show the error times root n, or false", func(f *figure, v *syntax.Node, number func(*syntax.Node) float64) bool {
		truth := number(v)
		f.scaled = truth == 1
		return f.scaled || truth == 0
	}},
	{"reference", "pi/4", "the true value, a finite number", func(f *figure, v *syntax.Node, number func(*syntax.Node) float64) bool {
		f.reference = number(v)
		return scalar.Finite(f.reference)
	}},
	{"given", "X > 1", "a condition that selects the draws", func(f *figure, v *syntax.Node, _ func(*syntax.Node) float64) bool {
		f.given = v
		return true
	}},
	{"method", "[plain, sobol]", "a method, or a list of up to eight", func(f *figure, v *syntax.Node, _ func(*syntax.Node) float64) bool {
		names := []*syntax.Node{v}
		if v.IsList() {
			names = v.Args
		}
		for _, name := range names {
			f.methods = append(f.methods, syntax.Option{Name: syntax.Word{Text: "method", Span: name.Span}, Value: name})
		}
		return len(names) >= 1 && len(names) <= mostColours
	}},
}

// Options lists the options that plots have besides those of a query, for help and completion.
func Options() []lang.Entry {
	var list []lang.Entry
	for _, o := range plotOptions {
		list = append(list, lang.Entry{Name: o.name, Usage: o.name + "=" + o.example, Help: o.help})
	}
	return list
}

func readText(field func(*figure) *string) func(*figure, *syntax.Node, func(*syntax.Node) float64) bool {
	return func(f *figure, v *syntax.Node, _ func(*syntax.Node) float64) bool {
		if *field(f) = typed(v.Span); v.Kind == syntax.Name {
			*field(f) = v.Name
		}
		return true
	}
}

func readLimits(field func(*figure) *plot.Range) func(*figure, *syntax.Node, func(*syntax.Node) float64) bool {
	return func(f *figure, v *syntax.Node, number func(*syntax.Node) float64) bool {
		if len(v.Args) != 2 || !v.IsList() {
			return false
		}
		r := plot.Range{Lo: number(v.Args[0]), Hi: number(v.Args[1])}
		*field(f) = r
		return !r.Empty() && scalar.Finite(r.Lo) && scalar.Finite(r.Hi)
	}
}

func listed(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

// readOptions takes out the options that belong to the plot, and leaves the others to its query.
func (f *figure) readOptions(kind plotKind) error {
	all := f.Options
	f.Options = nil
	own := everyPlot + " " + kind.options
	for _, given := range all {
		name := given.Name.Text
		i := slices.IndexFunc(plotOptions, func(o plotOption) bool { return o.name == name })
		switch {
		case listed(own, name):
			var err error
			ok := plotOptions[i].read(f, given.Value, func(n *syntax.Node) float64 {
				v, fault := f.runner.Scope.Number(n, name)
				err = cmp.Or(err, fault)
				return v
			})
			if err != nil {
				return err
			}
			if o := plotOptions[i]; !ok {
				return syntax.Errorf(given.Value.Span, "%s must be %s", name, o.help).WithHint("write, for example, %s=%s", name, o.example)
			}
		case query.IsOption(name) && !listed(kind.refuses, name):
			f.Options = append(f.Options, given)
		default:
			return kind.refuse(given.Name)
		}
	}
	if !f.log && listed("error tail", kind.name) {
		f.x.Log, f.y.Log = true, true
	}
	for _, a := range []plot.Axis{f.x, f.y} {
		if a.Log && !a.Range.Empty() && a.Range.Lo <= 0 {
			return syntax.Errorf(f.Span, "the ends of a logarithmic axis must be positive")
		}
	}
	return nil
}

func (k plotKind) refuse(name syntax.Word) error {
	var names []string
	for _, e := range query.Options() {
		if e.Name != "~" && !listed(k.refuses+" proposal "+k.options, e.Name) {
			names = append(names, e.Name)
		}
	}
	names = append(names, strings.Fields(k.options+" "+everyPlot)...)
	err := syntax.Errorf(name.Span, "plot %s has no option called %s", k.name, name.Span.Brief())
	fromR := map[string]string{"main": "title", "xlab": "xlabel", "ylab": "ylabel", "breaks": "bins"}
	if nearest := cmp.Or(fromR[name.Text], syntax.Nearest(name.Text, names)); slices.Contains(names, nearest) && !listed(k.refuses, name.Text) {
		return err.WithHint("did you mean %s?", nearest)
	}
	return err.WithHint("its options are %s", strings.Join(names, ", "))
}

// applyOptions applies the options that every plot has.
func (f *figure) applyOptions(p *plot.Picture) {
	p.Title = cmp.Or(f.title, p.Title)
	for axis, chosen := range map[*plot.Axis]plot.Axis{&p.X: f.x, &p.Y: f.y} {
		axis.Label, axis.Log, axis.Range = cmp.Or(chosen.Label, axis.Label), chosen.Log, cmp.Or(chosen.Range, axis.Range)
	}
}
