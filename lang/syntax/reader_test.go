package syntax

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"montecalc/examples"
)

// readAll lists each logical line after its number.
func readAll(input io.Reader) ([]string, error) {
	var lines []string
	for reader := NewReader(input, ""); ; {
		src, err := reader.Next()
		if err == io.EOF {
			return lines, nil
		}
		if err != nil {
			return lines, err
		}
		lines = append(lines, fmt.Sprintf("%d:%s", src.Line, src.Text))
	}
}

func TestReaderIgnoresHowAScriptWasSaved(t *testing.T) {
	const script = "𝑋 ∼ U # (\n\ny = [1,\n\n 2]\nE[X)\nf(1"
	want := []string{"1:𝑋 ∼ U # (", "2:", "3:y = [1,\n\n 2]", "6:E[X)", "7:f(1"}
	for name, saved := range map[string]encoding.Encoding{
		"UTF-8":            unicode.UTF8,
		"UTF-8 with a BOM": unicode.UTF8BOM,
		"UTF-16LE":         unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":         unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, ending := range []string{"\n", "\r\n", "\r"} {
			encoded, err := saved.NewEncoder().String(strings.ReplaceAll(script, "\n", ending))
			if err != nil {
				t.Fatal(err)
			}
			got, err := readAll(iotest.OneByteReader(strings.NewReader(encoded)))
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%s, %q: got %q, %v", name, ending, got, err)
			}
		}
	}
}

func TestReaderReturnsALineBeforeReadingOn(t *testing.T) {
	broken := errors.New("read too far")
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		got, err := readAll(io.MultiReader(strings.NewReader("1"+ending), iotest.ErrReader(broken)))
		if err != broken || !slices.Equal(got, []string{"1:1"}) {
			t.Errorf("%q: got %q, %v", ending, got, err)
		}
	}
}

// endless repeats its text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), len(p))), nil
}

func TestReaderRefusesAnEndlessStatement(t *testing.T) {
	for _, rest := range []endless{"1", "\n", "1,\n"} {
		reader := NewReader(io.MultiReader(strings.NewReader("y = ["), rest), "data.mc")
		_, err := reader.Next()
		fault, ok := errors.AsType[*Error](err)
		if !ok || !strings.Contains(fault.Message, "1 MB") || fault.Span.Source.File != "data.mc" {
			t.Errorf("%q: %v", rest, err)
		}
		if _, err := reader.Next(); err != io.EOF {
			t.Errorf("%q: then %v, want the end", rest, err)
		}
	}
}

func TestUnfinished(t *testing.T) {
	for text, want := range map[string]bool{
		"E[X": true, "f(1,\n[2]": true, "f(1 # )": true, "f（1": true, "e^{": true,
		"": false, "E[X]": false, "1 +": false, "a # (": false, "f(g[1)": false, ")(": false, `"("`: false, "|x": false,
	} {
		if got := Unfinished(text); got != want {
			t.Errorf("Unfinished(%q) = %v", text, got)
		}
	}
}

func TestOneLine(t *testing.T) {
	for text, want := range map[string]string{
		"y = [1, # first\n\t2]":                           "y = [1, 2]",
		"for d in 1..2 {\n\n  a = d²\n  f(a,\n 1)\n}":     "for d in 1..2 { a = d²; f(a, 1) }",
		"> max(1,\n+ 2)":                                  "max(1, 2)",
		"for d in [1] {\nplot hist X to \"a # b.png\"\n}": "for d in [1] { plot hist X to \"a # b.png\" }",
	} {
		if got := OneLine(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestExamplesAreReadTheSameHoweverSaved(t *testing.T) {
	read := func(script string) (listing string) {
		for reader := NewReader(strings.NewReader(script), ""); ; {
			src, err := reader.Next()
			if err == io.EOF {
				return listing
			}
			var statements []*Statement
			if err == nil {
				statements, err = Parse(src)
			}
			if err != nil {
				t.Fatalf("%.60q: %v", script, err)
			}
			listing += listStatements(statements)
		}
	}
	files, _ := fs.Glob(examples.Files, "*.mc")
	for _, file := range files {
		script, _ := examples.Files.ReadFile(file)
		untidy := strings.NewReplacer("\n", " \t\r\n\r\n\u00a0\t", ", ", ",\u200b  ", " ", "\u00a0").Replace(string(script))
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(untidy)
		want := read(string(script))
		for _, saved := range []string{untidy, "\ufeff" + strings.TrimSpace(untidy), utf16} {
			if got := read(saved); got != want || want == "" {
				t.Errorf("%s:\n got %s\nwant %s", file, got, want)
			}
		}
	}
}
