package session

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"montecalc/lang"
)

// literal writes x so that it reads back to the last bit.
func literal(x float64) string {
	switch {
	case math.IsNaN(x):
		return "0/0"
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	case x == math.Floor(x) && math.Abs(x) < 1e16:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// literals writes a number, a vector or a matrix of this shape, given the text of each element.
func literals(shape lang.Shape, items []string) string {
	if !shape.Vector {
		return items[0]
	}
	if shape.Columns > 0 {
		var rows []string
		for row := range slices.Chunk(items, shape.Columns) {
			rows = append(rows, literals(lang.Shape{Vector: true}, row))
		}
		items = rows
	}
	return "[" + strings.Join(items, ", ") + "]"
}
