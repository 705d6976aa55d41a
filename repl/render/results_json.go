package render

import (
	"math"

	"montecalc/sampler"
)

type estimateObject struct {
	header
	Label      string          `json:"label,omitempty"`
	Given      []string        `json:"given,omitempty"`
	Estimate   number          `json:"estimate"`
	SE         number          `json:"se"`
	Interval   []number        `json:"interval"`
	Level      float64         `json:"level"`
	N          int64           `json:"n"`
	Method     string          `json:"method"`
	Seed       uint64          `json:"seed"`
	Seconds    float64         `json:"seconds"`
	Verdict    string          `json:"verdict"`
	Reason     string          `json:"reason"`
	Remedy     string          `json:"remedy,omitempty"`
	TailIndex  number          `json:"tail_index"`
	SampleMean number          `json:"sample_mean"`
	NeededN    float64         `json:"needed_n,omitempty"`
	Stopped    string          `json:"stopped,omitempty"`
	Evidence   *evidenceObject `json:"evidence,omitempty"`
}

type evidenceObject struct {
	Integrand    string         `json:"integrand"`
	Probe        []string       `json:"probe"`
	KHat         number         `json:"k_hat"`
	Rate         number         `json:"rate"`
	LargestShare number         `json:"largest_share"`
	Decades      []decadeObject `json:"decades"`
}

type decadeObject struct {
	N       int64  `json:"n"`
	Mean    number `json:"estimate"`
	SE      number `json:"se"`
	MeanAbs number `json:"mean_abs"`
}

// finite drops an infinity from a field that programs read as a number.
func finite(x float64) number { return number(x + (x - x)) }

func newEstimate(h header, r sampler.Result, seconds float64) estimateObject {
	o := estimateObject{
		header: h, Label: r.Label, Given: r.Given, Estimate: number(r.Estimate), SE: number(r.SE), Level: r.Level,
		N: r.N, Method: r.Method, Seed: r.Seed, Seconds: seconds, Verdict: r.Verdict.String(), Reason: r.Reason, Remedy: r.Remedy,
		TailIndex: finite(r.TailIndex), SampleMean: finite(r.Raw), Stopped: r.Stopped,
	}
	if !math.IsInf(r.NeededN, 0) && r.NeededN > float64(r.N) {
		o.NeededN = r.NeededN
	}
	if r.HasInterval() {
		o.Interval = []number{number(r.Interval[0]), number(r.Interval[1])}
	}
	if e := r.Evidence; e != nil {
		o.Evidence = &evidenceObject{e.Integrand, e.Probe, finite(e.KHat), finite(e.Rate), finite(e.LargestShare), nil}
		for _, d := range e.Decades {
			o.Evidence.Decades = append(o.Evidence.Decades, decadeObject{d.N, finite(d.Mean), finite(d.SE), finite(d.MeanAbs)})
		}
	}
	return o
}
