package syntax

import (
	"cmp"
	"time"
)

// parseClauses reads the options and bindings after the keyword, with or set, that starts p.
func (s *Statement) parseClauses(p phrase) error {
	if len(p) == 1 {
		return Errorf(p[0].span, "an option is missing after %s", p[0].text).WithHint("write %s n=1e6", p[0].text)
	}
	p = p[1:]
	items, err := p.items()
	if err != nil {
		return err
	}
	// A comma also splits the variables of one binding, so a clause runs on
	// until an item has a ~ or an =.
	start, end := 0, -1
	for _, item := range items {
		end += 1 + len(item)
		clause := p[start:end]
		switch {
		case item.find("~") >= 0 && clause[0].isWord("proposal") && clause[1].kind == name:
			err = addBinding(&s.Proposals, clause[1:])
		case item[0].isWord("proposal") && (item.find("=") >= 0 || item.at(1).is("~", ":") || item.at(2).is("(")):
			err = Errorf(item.span(), "a proposal names the variable that it draws").WithHint("write proposal X ~ Normal(3, 1)")
		case item.find("~") >= 0 && !item.at(1).is("="):
			err = addBinding(&s.Bindings, clause)
		case item.find("=") >= 0 || end == len(p):
			err = s.addOption(clause)
		default:
			continue
		}
		if err != nil {
			return err
		}
		start = end + 1
	}
	if err := cmp.Or(refuseRepeatedTargets(s.Bindings), refuseRepeatedTargets(s.Proposals)); err != nil {
		return err
	}
	return refuseRepeats(s.Options, func(option Option) Word { return option.Name })
}

func (s *Statement) addOption(p phrase) error {
	if p[0].kind != name || !p.at(1).is("=") {
		if comma := p.find(","); comma > 0 {
			p = p[:comma]
		}
		return Errorf(p.span(), "%s is not of the form option=value", p.span().Brief()).WithHint("write, for example, n=1e6, seed=1")
	}
	option, value := Option{Name: p[0].word()}, p[2:]
	if option.Name.Text == "N" {
		option.Name.Text = "n"
	}
	var err error
	switch next := value.find("="); {
	case len(value) == 0:
		err = missingOperand(p, len(p))
	case next > 1 && value[next-1].kind == name && !value[next-2].isWord("with"):
		err = Errorf(value[next-1].span, "a comma is missing before the option %s", value[next-1].span.Brief()).
			WithHint("split options by commas, as in n=1e6, seed=1")
	case value[0].isWord(caption):
		option.Value = &Node{Kind: Name, Name: value[0].path().Text, Span: value[0].span}
	case option.Name.Text == "time" && value[0].kind == number && value.at(1).kind == name:
		option.Value, err = parseDuration(value)
	default:
		option.Value, err = parseExpression(value)
	}
	s.Options = append(s.Options, option)
	return err
}

func parseDuration(p phrase) (*Node, error) {
	duration, err := time.ParseDuration(p.joined())
	if err != nil || p.find(raise) >= 0 {
		return nil, Errorf(p.span(), "%s is not a length of time", p.span().Brief()).WithHint("write 50ms, 2s, 1m or 1h")
	}
	return &Node{Kind: Number, Value: duration.Seconds(), Span: p.span()}, nil
}

// addBinding reads X, Z[10] | L ~ Law.
func addBinding(to *[]Binding, p phrase) error {
	tilde := p.find("~")
	left, law := trimIID(p[:tilde]), trimIID(p[tilde+1:])
	if len(law) == 0 {
		return Errorf(p[tilde].span, "a distribution is missing after ~").WithHint("write, for example, X ~ Normal(0, 1)")
	}
	if bar := left.find("|"); bar >= 0 {
		// The law names its own parameters, so X | L says nothing new; X | X > 0 would.
		_, err := parseNames(left[bar+1:], advice{"only names can stand between | and ~",
			"write X | L ~ Poisson(L), or Truncated(Normal(0, 1), 0, inf) to restrict a distribution"})
		if err != nil {
			return err
		}
		left = left[:bar]
	}
	if len(left) == 0 {
		return Errorf(p[tilde].span, "a name is missing before ~").WithHint("write X ~ Normal(0, 1) to declare a variable, or not to negate a condition")
	}
	targets, err := parseTargets(left)
	if err != nil {
		return err
	}
	node, err := parseExpression(withRoundBrackets(withSubscriptAsArgument(withChiSquared(law))))
	*to = append(*to, Binding{targets, node})
	return err
}

// trimIID drops the word iid from either end of p, unless it is a variable there.
func trimIID(p phrase) phrase {
	if p.at(0).isWord("iid") && (p.at(1).kind == name || p.at(1).kind == number) {
		p = p[1:]
	}
	if last := len(p) - 1; p.at(last).isWord("iid") && p.at(last-1).endsOperand() {
		p = p[:last]
	}
	return p
}

func parseTargets(p phrase) ([]Target, error) {
	items, err := p.items()
	if err != nil {
		return nil, err
	}
	targets := make([]Target, len(items))
	for i, item := range items {
		isVector := item.at(1).is("[") && item.after(1) == len(item) && len(item) > 3
		if isQuery(item[0].text) && item.at(1).opens() && item.at(item.after(1)).kind == name {
			return nil, Errorf(item[item.after(1)].span, "the laws for one query follow the word with").
				WithHint("write E[x^2] with x ~ Uniform(0, 1), or E[X] with proposal X ~ Normal(3, 1)")
		}
		if item[0].kind != name || len(item) > 1 && !isVector {
			return nil, Errorf(item.span(), "%s cannot be declared: only names can stand before ~", item.span().Brief()).
				WithHint("write X ~, X, Y ~ or, for a vector of ten, Z[10] ~")
		}
		targets[i].Name = item[0].word()
		if isVector {
			if targets[i].Length, err = parseExpression(item[2 : len(item)-1]); err != nil {
				return nil, err
			}
		}
	}
	return targets, nil
}

func refuseRepeatedTargets(bindings []Binding) error {
	var targets []Target
	for _, binding := range bindings {
		targets = append(targets, binding.Targets...)
	}
	return refuseRepeats(targets, func(target Target) Word { return target.Name })
}
