package session

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"montecalc/lang"
	"montecalc/lang/syntax"
)

// literal writes x so that it reads back to the last bit.
func literal(x float64) string {
	switch {
	case math.IsNaN(x):
		return "0/0"
	case x == math.Floor(x) && math.Abs(x) < 1e16:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return syntax.Significant(x, -1)
}

// literals writes a number, a vector or a matrix of this shape.
func literals[T any](shape lang.Shape, elements []T, write func(T) string) string {
	if !shape.Vector {
		return write(elements[0])
	}
	var items []string
	for part := range slices.Chunk(elements, max(shape.Columns, 1)) {
		items = append(items, literals(lang.Shape{Vector: shape.Columns > 0}, part, write))
	}
	return "[" + strings.Join(items, ", ") + "]"
}
