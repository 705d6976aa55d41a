package lang

import (
	"montecalc/builtins/family"
	"montecalc/lang/internal/dist"
	"montecalc/lang/program"
)

// LogDensityFormula compiles f's log density, as it holds inside the support.
// Param 0 is the point, and the family's parameters follow.
func LogDensityFormula(f *family.Family) *program.Program { return dist.LogDensityFormula(f) }
