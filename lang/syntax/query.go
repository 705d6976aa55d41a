package syntax

import "slices"

// This file reads commas and bars, whose meaning changes inside a query. expr
// has no operator as loose as "given", so that bar is respelled as a comma, and
// the arguments are regrouped after parsing.

// A query says how the brackets of E, P and their like are read.
type query struct {
	commasJoin      bool // a comma means "and"
	commasJoinGiven bool // it does so after the bar
	takesLabels     bool // after a comma, name= is a label, as in Quantile(W, p=0.9)
}

var queries = map[string]query{
	"P": {commasJoin: true}, "Pr": {commasJoin: true},
	"E": {commasJoinGiven: true}, "Var": {commasJoinGiven: true}, "SD": {commasJoinGiven: true},
	"Cov": {}, "Cor": {}, "Quantile": {takesLabels: true},
}

func isQuery(name string) bool {
	_, ok := queries[name]
	return ok
}

// commaJoins reports whether a comma in a query means "and".
func (b *bracket) commaJoins(afterBar bool) bool {
	q := queries[b.name]
	return q.commasJoin || q.commasJoinGiven && afterBar
}

func (r *respeller) comma() error {
	inner := r.inner()
	takesSeveral := inner.role == call || inner.role == list
	// Gamma(2,3) has two arguments, but E[0,5*X] and max(1,000) do not.
	if !takesSeveral && inner.role != element || inner.commaJoins(true) || hasLeadingZero(r.peek(1)) {
		if err := commaInNumber(r.tokens, r.next); err != nil {
			return err
		}
	}
	if !takesSeveral {
		return misplacedComma(inner, r.peek(0))
	}
	return r.separate()
}

// separate ends an argument at a comma, or at the bar that means "given".
func (r *respeller) separate() error {
	inner := r.inner()
	err := r.endArgument()
	inner.separators = append(inner.separators, r.peek(0))
	r.take(",", true)
	return err
}

// bar reads a | that follows an operand.
func (r *respeller) bar() error {
	t, inner := r.peek(0), r.inner()
	switch {
	case inner.role == absolute:
		return r.leave()
	case r.peek(1).is("|") && !r.peek(1).spaced:
		t.text, t.span = "or", t.span.through(r.peek(1).span)
		r.logical()
		r.next++
		return nil
	case !inner.productOfBars && r.barOpensFactor():
		return r.impliedProduct()
	case !isQuery(inner.name):
		return Errorf(t.span, "| means \"given\" only directly inside a query, as in E[X | X > 1]").
			WithHint("write or for a union, and abs(x) for an absolute value")
	case inner.given:
		return Errorf(t.span, "a query can have only one |, which means \"given\"").
			WithHint("write or for a union, and join conditions with and")
	}
	inner.given = true
	return r.separate()
}

// barOpensFactor reports whether the next token is the first bar of 2|x|. Its
// partner must enclose plain arithmetic and have no operand after it, so that
// P(A|B|C) is never a product.
func (r *respeller) barOpensFactor() bool {
	p := r.tokens
	for i := r.next + 1; i < len(p) && !r.peek(1).spaced; i = p.after(i) {
		switch t := &p[i]; {
		case t.is("|"):
			return p[i-1].endsOperand() && !t.spaced && !p.at(i+1).startsOperand() && !p.at(i+1).is("not", "!")
		case t.closes(), t.compares(), t.is("=", ",", "and", "or", "not", "?", ":"):
			return false
		}
	}
	return false
}

// queryArguments regroups what expr read as plain arguments: first the commas
// that mean "and", then the bar.
func queryArguments(b *bracket, parts []*Node) []*Node {
	var args []*Node
	condition := 0 // the index in args of what follows the bar, once it is passed
	for i, part := range parts {
		switch {
		case i == 0:
		case b.separators[i-1].is("|"):
			condition = len(args)
		case b.commaJoins(condition > 0):
			args[len(args)-1] = spanning(Operator, "and", args[len(args)-1], part)
			continue
		}
		args = append(args, part)
	}
	if condition > 0 {
		event := args[condition-1]
		given := spanning(Given, "", event, args[condition])
		given.Label, event.Label = event.Label, ""
		args = slices.Replace(args, condition-1, condition+1, given)
	}
	return args
}
