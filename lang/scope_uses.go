package lang

import (
	"slices"

	"montecalc/lang/syntax"
)

// Walk calls visit once for each node of these expressions, and of the
// definitions that they use, directly or not. It may stray into a definition
// that a parameter or a variable of integration hides.
func (s *Scope) Walk(visit func(*syntax.Node), roots ...*syntax.Node) {
	s.walk(visit, roots)
}

// walk returns the definitions that it met.
func (s *Scope) walk(visit func(*syntax.Node), roots []*syntax.Node) (used []*definition) {
	seen := map[*definition]bool{}
	visited := map[*syntax.Node]bool{} // variables that were declared together share their law
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if n == nil || visited[n] {
			continue
		}
		visited[n] = true
		visit(n)
		queue = append(queue, n.Args...)
		for _, name := range []symbol{{n.Name, false}, {n.Name, true}} {
			mentioned := n.Kind == syntax.Call || n.Kind == syntax.Name && !name.function
			if d := s.definitions[name]; mentioned && d != nil && !seen[d] {
				seen[d] = true
				used = append(used, d)
				queue = append(queue, d.body, d.length)
			}
		}
	}
	return used
}

// Rewritten returns a scope with just the definitions that these expressions
// use, in which each formula and law has been passed through rewrite.
func (s *Scope) Rewritten(rewrite func(*syntax.Node) *syntax.Node, roots ...*syntax.Node) *Scope {
	other := NewScope()
	for _, d := range s.walk(func(*syntax.Node) {}, roots) {
		changed := *d
		if d.body != nil {
			changed.body = rewrite(d.body)
		}
		other.insert(&changed)
	}
	return other
}

// Lengths returns, for the law of each vector variable that these expressions use, the length that it was declared with.
func (s *Scope) Lengths(roots ...*syntax.Node) map[*syntax.Node]*syntax.Node {
	lengths := map[*syntax.Node]*syntax.Node{}
	for _, d := range s.walk(func(*syntax.Node) {}, roots) {
		if d.length != nil {
			lengths[d.body] = d.length
		}
	}
	return lengths
}
