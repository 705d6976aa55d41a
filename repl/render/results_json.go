package render

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"montecalc/builtins/simd/scalar"
	"montecalc/sampler"
)

type estimateObject struct {
	header
	Label             string           `json:"label,omitempty"`
	Given             []string         `json:"given,omitempty"`
	Estimate          Number           `json:"estimate"`
	SE                Number           `json:"se"`
	Interval          []Number         `json:"interval"`
	Level             float64          `json:"level"`
	N                 int64            `json:"n"`
	Method            string           `json:"method"`
	Seed              uint64           `json:"seed"`
	Seconds           float64          `json:"seconds"`
	Verdict           string           `json:"verdict"`
	Strictly          string           `json:"strictly,omitempty"`
	Proved            bool             `json:"proved"`
	Reason            string           `json:"reason"`
	Remedy            string           `json:"remedy,omitempty"`
	TailIndex         Number           `json:"tail_index"`
	SampleMean        Number           `json:"sample_mean"`
	NeededN           float64          `json:"needed_n,omitempty"`
	Stopped           string           `json:"stopped,omitempty"`
	How               string           `json:"how,omitempty"`
	RNG               string           `json:"rng,omitempty"`
	VarianceReduction *Number          `json:"variance_reduction,omitempty"`
	EffectiveN        *Number          `json:"effective_n,omitempty"`
	DrawVariance      *Number          `json:"draw_variance,omitempty"`
	Replicates        []Number         `json:"replicates,omitempty"`
	ReplicateVariance *Number          `json:"replicate_variance,omitempty"`
	Reference         *referenceObject `json:"reference,omitempty"`
	Evidence          *evidenceObject  `json:"evidence,omitempty"`
}

type referenceObject struct {
	Value    float64 `json:"value"`
	Error    float64 `json:"error"`
	Improper bool    `json:"improper"`
}

type evidenceObject struct {
	Integrand    string         `json:"integrand"`
	Probe        []string       `json:"probe"`
	KHat         Number         `json:"k_hat"`
	Rate         Number         `json:"rate"`
	LargestShare Number         `json:"largest_share"`
	Decades      []decadeObject `json:"decades"`
}

type decadeObject struct {
	N       int64  `json:"n"`
	Mean    Number `json:"estimate"`
	SE      Number `json:"se"`
	MeanAbs Number `json:"mean_abs"`
}

// finite drops an infinity from a field that programs read as a number.
func finite(x float64) Number {
	if !scalar.Finite(x) {
		return Number(math.NaN())
	}
	return Number(x + 0) // -0 + 0 is 0
}

// optional leaves out a number that does not apply.
func optional(x float64) *Number {
	if !scalar.Finite(x) {
		return nil
	}
	return new(Number(x))
}

func newEstimate(h header, r sampler.Result, seconds float64) estimateObject {
	o := estimateObject{
		header: h, Label: r.Label, Given: r.Given, Estimate: Number(r.Estimate), SE: Number(r.SE), Level: r.Level,
		N: r.N, Method: r.Method, Seed: r.Seed, Seconds: seconds,
		Verdict: r.VerdictName(), Strictly: Strictly(r), Proved: r.IsProved(), Reason: Reason(r), Remedy: r.Remedy,
		TailIndex: finite(r.TailIndex), SampleMean: finite(r.Raw), Stopped: r.Stopped, How: r.How,
		VarianceReduction: optional(r.VarianceReduction), EffectiveN: optional(r.EffectiveN), Reference: (*referenceObject)(r.Reference),
	}
	if r.Elapsed > 0 {
		o.Seconds = r.Elapsed.Seconds()
	}
	if r.RStream {
		o.RNG = "R"
	}
	if !math.IsNaN(r.SE) {
		o.DrawVariance = optional(r.DrawVariance)
	}
	for _, raw := range r.Replicates {
		o.Replicates = append(o.Replicates, finite(raw))
	}
	if len(r.Replicates) > 1 {
		o.ReplicateVariance = optional(stat.Variance(r.Replicates, nil))
	}
	if !math.IsInf(r.NeededN, 0) && r.NeededN > float64(r.N) {
		o.NeededN = r.NeededN
	}
	if r.HasInterval() {
		o.Interval = []Number{Number(r.Interval[0]), Number(r.Interval[1])}
	}
	if e := r.Evidence; e != nil {
		o.Evidence = &evidenceObject{e.Integrand, e.Probe, finite(e.KHat), finite(e.Rate), finite(e.LargestShare), nil}
		for _, d := range e.Decades {
			o.Evidence.Decades = append(o.Evidence.Decades, decadeObject{d.N, finite(d.Mean), finite(d.SE), finite(d.MeanAbs)})
		}
	}
	return o
}
