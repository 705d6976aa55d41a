package figure

import (
	"fmt"
	"strings"

	"montecalc/builtins/simd/scalar"
)

// nonFinite counts the values that are not finite.
type nonFinite struct{ nans, infinities int64 }

// note counts v and returns true if it is not finite.
func (o *nonFinite) note(v float64) bool {
	if scalar.Finite(v) {
		return false
	}
	if v != v {
		o.nans++
	} else {
		o.infinities++
	}
	return true
}

// An omission is a number of values that a picture does not show, and the reason.
type omission struct {
	count int64
	why   string
}

func (o nonFinite) caption(total int64, others ...omission) []string {
	var parts []string
	for _, part := range append(others, omission{o.nans, "NaN"}, omission{o.infinities, "infinite"}) {
		if part.count > 0 {
			parts = append(parts, count(part.count)+" "+part.why)
		}
	}
	if parts == nil {
		return nil
	}
	return []string{fmt.Sprintf("Not shown, of %s values: %s.", count(total), strings.Join(parts, ", "))}
}
