package syntax

// A Source is the text of one or more whole lines, as typed.
type Source struct {
	File string // empty for a prompt, a pipe or -e
	Line int    // the number of its first line, from 1
	Text string
	// Saved marks text that save wrote. It was accepted once, so its numbers
	// keep their meaning even if their spacing would now be doubted.
	Saved bool
}

// A Span is a range of bytes in a Source.
type Span struct {
	Source     *Source
	Start, End int
}

// Text is what was typed in the span.
func (s Span) Text() string { return s.Source.Text[s.Start:s.End] }

// An Error is a fault in the user's input.
type Error struct {
	Span    Span
	Message string
	Hint    string // what to type instead; may be empty
}

func (e *Error) Error() string { return e.Message }

// A Kind is a kind of expression node.
type Kind int

const (
	Number   Kind = iota // Value
	Name                 // Name
	Call                 // Name(Args...); also E[...], c ? a : b as ifelse, |x| as abs, 5! as factorial
	Operator             // Name is + - * / ^ % .. and or with two Args, or - not with one
	Compare              // Args[0] Links[0] Args[1] Links[1] ..., each link one of < <= > >= == !=
	Index                // Args[0][Args[1]]
	List                 // [Args...]
	Given                // Args[0] | Args[1]; only ever a direct argument of a query
)

// A Node is an expression.
type Node struct {
	Kind  Kind
	Name  string
	Value float64
	Args  []*Node
	Links []string
	// Label is the name under which this node was passed, as in f(rate=2).
	Label string
	// Bracketed says that the node was typed inside round brackets of its own.
	Bracketed bool
	// Square says that a Call was typed with square brackets, so that P[1] may
	// be an element of a vector that the user has named P.
	Square bool
	Span   Span // the whole subexpression, with its own brackets but without its label
}

// A Verb is a kind of statement.
type Verb int

const (
	Evaluate       Verb = iota // Expr with Options, Bindings
	Assign                     // Name = Expr with Options, Bindings
	DefineFunction             // Name(Params...) = Expr
	Declare                    // Bindings[0]
	Set                        // set Options
	Command                    // Name Words...: help, vars, clear, quit, or load or save with a path
	Diagnose                   // diagnose Expr with Options, Bindings
	CompareMethods             // compare Expr with Options, Bindings
	Check                      // check Expr == Claim with Options, Bindings
	Plot                       // plot Name Args... with Options, Bindings to Words[0]
	Loop                       // for Name in Expr by Step { Body... }
)

// A Statement is one parsed statement.
type Statement struct {
	Verb     Verb
	Span     Span
	Name     Word
	Params   []Word
	Expr     *Node
	Options  []Option
	Bindings []Binding
	// Proposals are the clauses of the form proposal X ~ D.
	Proposals []Binding
	Words     []Word
	Claim     *Node
	Args      []*Node
	Step      *Node // nil without by
	Body      []*Statement
	// Arrow says that a definition was typed as <- with no space after it, as
	// in X<-1, which could also have been meant as a comparison.
	Arrow bool
}

// A Word is a name and where it was typed.
type Word struct {
	Text string
	Span Span
}

// An Option is name=value, after with or set. A bare word, as in method=plain, is a Name node.
type Option struct {
	Name  Word
	Value *Node
}

// A Binding is X, Z[10] ~ Law.
type Binding struct {
	Targets []Target
	Law     *Node
}

// A Target is a variable being declared; Length is nil for a scalar.
type Target struct {
	Name   Word
	Length *Node
}

// Text is the binding as it was typed, from its first variable to the end of its law.
func (b Binding) Text() string { return b.Targets[0].Name.Span.through(b.Law.Span).Text() }

// IsList reports whether n lists its elements, as [1, 2] and R's c(1, 2) do.
func (n *Node) IsList() bool { return n.Kind == List || n.Kind == Call && n.Name == "c" }

// Roots returns the expressions that a query is made of: its own, and the laws that it gives its variables.
func (s *Statement) Roots() []*Node {
	roots := []*Node{s.Expr}
	for _, b := range s.Bindings {
		roots = append(roots, b.Law)
	}
	return roots
}

// Elements returns what was typed for each of count values, as far as the expression lists them.
func (n *Node) Elements(count int) []*Node {
	var list []*Node
	var flatten func(*Node)
	flatten = func(n *Node) {
		if !n.IsList() {
			list = append(list, n)
			return
		}
		for _, arg := range n.Args {
			flatten(arg)
		}
	}
	if flatten(n); len(list) == count {
		return list
	}
	list = list[:0]
	for range count {
		list = append(list, n)
	}
	return list
}
