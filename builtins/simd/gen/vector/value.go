// Package vector is the small language that formulas are written in. A formula
// builds a graph of operations on one lane; an emitter turns the graph into
// code for as many lanes as it likes. Every operation has one defined result,
// so all emitters agree bit for bit, the payloads of NaNs aside.
package vector

import "math"

// An Op is an operation on 64-bit lanes, which hold a float, a word or a mask.
// Floats and words are the same bits read differently.
type Op int

// The operations; the methods of the same names define them.
const (
	OpConst Op = iota
	OpInput
	OpNumber
	OpState

	OpAdd
	OpSub
	OpMul
	OpDiv
	OpMulAdd
	OpMulSub
	OpSubMul
	OpSqrt
	OpAbs
	OpNeg
	OpFloor
	OpCeil
	OpRound
	OpAtMost
	OpAtLeast
	OpLookup
	OpSecond

	OpAnd
	OpOr
	OpXor
	OpAddWord
	OpSubWord
	OpShiftLeft
	OpShiftRight
	OpShiftIn
	OpRotateBytes
	OpSelect
	OpRarely
	OpKeep
	OpPoison

	OpLess
	OpLessEqual
	OpEqual
	OpNotLess
	OpNotLessEqual
	OpNotEqual
	OpUnordered
	OpTopBit
	OpBoth
	OpEither
)

// GivesMask reports whether the operation's result is a mask.
func (op Op) GivesMask() bool { return op >= OpLess }

// A Value is the result of an operation.
type Value = *Node

// A Node is an operation and its arguments.
type Node struct {
	Op    Op
	Args  []Value
	Bits  uint64 // a constant, a shift count, a number of rows, or the index of a word of state
	Name  string // of the parameter that it reads
	Table *Table
	order int
}

// created numbers the nodes, which are emitted in the order they were written.
var created int

func node(op Op, args ...Value) Value {
	created++
	return &Node{Op: op, Args: args, order: created}
}

func (x *Node) with(bits uint64) Value {
	x.Bits = bits
	return x
}

// Word is a constant given by its bits.
func Word(bits uint64) Value { return node(OpConst).with(bits) }

// C is a constant.
func C(x float64) Value { return Word(math.Float64bits(x)) }

// Add is x+y. Like Sub, Mul and Div, it is never fused with its neighbours.
func (x *Node) Add(y Value) Value { return node(OpAdd, x, y) }
func (x *Node) Sub(y Value) Value { return node(OpSub, x, y) }
func (x *Node) Mul(y Value) Value { return node(OpMul, x, y) }
func (x *Node) Div(y Value) Value { return node(OpDiv, x, y) }

// MulAdd is x*y+z, rounded once.
func (x *Node) MulAdd(y, z Value) Value { return node(OpMulAdd, x, y, z) }

// MulSub is x*y-z, rounded once.
func (x *Node) MulSub(y, z Value) Value { return node(OpMulSub, x, y, z) }

// SubMul is x-y*z, rounded once.
func (x *Node) SubMul(y, z Value) Value { return node(OpSubMul, y, z, x) }

func (x *Node) Square() Value { return x.Mul(x) }
func (x *Node) Sqrt() Value   { return node(OpSqrt, x) }
func (x *Node) Abs() Value    { return node(OpAbs, x, Word(1<<63-1)) }
func (x *Node) Neg() Value    { return node(OpNeg, x, Word(1<<63)) }
func (x *Node) Floor() Value  { return node(OpFloor, x) }
func (x *Node) Ceil() Value   { return node(OpCeil, x) }

// Round rounds halves to even.
func (x *Node) Round() Value { return node(OpRound, x) }

// AtMost is limit if limit < x, and otherwise x, so a NaN in x survives.
func (x *Node) AtMost(limit Value) Value { return node(OpAtMost, limit, x) }

// AtLeast is limit if limit > x, and otherwise x.
func (x *Node) AtLeast(limit Value) Value { return node(OpAtLeast, limit, x) }

