package syntax

import "strings"

const (
	shortestGuess = 3  // every shorter name is one slip away from x or Y
	longestGuess  = 64 // bounds the quadratic cost of a comparison
)

// Nearest returns the candidate that name is most likely a slip for, or "" if
// none is close. A different case comes first, then the fewest edits, then the
// order of the alphabet, so the order of the candidates does not matter.
func Nearest(name string, candidates []string) string {
	typed := []rune(strings.ToLower(name))
	guess := shortestGuess <= len(typed) && len(typed) <= longestGuess
	allowed := min(len(typed)/3, 3)
	best, fewest := "", allowed+1
	for _, candidate := range candidates {
		var edits int
		switch {
		case candidate == name:
			continue
		case strings.EqualFold(candidate, name):
			edits = 0
		case guess && len(candidate) <= 2*longestGuess:
			edits = editDistance(typed, []rune(strings.ToLower(candidate)))
		default:
			continue
		}
		if edits < fewest || edits == fewest && candidate < best {
			best, fewest = candidate, edits
		}
	}
	return best
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			replace := previous[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
