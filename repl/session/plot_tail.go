package session

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
	"montecalc/repl/plot"
	"montecalc/sampler"
)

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
		Title: f.drawsTitle("Tail of "), Series: []plot.Series{draws}, Caption: m.caption(m.total, omission{m.zeros, "zero"}),
		X: plot.Axis{Label: "t"}, Y: plot.Axis{Label: "P(|" + drawnName(f.Args[0]) + "| ≥ t)"},
	}

	// The index comes from the diagnostics, since a sample's own is easily fooled.
	index := math.NaN()
	r.N, r.Reps, r.Method, r.NoReference = min(cmp.Or(r.N, sampler.DefaultN), sampler.DefaultN), 0, "plain", true
	r.Strata = 0
	if r.RStream != nil { // the session's must stay where the draws left it
		r.RStream = new(*r.RStream)
	}
	ending := []string{caption}
	if results, err := s.sampler.Estimate(ctx, r.Request); err == nil {
		index, ending = results[0].TailIndex, verdictCaption("For the mean, ", results[0], caption)
	}
	observed, used := m.hill(max(int64(math.Sqrt(float64(m.total))), 10))
	sample := fmt.Sprintf("the largest %s draws suggest %s", count(used), rounded(observed, 3))
	switch {
	case math.IsInf(index, 1):
		p.Caption = append(p.Caption, "The tail is lighter than any power, so every moment is finite.")
	case used == 0:
	case scalar.Finite(index):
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
	p.Caption = append(p.Caption, ending...)
	return p, nil
}
