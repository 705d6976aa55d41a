package syntax

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// symbols gives the standard spelling of each operator and punctuation mark.
// Bars are scanned singly, since || may close two absolute values.
var symbols = map[string]string{
	"+": "+", "-": "-", "*": "*", "/": "/", "^": "^", "**": "^", "%": "%", "%%": "%%", "..": "..", "√": "√",
	"<": "<", "<=": "<=", ">": ">", ">=": ">=", "==": "==", "!=": "!=", "=": "=", "~": "~",
	"and": "and", "&": "and", "&&": "and", "∧": "and", "∩": "and", "or": "or", "∨": "or", "∪": "or",
	"not": "not", "¬": "not", "!": "!", "?": "?", ":": ":", "|": "|", ",": ",", ";": ";",
	"(": "(", ")": ")", "[": "[", "]": "]", "{": "{", "}": "}", raise: raise, lower: lower,
}

const longestSymbol = len("%in%")

// standardNames gives the one spelling of the constants that have several.
var standardNames = map[string]string{
	"TRUE": "true", "True": "true", "FALSE": "false", "False": "false",
	"Inf": "inf", "∞": "inf", "oo": "inf", "π": "pi", "i.i.d.": "iid", "i.i.d": "iid",
}

// prompts pairs each console's prompt with the one on its continuation lines.
var prompts = []struct{ first, continuation string }{{">>>", "..."}, {">", "+"}}

type scanner struct {
	folded
	src          *Source
	offset       int // in the folded text
	depth        int // of open brackets, since the innermost loop's brace
	loops        uint8
	start        int // of the present statement, in tokens
	spaced       bool
	raised       bool   // inside a superscript
	continuation string // the prompt to drop inside brackets, if the statement began with one
	tokens       phrase
}

// scan never fails, so that the statements before a faulty one can still run.
// What it cannot read becomes a stray token, which validate refuses.
func scan(src *Source) phrase {
	s := scanner{folded: fold(src.Text), src: src}
	s.tokens = make(phrase, 0, len(s.text)/2+1)
	s.skipPrompt()
	for s.offset < len(s.text) {
		s.scanNext()
	}
	return s.tokens
}

