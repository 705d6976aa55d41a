package syntax

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// This file rewrites the blackboard's ways of naming a distribution as calls.

const chiSquared = "χ2"

// withChiSquared makes one name of a χ² or χ^2 that starts the law, together
// with its subscript, so that χ²_5 has the form of t_5.
func withChiSquared(law phrase) phrase {
	if !law[0].isWord("χ") && !law[0].isWord("chi") || law.at(2).kind != number || law[2].text != "2" {
		return law
	}
	var end int
	switch {
	case law[1].is("^"):
		end = 3
	case law[1].is(raise) && law.at(3).is(lower):
		end = 4
	default:
		return law
	}
	text := chiSquared
	if next := law.at(end); (next.kind == name || next.kind == number) && !next.spaced {
		text += next.text
		end++
	}
	return slices.Concat(phrase{{kind: name, text: text, span: law[:end].span()}}, law[end:])
}

// withSubscriptAsArgument rewrites t_3, t₃ or t_{n-1} as a call of t, and
// likewise for χ². Anywhere but as the whole law, t_3 is a variable.
func withSubscriptAsArgument(law phrase) phrase {
	family, rest := law[0], law[1:]
	subscript, ok := strings.CutPrefix(family.text, "t")
	if !ok {
		subscript, ok = strings.CutPrefix(family.text, chiSquared)
	}
	family.text = strings.TrimSuffix(family.text, subscript)
	subscript, underscore := strings.CutPrefix(subscript, "_")
	last, _ := utf8.DecodeLastRuneInString(family.span.Text())
	switch {
	case !ok || family.kind != name || !underscore && !isSubscript(last):
	case subscript == "" && rest.at(0).is("{", "(") && rest.after(0) == len(rest):
		rest[0].text, rest[len(rest)-1].text = "(", ")"
		return slices.Concat(phrase{family}, rest)
	case subscript != "" && len(rest) == 0:
		argument := token{kind: name, text: subscript, span: family.span}
		if value, err := strconv.ParseUint(subscript, 10, 53); err == nil {
			argument.kind, argument.value = number, float64(value)
		}
		return phrase{family, {kind: symbol, text: "(", span: family.span, reach: 2}, argument, {kind: symbol, text: ")", span: family.span}}
	}
	return law
}

// withRoundBrackets turns Unif[0, 1] into Unif(0, 1). Unless it is the whole
// law it needs a comma, since Normal(mu[1], 1) takes an element.
func withRoundBrackets(law phrase) phrase {
	for i := range law {
		if !law[i].is("[") || law.at(i-1).kind != name || isQuery(law[i-1].text) {
			continue
		}
		end := law.after(i) - 1
		if i == 1 && end == len(law)-1 || law[i+1:end].find(",") >= 0 {
			law[i].text, law[end].text = "(", ")"
		}
	}
	return law
}
