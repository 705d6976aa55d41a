// Package langtest compiles scripts for other packages' tests.
package langtest

import (
	"strings"
	"testing"

	"montecalc/lang"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// Script carries out the definitions in a script, and returns them with its last statement, which it does not run.
func Script(script string) (*lang.Scope, *syntax.Statement, error) {
	statements, err := syntax.Parse(&syntax.Source{Line: 1, Text: strings.ReplaceAll(script, "\n", ";")})
	if err != nil {
		return nil, nil, err
	}
	scope := lang.NewScope()
	for _, st := range statements[:len(statements)-1] {
		if _, err := scope.Define(st); err != nil {
			return nil, nil, err
		}
	}
	return scope, statements[len(statements)-1], nil
}

// Plan returns the first plan for the last statement of a script.
func Plan(tb testing.TB, script string) *lang.Plan {
	tb.Helper()
	scope, st, err := Script(script)
	if err != nil {
		tb.Fatalf("%s: %v", script, err)
	}
	plan, err := scope.Compile(st, lang.Known{})
	if err != nil {
		tb.Fatalf("%s: %v", script, err)
	}
	return plan
}

// Integrand returns the model of a script's last statement. Its first output is the argument of the first query.
func Integrand(tb testing.TB, script string) *program.Program {
	tb.Helper()
	return Plan(tb, script).Model
}
