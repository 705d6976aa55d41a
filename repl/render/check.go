package render

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"montecalc/lang/syntax"
	"montecalc/repl/check"
	"montecalc/repl/session"
	"montecalc/sampler"
	"montecalc/sampler/diagnose"
)

var rulingRoles = map[check.Ruling]role{check.Pass: good, check.Undecided: warning, check.Fail: bad}

func (t Text) checks(out session.Outcome) (lines []string) {
	const most = 10
	shown := out.Checks
	if len(shown) > most {
		shown = slices.DeleteFunc(slices.Clone(shown), func(c check.Check) bool { return c.Ruling == check.Pass })
		lines = []string{fmt.Sprintf("%d of %d values pass", len(out.Checks)-len(shown), len(out.Checks))}
	}
	for _, c := range shown[:min(len(shown), most)] {
		sentence := ruling(c)
		if c.Label != "" {
			sentence = c.Label + ": " + sentence
		}
		lines = append(lines, t.labelled(rulingRoles[c.Ruling], c.Ruling.String()+":", sentence)...)
		for _, note := range advice(c) {
			lines = append(lines, t.wrap(note)...)
		}
	}
	if c := out.Checks[0]; c.Truth.Basis == check.Sampling {
		r := c.Truth.Estimate
		lines = append(lines, t.paint(faint, fmt.Sprintf("%s · %s, n = %s, seed %d, %s",
			r.VerdictName(), r.Method, sampler.Count(float64(r.N)), r.Seed, duration(out.Elapsed))))
	}
	return lines
}

// known writes one side of a check, with its source.
func known(k check.Known) string {
	switch {
	case k.Basis == check.Arithmetic:
		return exact(k.Value)
	case k.Basis == check.Quadrature:
		ref, source := k.Estimate.Reference, " by quadrature"
		if ref.Improper {
			source = " as an improper integral"
		}
		if math.Abs(k.Value) <= ref.Error {
			return "0" + source
		}
		digits := 12.0
		if ref.Error > 0 {
			digits = min(max(math.Log10(math.Abs(k.Value)/ref.Error), 1), digits)
		}
		return syntax.Significant(k.Value, int(digits)) + source
	case !k.Estimate.HasEstimate() && k.Estimate.HasInterval():
		return "between " + syntax.Significant(k.Estimate.Interval[0], 2) + " and " + syntax.Significant(k.Estimate.Interval[1], 2)
	}
	return inCell(*k.Estimate) + " by sampling"
}

func digits(n int) string {
	if n == 1 {
		return "1 digit"
	}
	return fmt.Sprintf("%d digits", n)
}

// ruling is the sentence that follows pass, fail or undecided.
func ruling(c check.Check) string {
	value := "the value is " + known(c.Truth)
	if c.Claim.Basis != check.Arithmetic {
		value = "the left side is " + known(c.Truth) + " and the right " + known(c.Claim)
	}
	switch {
	case c.Why != "":
		return c.Why
	case math.IsNaN(c.Truth.Value) && !c.Truth.Estimate.HasInterval():
		return "sampling gave no estimate"
	case c.Impossible:
		return fmt.Sprintf("no plain run of %s draws can give this, since it is out of range or between two possible results; %s", sampler.Count(float64(c.RunSize)), value)
	case c.RunSize > 0:
		verb := [...]string{check.Pass: "could", check.Undecided: "may or may not", check.Fail: "would hardly ever"}[c.Ruling]
		text := fmt.Sprintf("a plain run of %s draws %s give this; %s", sampler.Count(float64(c.RunSize)), verb, value)
		if c.RunError > 0 {
			text += fmt.Sprintf(", and the claim is %.1f of that run's standard errors (%s) from it", math.Abs(c.Claim.Value-c.Truth.Value)/c.RunError, syntax.Significant(c.RunError, 2))
		}
		return text
	case c.Ruling == check.Fail:
		return value + distance(c)
	case c.Ruling == check.Undecided && c.Digits >= 2:
		return "the last digit is in doubt; " + value
	case c.Ruling == check.Undecided:
		return "too few digits could be confirmed; " + value
	case c.Typed != "" && c.Digits >= c.TypedDigits:
		return "right to every digit typed; " + value
	case c.Typed != "":
		return fmt.Sprintf("%d of the %s confirmed, and nothing against the rest; %s", c.Digits, digits(c.TypedDigits), value)
	}
	return digits(c.Digits) + " confirmed; " + value
}

