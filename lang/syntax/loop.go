package syntax

import "slices"

// maxLoops limits how deep loops nest, since each level reads those within it again.
const maxLoops = 20

// parseLoop reads for NAME in VALUES [by STEP] { STATEMENTS }.
func parseLoop(s *Statement, p phrase) (err error) {
	const usage = "write, for example, for d in 1..5 { 2^d }"
	s.Verb = Loop
	if p[0].loops == maxLoops {
		return Errorf(p[0].span, "loops can be nested at most %d deep", maxLoops)
	}
	inside := func(t token) bool { return t.loops > p[0].loops }
	brace := slices.IndexFunc(p, inside) - 1
	if brace < 0 {
		if p[len(p)-1].is("{") {
			return neverClosed(&p[len(p)-1])
		}
		return Errorf(p.span(), "a loop needs one or more statements in braces that open on this line").WithHint(usage)
	}
	length := slices.IndexFunc(p[brace+1:], func(t token) bool { return !inside(t) })
	if length < 0 {
		return neverClosed(&p[brace])
	}
	if p[brace-1].isWord("in") {
		return Errorf(p[brace].span, "a loop's values go in square brackets").WithHint("write for d in [1, 2, 5] { 2^d }")
	}
	if extra := p[brace+length+2:]; len(extra) > 0 {
		return Errorf(extra.span(), "nothing can follow a loop's closing brace").WithHint("options go on the query inside it, and ; starts another statement")
	}

	header := p[1:brace]
	if header.at(0).is("(") && header.at(2).isWord("in") && header[len(header)-1].is(")") { // as in R
		header = header[1 : len(header)-1]
	}
	if len(header) < 3 || header[0].kind != name || !header[1].isWord("in") {
		return Errorf(p[:brace].span(), "a loop needs a name, the word in, and its values").WithHint(usage)
	}
	s.Name = header[0].word()
	values := header[2:]
	if err := values.validate(); err != nil {
		return err
	}
	if by := slices.IndexFunc(values, func(t token) bool { return t.isWord("by") }); by > 0 && by < len(values)-1 && values[by-1].endsOperand() {
		if s.Step, err = parseExpression(values[by+1:]); err != nil {
			return err
		}
		values = values[:by]
	}
	if s.Expr, err = parseExpression(values); err != nil {
		return err
	}
	s.Body, err = parseStatements(p[brace+1:][:length])
	return err
}
