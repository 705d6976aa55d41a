package syntax

import (
	"errors"
	"io"
	"math"
	"strings"
	"testing"
)

func addSeeds(f *testing.F) {
	for _, test := range accepted {
		f.Add(test.typed)
	}
	for _, test := range refused {
		f.Add(test.typed)
	}
}

func checkFault(t *testing.T, err error) {
	fault, ok := errors.AsType[*Error](err)
	if !ok {
		t.Fatalf("%T: %v", err, err)
	}
	line, underline := fault.Excerpt()
	for _, shown := range []string{fault.Message, fault.Hint, line} {
		if shown != Printable(shown) || strings.Contains(shown, "\n") || len(shown) > 2500 {
			t.Errorf("unfit to show: %q", shown)
		}
	}
	if fault.Message == "" || !strings.HasSuffix(underline, "^") {
		t.Errorf("message %q, underline %q", fault.Message, underline)
	}
	// Short text can be too deep only if expr refused what it was given.
	if text := fault.Span.Source.Text; len(text) < maxNesting && fault.Message == tooDeep(fault.Span).Message {
		t.Errorf("%q was respelled wrongly", text)
	}
}

// checkTree holds a tree to what tree.go promises.
func checkTree(t *testing.T, root *Node) {
	if root.Kind == Given {
		t.Error("a condition is outside a query")
	}
	walk(root, func(n *Node) {
		want := len(n.Args)
		switch {
		case n.Kind == Number || n.Kind == Name:
			want = 0
		case n.Kind == Compare:
			want = len(n.Links) + 1
		case n.Kind == Operator && (n.Name == "not" || n.Name == "-" && want == 1):
			want = 1
		case n.Kind == Operator || n.Kind == Index || n.Kind == Given:
			want = 2
		}
		if len(n.Args) != want || n.Span.Text() == "" || math.IsInf(n.Value, 0) {
			t.Errorf("malformed node %s", listNode(n))
		}
		for _, arg := range n.Args {
			if arg.Span.Start < n.Span.Start || arg.Span.End > n.Span.End {
				t.Errorf("%q lies outside its parent %q", arg.Span.Text(), n.Span.Text())
			}
			if arg.Kind == Given && !isQuery(n.Name) || arg.Label != "" && n.Kind != Call {
				t.Errorf("misplaced argument in %s", listNode(n))
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, typed string) {
		statements, err := parseText(typed)
		if err != nil {
			checkFault(t, err)
		}
		for _, s := range statements {
			if s.Expr != nil {
				checkTree(t, s.Expr)
			}
			for _, option := range s.Options {
				checkTree(t, option.Value)
			}
			for _, binding := range s.Bindings {
				checkTree(t, binding.Law)
			}
		}
	})
}

// FuzzSpans checks that brackets around an expression's span change nothing,
// so that the span is the whole of it and no rule looks beyond it.
func FuzzSpans(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, typed string) {
		root, err := ParseExpr(typed)
		if err != nil {
			checkFault(t, err)
			return
		}
		if len(typed) >= maxNesting || strings.Contains(fold(typed).text, "\n") { // a prompt may lie outside the span
			return
		}
		again, err := ParseExpr("(" + root.Span.Text() + ")")
		if err != nil || listNode(again) != listNode(root) {
			t.Errorf("%q is not read the same in brackets: %v", root.Span.Text(), err)
		}
	})
}

func FuzzReader(f *testing.F) {
	addSeeds(f)
	f.Add("\xff\xfe(\x00\r\x00)\x00")
	f.Fuzz(func(t *testing.T, script string) {
		reader := NewReader(strings.NewReader(script), "")
		for line := 1; ; {
			src, err := reader.Next()
			if err != nil {
				if err != io.EOF {
					checkFault(t, err)
				}
				return
			}
			if src.Line != line || strings.Contains(src.Text, "\r") {
				t.Fatalf("line %d was read as line %d, %q", line, src.Line, src.Text)
			}
			line += 1 + strings.Count(src.Text, "\n")
		}
	})
}
