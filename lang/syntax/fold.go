package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// In folded text these enclose a run of superscripts, which compatibility
// folding alone would join to its base, turning x² into x2. Typed control
// characters never survive folding, so they cannot be forged.
const (
	raise = "\x01"
	lower = "\x02"
)

// unreadable stands in folded text for a character with no plain equivalent.
const unreadable = "\x00"

// lookalikes are the equivalents that Unicode's compatibility folding lacks.
var lookalikes = map[rune]string{
	'−': "-", '–': "-", '‐': "-",
	'×': "*", '·': "*", '⋅': "*", '∙': "*", '∗': "*",
	'÷': "/", '∕': "/", '⁄': "/", 'ˆ': "^",
	'∼': "~", '∣': "|",
	'≤': "<=", '⩽': "<=", '≦': "<=", '≥': ">=", '⩾': ">=", '≧': ">=", '≠': "!=",
	'“': `"`, '”': `"`, '„': `"`, '‘': "'", '’': "'",
	'˜': "~", '\r': "\n", '\t': " ", '\f': " ", '\v': " ",
	'\u200b': "", '\u200c': "", '\u200d': "", '\u200e': "", '\u200f': "", '\u2060': "", '\u2061': "", '\ufeff': "",
}

// A folded is text in plain characters, with the way back to what was typed.
type folded struct {
	text  string
	typed []typedRange // for each byte of text
}

type typedRange struct{ start, end int32 }

func fold(text string) folded {
	var out strings.Builder
	out.Grow(len(text))
	typed := make([]typedRange, 0, len(text))
	write := func(plain string, start, end int) {
		out.WriteString(plain)
		for range len(plain) {
			typed = append(typed, typedRange{int32(start), int32(end)})
		}
	}
	raised := false
	for start := 0; start < len(text); {
		r, size := utf8.DecodeRuneInString(text[start:])
		plain := foldCharacter(r, text[start:start+size])
		if plain != "" && isSuperscript(r) != raised {
			raised = !raised
			if raised {
				write(raise, start, start)
			} else {
				write(lower, start, start)
			}
		}
		write(plain, start, start+size)
		start += size
	}
	if raised {
		write(lower, len(text), len(text))
	}
	return folded{out.String(), typed}
}

// Plainly rewrites the characters that something cannot show, such as ⩽ or
// the superscripts of x⁻¹, in the plain spelling that means the same. Any that has none stays.
func Plainly(text string, canShow func(rune) bool) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if isSuperscript(r) {
			size = len(text) - len(strings.TrimLeftFunc(text, isSuperscript))
		}
		typed, plain := text[:size], fold(text[:size]).text
		text = text[size:]
		if word := symbols[plain]; word == "and" || word == "or" {
			plain = " " + word + " "
		}
		if strings.TrimFunc(typed, canShow) == "" || strings.Contains(plain, unreadable) {
			plain = typed
		}
		out.WriteString(strings.Replace(strings.Replace(plain, raise, "^(", 1), lower, ")", 1))
	}
	return out.String()
}

func foldCharacter(r rune, typed string) string {
	if ' ' <= r && r <= '~' || r == '\n' {
		return typed
	}
	if plain, ok := lookalikes[r]; ok {
		return plain
	}
	if unicode.IsControl(r) {
		return unreadable
	}
	plain := norm.NFKC.String(typed)
	first, size := utf8.DecodeRuneInString(plain)
	switch {
	case unicode.Is(unicode.No, r) && !isSuperscript(r) && !isSubscript(r):
		return unreadable // 2½ is not 21/2, nor is ① a number
	case isSubscript(r) && !isNamePart(first):
		return unreadable // xₙ₋₁ is not xn - 1
	case size < len(plain) && !unicode.IsLetter(r):
		return unreadable // … is not a range
	case lookalikes[first] != "":
		return lookalikes[first]
	}
	return plain
}

func isSuperscript(r rune) bool {
	if r < '²' {
		return false
	}
	isRaisedLetter := unicode.Is(unicode.Lm, r) && !isSubscript(r) && !norm.NFKC.IsNormalString(string(r))
	return isRaisedLetter || strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾", r)
}

func isSubscript(r rune) bool {
	return '₀' <= r && r <= 'ₜ' || 'ᵢ' <= r && r <= 'ᵪ' || r == 'ⱼ'
}
