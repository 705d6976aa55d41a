package plot

import (
	"fmt"
	"math"
	"strconv"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang/syntax"
)

// A scale maps an axis to the unit interval.
type scale struct {
	Axis
	// span is in logs to base 10 if the axis is logarithmic.
	span Range
	// offset is taken off the ticks' labels, where they would differ only in their last digits.
	offset float64
}

// A tick is a labelled place on an axis.
type tick struct {
	at    float64 // from 0 to 1
	label string
}

// newScale fits an axis to the values, unless it has a range of its own.
func newScale(a Axis, values []float64, padded bool) scale {
	s := scale{Axis: a}
	s.span = Range{s.transform(a.Range.Lo), s.transform(a.Range.Hi)}
	if s.span.Empty() || !scalar.Finite(s.span.Lo) || !scalar.Finite(s.span.Hi) {
		s.span = Range{math.Inf(1), math.Inf(-1)}
		for _, v := range values {
			if v = s.transform(v); scalar.Finite(v) {
				s.span = Range{min(s.span.Lo, v), max(s.span.Hi, v)}
			}
		}
		if padded {
			s.span = s.span.Padded()
		}
	}
	size := max(math.Abs(s.span.Lo), math.Abs(s.span.Hi))
	switch width := s.span.Hi - s.span.Lo; {
	case !(width >= 0):
		s.span = Range{0, 1}
	case a.Log && (width < 1e-9 || width < 1 && s.span.Lo < -295):
		s.span = Range{s.span.Lo - 1, s.span.Hi + 1}
	case size < 1e-305:
		s.span = Range{-1, 1}
	case width < max(size*1e-15, 1e-306):
		s.span = Range{max(s.span.Lo-size/10, -math.MaxFloat64), min(s.span.Hi+size/10, math.MaxFloat64)}
	case !a.Log && width < size*1e-5:
		s.offset = roundest(Range{max(s.span.Lo-width, -math.MaxFloat64), min(s.span.Hi+width, math.MaxFloat64)})
	}
	return s
}

// roundest returns the number with the fewest digits in a narrow range.
func roundest(r Range) float64 {
	middle := r.Lo/2 + r.Hi/2
	for digits := range 17 {
		if v, _ := strconv.ParseFloat(strconv.FormatFloat(middle, 'e', digits, 64), 64); r.Lo <= v && v <= r.Hi {
			return v
		}
	}
	return middle
}

func (s scale) transform(v float64) float64 {
	if s.Log {
		return math.Log2(v) * (math.Ln2 / math.Ln10) // Log10 is wrong below 1e-308
	}
	return v
}

// place returns where v lies, which is NaN if it has no place on such an axis.
func (s scale) place(v float64) float64 {
	if v = s.transform(v); !scalar.Finite(v) {
		return math.NaN()
	}
	const far = 1e9 // keeps the arithmetic of clipping finite
	return min(max((v/2-s.span.Lo/2)/(s.span.Hi/2-s.span.Lo/2), -far), far)
}

// title is the axis's label, with its offset.
func (s scale) title() string {
	if s.offset == 0 {
		return s.Label
	}
	label, sign := s.Label, "-"
	if s.offset < 0 {
		sign = "+"
	}
	return fmt.Sprintf("%s %s %s", label, sign, syntax.ShortExponent(strconv.FormatFloat(math.Abs(s.offset), 'g', -1, 64)))
}

// ticks returns round places, no more than most of them, which is at least 2.
func (s scale) ticks(most int) []tick {
	if !s.Log {
		return s.evenTicks(Range{s.span.Lo - s.offset, s.span.Hi - s.offset}, most)
	}
	decades := s.span.Hi - s.span.Lo
	if decades < 1 {
		return s.evenTicks(Range{math.Pow(10, s.span.Lo), min(math.Pow(10, s.span.Hi), math.MaxFloat64)}, most)
	}
	multiples, stride := []int64{1}, 1
	switch {
	case decades < 2.5 && 3*decades < float64(most):
		multiples = []int64{1, 2, 5}
	case decades < 2:
		multiples = []int64{1, 3}
	}
	for _, stride = range []int{1, 2, 3, 5, 10, 20, 50, 100, 200, 500} {
		if decades/float64(stride) < float64(most) {
			break
		}
	}
	var ticks []tick
	plain := s.span.Lo > -4 && s.span.Hi < 4
	for e := int(math.Floor(s.span.Lo/float64(stride))) * stride; float64(e) <= s.span.Hi+slack; e += stride {
		for _, m := range multiples {
			ticks = s.appendTick(ticks, m, e, plain || e == 0 || e == 1)
		}
	}
	return ticks
}

// evenTicks steps by 1, 2 or 5 times a power of ten.
func (s scale) evenTicks(r Range, most int) []tick {
	exponent := int(math.Floor(math.Log10(r.Hi/2-r.Lo/2))) - 2
	if s.Whole && r.Hi-r.Lo >= 1 {
		exponent = max(exponent, 0)
	}
	size := max(math.Abs(r.Lo), math.Abs(r.Hi))
	for ; ; exponent++ {
		for _, m := range []int64{1, 2, 5} {
			step := decimal(m, exponent)
			first, last := math.Ceil(r.Lo/step-slack), math.Floor(r.Hi/step+slack)
			if last-first >= float64(most) {
				continue
			}
			var ticks []tick
			for k := int64(first); k <= int64(last); k++ {
				ticks = s.appendTick(ticks, k*m, exponent, size >= 1e-3 && size < 1e6)
			}
			return ticks
		}
	}
}

// slack lets what lies on the frame, up to rounding, count as inside it.
const slack = 1e-9

func inside(at float64) bool { return at >= -slack && at <= 1+slack }

// appendTick adds the tick for digits × 10^exponent, if it is in the frame.
func (s scale) appendTick(ticks []tick, digits int64, exponent int, plain bool) []tick {
	v := decimal(digits, exponent)
	at := s.place(v + s.offset)
	if s.offset != 0 { // the sum would round
		at = (v - (s.span.Lo - s.offset)) / (s.span.Hi - s.span.Lo)
	}
	switch {
	case !inside(at):
		return ticks
	case plain || v == 0:
		return append(ticks, tick{at, strconv.FormatFloat(v, 'f', -1, 64)})
	}
	return append(ticks, tick{at, syntax.ShortExponent(strconv.FormatFloat(v, 'e', -1, 64))})
}

// decimal returns the number nearest to digits × 10^exponent.
func decimal(digits int64, exponent int) float64 {
	v, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", digits, exponent), 64)
	return v
}

// spacedTicks returns as many ticks as there is room for, given the share of the axis that a label needs.
func (s scale) spacedTicks(most int, room func(label string) float64) []tick {
	for ; ; most-- {
		ticks, crowded := s.ticks(most), false
		for i := 1; i < len(ticks); i++ {
			crowded = crowded || ticks[i].at-ticks[i-1].at < (room(ticks[i].label)+room(ticks[i-1].label))/2
		}
		if !crowded || most <= 2 {
			return ticks
		}
	}
}
