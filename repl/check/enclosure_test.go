package check

import (
	"testing"

	"montecalc/sampler"
)

func TestANarrowIntervalThatContradictsPlainSamplingIsDropped(t *testing.T) {
	found := func(method string, lo, hi float64) enclosure {
		return enclosure{Known: Known{(lo + hi) / 2, Sampling, &sampler.Result{Method: method}}, lo: lo, hi: hi}
	}
	if plain := found("plain", 0.9, 1.1); found("vegas", 0, 1e-7).improvesOn(plain) || !found("vegas", 0.99, 1.01).improvesOn(plain) {
		t.Error("the wrong one is kept")
	}
}
