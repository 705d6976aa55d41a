package syntax

import "slices"

// A command is a statement that starts with a keyword.
type command struct {
	// parse fills in the statement from its tokens, which start with the keyword
	// and have not been validated.
	parse func(*Statement, phrase) error
	// alone says that the keyword is a whole statement, and may be typed as a
	// call, as in help(Gamma). Otherwise a keyword by itself is a variable.
	alone bool
}

// commandNamed is a function, and not a map, because a loop's body is parsed through it.
func commandNamed(keyword string) command {
	switch keyword {
	case "set":
		return command{parse: parseSet}
	case "diagnose":
		return command{parse: queryCommand(Diagnose)}
	case "compare":
		return command{parse: queryCommand(CompareMethods)}
	case "check":
		return command{parse: parseCheck}
	case "plot":
		return command{parse: parsePlot}
	case "for":
		return command{parse: parseLoop}
	case "load", "save":
		return command{parse: parseFileCommand}
	case "help":
		return command{parse: parseHelp, alone: true}
	case "clear":
		return command{parse: parseClear, alone: true}
	case "vars":
		return command{parse: bareCommand("vars"), alone: true}
	case "quit", "exit":
		return command{parse: bareCommand("quit"), alone: true}
	}
	return command{}
}

// IsCommand reports whether a statement can start with this keyword.
func IsCommand(word string) bool { return commandNamed(word).parse != nil }

// commandOf returns the parser of the command that p is, or nil. No keyword is
// reserved: it is a variable unless what follows could only be its argument.
func commandOf(p phrase) func(*Statement, phrase) error {
	if p[0].isWord("q") && len(p) == 3 && isCall(p) {
		return bareCommand("quit")
	}
	c := commandNamed(p[0].text)
	if c.parse == nil || p[0].kind != name {
		return nil
	}
	next := p.at(1)
	isPrefix := next.is("-", "|", "!", "[") && !p.at(2).spaced
	hasArgument := next.spaced && !next.isWord("with") && (next.startsOperand() || isPrefix || next.is("not") || next.kind == quoted || next.kind == stray)
	isPath := (p[0].text == "load" || p[0].text == "save") && next.spaced && next.is("/", "~", "..") && (p.at(2).is("/") || next.is("/") && !p.at(2).spaced)
	isRLoop := p[0].text == "for" && next.is("(") && p.at(3).isWord("in")
	if hasArgument || isPath || isRLoop || isCall(p) && p[2].kind == quoted || c.alone && (len(p) == 1 || len(p) == 2 && next.spaced || isCall(p)) {
		return c.parse
	}
	return nil
}

// isCall reports whether p is word() or word(argument).
func isCall(p phrase) bool {
	return len(p) <= 4 && p.at(1).is("(") && p[len(p)-1].is(")")
}

// arguments are the tokens after a command's keyword, without the brackets of a call.
func arguments(p phrase) phrase {
	if isCall(p) {
		return p[2 : len(p)-1]
	}
	return p[1:]
}

func bareCommand(standardName string) func(*Statement, phrase) error {
	return func(s *Statement, p phrase) error {
		s.Verb, s.Name = Command, Word{standardName, p[0].span}
		if extra := arguments(p); len(extra) > 0 {
			return Errorf(extra.span(), "%s takes nothing after it", p[0].text).WithHint("type %s alone", p[0].text)
		}
		return nil
	}
}

// parseHelp takes whatever lies between spaces as a topic, so that one can ask about ~ or ||.
func parseHelp(s *Statement, p phrase) error {
	s.Verb, s.Name = Command, p[0].word()
	for rest := arguments(p); len(rest) > 0; {
		end := 1
		for end < len(rest) && !rest[end].spaced {
			end++
		}
		s.Words = append(s.Words, Word{rest[:end].joined(), rest[:end].span()})
		rest = rest[end:]
	}
	return nil
}

func parseClear(s *Statement, p phrase) error {
	s.Verb, s.Name = Command, p[0].word()
	for _, t := range arguments(p) {
		switch {
		case t.kind == name:
			s.Words = append(s.Words, t.word())
		case !t.is(",") || len(s.Words) == 0:
			return Errorf(t.span, "clear takes only names").WithHint("write clear X Y, or clear alone to forget everything")
		}
	}
	return nil
}

