package render

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/stat"

	"montecalc/lang/syntax"
	"montecalc/repl/session"
	"montecalc/sampler"
	"montecalc/sampler/diagnose"
)

var verdictTitles = map[diagnose.Verdict]string{
	diagnose.OK: "ok", diagnose.Inconclusive: "inconclusive", diagnose.Unreliable: "unreliable at this n",
	diagnose.InfiniteVariance: "infinite variance", diagnose.NotIntegrable: "not absolutely integrable", diagnose.Undefined: "undefined",
}

func verdictRole(v diagnose.Verdict) role {
	switch {
	case v == diagnose.OK:
		return good
	case v < diagnose.NotIntegrable:
		return warning
	}
	return bad
}

func precision(r sampler.Result) func(float64) string {
	if r.RStream {
		return asR
	}
	if math.IsNaN(r.SE) && r.HasInterval() {
		return toError(max(math.Abs(r.Interval[0]), math.Abs(r.Interval[1])), (r.Interval[1]-r.Interval[0])/4)
	}
	if math.IsNaN(r.SE) {
		return func(v float64) string { return syntax.Significant(v, 3) }
	}
	return toError(r.Estimate, r.SE)
}

// asR writes the seven digits that R prints.
func asR(x float64) string { return syntax.Significant(x, 7) }

