// Package report makes the errors that point into what the user typed.
//
// Elaboration is a deep recursion in which any step may find a fault. So a fault
// is a panic with a *syntax.Error, which Attempt turns back into a result.
package report

import "montecalc/lang/syntax"

// A Site is the place in a statement that errors point to.
type Site struct {
	Root *syntax.Node // the whole expression
	Node *syntax.Node // the innermost part of it that is being worked on
}

// At returns the site of a whole expression.
func At(root *syntax.Node) *Site { return &Site{root, root} }

// Attempt calls f, and returns the error with which it failed, if it did.
func Attempt(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *syntax.Error:
			err = r
		default:
			panic(r)
		}
	}()
	f()
	return nil
}

// Fail stops the work that Attempt started.
func (s *Site) Fail(err *syntax.Error) { panic(err) }

// Errorf returns an error that points to the site.
func (s *Site) Errorf(format string, args ...any) *syntax.Error {
	return syntax.Errorf(s.Node.Span, format, args...)
}

// ErrorAt returns an error that points to n.
func (s *Site) ErrorAt(n *syntax.Node, format string, args ...any) *syntax.Error {
	defer s.Enter(n)()
	return s.Errorf(format, args...)
}

// Enter makes n the place that errors point to, until the returned function is called.
func (s *Site) Enter(n *syntax.Node) (leave func()) {
	outer := s.Node
	s.Node = n
	return func() { s.Node = outer }
}
