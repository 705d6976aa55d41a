// Command gen writes the generated files of package simd, which must be the
// parent of the working directory. The formulas are in package formula, in the
// language of package vector; packages amd64 and portable are its emitters.
package main

import (
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"montecalc/builtins/simd/gen/amd64"
	"montecalc/builtins/simd/gen/formula"
	"montecalc/builtins/simd/gen/portable"
	"montecalc/builtins/simd/gen/vector"
)

func main() {
	groups := map[string][]*vector.Kernel{
		"arithmetic": formula.Arithmetic(),
		"designs":    formula.Designs(),
		"incomplete": formula.Incomplete(),
		"elementary": formula.Elementary(),
		"reductions": formula.Reductions(),
		"sampling":   formula.Sampling(),
		"special":    formula.Special(),
		"tables":     formula.Tables(),
	}
	var all []*vector.Kernel
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		kernels := groups[name]
		all = append(all, kernels...)
		file(name + "_gen.go").write(portable.Kernels(kernels))
		for _, isa := range vector.ISAs {
			file(name + "_gen_" + strings.ToLower(isa.Name) + "_amd64.s").write(amd64.Assembly(kernels, isa, "!purego"))
		}
	}
	file("routines_gen_amd64.go").write(portable.Declarations(all, "!purego", true))
	file("routines_gen_other.go").write(portable.Declarations(all, "!amd64 || purego", false))
	file("scalar/scalar_gen.go").write(portable.Scalars(append(all, formula.Log1pMinus())))
}

type file string

func (f file) write(source []byte, err error) {
	if err == nil {
		err = os.WriteFile(filepath.Join("..", string(f)), source, 0o666)
	}
	if err != nil {
		log.Fatalf("%s: %v", f, err)
	}
}
