package render

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"montecalc/repl/session"
	"montecalc/sampler"
	"montecalc/sampler/diagnose"
)

var verdictTitles = map[diagnose.Verdict]string{
	diagnose.OK: "ok", diagnose.Inconclusive: "inconclusive", diagnose.Unreliable: "unreliable at this n",
	diagnose.InfiniteVariance: "infinite variance", diagnose.NotIntegrable: "not absolutely integrable", diagnose.Undefined: "undefined",
}

func precision(r sampler.Result) func(float64) string {
	if math.IsNaN(r.SE) && r.HasInterval() {
		return toError(max(math.Abs(r.Interval[0]), math.Abs(r.Interval[1])), (r.Interval[1]-r.Interval[0])/4)
	}
	if math.IsNaN(r.SE) {
		return func(v float64) string { return significant(v, 3) }
	}
	return toError(r.Estimate, r.SE)
}

// estimate is a result in a few words.
func estimate(r sampler.Result) string {
	write := precision(r)
	switch {
	case !r.HasEstimate():
		return "no estimate: " + verdictTitles[r.Verdict]
	case math.IsNaN(r.SE):
		return write(r.Estimate) + " (no standard error)"
	case r.Verdict == diagnose.Inconclusive:
		return write(r.Estimate) + " ± " + write(r.SE) + " (unconfirmed)"
	case r.SE == 0:
		return write(r.Estimate)
	}
	return write(r.Estimate) + " ± " + write(r.SE)
}

func headline(r sampler.Result) string {
	if !r.HasInterval() {
		return estimate(r)
	}
	write, kind := precision(r), "interval"
	if r.Verdict == diagnose.InfiniteVariance {
		kind = "heavy-tail interval"
	}
	return fmt.Sprintf("%s\t%s%% %s %s to %s", estimate(r), significant(100*r.Level, 10), kind, write(r.Interval[0]), write(r.Interval[1]))
}

// explanation returns the sentences that follow a result that is not simply ok.
func explanation(r sampler.Result) string {
	if r.Verdict == diagnose.OK {
		if r.Interval[0] < 0 && r.Interval[1] > 0 {
			return "No digit is known: the value cannot be told from 0."
		}
		return ""
	}
	text := r.Reason
	if !r.HasEstimate() && !math.IsNaN(r.Raw) && !math.IsInf(r.Raw, 0) && !r.HasInterval() {
		text += fmt.Sprintf(" This run gave %s.", significant(r.Raw, 4))
	}
	return text + " " + r.Remedy
}

func (t Text) results(out session.Outcome) []string {
	var rows []string
	worst := out.Results[0]
	for _, r := range out.Results {
		row := headline(r)
		if r.Label != "" {
			row = r.Label + "\t" + row
		}
		if rows = append(rows, row); r.Verdict > worst.Verdict {
			worst = r
		}
	}
	lines := aligned(rows)
	if len(worst.Given) > 0 {
		lines = append(lines, t.wrap("given "+strings.Join(worst.Given, "; given "))...)
	}
	said := map[string]bool{}
	for _, r := range out.Results {
		if text := explanation(r); !said[text] && (r.Verdict != diagnose.OK || len(out.Results) == 1) {
			said[text] = true
			lines = append(lines, t.wrap(text)...)
		}
	}

	verdict := worst.Verdict.String()
	if worst.Verdict == diagnose.OK && worst.Reason != "" {
		verdict += ": " + worst.Reason
	}
	if worst.Stopped != "" {
		lines = append(lines, "The run was "+worst.Stopped+".")
	}
	lines = append(lines, fmt.Sprintf("%s · %s, n = %s, seed %d, %s", verdict, worst.Method, sampler.Count(float64(worst.N)), worst.Seed, duration(out.Elapsed)))
	if worst.Evidence != nil {
		lines = append(lines, t.evidence(worst)...)
	}
	return lines
}

func (t Text) evidence(r sampler.Result) []string {
	e := r.Evidence
	lines := []string{"", "Evidence on the mean of " + e.Integrand}
	for _, line := range e.Probe {
		for i, part := range (Text{Width: t.Width - 2}).wrap(line) {
			lines = append(lines, map[bool]string{true: "- ", false: "  "}[i == 0]+part)
		}
	}
	known := func(x float64, digits int) string {
		if math.IsNaN(x) {
			return "unknown"
		}
		return significant(x, digits)
	}
	rows := []string{"n\tmean\tstandard error\tmean of |g|"}
	for _, d := range e.Decades {
		write := toError(d.Mean, d.SE)
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s", sampler.Count(float64(d.N)), write(d.Mean), write(d.SE), significant(d.MeanAbs, 4)))
	}
	return slices.Concat(lines, []string{""}, aligned(rows), []string{""}, aligned([]string{
		"tail index\t" + known(r.TailIndex, 3) + "\tthe mean needs over 1, and the variance over 2",
		"Pareto k-hat\t" + known(e.KHat, 2) + "\tthe sample's own guess at 1/index, for comparison",
		"observed rate\tn^" + known(e.Rate, 2) + "\tthe standard error should fall as n^-0.5",
		"largest draw\t" + known(100*e.LargestShare, 2) + "%\tof the sum of |g|",
	}))
}

func aligned(rows []string) []string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	fmt.Fprint(w, strings.Join(rows, "\n"))
	w.Flush()
	return strings.Split(text.String(), "\n")
}
