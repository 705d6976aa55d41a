package syntax

import (
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/parser"
)

// parseExpression parses a phrase that is validated and not empty.
func parseExpression(p phrase) (*Node, error) {
	if err := misreadNumbers(p); err != nil {
		return nil, err
	}
	text, pieces, err := respell(p)
	if err != nil {
		return nil, err
	}
	// The size of a statement already bounds the number of nodes.
	tree, err := parser.ParseWithConfig(text, &conf.Config{MaxNodes: 0})
	if err != nil {
		// Respelled text is well formed, so only expr's own limit on depth can stop it.
		return nil, tooDeep(p.span())
	}
	c := converter{pieces: pieces, span: p.span(), openEnded: make(map[*Node]bool)}
	return c.convert(tree.Node, 0)
}

// A converter turns expr's tree of a respelled expression into a tree of Nodes.
type converter struct {
	pieces []piece
	span   Span
	// openEnded marks a^b and √b where nothing shows that b ends.
	openEnded map[*Node]bool
}

func (c *converter) pieceOf(n ast.Node) piece { return c.pieces[n.Location().From/pieceWidth] }

func (c *converter) convert(n ast.Node, depth int) (*Node, error) {
	if depth > maxNesting {
		return nil, tooDeep(c.span)
	}
	switch n := n.(type) {
	case *ast.IdentifierNode:
		return leaf(c.pieceOf(n).token), nil
	case *ast.UnaryNode:
		return c.prefix(n, depth)
	case *ast.BinaryNode:
		return c.chain(n, depth)
	case *ast.MemberNode:
		return c.suffix(n, depth)
	case *ast.CallNode:
		return c.bracketed(n, depth)
	case *ast.ConditionalNode:
		args, err := c.operands(depth, n.Cond, n.Exp1, n.Exp2)
		if err != nil {
			return nil, err
		}
		return spanning(Call, "ifelse", args...), nil
	}
	return nil, Errorf(c.span, "this expression cannot be read")
}

// operands converts what an operator nests. An operand in brackets counts as
// one level, not as two.
func (c *converter) operands(depth int, nodes ...ast.Node) ([]*Node, error) {
	args := make([]*Node, len(nodes))
	for i, n := range nodes {
		inner := depth + 1
		switch n.(type) {
		case *ast.CallNode, *ast.IdentifierNode:
			inner = depth
		}
		var err error
		if args[i], err = c.convert(n, inner); err != nil {
			return nil, err
		}
	}
	return args, nil
}

func leaf(t *token) *Node {
	if t.kind == number {
		return &Node{Kind: Number, Value: t.value, Span: t.span}
	}
	return &Node{Kind: Name, Name: t.text, Span: t.span}
}

// spanning makes a node that runs from its first argument to its last.
func spanning(kind Kind, name string, args ...*Node) *Node {
	return &Node{Kind: kind, Name: name, Args: args, Span: args[0].Span.through(args[len(args)-1].Span)}
}

func (c *converter) prefix(n *ast.UnaryNode, depth int) (*Node, error) {
	args, err := c.operands(depth, n.Node)
	if err != nil {
		return nil, err
	}
	sign := c.pieceOf(n).token
	node := args[0] // a plus sign vanishes
	switch sign.text {
	case "-":
		node = spanning(Operator, "-", args...)
	case "not", "!":
		node = spanning(Operator, "not", args...)
	case "√":
		node = spanning(Call, "sqrt", args...)
		c.openEnded[node] = true
	}
	node.Span.Start = sign.span.Start
	return node, nil
}

func (c *converter) suffix(n *ast.MemberNode, depth int) (*Node, error) {
	p := c.pieceOf(n)
	args, err := c.operands(depth, n.Node)
	if err != nil {
		return nil, err
	}
	if p.role == factorial {
		return &Node{Kind: Call, Name: "factorial", Args: args, Span: args[0].Span.through(p.token.span)}, nil
	}
	inside, err := c.convert(n.Property, depth+1)
	if err != nil {
		return nil, err
	}
	node := &Node{Kind: Index, Args: append(args, inside), Span: args[0].Span.through(p.bracket.span)}
	if p.role == exponent {
		node.Kind, node.Name = Operator, "^"
	}
	return node, nil
}

