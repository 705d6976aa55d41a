package session

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/repl/plot"
	"montecalc/sampler"
)

// meanOf returns a query for the mean of an expression, unless that is a mean or an integral already.
func (f *figure) meanOf(arg *syntax.Node) *syntax.Node {
	if arg.Kind == syntax.Call && listed("E P integrate", arg.Name) && f.given == nil {
		return arg
	}
	if f.given != nil {
		arg = &syntax.Node{Kind: syntax.Given, Args: []*syntax.Node{arg, f.given}, Span: arg.Span}
	}
	return &syntax.Node{Kind: syntax.Call, Name: "E", Args: []*syntax.Node{arg}, Span: arg.Span}
}

// drawsRequest compiles the means of the figure's arguments, whose draws are what it shows.
func (s *Session) drawsRequest(f *figure) (request, error) {
	if len(f.Proposals) > 0 {
		return request{}, syntax.Errorf(f.Proposals[0].Law.Span, "plot %s shows plain draws, so it takes no proposal", f.Name.Text)
	}
	list := &syntax.Node{Kind: syntax.List, Span: f.Args[0].Span}
	list.Span.End = f.Args[len(f.Args)-1].Span.End
	for _, arg := range f.Args {
		list.Args = append(list.Args, f.meanOf(arg))
	}
	r, err := s.plotRequest(f, list)
	if err == nil && r.Plan.Result != nil && len(r.Plan.Statistics) != len(f.Args) {
		err = syntax.Errorf(list.Span, "plot %s needs a random number, such as X or X^2", f.Name.Text)
	}
	r.Key = "" // the text is not that of the query
	return r, err
}

// draw visits the draws of a request, and returns the caption that says how many there were.
func (s *Session) draw(ctx context.Context, r request, visit func(columns [][]float64)) (string, error) {
	var selected int64
	n, err := s.sampler.Draws(ctx, r.Request, func(columns [][]float64) {
		selected += int64(len(columns[0]))
		visit(columns)
	})
	if err != nil {
		return "", err
	}
	if r.derived {
		s.queries++
	}
	caption := runCaption("", n, 1, r.Seed)
	if given := r.Plan.Statistics[0].Given; given != nil {
		caption = fmt.Sprintf("%s draws with %s, of %s", count(selected), given.Text, caption)
	}
	return caption, nil
}

// drawnName is the name of the values that an argument stands for.
func drawnName(arg *syntax.Node) string {
	switch {
	case arg.Kind == syntax.Given, arg.Kind == syntax.Call && listed("E P", arg.Name) && len(arg.Args) == 1:
		return drawnName(arg.Args[0])
	case arg.Kind == syntax.Call && arg.Name == "integrate":
		return "weighted integrand"
	}
	return typed(arg.Span)
}

func (s *Session) plotHist(ctx context.Context, f *figure) (*plot.Picture, error) {
	r, err := s.drawsRequest(f)
	if err != nil {
		return nil, err
	}
	bars := newTally(f)
	caption, err := s.draw(ctx, r, func(columns [][]float64) { bars.add(columns[0]) })
	if err != nil {
		return nil, err
	}
	p := bars.picture(drawnName(f.Args[0]))
	p.Title, p.Caption = f.subject("Histogram of "+typed(f.Args[0].Span)), append(p.Caption, caption)
	model, drawn := r.Plan.Model, r.Plan.Statistics[0]
	if law := sampler.LawOf(model, model.Outputs[drawn.X.Output]); law != nil && drawn.Given == nil {
		bars.overlay(p, law)
	}
	p.Series[0].Unlisted = len(p.Series) == 1
	return p, nil
}

func (s *Session) plotScatter(ctx context.Context, f *figure) (*plot.Picture, error) {
	const mostPoints = 20_000
	r, err := s.drawsRequest(f)
	if err != nil {
		return nil, err
	}
	sorts := []plot.Series{{Kind: plot.Points, Name: "draws", Unlisted: true}}
	if len(f.Args) == 3 {
		if last := slices.MaxFunc(r.Plan.Statistics, func(a, b lang.Statistic) int { return a.ID - b.ID }); r.Plan.Result != nil && !last.X.Event {
			return nil, syntax.Errorf(f.Args[2].Span, "the third argument of plot scatter must be a condition").WithHint("write something like %s > 0", f.Args[2].Span.Brief())
		}
		sorts = []plot.Series{
			{Kind: plot.Points, Name: "otherwise", Colour: plot.Grey, Marker: plot.Miss},
			{Kind: plot.Points, Name: drawnName(f.Args[2]), Colour: plot.Red, Marker: plot.Hit},
		}
	}
	var xs, ys []float64
	var total, hits, undecided int64
	r.N = cmp.Or(r.N, 1000)
	caption, err := s.draw(ctx, r, func(columns [][]float64) {
		for i, x := range columns[0] {
			total++
			sort := 0
			if len(columns) == 3 && columns[2][i] != 0 {
				if columns[2][i] != 1 {
					undecided++
					continue
				}
				sort, hits = 1, hits+1
			}
			if len(xs) < mostPoints {
				xs, ys = append(xs, x), append(ys, columns[1][i])
				sorts[sort].Add(x, columns[1][i])
			}
		}
	})
	if err != nil {
		return nil, err
	}
	p := &plot.Picture{
		X:      plot.Axis{Label: drawnName(f.Args[0]), Range: withoutOutliers(xs, f.x.Log)},
		Y:      plot.Axis{Label: drawnName(f.Args[1]), Range: withoutOutliers(ys, f.y.Log)},
		Series: sorts, Square: true,
	}
	p.Title = f.subject(p.Y.Label + " against " + p.X.Label)
	if len(sorts) == 2 && total > 0 {
		p.Caption = []string{fmt.Sprintf("The condition holds at %s of %s draws, a share of %s.", count(hits), count(total), rounded(float64(hits)/float64(total), 4))}
	}
	p.Caption = append(p.Caption, oddities{}.caption(total,
		omission{undecided, "where the condition is NaN"}, omission{total - undecided - int64(len(xs)), "after the first " + count(mostPoints)})...)
	p.Caption = append(p.Caption, caption)
	return p, nil
}

