package vector

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Group is the number of elements that vector code takes at a time; the
// portable loop finishes what is left.
const Group = 16

// An ISA is an instruction set for which there is assembly.
type ISA struct {
	Name  string
	Lanes int
}

// ISAs lists them from the widest down.
var ISAs = []ISA{{"AVX512", 8}, {"AVX2", 4}}

// A Kernel is a loop over slices. Its parameters are, in order: the outputs,
// the slots that it flags, its state, tables, inputs and numbers.
type Kernel struct {
	Name, Doc string
	// Broadcast lets an input of length 1 stand for a constant.
	Broadcast bool
	// Scalar, if set, documents the kernel's formula as a function in package scalar.
	Scalar string

	Outputs []Output
	// Flag is a mask. The kernel lists the slots where it holds and returns how many.
	Flag    Value
	State   *State
	Tables  []*Table
	Inputs  []Value
	Numbers []Value
}

// An Output is a slice that receives a value.
type Output struct {
	Name  string
	Value Value
	// Builtin, if set, is a function of Go's own that gives the same value from the inputs. All outputs have one, or none.
	Builtin string
}

// State is carried from element i to element i+Group, and from call to call, in
// an array indexed by word and then by lane.
type State struct {
	Type  string // the array's Go type
	Words bool   // whether it holds uint64, not float64
	// New[i] replaces Old[i], which no later operation may read.
	Old, New []Value
}

// Input declares a slice, and returns its element.
func (k *Kernel) Input(name string) Value { return declare(&k.Inputs, OpInput, name) }

// Number declares a float64 parameter.
func (k *Kernel) Number(name string) Value { return declare(&k.Numbers, OpNumber, name) }

func declare(list *[]Value, op Op, name string) Value {
	v := node(op)
	v.Name = name
	*list = append(*list, v)
	return v
}

// Table declares a slice of pairs.
func (k *Kernel) Table(name string) *Table {
	k.Tables = append(k.Tables, &Table{Name: name})
	return k.Tables[len(k.Tables)-1]
}

// Output declares a slice that receives v.
func (k *Kernel) Output(name string, v Value) {
	k.Outputs = append(k.Outputs, Output{Name: name, Value: v})
}

// Carry gives the kernel a state of so many words, and returns their old values.
func (k *Kernel) Carry(state State, words int) []Value {
	for i := range words {
		state.Old = append(state.Old, node(OpState).with(uint64(i)))
	}
	k.State = &state
	return state.Old
}

// Results returns the values that the kernel must compute.
func (k *Kernel) Results() []Value {
	var results []Value
	for _, out := range k.Outputs {
		results = append(results, out.Value)
	}
	if k.Flag != nil {
		results = append(results, k.Flag)
	}
	if k.State != nil {
		results = append(results, k.State.New...)
	}
	return results
}

// Slices returns the names of the outputs and then the inputs. The first sets the length of the loop.
func (k *Kernel) Slices() []string {
	var names []string
	for _, out := range k.Outputs {
		names = append(names, out.Name)
	}
	return append(names, Names(k.Inputs)...)
}

// Names returns the names of parameters.
func Names(params []Value) []string {
	var names []string
	for _, p := range params {
		names = append(names, p.Name)
	}
	return names
}

// Symbol returns the name of the kernel's routine for an instruction set.
func (k *Kernel) Symbol(isa ISA) string { return strings.ToLower(k.Name[:1]) + k.Name[1:] + isa.Name }

// A Step computes one value, or several by Rarely with the same mask.
type Step struct {
	Values []Value
	Branch []Step // what those need only if the mask holds
}

// Schedule orders the work that the results need, beyond what is done.
func Schedule(results []Value, done map[Value]bool) []Step {
	needed := map[Value]bool{}
	var visit func(v Value)
	visit = func(v Value) {
		if done[v] || needed[v] || len(v.Args) == 0 {
			return
		}
		needed[v] = true
		for i, arg := range v.Args {
			if v.Op != OpRarely || i != 1 {
				visit(arg)
			}
		}
	}
	for _, v := range results {
		visit(v)
	}
	work := InOrder(needed)
	maps.Copy(needed, done)

	var steps []Step
	for len(work) > 0 {
		step := Step{Values: work[:1]}
		if first := work[0]; first.Op == OpRarely {
			var arms []Value
			for _, v := range work {
				if v.Op != OpRarely || v.Args[0] != first.Args[0] {
					break
				}
				arms = append(arms, v.Args[1])
			}
			step = Step{Values: work[:len(arms)], Branch: Schedule(arms, needed)}
		}
		steps, work = append(steps, step), work[len(step.Values):]
	}
	return steps
}

// Reachable returns every value that the results depend on, in order.
func Reachable(results []Value) []Value {
	seen := map[Value]bool{}
	for queue := slices.Clone(results); len(queue) > 0; queue = queue[1:] {
		if v := queue[0]; !seen[v] {
			seen[v] = true
			queue = append(queue, v.Args...)
		}
	}
	return InOrder(seen)
}

// InOrder returns a set of values in the order they were written.
func InOrder(set map[Value]bool) []Value {
	return slices.SortedFunc(maps.Keys(set), func(a, b Value) int { return cmp.Compare(a.order, b.order) })
}

// A Param is a parameter of a routine in assembly, and what Go passes for it.
type Param struct{ Name, Type, Argument string }

// Routine returns the parameters and signature of the kernel's routine in
// assembly. It does n elements, a positive multiple of Group; bit i of varying
// is set if input i is not a constant, and at least one is.
func (k *Kernel) Routine() (params []Param, signature string) {
	for _, name := range k.Slices() {
		params = append(params, Param{name, "*float64", "&" + name + "[0]"})
	}
	if k.Flag != nil {
		params = append(params, Param{"marks", "*uint64", "&marked[0]"})
	}
	if k.State != nil {
		params = append(params, Param{"state", "unsafe.Pointer", "unsafe.Pointer(state)"})
	}
	for _, t := range k.Tables {
		params = append(params, Param{t.Name, "*[2]float64", "&" + t.Name + "[0]"})
	}
	for _, name := range Names(k.Numbers) {
		params = append(params, Param{name, "float64", name})
	}
	params = append(params, Param{"n", "int", "i"})
	if k.Broadcast && len(k.Inputs) > 1 {
		params = append(params, Param{"varying", "int", "varying"})
	}
	var list []string
	for _, p := range params {
		list = append(list, p.Name+" "+p.Type)
	}
	return params, "(" + strings.Join(list, ", ") + ")"
}
