package render

import (
	"math"
	"testing"
)

func TestDigitsFollowTheError(t *testing.T) {
	for _, c := range []struct {
		x, err float64
		want   string
	}{
		{1.47921234, 0.00731, "1.4792 ± 0.0073"},
		{1.47921234, 0.00996, "1.479 ± 0.010"},
		{-71.6332, 0.066, "-71.633 ± 0.066"},
		{-0.00001, 0.0017, "0.0000 ± 0.0017"},
		{123456, 1234, "123500 ± 1200"},
		{3.39767e-6, 4.4e-9, "3.3977e-6 ± 0.0044e-6"},
		{1.2345e200, 2.6e197, "1.2345e200 ± 0.0026e200"},
		{1.2345e-310, 2.6e-313, "1.2345e-310 ± 0.0026e-310"},
		{1e9 + 0.00123, 0.001, "1000000000.0012 ± 0.0010"},
		{12, 340, "10 ± 340"},
		{0.25, 0, "0.25 ± 0"},
	} {
		write := toError(c.x, c.err)
		if got := write(c.x) + " ± " + write(c.err); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestExact(t *testing.T) {
	for x, want := range map[float64]string{
		0.1 + 0.2: "0.3", 120.0 / 81: "1.48148148148", 1 << 53: "9007199254740992", 1e20: "1e+20", math.Copysign(0, -1): "0", math.Inf(-1): "-inf",
	} {
		if got := exact(x); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