// magnitudes counts values by their size, in cells that share an exponent and their first few bits.
type magnitudes struct {
	cells        []magnitude
	total, zeros int64
	oddities
}

// A magnitude keeps the least value in its cell, at which the count of values so large is then exact.
type magnitude struct {
	count int64
	least float64
}

const droppedBits = 47 // of a float's 63, which leaves 32 cells to a doubling

func (m *magnitudes) add(values []float64) {
	m.total += int64(len(values))
	for _, v := range values {
		if v = math.Abs(v); v == 0 {
			m.zeros++
		} else if !m.note(v) {
			c := &m.cells[math.Float64bits(v)>>droppedBits]
			if c.count++; c.count == 1 || v < c.least {
				c.least = v
			}
		}
	}
}

// survival returns the share of the values that are at least t in size, for rising t. It leaves out the smallest tenth.
func (m *magnitudes) survival() (s plot.Series) {
	beyond := m.infinities
	for _, c := range slices.Backward(m.cells) {
		if c.count > 0 && (len(s.X) == 0 || float64(beyond) < 0.9*float64(m.total-m.zeros-m.nans)) {
			beyond += c.count
			s.Add(c.least, float64(beyond)/float64(m.total))
		}
	}
	slices.Reverse(s.X)
	slices.Reverse(s.Y)
	return s
}

// hill returns Hill's estimate of the tail index from about the k largest values, and how many it used.
func (m *magnitudes) hill(k int64) (index float64, used int64) {
	var sum float64
	for i, c := range slices.Backward(m.cells) {
		if c.count == 0 {
			continue
		}
		middle := math.Float64frombits(uint64(i)<<droppedBits | 1<<(droppedBits-1))
		if used, sum = used+c.count, sum+float64(c.count)*math.Log(middle); used >= k {
			return 1 / (sum/float64(used) - math.Log(math.Float64frombits(uint64(i)<<droppedBits))), used
		}
	}
	return math.NaN(), 0
}

func (s *Session) plotTail(ctx context.Context, f *figure) (*plot.Picture, error) {
	r, err := s.drawsRequest(f)
	if err != nil {
		return nil, err
	}
	m := magnitudes{cells: make([]magnitude, 1<<(63-droppedBits))}
	caption, err := s.draw(ctx, r, func(columns [][]float64) { m.add(columns[0]) })
	if err != nil {
		return nil, err
	}
	draws := m.survival()
	draws.Name = "draws"
	if len(draws.X) < 20 {
		draws.Kind, draws.Marker = plot.Marked, plot.Circle
	}
	p := &plot.Picture{
		Title: f.subject("Tail of " + typed(f.Args[0].Span)), Series: []plot.Series{draws}, Caption: m.caption(m.total, omission{m.zeros, "zero"}),
		X: plot.Axis{Label: "t"}, Y: plot.Axis{Label: "P(|" + drawnName(f.Args[0]) + "| ≥ t)"},
	}

	// The index comes from the diagnostics, since a sample's own is easily fooled.
	index := math.NaN()
	r.N, r.Reps, r.Method, r.NoReference = min(cmp.Or(r.N, sampler.DefaultN), sampler.DefaultN), 0, "plain", true
	var verdict []string
	if results, err := s.sampler.Estimate(ctx, r.Request); err == nil {
		index, verdict = results[0].TailIndex, []string{"For the mean, " + verdictCaption(results[0])}
	}
	observed, used := m.hill(max(int64(math.Sqrt(float64(m.total))), 10))
	sample := fmt.Sprintf("the largest %s draws suggest %s", count(used), rounded(observed, 3))
	switch {
	case math.IsInf(index, 1):
		p.Caption = append(p.Caption, "The tail is lighter than any power, so every moment is finite.")
	case used == 0:
	case finite(index):
		p.Caption = append(p.Caption, fmt.Sprintf("The tail index is %s, and %s. The mean needs over 1, and the variance over 2.", rounded(index, 3), sample))
		anchor := max(slices.IndexFunc(draws.Y, func(share float64) bool { return share*float64(m.total) <= float64(used) }), 0)
		guide := plot.Series{Kind: plot.Guide, Name: "slope " + rounded(-index, 3), Colour: plot.Red}
		p.Series = append(p.Series, curveOf(guide, spread(draws.X[0], draws.X[len(draws.X)-1], 50, true), func(t float64) float64 {
			return draws.Y[anchor] * math.Pow(t/draws.X[anchor], -index)
		}))
	default:
		p.Caption = append(p.Caption, "The tail index is not known; "+sample+".")
	}
	p.Series[0].Unlisted = len(p.Series) == 1
	p.Caption = slices.Concat(p.Caption, verdict, []string{caption})
	return p, nil
}
