package portable

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"montecalc/builtins/simd/gen/vector"
)

// A form is the Go for an operation. The kinds are those of the result and then
// of each argument: f for a float64, w for a uint64 and m for a bool.
type form struct{ kinds, format string }

// A product is converted explicitly, which forbids the compiler to fuse it.
// Choices are made between words, which compiles without a branch.
var forms = map[vector.Op]form{
	vector.OpAdd:     {"fff", "%s + %s"},
	vector.OpSub:     {"fff", "%s - %s"},
	vector.OpMul:     {"fff", "float64(%s * %s)"},
	vector.OpDiv:     {"fff", "float64(%s / %s)"},
	vector.OpMulAdd:  {"ffff", "math.FMA(%s, %s, %s)"},
	vector.OpMulSub:  {"ffff", "math.FMA(%s, %s, -(%s))"},
	vector.OpSubMul:  {"ffff", "math.FMA(-(%s), %s, %s)"},
	vector.OpSqrt:    {"ff", "math.Sqrt(%s)"},
	vector.OpAbs:     {"ff", "math.Abs(%s)"},
	vector.OpNeg:     {"ff", "-%s"},
	vector.OpFloor:   {"ff", "math.Floor(%s)"},
	vector.OpCeil:    {"ff", "math.Ceil(%s)"},
	vector.OpRound:   {"ff", "math.RoundToEven(%s)"},
	vector.OpAtMost:  {"fff", "lane.AtMost(%s, %s)"},
	vector.OpAtLeast: {"fff", "lane.AtLeast(%s, %s)"},

	vector.OpAnd:         {"www", "%s & %s"},
	vector.OpOr:          {"www", "%s | %s"},
	vector.OpXor:         {"www", "%s ^ %s"},
	vector.OpAddWord:     {"www", "%s + %s"},
	vector.OpSubWord:     {"www", "%s - %s"},
	vector.OpShiftLeft:   {"ww", "%s << #"},
	vector.OpShiftRight:  {"ww", "%s >> #"},
	vector.OpShiftIn:     {"www", "%s>># | %s<<(64-#)"},
	vector.OpRotateBytes: {"ww", "bits.RotateLeft64(%s, 8*#)"},
	vector.OpSelect:      {"wmww", "lane.Select(%s, %s, %s)"},
	vector.OpKeep:        {"wmw", "lane.Select(%s, %s, 0)"},

	vector.OpLess:         {"mff", "%s < %s"},
	vector.OpLessEqual:    {"mff", "%s <= %s"},
	vector.OpEqual:        {"mff", "%s == %s"},
	vector.OpNotLess:      {"mff", "!(%s < %s)"},
	vector.OpNotLessEqual: {"mff", "!(%s <= %s)"},
	vector.OpNotEqual:     {"mff", "%s != %s"},
	vector.OpUnordered:    {"mff", "!(%[1]s+%[2]s <= math.MaxFloat64) && (%[1]s != %[1]s || %[2]s != %[2]s)"}, // one jump, as a rule
	vector.OpTopBit:       {"mw", "int64(%s) < 0"},
	vector.OpBoth:         {"mmm", "lane.Both(%s, %s)"},
	vector.OpEither:       {"mmm", "%s || %s"},
}

type variable struct {
	name string
	kind byte
}

// A body is the straight-line Go for one element.
type body struct {
	*file
	variables map[vector.Value]variable
	count     int
}

func (b *body) define(v vector.Value, kind byte, expression string) {
	if kind == 'm' { // written out where it is used, so that it compiles to a jump and not a value
		b.variables[v] = variable{"(" + expression + ")", kind}
		return
	}
	b.count++
	name := fmt.Sprint("v", b.count)
	b.line("%s := %s", name, expression)
	b.variables[v] = variable{name, kind}
}

// read returns v as an expression of the given kind.
func (b *body) read(v vector.Value, kind byte) string {
	if v.Op == vector.OpConst {
		return constant(v.Bits, kind)
	}
	switch have := b.variables[v]; {
	case have.kind == kind:
		return have.name
	case kind == 'w':
		return "math.Float64bits(" + have.name + ")"
	default:
		return "math.Float64frombits(" + have.name + ")"
	}
}

func constant(bits uint64, kind byte) string {
	x := math.Float64frombits(bits)
	switch {
	case kind == 'w':
		return fmt.Sprintf("%#x", bits)
	case math.IsInf(x, 0) || x != x || bits == 1<<63:
		return fmt.Sprintf("math.Float64frombits(%#x)", bits)
	}
	text := strconv.FormatFloat(x, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

func (b *body) steps(steps []vector.Step) {
	for _, step := range steps {
		switch v := step.Values[0]; v.Op {
		case vector.OpRarely:
			b.branch(step)
		case vector.OpPoison: // NaN is rare enough for a branch
			b.define(v, 'f', b.read(v.Args[1], 'f'))
			b.line("if %s {\n%s = %s\n}", b.read(v.Args[0], 'm'), b.read(v, 'f'), constant(math.MaxUint64, 'f'))
		case vector.OpLookup:
			b.define(v, 'f', b.row(v)+"[0]")
			if !slices.ContainsFunc(steps, func(s vector.Step) bool {
				return s.Values[0].Op != vector.OpSecond && slices.Contains(s.Values[0].Args, v)
			}) {
				b.line("_ = %s", b.read(v, 'f')) // it may be only the second that is wanted
			}
		case vector.OpSecond:
			b.define(v, 'f', b.row(v.Args[0])+"[1]")
		default:
			form := forms[v.Op]
			if v.Op == vector.OpUnordered && v.Args[0] == v.Args[1] {
				form.format = "%s != %s"
			}
			var args []any
			for i, kind := range []byte(form.kinds[1:]) {
				args = append(args, b.read(v.Args[i], kind))
			}
			b.define(v, form.kinds[0], fmt.Sprintf(strings.ReplaceAll(form.format, "#", fmt.Sprint(v.Bits)), args...))
		}
	}
}

func (b *body) branch(step vector.Step) {
	for _, v := range step.Values {
		b.define(v, 'f', b.read(v.Args[2], 'f'))
	}
	b.line("if %s {", b.read(step.Values[0].Args[0], 'm'))
	b.steps(step.Branch)
	for _, v := range step.Values {
		b.line("%s = %s", b.read(v, 'f'), b.read(v.Args[1], 'f'))
	}
	b.line("}")
}

func (b *body) row(lookup vector.Value) string {
	b.useTable(lookup.Table)
	index := "uint32(" + b.read(lookup.Args[0], 'w') + ")"
	if lookup.Bits > 0 {
		index += fmt.Sprint("+", lookup.Bits)
	}
	if len(lookup.Args) == 2 {
		index = "(" + b.read(lookup.Args[0], 'w') + " & " + b.read(lookup.Args[1], 'w') + ")/2"
	}
	return "lane.Row(" + lookup.Table.Name + "[:], int(" + index + "))"
}
