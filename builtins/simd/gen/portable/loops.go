package portable

import (
	"fmt"
	"strings"

	"montecalc/builtins/simd/gen/vector"
)

// unrolled is how many elements a turn of a short formula's loop takes, since Go unrolls nothing itself.
const unrolled = 4

// groups does the whole groups, if there is a faster way than one element at a time.
func (f *file) groups(k *vector.Kernel) {
	params, _ := k.Routine()
	var args []string
	for _, p := range params {
		args = append(args, p.Argument)
	}
	f.line("switch whole := n &^ %d; {\ncase whole == 0:", vector.Group-1)
	for _, isa := range vector.ISAs {
		f.line("case hasAssembly && path == %s:\ni = whole\n%s(%s)", strings.ToLower(isa.Name), k.Symbol(isa), strings.Join(args, ", "))
	}
	const short = 24
	switch {
	case k.State != nil:
		f.line("default:\ni = whole")
		f.byLanes(k)
	case len(vector.Reachable(k.Results())) <= short && k.Scalar == "":
		f.line("default:\ni = whole")
		f.unroll(k)
	}
	f.line("}")
}

// window declares the few elements of each slice from i on, which need no bounds checks.
func (f *file) window(k *vector.Kernel) {
	for n, name := range k.Slices() {
		index := "i"
		if k.Broadcast && n >= len(k.Outputs) {
			index += "&" + name + "Mask"
		}
		f.line("%s := lane.Window(%[1]s, %s)", name, index)
	}
}

// inWindow is element j of a window.
func inWindow(j int) position {
	return position{fmt.Sprintf("(i+%d)", j), func(name string) string { return fmt.Sprintf("%s[%d]", name, j) }}
}

func (f *file) unroll(k *vector.Kernel) {
	if k.Broadcast {
		for _, name := range vector.Names(k.Inputs) {
			f.line("%s := lane.Widen(%[1]s, new([%d]float64))", name, unrolled)
		}
	}
	f.line("for i := 0; i < whole; i += %d {", unrolled)
	f.window(k)
	b := f.body()
	for j := range unrolled {
		b.element(k, inWindow(j))
	}
	f.line("}")
}

// byLanes keeps the state of a few lanes in registers: one of a generator, or several of sums, which would wait on each other.
func (f *file) byLanes(k *vector.Kernel) {
	abreast := unrolled
	if k.State.Words {
		abreast = 1
	}
	f.line("for first := 0; first < %d; first += %d {", vector.Group, abreast)
	b, held := f.body(), make([][]variable, abreast)
	for j := range held {
		held[j] = b.loadState(k, fmt.Sprint("first+", j))
	}
	f.line("for i := first; i < whole; i += %d {", vector.Group)
	if k.State.Words {
		b.advance(k, held[0], position{"i", func(name string) string { return "*lane.At(" + name + ", i)" }})
	} else {
		f.window(k)
		for j := range held {
			b.advance(k, held[j], inWindow(j))
		}
	}
	f.line("}")
	for j := range held {
		b.storeState(held[j], fmt.Sprint("first+", j))
	}
	f.line("}")
}

// rest does the elements from i on.
func (f *file) rest(k *vector.Kernel) {
	at := position{"i", func(name string) string {
		if k.Broadcast && name != k.Outputs[0].Name {
			return fmt.Sprintf("*lane.At(%s, i&%[1]sMask)", name)
		}
		return name + "[i]"
	}}
	f.line("for ; i < n; i++ {")
	if b := f.body(); k.State == nil {
		b.element(k, at)
	} else {
		lane := fmt.Sprint("i&", vector.Group-1)
		held := b.loadState(k, lane)
		b.advance(k, held, at)
		b.storeState(held, lane)
	}
	f.line("}")
}

// A position is the number of an element, and the Go for that element of a slice.
type position struct {
	index string
	of    func(slice string) string
}

func (b *body) loadState(k *vector.Kernel, lane string) (held []variable) {
	kind := byte('f')
	if k.State.Words {
		kind = 'w'
	}
	for word, old := range k.State.Old {
		b.define(old, kind, fmt.Sprintf("state[%d][%s]", word, lane))
		held = append(held, b.variables[old])
	}
	return held
}

func (b *body) storeState(held []variable, lane string) {
	for word, v := range held {
		b.line("state[%d][%s] = %s", word, lane, v.name)
	}
}

// advance does one element, and updates the state that is held for its lane.
func (b *body) advance(k *vector.Kernel, held []variable, at position) {
	for word, old := range k.State.Old {
		b.variables[old] = held[word]
	}
	b.element(k, at)
	for word, v := range held {
		b.line("%s = %s", v.name, b.read(k.State.New[word], v.kind))
	}
}

func (b *body) element(k *vector.Kernel, at position) {
	var elements []string
	for _, name := range vector.Names(k.Inputs) {
		elements = append(elements, at.of(name))
	}
	if k.Scalar != "" {
		b.line("%s = scalar.%s(%s)", at.of(k.Outputs[0].Name), scalarName(k), strings.Join(elements, ", "))
		return
	}
	for i, in := range k.Inputs {
		b.define(in, 'f', elements[i])
	}
	for _, number := range k.Numbers {
		b.variables[number] = variable{number.Name, 'f'}
	}
	if len(k.Outputs) > 0 && k.Outputs[0].Builtin != "" {
		for i, in := range k.Inputs {
			elements[i] = b.read(in, 'f')
		}
		for _, out := range k.Outputs {
			b.line("%s = %s(%s)", at.of(out.Name), out.Builtin, strings.Join(elements, ", "))
		}
		return
	}
	b.steps(vector.Schedule(k.Results(), nil))
	for _, out := range k.Outputs {
		b.line("%s = %s", at.of(out.Name), b.read(out.Value, 'f'))
	}
	if k.Flag != nil {
		b.line("if %s {\nmarked[%s>>6] |= 1 << (%[2]s & 63)\n}", b.read(k.Flag, 'm'), at.index)
	}
}
