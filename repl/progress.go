package repl

import (
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"montecalc/repl/render"
	"montecalc/sampler"
)

// A Meter shows how a long run is going, on one line of a terminal.
type Meter struct {
	mu       sync.Mutex
	terminal io.Writer // nil if there is none
	columns  func() int
	shown    int // the width of the line on the screen

	first, last report // of this run
}

type report struct {
	at   time.Time
	done float64
}

// NewMeter returns a meter that draws on f, or that does nothing if f is not a terminal.
func NewMeter(f *os.File) *Meter {
	if !term.IsTerminal(int(f.Fd())) {
		return &Meter{}
	}
	return &Meter{terminal: f, columns: func() int { return width(f) }}
}

// Show draws the line, over the one before.
func (m *Meter) Show(p sampler.Progress) { m.show(p, time.Now()) }

func (m *Meter) show(p sampler.Progress, now time.Time) {
	if m.terminal == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	this := report{now, p.Done}
	if m.shown == 0 || p.Done < m.last.done {
		m.first = this
	}
	m.last = this
	secondsLeft := now.Sub(m.first.at).Seconds() * (1 - p.Done) / (p.Done - m.first.done)

	// A line that wrapped could not be erased, and the terminal may echo ^C after it.
	line := []rune(render.Progress(p, secondsLeft))
	text := string(line[:min(len(line), max(m.columns()-len("^C")-1, 0))])
	length := utf8.RuneCountInString(text)
	io.WriteString(m.terminal, "\r"+text+strings.Repeat(" ", max(m.shown-length, 0)))
	m.shown = max(m.shown, length)
}

// Erase removes the line, if it is there.
func (m *Meter) Erase() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.shown > 0 {
		io.WriteString(m.terminal, "\r"+strings.Repeat(" ", m.shown+len("^C"))+"\r")
		m.shown = 0
	}
}

// Erasing returns a writer that erases the line before it writes to w.
func (m *Meter) Erasing(w io.Writer) io.Writer { return erasing{m, w} }

type erasing struct {
	meter *Meter
	w     io.Writer
}

func (e erasing) Write(p []byte) (int, error) {
	e.meter.Erase()
	return e.w.Write(p)
}
