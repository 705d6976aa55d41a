package syntax

import (
	"cmp"
	"slices"
)

// Parse returns the statements of src. If one is faulty, it returns those
// before it together with an *Error.
func Parse(src *Source) ([]*Statement, error) {
	if len(src.Text) > maxStatementBytes {
		return nil, tooLong(src)
	}
	return parseStatements(scan(src))
}

func parseStatements(rest phrase) ([]*Statement, error) {
	var statements []*Statement
	for len(rest) > 0 {
		end := slices.IndexFunc(rest, func(t token) bool { return t.is(";") && t.loops <= rest[0].loops })
		if end < 0 {
			end = len(rest)
		}
		if end < len(rest) && rest[end].span.Text() == ";" && closesLater(rest[:end], rest[end:]) {
			return statements, Errorf(rest[end].span, "; cannot be used inside brackets").
				WithHint("split values with commas; for the mean over an event, write E[X*(X > 1)]")
		}
		if end > 0 {
			statement, err := parseStatement(rest[:end])
			if err != nil {
				return statements, err
			}
			statements = append(statements, statement)
		}
		rest = rest[min(end+1, len(rest)):]
	}
	return statements, nil
}

// closesLater reports whether a statement leaves a bracket open that the next one closes.
func closesLater(statement, rest phrase) bool {
	depth := func(p phrase) (open int) {
		for _, t := range p {
			if t.opens() {
				open++
			} else if t.closes() {
				open--
			}
		}
		return open
	}
	return depth(statement) > 0 && depth(statement)+depth(rest) == 0
}

// ParseExpr parses text that is one expression. A fault is an *Error.
func ParseExpr(text string) (*Node, error) {
	src := &Source{Line: 1, Text: text}
	if len(text) > maxStatementBytes {
		return nil, tooLong(src)
	}
	p := scan(src)
	if len(p) == 0 {
		return nil, Errorf(Span{Source: src}, "an expression is missing")
	}
	if err := p.validate(); err != nil {
		return nil, err
	}
	return parseExpression(p)
}

func parseStatement(p phrase) (*Statement, error) {
	s := &Statement{Span: p.span()}
	if parseCommand := commandOf(p); parseCommand != nil {
		return s, parseCommand(s, p)
	}
	if err := cmp.Or(strayEnd(p), p.validate(), strayStart(p)); err != nil {
		return nil, err
	}
	head, clauses := cutAtWith(p)
	switch {
	case isDefinition(head):
		return s, s.parseDefinition(head, clauses)
	case head.find("~") >= 0:
		return s, s.parseDeclaration(head, clauses)
	}
	return s, s.parseQuery(head, clauses)
}

// cutAtWith splits p before the keyword with. Where no operand comes before
// it, with is an ordinary name.
func cutAtWith(p phrase) (head, clauses phrase) {
	for i := 0; i < len(p); i = p.after(i) {
		if before := p.at(i - 1); p[i].isWord("with") && (before.endsOperand() || before.is("|")) {
			return p[:i], p[i:]
		}
	}
	return p, nil
}

func refuseClauses(clauses phrase, statement string) error {
	if len(clauses) == 0 {
		return nil
	}
	return Errorf(clauses.span(), "with belongs to a query, not to %s", statement).
		WithHint("move it to the query, as in E[X] with n=1e6")
}

func (s *Statement) parseQuery(head, clauses phrase) (err error) {
	if s.Expr, err = parseExpression(head); err != nil || len(clauses) == 0 {
		return err
	}
	return s.parseClauses(clauses)
}

func (s *Statement) parseDeclaration(head, clauses phrase) error {
	s.Verb = Declare
	if err := addBinding(&s.Bindings, head); err != nil {
		return err
	}
	if err := refuseRepeatedTargets(s.Bindings); err != nil {
		return err
	}
	return refuseClauses(clauses, "a declaration")
}

// targetLength counts the tokens of the name, name(...) or name[...] that starts p.
func targetLength(p phrase) int {
	if p.at(1).is("(", "[") {
		return p.after(1)
	}
	return 1
}

func isDefinition(p phrase) bool {
	sign := targetLength(p)
	if p[0].kind != name {
		return false
	}
	if p.arrowAt(sign) && p[1].is("(") { // sin(2*x)<-1 can only compare
		return !slices.ContainsFunc(p[2:sign-1], func(t token) bool { return t.kind != name && !t.is(",") })
	}
	return p.at(sign).is("=") || p.arrowAt(sign)
}

func (s *Statement) parseDefinition(head, clauses phrase) (err error) {
	target := head[:targetLength(head)]
	body := head[len(target)+1:]
	if head.arrowAt(len(target)) {
		body = body[1:]
		s.Arrow = !body.at(0).spaced
	}
	if len(body) == 0 {
		sign := head[len(target):].span()
		return Errorf(sign, "a value is missing after %s", sign.Brief())
	}
	s.Verb, s.Name = Assign, head[0].word()
	switch {
	case isQuery(head[0].text) && len(target) > 1 && (len(target) > 4 || target[1].is("[")):
		return Errorf(target.span(), "%s is a query, so it cannot be given a value", target.span().Brief()).
			WithHint("to test a value, write check %s == %s", target.span().Brief(), body.span().Brief())
	case target.at(1).is("["):
		return Errorf(target.span(), "%s cannot be given a value of its own", target.span().Brief()).
			WithHint("define a vector whole, as in y = [1, 2, 3], or compare with == or < -")
	case target.at(1).is("("):
		s.Verb = DefineFunction
		if s.Params, err = parseParameters(target[2 : len(target)-1]); err != nil {
			return err
		}
		if err := refuseClauses(clauses, "the definition of a function"); err != nil {
			return err
		}
	}
	return s.parseQuery(body, clauses)
}

func parseParameters(p phrase) ([]Word, error) {
	params, err := parseNames(p, advice{"a function's parameters must be plain names", "write f(x, y) = x*y to define a function, or == to compare"})
	if err != nil {
		return nil, err
	}
	if len(params) > maxParameters {
		return nil, Errorf(p.span(), "a function can have at most %d parameters", maxParameters).WithHint("pass a vector")
	}
	return params, refuseRepeats(params, func(param Word) Word { return param })
}

// parseNames reads names split by commas, and gives the advice for anything else.
func parseNames(p phrase, otherwise advice) ([]Word, error) {
	items, err := p.items()
	if err != nil {
		return nil, err
	}
	var names []Word
	for _, item := range items {
		if len(item) > 1 || item[0].kind != name {
			return nil, otherwise.at(item.span())
		}
		names = append(names, item[0].word())
	}
	return names, nil
}

func refuseRepeats[T any](items []T, nameOf func(T) Word) error {
	seen := make(map[string]bool)
	for _, item := range items {
		word := nameOf(item)
		if seen[word.Text] {
			return Errorf(word.Span, "%s is given twice", word.Span.Brief()).WithHint("remove or rename one of them")
		}
		seen[word.Text] = true
	}
	return nil
}
