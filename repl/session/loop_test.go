package session

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"montecalc/sampler"
)

func loopTable(t *testing.T, s *Session, script string) *Table {
	t.Helper()
	out, err := execute(t.Context(), s, script)
	if err != nil || out.Table == nil {
		t.Fatalf("%s: no table, %v", script, err)
	}
	return out.Table
}

func TestLoopValues(t *testing.T) {
	for values, want := range map[string][]float64{
		"1..3": {1, 2, 3}, "1..8 by 3": {1, 4, 7}, "3..1 by -1": {3, 2, 1}, "2..2": {2}, "-1..0": {-1, 0},
		"0..0.7 by 0.1":       {0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7},
		"0.3..-0.35 by -0.15": {0.3, 0.15, 0, -0.15, -0.3},
		"0..1 by 1/3":         {0, 1.0 / 3, 2.0 / 3, 1},
		"0..pi by pi/2":       {0, math.Pi / 2, math.Pi},
		"1e-9..3e-9 by 1e-9":  {1e-9, 2e-9, 3e-9},
		"[0.5, 2, inf]":       {0.5, 2, math.Inf(1)}, "10^(1..2)": {10, 100}, "7": {7},
	} {
		var got []float64
		for _, row := range loopTable(t, seeded(1, 1), "for x in "+values+" { x }").Rows {
			if got = append(got, row.Values[0]); row.Cells[0].Value.Values[0] != row.Values[0] {
				t.Errorf("%s: x is not the row's value", values)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", values, got, want)
		}
	}
}

func TestLoopRowsFollowTheNesting(t *testing.T) {
	s := seeded(1, 1)
	table := loopTable(t, s, "for a in 1..2 { c = 10*a; c; for b in 1..a { c + b }; -a }")
	var got []string
	for _, row := range table.Rows {
		text := fmt.Sprint(row.Values)
		for _, cell := range row.Cells {
			text += fmt.Sprintf(" %d:%s=%v", cell.Column, cell.Heading, cell.Value.Values[0])
		}
		got = append(got, text)
	}
	want := []string{"[1 NaN] 0:c=10 2:-a=-1", "[1 1] 1:c + b=11", "[2 NaN] 0:c=20 2:-a=-2", "[2 1] 1:c + b=21", "[2 2] 1:c + b=22"}
	if !slices.Equal(got, want) || s.lastTable != table {
		t.Errorf("got %q", got)
	}
}

func TestFormulasFollowALoopsVariable(t *testing.T) {
	for _, row := range loopTable(t, seeded(1, 2), "k = 1; X ~ Gamma(k, 1); W = X^2; for k in 1..4 { E[W] with n=1e5 }").Rows {
		if k, r := row.Values[0], row.Cells[0].Results[0]; math.Abs(r.Estimate-k*(k+1)) > 4*r.SE {
			t.Errorf("k = %v gives %v", k, r.Estimate)
		}
	}
}

func TestLoopsThatAreRefused(t *testing.T) {
	for script, want := range map[string]string{
		"for i in 1..1000001 { i }":                                     "a million steps",
		"for i in 1..1e300 { i }":                                       "a million steps",
		"for i in 1..1001 { for j in 1..1000 { j } }":                   "a million steps",
		"for i in 1..2000 { for j in 1..i { j } }":                      "a million steps",
		"for i in 1..2 { i; for j in 1..4e5 {j}; for k in 1..2e5 {k} }": "a million steps",
		"for i in 1..2 { m = 2e6; for j in 1..m { j } }":                "a million steps",
		"for i in 3..1 { i }":                                           "empty",
		"for i in 1..3 by 0 { i }":                                      "cannot be 0",
		"for i in 1..inf { i }":                                         "finite",
		"for i in 0..0.5 { i }":                                         "whole number",
		"for i in 1e20..(1e20 + 1e5) { i }":                             "too small",
		"for i in [1, 2] by 2 { i }":                                    "only after a range",
		"for i in [1, 0/0] { i }":                                       "not a number",
		"X ~ Normal(0, 1); for i in X { i }":                            "fixed numbers",
		"for i in 1..2 { for i in 1..2 { i } }":                         "outer loop",
		"for i in 1..2 { quit }":                                        "inside a loop",
		"for inf in 1..2 { 1 }":                                         "part of the language",
	} {
		if out, err := execute(t.Context(), seeded(1, 1), script); err == nil || !strings.Contains(err.Error(), want) || out.Table != nil {
			t.Errorf("%s gives %v, want %q before any row", script, err, want)
		}
	}
}

func TestAFailedLoopChangesNothing(t *testing.T) {
	s := seeded(1, 2)
	table := loopTable(t, s, "set n=1e4; a = 5; X ~ Exponential(a); W = 2*X; m = E[X]; for k in 1..2 { k }")
	before := s.asScript()
	out, err := execute(t.Context(), s, "for a in 2..0 by -1 { set n=100; b = a; m = E[W]; E[X]; clear W; W = X }")
	if err == nil || !strings.Contains(err.Error(), "(at a = 0)") || len(out.Table.Rows) != 2 {
		t.Fatalf("got %v", err)
	}
	if after := s.asScript(); after != before || s.lastTable != table {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	if out, _ := execute(t.Context(), s, "a = 1"); !slices.Equal(out.Echo.Followers, []string{"X", "W"}) {
		t.Errorf("a is followed by %v", out.Echo.Followers)
	}
}

func TestAnInterruptedLoopKeepsItsRows(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	s := New(Config{Progress: func(p sampler.Progress) {
		if p.Done > 0 && p.Done < 1 {
			cancel()
		}
	}})
	out, err := execute(ctx, s, "X ~ Normal(0, 1); for k in 1..1e6 { E[X] with n=1e5 }")
	if err != nil || !out.Table.Interrupted || len(out.Table.Rows) == 0 || s.lastTable != out.Table {
		t.Fatalf("got %v, %v", out.Table, err)
	}
}

func TestLoopOverAnOption(t *testing.T) {
	s := seeded(1, 1)
	if _, err := execute(t.Context(), s, "X ~ Uniform(0, 1); for n in [100, 1000] { E[X] }"); err == nil || !strings.Contains(err.Error(), "only a variable") {
		t.Errorf("a loop that ignores n gives %v", err)
	}
	out, err := execute(t.Context(), s, "for n in [100, 1000] { E[X] with n=n; E[X] with n=n, method=grid }")
	if err != nil {
		t.Fatal(err)
	}
	if cell := out.Table.Rows[1].Cells[1]; cell.Heading != "E[X] with n=n, method=grid" || cell.Results[0].N != 1000 {
		t.Errorf("the last cell is %q, with n = %d", cell.Heading, cell.Results[0].N)
	}
}