// And works on words, as do the methods down to RotateBytes.
func (x *Node) And(y Value) Value         { return node(OpAnd, x, y) }
func (x *Node) Or(y Value) Value          { return node(OpOr, x, y) }
func (x *Node) Xor(y Value) Value         { return node(OpXor, x, y) }
func (x *Node) AddWord(y Value) Value     { return node(OpAddWord, x, y) }
func (x *Node) SubWord(y Value) Value     { return node(OpSubWord, x, y) }
func (x *Node) ShiftLeft(n uint64) Value  { return node(OpShiftLeft, x).with(n) }
func (x *Node) ShiftRight(n uint64) Value { return node(OpShiftRight, x).with(n) }

// ShiftIn shifts x right by n, and fills the top with the low bits of the constant high.
func (x *Node) ShiftIn(high, n uint64) Value { return node(OpShiftIn, x, Word(high)).with(n) }

// RotateBytes rotates x left by n bytes.
func (x *Node) RotateBytes(n uint64) Value { return node(OpRotateBytes, x).with(n) }

// SignBit is x with all its other bits cleared.
func (x *Node) SignBit() Value { return x.And(Word(1 << 63)) }

// Less gives a mask, as do the methods down to Either. The three that start
// with Not hold when an argument is NaN.
func (x *Node) Less(y Value) Value         { return node(OpLess, x, y) }
func (x *Node) LessEqual(y Value) Value    { return node(OpLessEqual, x, y) }
func (x *Node) Greater(y Value) Value      { return y.Less(x) }
func (x *Node) Equal(y Value) Value        { return node(OpEqual, x, y) }
func (x *Node) NotLess(y Value) Value      { return node(OpNotLess, x, y) }
func (x *Node) NotLessEqual(y Value) Value { return node(OpNotLessEqual, x, y) }
func (x *Node) NotEqual(y Value) Value     { return node(OpNotEqual, x, y) }
func (x *Node) Unordered(y Value) Value    { return node(OpUnordered, x, y) }
func (x *Node) IsNaN() Value               { return x.Unordered(x) }
func (x *Node) Both(y Value) Value         { return node(OpBoth, x, y) }
func (x *Node) Either(y Value) Value       { return node(OpEither, x, y) }

// TopBit holds where the highest bit of x is set. It serves only as the mask of a Select.
func (x *Node) TopBit() Value { return node(OpTopBit, x) }

// Select is x where the mask holds and y elsewhere.
func Select(mask, x, y Value) Value { return node(OpSelect, mask, x, y) }

// Rarely is Select, but what only x needs is skipped when no lane wants it.
// Consecutive uses of one mask share their branch.
func Rarely(mask, x, y Value) Value { return node(OpRarely, mask, x, y) }

// Keep is x where the mask holds and 0 elsewhere.
func Keep(mask, x Value) Value { return node(OpKeep, mask, x) }

// Poison is NaN where the mask holds and x elsewhere.
func Poison(mask, x Value) Value { return node(OpPoison, mask, x) }

// A Table holds pairs of floats. One without Rows is a parameter of its kernel.
type Table struct {
	Name string
	Rows [][2]float64
}

// Lookup returns the row whose number is in the low 32 bits of index. It must
// be in range in every lane, even in one that a Rarely discards.
func (t *Table) Lookup(index Value) (first, second Value) { return t.LookupAfter(index, 0) }

// LookupAfter returns the row that is so many past that one.
func (t *Table) LookupAfter(index Value, rows uint64) (first, second Value) {
	first = node(OpLookup, index).with(rows)
	first.Table = t
	return first, node(OpSecond, first)
}

// LookupLowBits returns row (input&mask)/2, for an even mask that is a constant or
// a number. Such a row is fetched without any vector work, and halving suits
// addresses that scale by 8 at most.
func (t *Table) LookupLowBits(input, mask Value) (first, second Value) {
	first, second = t.Lookup(input)
	first.Args = append(first.Args, mask)
	return first, second
}