// chain converts a + b + c ..., which expr nests to the left. That is length
// rather than depth, so it is walked in a loop and has no limit.
func (c *converter) chain(last *ast.BinaryNode, depth int) (*Node, error) {
	var links []*ast.BinaryNode
	for link, ok := last, true; ok; link, ok = link.Left.(*ast.BinaryNode) {
		links = append(links, link)
	}
	slices.Reverse(links)
	left, err := c.convert(links[0].Left, depth)
	if err != nil {
		return nil, err
	}
	previous := piece{token: &noToken}
	for _, link := range links {
		right, err := c.rightOperand(link, depth)
		if err != nil {
			return nil, err
		}
		p := c.pieceOf(link)
		if p.token.is("%%") && (previous.role == implied || previous.token.is("*", "/", "%")) {
			// R's %% binds tighter than these, so it takes only their last factor.
			if previous.role == implied {
				return nil, ambiguous(left.Span.through(right.Span)).WithHint("put brackets around the product or the remainder")
			}
			left.Args[1] = spanning(Operator, "%", left.Args[1], right)
			left.Span.End = right.Span.End
			continue
		}
		if left, err = c.join(left, previous, p, right); err != nil {
			return nil, err
		}
		previous = p
	}
	return left, nil
}

func (c *converter) rightOperand(link *ast.BinaryNode, depth int) (*Node, error) {
	if link.Operator != "^" {
		return c.convert(link.Right, depth)
	}
	args, err := c.operands(depth, link.Right)
	if err != nil {
		return nil, err
	}
	return args[0], nil
}

// join applies the operator p. The operator previous, if any, is the one that made left.
func (c *converter) join(left *Node, previous, p piece, right *Node) (*Node, error) {
	switch {
	case p.role == implied:
		if err := c.doubtfulProduct(left, right); err != nil {
			return nil, err
		}
		return spanning(Operator, "*", left, right), nil
	case p.token.compares():
		if !previous.token.compares() {
			left = spanning(Compare, "", left)
		}
		left.Args, left.Links = append(left.Args, right), append(left.Links, p.token.text)
		left.Span.End = right.Span.End
		return left, nil
	case p.token.is("%%"):
		return spanning(Operator, "%", left, right), nil
	}
	node := spanning(Operator, p.token.text, left, right)
	if p.token.is("^") && !right.Bracketed {
		c.openEnded[node] = true
	}
	return node, nil
}

const maxReadings = 3 // enough for 1/√2π

func ambiguous(span Span) *Error {
	return Errorf(span, "%s can be read in more than one way", span.Brief())
}

// doubtfulProduct refuses left right, with no * between, if left ends in a
// divisor, an exponent or a root that right might be meant to belong to.
func (c *converter) doubtfulProduct(left, right *Node) error {
	var doubtful Span
	var readings []string
	for n := left; !n.Bracketed && (n.Kind == Operator || c.openEnded[n]) && len(readings) < maxReadings; {
		tail := n.Args[len(n.Args)-1]
		if n.Name == "/" || n.Name == "%" || c.openEnded[n] {
			if readings == nil {
				doubtful = n.Span
				readings = append(readings, fmt.Sprintf("(%s)*%s", doubtful.Brief(), right.Span.Brief()))
			}
			readings = append(readings, fmt.Sprintf("%s(%s*%s)", doubtful.upTo(tail.Span).Brief(), tail.Span.Brief(), right.Span.Brief()))
		} else if n.Name == "^" {
			break
		}
		n = tail
	}
	if readings == nil {
		return nil
	}
	return ambiguous(doubtful.through(right.Span)).WithHint("write %s", strings.Join(readings, " or "))
}

func (c *converter) bracketed(n *ast.CallNode, depth int) (*Node, error) {
	b := c.pieceOf(n).bracket
	args := make([]*Node, len(n.Arguments))
	for i, argument := range n.Arguments {
		var err error
		if args[i], err = c.convert(argument, depth+1); err != nil {
			return nil, err
		}
		args[i].Label = b.labels[i]
	}
	node := &Node{Kind: Call, Name: b.name, Args: args, Span: b.span}
	switch {
	case b.role == group:
		node = args[0]
		node.Bracketed, node.Span = true, b.span
	case b.role == list:
		node.Kind = List
	case b.role == absolute:
		if inner, ok := n.Arguments[0].(*ast.CallNode); ok && c.pieceOf(inner).role == absolute {
			return nil, doubleBars.at(b.span)
		}
		node.Name = "abs"
	case b.power != nil:
		node = &Node{Kind: Operator, Name: "^", Args: []*Node{node, leaf(b.power)}, Span: b.span}
	case isQuery(b.name):
		node.Args, node.Square = queryArguments(b, args), b.open.is("[")
		if b.name == "Pr" {
			node.Name = "P"
		}
	}
	return node, nil
}