func parseSet(s *Statement, p phrase) error {
	s.Verb = Set
	if err := p.validate(); err != nil {
		return err
	}
	if tilde := p.find("~"); tilde >= 0 {
		return Errorf(p[tilde].span, "set is for options, not for random variables").WithHint("declare it without set, as in X ~ Normal(0, 1)")
	}
	return s.parseClauses(p)
}

func queryCommand(verb Verb) func(*Statement, phrase) error {
	return func(s *Statement, p phrase) error {
		s.Verb = verb
		if err := p.validate(); err != nil {
			return err
		}
		return s.parseQuery(cutAtWith(p[1:]))
	}
}

func parseCheck(s *Statement, p phrase) (err error) {
	s.Verb = Check
	if err := p.validate(); err != nil {
		return err
	}
	head, clauses := cutAtWith(p[1:])
	sign := head.find("==")
	if sign < 0 {
		sign = head.find("=")
	}
	if sign <= 0 || sign == len(head)-1 || head[sign+1:].find("==") >= 0 {
		return Errorf(head.span(), "check needs one query and the value claimed for it").WithHint("write, for example, check E[X^4] == 1.481481")
	}
	if err := s.parseQuery(head[:sign], clauses); err != nil {
		return err
	}
	s.Claim, err = parseExpression(head[sign+1:])
	return err
}

// caption stands for a plot's quoted title or label, until the option is read. No name can be spelled so.
const caption = "(caption)"

func parsePlot(s *Statement, p phrase) error {
	s.Verb, s.Name = Plot, p[1].word()
	for i := 2; i < len(p); i++ {
		if p[i].isWord("to") && p.at(i+1).kind == quoted {
			s.Words, p = []Word{p[i+1].path()}, slices.Concat(p[:i], p[i+2:])
			break
		}
		if o := p[i-2]; p[i].kind == quoted && p[i-1].is("=") && (o.isWord("title") || o.isWord("xlabel") || o.isWord("ylabel")) &&
			(i+1 == len(p) || p[i+1].is(",") || p[i+1].isWord("to")) && slices.ContainsFunc(p[2:i], func(t token) bool { return t.isWord("with") }) {
			p[i].kind, p[i].text = name, caption
		}
		if p[i].kind == quoted {
			return Errorf(p[i].span, "a file's name follows the word to").WithHint(`write, for example, plot hist X to "figure.png"`)
		}
		if p[i].isWord("to") && p[i-1].endsOperand() && p.at(i+1).kind == name {
			return unquotedPath(p[i+1:], "to")
		}
	}
	for i := range p {
		if p[1].isWord("curve") && p.at(i-1).is(",") && p.at(i-3).is(",") && p.at(i-4).kind == name && p.at(i-5).is(",") {
			p[i].spaced = true // x,0,1 holds two limits, and no decimal comma
		}
	}
	if err := p.validate(); err != nil {
		return err
	}
	head, clauses := cutAtWith(p[1:])
	if p[1].kind != name || len(head) > 1 && !head[1].spaced {
		return Errorf(head.span(), "plot needs the kind of plot first, and a space after it").WithHint("write, for example, plot hist X or plot trace E[X]; help plot lists them")
	}
	items, err := head[1:].items()
	for _, item := range items {
		arg, err := parseExpression(item)
		if err != nil {
			return err
		}
		s.Args = append(s.Args, arg)
	}
	if err != nil || len(clauses) == 0 {
		return err
	}
	return s.parseClauses(clauses)
}

func parseFileCommand(s *Statement, p phrase) error {
	s.Verb, s.Name = Command, p[0].word()
	path := arguments(p)
	if len(path) == 0 {
		path = p
	}
	if len(path) > 1 || path[0].kind != quoted {
		return unquotedPath(path, p[0].text)
	}
	s.Words = []Word{path[0].path()}
	return nil
}

func unquotedPath(p phrase, keyword string) error {
	example := map[bool]string{true: "figure.png", false: "model.mc"}[keyword == "to"]
	return Errorf(p.span(), "%s needs a file name in quotes", keyword).WithHint(`write, for example, %s "%s"`, keyword, example)
}

// path returns a quoted token as it was typed, since folding would name another file.
func (t *token) path() Word {
	typed := []rune(t.span.Text())
	return Word{string(typed[1 : len(typed)-1]), t.span}
}
