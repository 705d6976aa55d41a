package graph

import (
	"slices"
	"sync"

	"montecalc/builtins"
	"montecalc/lang/syntax"
)

// BuiltIn starts work on terms of our own making, and returns what ends it. Their constants fold
// at once, since a law may hold thousands of them, and they allow for rounding themselves.
func (b *Builder) BuiltIn() (done func()) {
	b.folding++
	return func() { b.folding-- }
}

// Formula inlines one of the built-in formulas, in which the names stand for args.
func (b *Builder) Formula(text string, names []string, args []*Term) *Term {
	return b.FormulaWith(nil, text, names, args)
}

// FormulaWith is Formula for one that calls more than the table's functions. Those calls go to other.
func (b *Builder) FormulaWith(other func(name string, args []*Term) *Term, text string, names []string, args []*Term) *Term {
	root, err := parseFormula(text)
	if err != nil {
		b.Fail(b.Errorf("cannot read the built-in formula %s: %v", text, err))
	}
	defer b.BuiltIn()()
	var inline func(n *syntax.Node) *Term
	inline = func(n *syntax.Node) *Term {
		b.Step()
		x := make([]*Term, len(n.Args))
		for i, arg := range n.Args {
			x[i] = inline(arg)
		}
		switch n.Kind {
		case syntax.Number:
			return Number(n.Value)
		case syntax.Name:
			if i := slices.Index(names, n.Name); i >= 0 {
				return args[i]
			}
			if t := NamedConstant(n.Name); t != nil {
				return t
			}
			panic(b.Errorf("the built-in formula %s has no value for %s", text, n.Name))
		case syntax.Operator:
			return b.operator(n.Name, x...)
		case syntax.Compare:
			return b.Compare(n.Links, x...)
		}
		if n.Name == "ifelse" {
			return b.foldedIfElse(x[0], x[1], x[2])
		}
		if op := builtins.Lookup(n.Name); op != nil {
			return b.Apply(op, x...)
		}
		return other(n.Name, x)
	}
	return inline(root)
}

// foldedIfElse is IfElse, but it leaves out the arm that a condition which has folded does not take.
func (b *Builder) foldedIfElse(c, x, y *Term) *Term {
	switch {
	case IsLiteral(c, 1):
		return x
	case IsLiteral(c, 0):
		return y
	}
	return b.IfElse(c, x, y)
}

func parseFormula(text string) (*syntax.Node, error) {
	if n, ok := formulas.Load(text); ok {
		return n.(*syntax.Node), nil
	}
	n, err := syntax.ParseExpr(text)
	if err == nil {
		formulas.Store(text, n)
	}
	return n, err
}

// formulas caches parsed formulas by their text.
var formulas sync.Map
