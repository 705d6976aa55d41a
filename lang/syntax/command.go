package syntax

// A command is a statement that starts with a keyword.
type command struct {
	// parse fills in the statement from its tokens, which start with the keyword
	// and have not been validated.
	parse func(*Statement, phrase) error
	// alone says that the keyword is a whole statement, and may be typed as a
	// call, as in help(Gamma). Otherwise a keyword by itself is a variable.
	alone bool
}

var commands = map[string]command{
	"set":      {parse: parseSet},
	"diagnose": {parse: parseDiagnose},
	"help":     {parse: parseHelp, alone: true},
	"clear":    {parse: parseClear, alone: true},
	"vars":     {parse: bareCommand("vars"), alone: true},
	"quit":     {parse: bareCommand("quit"), alone: true},
	"exit":     {parse: bareCommand("quit"), alone: true},

	"for":     {parse: refuseCommand},
	"check":   {parse: refuseCommand},
	"compare": {parse: refuseCommand},
	"plot":    {parse: refuseCommand},
	"load":    {parse: refuseCommand},
	"save":    {parse: refuseCommand},
}

// commandOf returns the parser of the command that p is, or nil. No keyword is
// reserved: it is a variable unless what follows could only be its argument.
func commandOf(p phrase) func(*Statement, phrase) error {
	if p[0].isWord("q") && len(p) == 3 && isCall(p) {
		return commands["quit"].parse
	}
	c, ok := commands[p[0].text]
	if !ok || p[0].kind != name {
		return nil
	}
	next := p.at(1)
	isPrefix := next.is("-", "|", "!", "[") && !p.at(2).spaced
	hasArgument := next.spaced && !next.isWord("with") && (next.startsOperand() || isPrefix || next.is("not") || next.kind == quoted || next.kind == stray)
	if hasArgument || c.alone && (len(p) == 1 || len(p) == 2 && next.spaced || isCall(p)) {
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

func refuseCommand(_ *Statement, p phrase) error {
	return Errorf(p[0].span, "montecalc does not have the command %s", p[0].text).WithHint("type help to see what it has")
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

func parseDiagnose(s *Statement, p phrase) error {
	s.Verb = Diagnose
	if err := p.validate(); err != nil {
		return err
	}
	return s.parseQuery(cutAtWith(p[1:]))
}