// estimate is a result in a few words.
func estimate(r sampler.Result) string {
	write := precision(r)
	switch {
	case !r.HasEstimate():
		return "no estimate: " + verdictTitles[r.Verdict]
	case r.Deterministic && r.Verdict == diagnose.Inconclusive:
		return write(r.Estimate) + " (unconfirmed)"
	case r.Deterministic:
		return write(r.Estimate)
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
	if r.Deterministic {
		return estimate(r) + "\terror at most about " + syntax.Significant(errorOf(r), 2)
	}
	write, kind := precision(r), "interval"
	if r.Verdict == diagnose.InfiniteVariance {
		kind = "heavy-tail interval"
	}
	return fmt.Sprintf("%s\t%s%% %s %s to %s", estimate(r), syntax.Significant(100*r.Level, 10), kind, write(r.Interval[0]), write(r.Interval[1]))
}

// Reason returns why a result has its verdict.
func Reason(r sampler.Result) string {
	if r.Verdict == diagnose.OK && r.Caveat != "" {
		return r.Caveat
	}
	return strings.TrimSpace(r.Reason + " " + r.Caveat)
}

// Strictly returns the strict verdict, if that is not the result's own.
func Strictly(r sampler.Result) string {
	if r.Strictly == diagnose.OK {
		return ""
	}
	return r.Strictly.String()
}

// explanation returns the sentences that follow a result that is not simply ok.
func explanation(r sampler.Result) string {
	if r.Verdict == diagnose.OK {
		if r.Interval[0] < 0 && r.Interval[1] > 0 && r.Reference == nil {
			return strings.TrimSpace("No digit is known: the value cannot be told from 0. " + r.Caveat)
		}
		return r.Caveat
	}
	text := Reason(r)
	if !r.HasEstimate() && !math.IsNaN(r.Raw) && !math.IsInf(r.Raw, 0) && (!r.HasInterval() || r.RStream) && r.Replicates == nil {
		text += fmt.Sprintf(" This run gave %s.", raw(r, r.Raw))
	}
	if r.Reference != nil && r.Reference.Improper {
		text += fmt.Sprintf(" As an improper integral it converges, to %s.", reference(*r.Reference))
	}
	return text + " " + r.Remedy
}

// raw writes what one run gave.
func raw(r sampler.Result, v float64) string {
	if r.RStream {
		return asR(v)
	}
	if r.SE > 0 {
		return toError(r.Estimate, math.Sqrt(r.DrawVariance/float64(r.N)))(v)
	}
	return syntax.Significant(v, 4)
}

// reference writes the digits that its error leaves, up to twelve.
func reference(r sampler.Reference) string {
	if math.Abs(r.Value) <= r.Error {
		return "0"
	}
	most := 12.0
	if r.Improper { // its error rests on an extrapolation
		most = 10
	}
	return syntax.Significant(r.Value, int(min(max(math.Log10(math.Abs(r.Value)/r.Error), 1), most)))
}

// replicates lists the first few runs, and sets their variance beside that which the draws predict.
func (t Text) replicates(r sampler.Result) []string {
	const most = 20
	var items []string
	for _, v := range r.Replicates[:min(len(r.Replicates), most)] {
		items = append(items, raw(r, v))
	}
	if len(r.Replicates) > most {
		items = append(items, "...")
	}
	write := func(v float64) string { return syntax.Significant(v, 4) }
	if r.RStream {
		write = asR
	}
	variance := "variance of the estimator " + write(stat.Variance(r.Replicates, nil)) + " over the runs"
	if !math.IsNaN(r.SE) {
		variance += ", " + syntax.Significant(r.DrawVariance/float64(r.N), 4) + " predicted"
		if r.Method == sampler.Plain {
			variance += "; of one draw " + write(r.DrawVariance)
		}
	}
	return append(t.wrap(strings.TrimSpace(r.Label+" runs: ")+" "+strings.Join(items, " ")), t.wrap(variance)...)
}

// gain says how a method did beside plain sampling.
func gain(r sampler.Result) string {
	var parts []string
	if !math.IsNaN(r.VarianceReduction) {
		parts = append(parts, "variance reduction "+times(r.VarianceReduction))
	}
	if !math.IsNaN(r.EffectiveN) && r.HasEstimate() {
		parts = append(parts, "effective sample size "+sampler.Count(r.EffectiveN))
	}
	return strings.Join(parts, ", ")
}

// times writes a ratio to two or three digits.
func times(ratio float64) string {
	if ratio >= 100 && ratio < 1e6 {
		unit := math.Pow10(exponentOf(ratio, 2) - 1)
		return sampler.Count(math.Round(ratio/unit)*unit) + "×"
	}
	if ratio >= 10 && ratio < 100 {
		return sampler.Count(ratio) + "×"
	}
	return syntax.Significant(ratio, 2) + "×"
}

// run says how a result was made.
func run(r sampler.Result) string {
	text := r.Method + ", n = " + sampler.Count(float64(r.N))
	if r.Replicates != nil {
		text += " in each of " + sampler.Count(float64(len(r.Replicates))) + " runs"
	}
	switch {
	case r.RStream:
		return fmt.Sprintf("%s, R's stream from seed %d", text, r.Seed)
	case r.Deterministic:
		return text
	}
	return fmt.Sprintf("%s, seed %d", text, r.Seed)
}

func (t Text) results(out session.Outcome) []string {
	if out.Statement.Verb == syntax.CompareMethods {
		return t.comparison(out.Results)
	}
	var rows []string
	worst := out.Results[0]
	for _, r := range out.Results {
		row := headline(r)
		if r.Label != "" {
			row = r.Label + "\t" + row
		}
		if r.Reference != nil && !r.Reference.Improper && r.Method != "quad" {
			separator := "\t"
			if len(out.Results) == 1 {
				separator = "\n"
			}
			row += separator + "by quadrature " + reference(*r.Reference)
		}
		if rows = append(rows, row); r.Verdict > worst.Verdict || r.Verdict == worst.Verdict && r.Strictly > worst.Strictly {
			worst = r
		}
	}
	lines := aligned(rows)
	if len(out.Results) == 1 {
		lines = append(t.fitted(lines[0], "   "), lines[1:]...)
		lines[0] = t.paint(strong, lines[0])
	}
	for _, r := range out.Results {
		if r.Replicates != nil {
			lines = append(lines, t.replicates(r)...)
		}
	}
	if len(worst.Given) > 0 {
		lines = append(lines, t.wrap("given "+strings.Join(worst.Given, "; given "))...)
	}
	said := map[string]bool{}
	for _, r := range out.Results {
		if text := explanation(r); !said[text] && (r.Verdict != diagnose.OK || r.Caveat != "" || len(out.Results) == 1) {
			said[text] = true
			lines = append(lines, t.wrap(text)...)
		}
	}

	lines = slices.Concat(lines, t.wrap(worst.How), t.wrap(gain(worst)))
	if worst.Stopped != "" {
		lines = append(lines, "The run was "+worst.Stopped+".")
	}
	verdict := worst.VerdictName()
	if worst.Verdict == diagnose.OK && worst.Reason != "" && worst.Caveat == "" {
		verdict += ": " + worst.Reason
		if slices.ContainsFunc(out.Results, func(r sampler.Result) bool { return r.Searched }) {
			verdict += " (by search)"
		}
	}
	how := run(worst) + ", " + duration(out.Elapsed)
	if len(t.fitted(verdict+" · "+how, " · ")) == 1 {
		lines = append(lines, t.paint(verdictRole(worst.Verdict), verdict)+t.paint(faint, " · "+how))
	} else {
		lines = append(lines, t.paint(verdictRole(worst.Verdict), verdict))
		for _, line := range t.wrap(how) {
			lines = append(lines, t.paint(faint, line))
		}
	}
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
		return syntax.Significant(x, digits)
	}
	rows := []string{"n\tmean\tstandard error\tmean of |g|"}
	for _, d := range e.Decades {
		write := toError(d.Mean, d.SE)
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s", sampler.Count(float64(d.N)), write(d.Mean), write(d.SE), syntax.Significant(d.MeanAbs, 4)))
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
