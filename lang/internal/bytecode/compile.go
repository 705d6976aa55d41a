package bytecode

import (
	"slices"
	"strconv"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"montecalc/builtins"
)

// maxPiece bounds the tree that expr sees at once, and so its recursion.
const maxPiece = 200

var operators = map[*builtins.Op]string{builtins.Add: "+", builtins.Sub: "-", builtins.Mul: "*", builtins.Div: "/", builtins.Neg: "-"}

// A piece is the bytecode for one term. expr compiles trees, so the graph is
// cut wherever a value is used twice. Its let would do the same, but at a cost
// that grows as the square of their number.
type piece struct {
	result *node
	code   *vm.Program
	// slots says what each name in the bytecode stands for: the value of an
	// earlier piece or a leaf, or the operation of a term that is called.
	slots []*node
}

// A cutter compiles pieces. The zero value is ready to use.
type cutter struct {
	config *conf.Config
	check  checker.Checker
	// compiled holds the bytecode for each shape of tree, since an unrolled vector repeats a few many times.
	compiled map[string]*vm.Program

	// The piece in hand: its shape, its slots and their names.
	shape []byte
	slots []*node
	named int
}

// compile calls emit on each piece of a graph, operands first. A leaf is a piece with no code.
func (c *cutter) compile(order, tops []*node, emit func(piece) error) error {
	if c.config == nil {
		c.config, c.compiled = &conf.Config{}, map[string]*vm.Program{} // no builtins, and no optimiser
		c.config.WithEnv(map[string]any{})
	}
	for _, n := range tops {
		n.cut = true
	}
	for _, n := range order {
		n.size = 1
		for _, a := range n.operands {
			n.size += a.size
		}
		if n.cut = n.cut || n.uses > 1 || n.Name != "" || n.size > maxPiece || len(n.operands) == 0; !n.cut {
			continue
		}
		n.size = 1
		p, err := c.piece(n)
		if err == nil {
			err = emit(p)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *cutter) piece(n *node) (piece, error) {
	if len(n.operands) == 0 {
		return piece{result: n}, nil
	}
	c.shape, c.slots, c.named = c.shape[:0], c.slots[:0], 0
	c.outline(n)
	code := c.compiled[string(c.shape)]
	if code == nil {
		tree := &parser.Tree{Node: c.operation(n)}
		_, err := c.check.Check(tree, c.config)
		if err == nil {
			code, err = compiler.Compile(tree, c.config)
		}
		if err != nil {
			return piece{}, err
		}
		c.compiled[string(c.shape)] = code
	}
	return piece{n, code, c.slots}, nil
}

// outline writes out the shape of n's tree and lists its slots, in the order in which operation names them.
func (c *cutter) outline(n *node) {
	c.shape = append(c.shape, '(')
	for _, a := range n.operands {
		if a.cut {
			c.shape, c.slots = append(c.shape, 'v'), append(c.slots, a)
		} else {
			c.outline(a)
		}
	}
	if operator, ok := operators[n.Op]; ok {
		c.shape = append(c.shape, operator...)
	} else {
		c.shape, c.slots = append(c.shape, 'f'), append(c.slots, n)
	}
}

func (c *cutter) operation(n *node) ast.Node {
	args := make([]ast.Node, len(n.operands))
	for i, a := range n.operands {
		if a.cut {
			args[i] = c.name("v", 0.0)
		} else {
			args[i] = c.operation(a)
		}
	}
	if n.Op == builtins.Neg {
		return &ast.UnaryNode{Operator: "-", Node: args[0]}
	}
	if operator, ok := operators[n.Op]; ok {
		return &ast.BinaryNode{Operator: operator, Left: args[0], Right: args[1]}
	}
	return &ast.CallNode{Callee: c.name("f", func(...float64) float64 { return 0 }), Arguments: args}
}

// name declares to expr a name for the next slot, with the type of example.
func (c *cutter) name(prefix string, example any) ast.Node {
	name := prefix + strconv.Itoa(c.named)
	c.named++
	if _, ok := c.config.Env.Fields[name]; !ok {
		c.config.Env.Fields[name] = c.config.NtCache.NatureOf(example)
	}
	return &ast.IdentifierNode{Value: name}
}

// slot returns what a name in the bytecode stands for.
func (p piece) slot(name string) (n *node, isFunction bool) {
	i, _ := strconv.Atoi(name[1:])
	return p.slots[i], name[0] == 'f'
}

// An Evaluator works out terms that hold nothing but constants. It remembers
// its results, so that a term which grows is not worked out from the start
// each time. The zero value is ready to use.
type Evaluator struct {
	cutter
	machine vm.VM
	env     map[string]any
	known   map[*Term]float64
}

// Evaluate returns the values of the terms, and how many terms it had to compile.
func (e *Evaluator) Evaluate(terms ...*Term) (values []float64, work int, err error) {
	return e.evaluate(terms, func(t *Term) func(...float64) float64 { return t.Op.Scalar })
}

func (e *Evaluator) evaluate(terms []*Term, function func(*Term) func(...float64) float64) ([]float64, int, error) {
	values := make([]float64, len(terms))
	if !slices.ContainsFunc(terms, func(t *Term) bool { return len(t.Args) > 0 }) {
		for i, t := range terms {
			values[i] = t.Value
		}
		return values, 0, nil
	}
	if e.known == nil {
		e.known, e.env = map[*Term]float64{}, map[string]any{}
	}
	order, tops := graph(terms, e.known)
	err := e.compile(order, tops, func(p piece) error {
		if p.code == nil {
			return nil
		}
		for _, constant := range p.code.Constants {
			name := constant.(string)
			if n, isFunction := p.slot(name); isFunction {
				e.env[name] = function(n.Term)
			} else {
				e.env[name] = n.value
			}
		}
		result, err := e.machine.Run(p.code, e.env)
		p.result.value, _ = result.(float64)
		e.known[p.result.Term] = p.result.value
		return err
	})
	for i, n := range tops {
		values[i] = n.value
	}
	return values, len(order), err
}