func (s *scanner) scanNext() {
	rest := s.text[s.offset:]
	r, size := utf8.DecodeRuneInString(rest)
	switch {
	case r == ' ':
		s.skip(1)
	case r == '#':
		s.skip(len(firstLine(rest)))
	case r == '\n':
		if s.depth == 0 {
			s.emit(symbol, ";", 1)
		} else {
			s.skip(1)
		}
		s.skipPrompt()
	case digitsAt(rest, 0) > 0 || r == '.' && digitsAt(rest, 1) > 0:
		s.scanNumber(rest)
	case r == '∞':
		s.emit(name, standardNames["∞"], size)
	case r == '_' || unicode.IsLetter(r):
		s.scanName(rest)
	case r == '"' || r == '\'':
		s.scanQuoted(rest)
	default:
		s.scanSymbol(rest, size)
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func (s *scanner) skip(length int) {
	s.offset += length
	s.spaced = true
}

func (s *scanner) emit(kind tokenKind, text string, length int) *token {
	span := Span{s.src, int(s.typed[s.offset].start), int(s.typed[s.offset+length-1].end)}
	s.tokens = append(s.tokens, token{kind: kind, text: text, span: span, spaced: s.spaced, loops: s.loops})
	if kind == symbol && text == ";" {
		s.start = len(s.tokens)
	}
	s.offset += length
	s.spaced = false
	return &s.tokens[len(s.tokens)-1]
}

func (s *scanner) skipPrompt() {
	rest := s.text[s.offset:]
	if s.depth > 0 || s.loops > 0 {
		if strings.HasPrefix(rest, s.continuation+" ") {
			s.skip(len(s.continuation))
		}
		return
	}
	s.continuation = ""
	unindented := strings.TrimLeft(rest, " ")
	for _, prompt := range prompts {
		if after, ok := strings.CutPrefix(unindented, prompt.first); ok {
			s.skip(len(rest) - len(after))
			s.continuation = prompt.continuation
			return
		}
	}
}

// digitsAt counts the digits in text from start on.
func digitsAt(text string, start int) int {
	end := start
	for end < len(text) && '0' <= text[end] && text[end] <= '9' {
		end++
	}
	return end - start
}

func (s *scanner) scanNumber(rest string) {
	end := digitsAt(rest, 0)
	for strings.HasPrefix(rest[end:], "_") && digitsAt(rest, end+1) == 3 {
		end += len("_000")
	}
	if strings.HasPrefix(rest[end:], ".") && !strings.HasPrefix(rest[end:], "..") {
		end += 1 + digitsAt(rest, end+1)
	}
	if end+1 < len(rest) && (rest[end] == 'e' || rest[end] == 'E') {
		exponent := end + 1
		if rest[exponent] == '+' || rest[exponent] == '-' {
			exponent++
		}
		if digits := digitsAt(rest, exponent); digits > 0 {
			end = exponent + digits
		}
	}
	text := strings.ReplaceAll(rest[:end], "_", "")
	// The only possible error is overflow, which leaves an infinity for validate to refuse.
	s.emit(number, text, end).value, _ = strconv.ParseFloat(text, 64)
}

func isNamePart(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// nameLength measures the name that starts text. A dot may join its parts, as
// in R. π stands apart from other letters, so that 2πx is a product.
func nameLength(text string) int {
	if strings.HasPrefix(text, "i.i.d.") {
		return len("i.i.d.")
	}
	for i, r := range text {
		switch {
		case i == 0:
		case r == '.':
			if next, _ := utf8.DecodeRuneInString(text[i+1:]); !isNamePart(next) {
				return i
			}
		case !isNamePart(r), r == 'π' && text[i-1] != '_', text[:i] == "π" && unicode.IsLetter(r):
			return i
		}
	}
	return len(text)
}

func (s *scanner) scanName(rest string) {
	length := nameLength(rest)
	if digit := strings.IndexAny(rest[:length], "0123456789"); s.raised && digit > 0 {
		length = digit // e⁻ˣ² has no name x2
	}
	text := norm.NFC.String(rest[:length])
	if member, ok := pythonMember(text); ok {
		if member == "e" { // np.e is Euler's number even if the user has a variable e
			s.emit(number, "e", length).value = math.E
			return
		}
		if standard, ok := pythonName(member); ok {
			text = standard
		}
	}
	if standard, ok := standardNames[text]; ok {
		text = standard
	}
	if operator, ok := symbols[text]; ok {
		s.emit(symbol, operator, length)
		return
	}
	s.emit(name, text, length)
}

func (s *scanner) scanQuoted(rest string) {
	length := strings.IndexAny(rest[1:], rest[:1]+"\n")
	if length < 0 || rest[1+length] == '\n' {
		s.emit(stray, rest[:1], 1)
		return
	}
	s.emit(quoted, rest[1:1+length], length+2)
}

// scanSymbol takes the longest symbol, ours or foreign, or else one stray character.
func (s *scanner) scanSymbol(rest string, characterSize int) {
	for length := min(longestSymbol, len(rest)); length > 0; length-- {
		text := rest[:length]
		if _, ok := foreignSymbols[text]; ok {
			s.emit(stray, text, length)
			return
		}
		if standard, ok := symbols[text]; ok {
			s.raised = standard == raise || s.raised && standard != lower
			s.nest(s.emit(symbol, standard, length))
			return
		}
	}
	s.emit(stray, rest[:characterSize], characterSize)
}

// nest keeps count of the brackets. Within a loop's braces a new line starts a new statement.
func (s *scanner) nest(t *token) {
	switch {
	case t.is("{") && s.depth == 0 && s.loops <= maxLoops && s.tokens[s.start].isWord("for") && !s.tokens.at(len(s.tokens)-2).is("^"):
		s.loops++
		s.start = len(s.tokens)
	case t.is("}") && s.depth == 0 && s.loops > 0:
		s.loops--
		t.loops = s.loops
	case t.opens():
		s.depth++
	case t.closes():
		s.depth = max(s.depth-1, 0)
	}
}
