package family

import (
	"encoding/binary"
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"montecalc/builtins/random"
)

// This fails on arm64, or with GOAMD64=v3, if a product is left where the compiler may fuse it.
// A change to an algorithm changes the hash too, and then all processors must agree on the new one.
func TestSameBitsOnEveryProcessor(t *testing.T) {
	const want = 0xb36fce563f61c51f
	hash, laws := fnv.New64a(), specimens()
	maps.DeleteFunc(laws, func(name string, _ Law) bool { return strings.HasPrefix(name, "Density") }) // these call package math
	laws["Density"], _, _ = FromDensity(formulaOf(func(x float64) float64 { return -math.Sqrt(math.Abs(x-1)) - math.Abs(x) }), -inf, inf)
	for _, name := range slices.Sorted(maps.Keys(laws)) {
		var s random.Stream
		s.Seed(5, 0)
		l, x := laws[name], make([]float64, 500)
		record := func() {
			for _, v := range x {
				hash.Write(binary.LittleEndian.AppendUint64(nil, math.Float64bits(v)))
			}
		}
		l.Sampler()(&s, x)
		record()
		CDFs(l, upperTail)(x, x)
		record()
		Inverse(l)(x, x)
		record()
	}
	if got := hash.Sum64(); got != want {
		t.Errorf("the hash of the draws is %#x, want %#x", got, uint64(want))
	}
}
