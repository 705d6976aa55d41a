package calc

import (
	"encoding/json"

	"montecalc/repl/render"
)

// encoding/json refuses NaN and the infinities, which results often hold. So
// each type is encoded through a twin in which such fields are of type render.Number.

func convert[To, From ~float64](values []From) []To {
	if values == nil {
		return nil
	}
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = To(v)
	}
	return converted
}

// The bare types have the fields of their namesakes, and none of the methods.
type (
	bareResult   Result
	bareEstimate Estimate
	bareCheck    Check
)

type resultJSON struct {
	bareResult
	Loop  map[string]render.Number
	Value []render.Number
}

// MarshalJSON writes NaN as null, and an infinity as "inf" or "-inf".
func (r Result) MarshalJSON() ([]byte, error) {
	return json.Marshal(resultJSON{bareResult(r), convertMap[render.Number](r.Loop), convert[render.Number](r.Value)})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (r *Result) UnmarshalJSON(text []byte) error {
	var j resultJSON
	err := json.Unmarshal(text, &j)
	*r = Result(j.bareResult)
	r.Loop, r.Value = convertMap[float64](j.Loop), convert[float64](j.Value)
	return err
}

func convertMap[To, From ~float64](values map[string]From) map[string]To {
	if values == nil {
		return nil
	}
	converted := make(map[string]To, len(values))
	for name, v := range values {
		converted[name] = To(v)
	}
	return converted
}

type estimateJSON struct {
	bareEstimate
	Value, SampleMean, SE render.Number
	Interval              [2]render.Number
	Replicates            []render.Number
}

// MarshalJSON writes NaN as null, and an infinity as "inf" or "-inf".
func (e Estimate) MarshalJSON() ([]byte, error) {
	return json.Marshal(estimateJSON{bareEstimate(e), render.Number(e.Value), render.Number(e.SampleMean), render.Number(e.SE),
		[2]render.Number(convert[render.Number](e.Interval[:])), convert[render.Number](e.Replicates)})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (e *Estimate) UnmarshalJSON(text []byte) error {
	var j estimateJSON
	err := json.Unmarshal(text, &j)
	*e = Estimate(j.bareEstimate)
	e.Value, e.SampleMean, e.SE = float64(j.Value), float64(j.SampleMean), float64(j.SE)
	e.Interval, e.Replicates = [2]float64(convert[float64](j.Interval[:])), convert[float64](j.Replicates)
	return err
}

type checkJSON struct {
	bareCheck
	Claimed render.Number
}

// MarshalJSON writes NaN as null, and an infinity as "inf" or "-inf".
func (c Check) MarshalJSON() ([]byte, error) {
	return json.Marshal(checkJSON{bareCheck(c), render.Number(c.Claimed)})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (c *Check) UnmarshalJSON(text []byte) error {
	var j checkJSON
	err := json.Unmarshal(text, &j)
	*c = Check(j.bareCheck)
	c.Claimed = float64(j.Claimed)
	return err
}
