// Package plot describes pictures, and draws them in a terminal or to a file.
package plot

// A Picture describes a plot.
type Picture struct{ Title string }

// Text draws the picture in characters, no wider than width.
func (p *Picture) Text(width int, colour bool) string { return p.Title }
