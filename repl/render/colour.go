package render

// A role is what a piece of text means. Its value is the terminal's code for showing that.
type role string

const (
	strong  role = "1"
	faint   role = "2"
	good    role = "32"
	warning role = "33"
	bad     role = "1;31"
)

// paint colours text, if colour is on. Wrap and align first, since the codes take no room on the screen.
func (t Text) paint(r role, text string) string {
	if !t.Colour || text == "" {
		return text
	}
	return "\x1b[" + string(r) + "m" + text + "\x1b[0m"
}