func distance(c check.Check) string {
	off, subject, direction := c.Claim.Value-c.Truth.Value, "the claim", "high"
	if math.IsNaN(off) || math.IsInf(off, 0) {
		return ""
	}
	if off < 0 {
		direction = "low"
	}
	if c.Claim.Basis != check.Arithmetic {
		subject = "the right"
	}
	text := fmt.Sprintf(", so %s is too %s by %s", subject, direction, syntax.Significant(math.Abs(off), 3))
	switch ratio := c.Claim.Value / c.Truth.Value; {
	case !(ratio > 0) || ratio > 1e9 || math.Abs(ratio-1) < 1e-4:
		return text
	case ratio > 1.9 || ratio < 1/1.9:
		return fmt.Sprintf("%s (a factor of %s)", text, syntax.Significant(max(ratio, 1/ratio), 4))
	default:
		return fmt.Sprintf("%s (%s%%)", text, syntax.Significant(100*math.Abs(ratio-1), 2))
	}
}

// advice is what else there is to say of a check.
func advice(c check.Check) (notes []string) {
	r := c.Truth.Estimate
	switch {
	case c.Ruling == check.Pass:
	case c.Truth.Basis == check.Sampling && r.Verdict != diagnose.OK:
		notes = append(notes, r.Reason)
		if ref := r.Reference; ref != nil && ref.Improper {
			notes = append(notes, "Written with integrate, it has the improper value "+syntax.Significant(ref.Value, 10)+".")
		}
	case c.Ruling == check.Undecided:
		notes = append(notes, "To sample for longer, add with time=30s.")
	}
	if r != nil && r.Caveat != "" {
		notes = append(notes, "This is a ruling on the value in practice. "+r.Caveat)
	}
	off := math.Abs(c.Claim.Value - c.Truth.Value)
	switch {
	case c.Slips != nil:
		notes = append(notes, "Likely slip: "+strings.Join(c.Slips, "; or ")+".")
	case c.Ruling != check.Fail || c.RunSize > 0 || c.Claim.Basis != check.Arithmetic:
	case c.Typed == "" && c.Digits >= 2 && c.Claim.Value != 0:
		notes = append(notes, "A whole number or a formula is taken as exact; this one agrees to "+digits(c.Digits)+".")
	case r != nil && c.TypedDigits > 2 && off*off*1000 < 9*r.DrawVariance:
		notes = append(notes, "If it came from a simulation, give the number of draws, as in with n=1e4.")
	}
	return notes
}

// checkInCell is a check in a few words.
func checkInCell(c check.Check) string {
	if c.Ruling == check.Pass && c.RunSize == 0 {
		return "pass (" + digits(c.Digits) + ")"
	}
	return c.Ruling.String()
}

type checkFields struct {
	Result  string   `json:"result"`
	Claimed value    `json:"claimed"`
	Digits  int      `json:"digits"`
	Message string   `json:"message"`
	Slips   []string `json:"slips,omitempty"`
}

func checkObject(h header, c check.Check, seconds float64) string {
	fields := checkFields{c.Ruling.String(), value(c.Claim.Value), c.Digits, ruling(c), c.Slips}
	if c.Truth.Estimate == nil {
		return line(struct {
			header
			checkFields
			Label string `json:"label,omitempty"`
			Value value  `json:"value"`
		}{h, fields, c.Label, value(c.Truth.Value)})
	}
	return line(struct {
		estimateObject
		checkFields
	}{newEstimate(h, *c.Truth.Estimate, seconds), fields})
}
