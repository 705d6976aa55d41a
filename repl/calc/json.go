package calc

import (
	"encoding/json"
	"math"
)

// encoding/json refuses NaN and the infinities, which results often hold. So
// each type is encoded through a twin in which such fields are numbers.

// A number is null in JSON if it is NaN, and "inf" or "-inf" if it is infinite.
type number float64

func (x number) MarshalJSON() ([]byte, error) {
	switch v := float64(x); {
	case math.IsNaN(v):
		return []byte(`null`), nil
	case math.IsInf(v, 1):
		return []byte(`"inf"`), nil
	case math.IsInf(v, -1):
		return []byte(`"-inf"`), nil
	}
	return json.Marshal(float64(x))
}

func (x *number) UnmarshalJSON(text []byte) error {
	if v, ok := map[string]float64{`null`: math.NaN(), `"inf"`: math.Inf(1), `"-inf"`: math.Inf(-1)}[string(text)]; ok {
		*x = number(v)
		return nil
	}
	return json.Unmarshal(text, (*float64)(x))
}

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
	Loop  map[string]number
	Value []number
}

// MarshalJSON writes NaN as null, and an infinity as "inf" or "-inf".
func (r Result) MarshalJSON() ([]byte, error) {
	return json.Marshal(resultJSON{bareResult(r), convertMap[number](r.Loop), convert[number](r.Value)})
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
	Value, SampleMean, SE number
	Interval              [2]number
	Replicates            []number
}

// MarshalJSON writes NaN as null, and an infinity as "inf" or "-inf".
func (e Estimate) MarshalJSON() ([]byte, error) {
	return json.Marshal(estimateJSON{bareEstimate(e), number(e.Value), number(e.SampleMean), number(e.SE),
		[2]number(convert[number](e.Interval[:])), convert[number](e.Replicates)})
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
	Claimed number
}

// MarshalJSON writes NaN as null, and an infinity as "inf" or "-inf".
func (c Check) MarshalJSON() ([]byte, error) {
	return json.Marshal(checkJSON{bareCheck(c), number(c.Claimed)})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (c *Check) UnmarshalJSON(text []byte) error {
	var j checkJSON
	err := json.Unmarshal(text, &j)
	*c = Check(j.bareCheck)
	c.Claimed = float64(j.Claimed)
	return err
}
