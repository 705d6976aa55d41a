package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// listNode writes a tree in prefix form: (+ a b) for an operator, f{a b} for a call.
func listNode(n *Node) string {
	args := make([]string, len(n.Args))
	for i, arg := range n.Args {
		args[i] = listNode(arg)
		if n.Kind == Compare && i > 0 {
			args[i] = n.Links[i-1] + " " + args[i]
		}
	}
	text := strings.Join(args, " ")
	switch n.Kind {
	case Number:
		text = strconv.FormatFloat(n.Value, 'g', -1, 64)
	case Name:
		text = n.Name
	case Call:
		text = n.Name + "{" + text + "}"
	case Operator:
		text = "(" + n.Name + " " + text + ")"
	case Compare:
		text = "(" + text + ")"
	case Index:
		text = "(at " + text + ")"
	case List:
		text = "[" + text + "]"
	case Given:
		text = "(given " + text + ")"
	}
	if n.Label != "" {
		return n.Label + "=" + text
	}
	return text
}

func listWords(words []Word) []string {
	var texts []string
	for _, word := range words {
		texts = append(texts, word.Text)
	}
	return texts
}

func listStatement(s *Statement) string {
	var parts []string
	switch s.Verb {
	case Assign:
		parts = []string{"let", s.Name.Text}
	case DefineFunction:
		parts = []string{"define", s.Name.Text, fmt.Sprint(listWords(s.Params))}
	case Declare:
		parts = []string{"declare"}
	case Set:
		parts = []string{"set"}
	case Diagnose:
		parts = []string{"diagnose"}
	case CompareMethods:
		parts = []string{"compare"}
	case Check:
		parts = []string{"check", listNode(s.Claim)}
	case Plot:
		parts = append([]string{"plot", s.Name.Text}, listWords(s.Words)...)
		for _, arg := range s.Args {
			parts = append(parts, listNode(arg))
		}
	case Loop:
		parts = []string{"for", s.Name.Text, "{" + listStatements(s.Body) + "}"}
		if s.Step != nil {
			parts = append(parts, "by", listNode(s.Step))
		}
	case Command:
		parts = append([]string{"command", s.Name.Text}, listWords(s.Words)...)
	}
	if s.Arrow {
		parts = append(parts, "arrow")
	}
	if s.Expr != nil {
		parts = append(parts, listNode(s.Expr))
	}
	for _, option := range s.Options {
		parts = append(parts, option.Name.Text+":"+listNode(option.Value))
	}
	for i, binding := range slices.Concat(s.Bindings, s.Proposals) {
		if i >= len(s.Bindings) {
			parts = append(parts, "proposal")
		}
		for _, target := range binding.Targets {
			parts = append(parts, target.Name.Text)
			if target.Length != nil {
				parts[len(parts)-1] += "[" + listNode(target.Length) + "]"
			}
		}
		parts = append(parts, "~", listNode(binding.Law))
	}
	return strings.Join(parts, " ")
}

func listStatements(statements []*Statement) string {
	lines := make([]string, len(statements))
	for i, s := range statements {
		lines[i] = listStatement(s)
	}
	return strings.Join(lines, "; ")
}

func parseText(text string) ([]*Statement, error) { return Parse(&Source{Line: 1, Text: text}) }
