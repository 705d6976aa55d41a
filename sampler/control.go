package sampler

import (
	"context"
	"math"

	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/estimate"
	"montecalc/sampler/quad"
)

// applyControls corrects the sample by its control variates, if it has any.
func (t trial) applyControls(ctx context.Context) error {
	var known []estimate.KnownMean
	for i, c := range t.Controls {
		mean, err := t.controlMean(ctx, c, t.ControlColumns[i])
		if err != nil {
			return err
		}
		known = append(known, mean)
	}
	if known != nil && !t.ApplyControls(known) {
		return syntax.Errorf(t.Controls[0].Span, "this run is too short to fit so many controls").WithHint("raise n, or use fewer controls and plain sampling")
	}
	return nil
}

// controlMean works out the mean of a control, or checks the one that the user gave.
func (t trial) controlMean(ctx context.Context, c lang.Control, column int) (estimate.KnownMean, error) {
	const (
		negligible = 1e-3 // of the control's standard error, as an error in its mean
		precise    = 1e-9 // relative to the mean, which is enough at any n
		margin     = 10   // on the quadrature's bound, before it contradicts the user
	)
	if f := t.finding(column); f.Verdict > diagnose.Unreliable {
		return estimate.KnownMean{}, syntax.Errorf(c.Span, "%s cannot be a control, since it has no finite variance", c.Text).WithHint("%s", f.Reason)
	}
	worked, ok := t.job.controlMeans[column]
	if !ok {
		answer := quad.Reference(ctx, t.job.Program.Only(t.job.Program.Outputs[column]))
		if worked = (estimate.KnownMean{Mean: answer.Values[0], Error: answer.Errors[0]}); ctx.Err() == nil {
			t.job.controlMeans[column] = worked
		}
	}
	se := t.Moments.StandardError(column)
	// Every run checks a given mean, since a longer one can see a smaller mistake.
	reach := contradiction * max(se, t.Errors.Of(column))
	switch found := worked.Error <= max(negligible*se, precise*math.Abs(worked.Mean)); {
	case found && math.Abs(c.Mean-worked.Mean) > margin*worked.Error+negligible*se:
		return worked, syntax.Errorf(c.Span, "the mean of %s is %.10g, not %.10g", c.Text, worked.Mean, c.Mean).WithHint("leave out means, and it is worked out")
	case found:
		return worked, nil
	case math.IsNaN(c.Mean):
		return worked, syntax.Errorf(c.Span, "the mean of %s cannot be worked out here", c.Text).WithHint("give it, as in means=0.5, or means=[0.5, 1] for two controls")
	case t.N >= enoughToContradict && reach > 0 && math.Abs(t.Means[column]-c.Mean) > reach:
		return worked, syntax.Errorf(c.Span, "the mean of %s is about %.4g, not %.10g", c.Text, t.Means[column], c.Mean).WithHint("a wrong mean would bias the estimate")
	}
	return estimate.KnownMean{Mean: c.Mean}, nil
}
