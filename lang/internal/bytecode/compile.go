package bytecode

import (
	"math"
	"slices"
	"strconv"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"montecalc/builtins"
	"montecalc/lang/program"
)

// maxPiece bounds the tree that expr sees at once, and so its recursion.
const maxPiece = 200

var infix = map[*builtins.Op]string{builtins.Add: "+", builtins.Sub: "-", builtins.Mul: "*", builtins.Div: "/"}

// A piece is the bytecode for one term. expr compiles trees, so the graph is
// cut wherever a value is used twice. Its let would do the same, but at a cost
// that grows as the square of their number.
type piece struct {
	result *Term
	code   *vm.Program
	// slots says what each name in the bytecode stands for: the value of an
	// earlier piece or a leaf, or the operation of a term that is called.
	slots map[string]*Term
}

type cutter struct {
	config *conf.Config
	cut    map[*Term]bool
	slots  map[string]*Term
}

// compile calls leaf on each term that needs no bytecode and emit on each
// piece, both in an order in which operands come first.
func compile(roots []*Term, leaf func(*Term), emit func(piece) error) error {
	order := Order(roots...)
	c := cutter{
		config: &conf.Config{}, // no builtins, and no optimiser: it merges 0 with -0
		cut:    cuts(order, roots),
		slots:  map[string]*Term{},
	}
	c.config.WithEnv(map[string]any{})
	var check checker.Checker
	for _, t := range order {
		if len(t.Args) == 0 {
			leaf(t)
		} else if c.cut[t] {
			clear(c.slots)
			tree := &parser.Tree{Node: c.operation(t)}
			if _, err := check.Check(tree, c.config); err != nil {
				return err
			}
			code, err := compiler.Compile(tree, c.config)
			if err != nil {
				return err
			}
			if err := emit(piece{t, code, c.slots}); err != nil {
				return err
			}
		}
	}
	return nil
}

// cuts picks the terms that get a piece of their own.
func cuts(order, roots []*Term) map[*Term]bool {
	cut := map[*Term]bool{}
	for _, t := range roots {
		cut[t] = true
	}
	for _, t := range order {
		for _, a := range t.Args {
			_, used := cut[a]
			cut[a] = used || a.Name != ""
		}
	}
	size := map[*Term]int{}
	for _, t := range order {
		n := 1
		for _, a := range t.Args {
			n += max(size[a], 1)
		}
		if n > maxPiece {
			cut[t] = true
		} else if !cut[t] && n > 1 {
			size[t] = n
		}
	}
	return cut
}

func (c *cutter) operand(t *Term) ast.Node {
	switch {
	case t.Kind == program.Const && !math.Signbit(t.Value): // the constant pool cannot tell -0 from 0
		return &ast.FloatNode{Value: t.Value}
	case len(t.Args) == 0 || c.cut[t]:
		return c.name("v", t, 0.0)
	}
	return c.operation(t)
}

func (c *cutter) operation(t *Term) ast.Node {
	args := make([]ast.Node, len(t.Args))
	for i, a := range t.Args {
		args[i] = c.operand(a)
	}
	if t.Op == builtins.Neg {
		return &ast.UnaryNode{Operator: "-", Node: args[0]}
	}
	if operator, ok := infix[t.Op]; ok {
		return &ast.BinaryNode{Operator: operator, Left: args[0], Right: args[1]}
	}
	return &ast.CallNode{Callee: c.name("f", t, func(...float64) float64 { return 0 }), Arguments: args}
}

// name declares to expr a name for t, with the type of example.
func (c *cutter) name(prefix string, t *Term, example any) ast.Node {
	name := prefix + strconv.Itoa(len(c.slots))
	c.slots[name] = t
	if _, ok := c.config.Env.Fields[name]; !ok {
		c.config.Env.Fields[name] = c.config.NtCache.NatureOf(example)
	}
	return &ast.IdentifierNode{Value: name}
}

func isFunction(name string) bool { return name[0] == 'f' }

// Evaluate returns the values of terms that hold nothing but constants.
func Evaluate(terms ...*Term) ([]float64, error) {
	return evaluate(terms, func(t *Term) func(...float64) float64 { return t.Op.Scalar })
}

func evaluate(terms []*Term, function func(*Term) func(...float64) float64) ([]float64, error) {
	results := make([]float64, len(terms))
	if !slices.ContainsFunc(terms, func(t *Term) bool { return len(t.Args) > 0 }) {
		for i, t := range terms {
			results[i] = t.Value
		}
		return results, nil
	}

	values := map[*Term]float64{}
	env := map[string]any{}
	var machine vm.VM
	err := compile(terms, func(t *Term) { values[t] = t.Value }, func(p piece) error {
		for name, t := range p.slots {
			if isFunction(name) {
				env[name] = function(t)
			} else {
				env[name] = values[t]
			}
		}
		result, err := machine.Run(p.code, env)
		values[p.result], _ = result.(float64)
		return err
	})
	for i, t := range terms {
		results[i] = values[t]
	}
	return results, err
}
