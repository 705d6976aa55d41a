package sampler

import (
	"context"
	"math"
	"slices"

	"montecalc/lang"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/quad"
)

// A control is a column whose mean is known.
type control struct {
	lang.Control
	column int
	// quadrature is what that made of the mean, or nil before it is tried.
	quadrature *quad.Answer
	// workedOut says that Mean is the quadrature's, and doubt is then a bound on its error.
	workedOut bool
	doubt     float64
}

// settle works out the control's mean, or checks the one that the user gave.
func (c *control) settle(ctx context.Context, s *sample) error {
	if f := s.finding(s.columns[c.column]); f.Verdict > diagnose.Unreliable {
		return syntax.Errorf(c.Span, "%s cannot be a control, since it has no finite variance", c.Text).WithHint("%s", f.Reason)
	}
	if c.workedOut {
		return nil
	}
	mean, doubt := c.integrate(ctx, s.program)
	se, given := s.moments.standardError(c.column), !math.IsNaN(c.Mean)
	switch found := doubt <= 1e-3*se || doubt <= 1e-9*math.Abs(mean); {
	case found && given && math.Abs(c.Mean-mean) > 10*doubt+1e-3*se:
		return syntax.Errorf(c.Span, "the mean of %s is %.10g, not %.10g", c.Text, mean, c.Mean).WithHint("leave out means, and it is worked out")
	case found:
		c.Mean, c.doubt, c.workedOut = mean, doubt, true
		return nil
	case !given:
		return syntax.Errorf(c.Span, "the mean of %s cannot be worked out here", c.Text).WithHint("give it, as in means=0.5, or means=[0.5, 1] for two controls")
	}
	// Every run checks a given mean, since a longer one can see a smaller mistake.
	reach := 6 * max(se, s.standardError(c.column))
	if s.n >= 1000 && reach > 0 && math.Abs(s.means[c.column]-c.Mean) > reach {
		return syntax.Errorf(c.Span, "the mean of %s is about %.4g, not %.10g", c.Text, s.means[c.column], c.Mean).WithHint("a wrong mean would bias the estimate")
	}
	return nil
}

// integrate returns the control's mean by quadrature, and a bound on its error.
func (c *control) integrate(ctx context.Context, p *program.Program) (mean, doubt float64) {
	answer := c.quadrature
	if answer == nil {
		answer = new(quad.Reference(ctx, p.Only(p.Outputs[c.column])))
	}
	if ctx.Err() == nil {
		c.quadrature = answer
	}
	return answer.Values[0], answer.Errors[0]
}

// applyControls regresses every column on the controls, one after another, and
// takes from it the part of its error that theirs accounts for.
func (s *sample) applyControls(ctx context.Context) error {
	k := float64(len(s.controls))
	units := min(2*s.freedom+1, float64(s.n))
	if units-1-k < 2*k {
		return syntax.Errorf(s.controls[0].Span, "this run is too short to fit so many controls").WithHint("raise n, or use fewer controls and plain sampling")
	}
	if s.independent && s.Weighting == nil {
		s.plainErrors = s.moments.directions()
	}
	if s.method == "plain" {
		s.method = "control"
	}

	truth, sizes := make([]float64, len(s.columns)), make([]float64, len(s.columns))
	for i := range s.controls {
		c := &s.controls[i]
		if err := c.settle(ctx, s); err != nil {
			return err
		}
		truth[c.column], sizes[c.column] = c.Mean, max(s.standardError(c.column), 1e-3*s.moments.standardError(c.column))
	}
	for _, c := range s.controls {
		// With less error than this left, the design or the earlier controls have said it all.
		if s.standardError(c.column) > 1e-5*sizes[c.column] {
			s.regress(c.column, truth[c.column], c.doubt)
		}
	}

	// What the controls leave is smaller in the sample that fitted them than in truth, and it is skewed.
	scaleErrors(s.errors, (units-1)/(units-1-k))
	s.independent, s.freedom = false, min(s.freedom, max((units-1-k)/4, 1))
	return nil
}

// regress corrects every column by how far one is from its true mean, which is known to within doubt.
func (s *sample) regress(column int, truth, doubt float64) {
	size, slopes := s.standardError(column), make([]float64, len(s.columns))
	for _, direction := range s.errors {
		for i, d := range direction {
			slopes[i] += float64(d / size * (direction[column] / size))
		}
	}
	subtract := func(v []float64, excess float64) {
		for i, slope := range slopes {
			v[i] -= float64(slope * excess)
		}
	}
	for _, direction := range s.errors {
		subtract(direction, direction[column])
	}
	subtract(s.means, s.means[column]-truth)
	for _, means := range slices.Concat(s.runs...) {
		subtract(means, means[column]-truth)
	}
	fromDoubt := make([]float64, len(s.columns))
	subtract(fromDoubt, doubt)
	s.errors = append(s.errors, fromDoubt)
}
