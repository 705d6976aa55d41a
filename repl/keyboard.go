package repl

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/chzyer/readline"
)

// A keyboard stands between the terminal and readline. It reads ahead, so that
// it sees Ctrl-C while a statement runs, and it mends what readline mishandles.
type keyboard struct {
	mu        sync.Mutex
	arrived   sync.Cond
	pending   []byte
	closed    bool
	afterCR   bool
	sawCtrlD  bool // among the keys that were last handed on
	interrupt func()

	// readline redraws the whole line for each character. So a long run of
	// them is handed on as one private-use character, which expand replaces.
	runs  map[rune]string
	count rune
}

const (
	longRun     = 32
	firstMarker = 0xF0000
	markers     = 0xFFFE
)

// homeAndEnd rewrites those keys as tmux, the Linux console and rxvt send them, which readline does not know, as xterm does.
var homeAndEnd = strings.NewReplacer("\x1b[1~", "\x1b[H", "\x1b[7~", "\x1b[H", "\x1b[4~", "\x1b[F", "\x1b[8~", "\x1b[F")

func newKeyboard(terminal io.Reader) *keyboard {
	k := &keyboard{runs: map[rune]string{}}
	k.arrived.L = &k.mu
	go func() {
		defer k.Close()
		io.Copy(k, terminal) // any error is the end of the input
	}()
	return k
}

// Write takes keys that arrived together.
func (k *keyboard) Write(keys []byte) (int, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	// A tab that more text follows at once was pasted, and asks for no completion.
	pasted := bytes.ContainsAny(keys, "\r\n") || bytes.Contains(bytes.TrimRight(keys, "\t"), []byte("\t"))
	for _, key := range []byte(homeAndEnd.Replace(string(keys))) {
		switch {
		case key == '\t' && pasted:
			k.pending = append(k.pending, ' ')
		case key == '\n' && k.afterCR:
		case key == 0: // readline takes Ctrl-Space for the end of the input
		case key == readline.CharCtrlZ: // and it would suspend the parent process too
		default:
			k.pending = append(k.pending, key)
		}
		k.afterCR = key == '\r'
	}
	k.noticeInterrupt()
	k.arrived.Signal()
	return len(keys), nil
}

// onInterrupt makes Ctrl-C call f, or if f is nil makes it an ordinary key.
func (k *keyboard) onInterrupt(f func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.interrupt = f
	k.noticeInterrupt()
}

// noticeInterrupt drops what was typed ahead of a Ctrl-C, as a terminal does.
func (k *keyboard) noticeInterrupt() {
	if k.interrupt == nil {
		return
	}
	if i := bytes.LastIndexByte(k.pending, readline.CharInterrupt); i >= 0 {
		k.pending = k.pending[i+1:]
		k.interrupt()
	}
}

// Read hands on no key beyond one that may end a line.
func (k *keyboard) Read(p []byte) (int, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for len(k.pending) == 0 {
		if k.closed {
			k.sawCtrlD = true
			return 0, io.EOF
		}
		k.arrived.Wait()
	}
	if run := k.leadingText(); len(run) >= longRun && len(p) >= utf8.UTFMax {
		marker := firstMarker + k.count%markers
		k.count++
		k.runs[marker], k.pending, k.sawCtrlD = string(run), k.pending[len(run):], false
		return utf8.EncodeRune(p, marker), nil
	}
	keys := k.pending
	if end := bytes.IndexAny(keys, "\r\n\x03\x04"); end >= 0 {
		keys = keys[:max(end, 1)]
	}
	n := copy(p, keys)
	k.pending, k.sawCtrlD = k.pending[n:], p[0] == readline.CharDelete
	return n, nil
}

// leadingText returns the whole characters that come before the first control key.
func (k *keyboard) leadingText() []byte {
	end := 0
	for end < len(k.pending) {
		r, size := utf8.DecodeRune(k.pending[end:])
		if r < ' ' || r == readline.CharBackspace || r == utf8.RuneError {
			break
		}
		end += size
	}
	return k.pending[:end]
}

// expand puts the run of characters that the last key stands for, if any, in its place.
func (k *keyboard) expand(line []rune, cursor int, key rune) ([]rune, int, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	run := []rune(k.runs[key])
	delete(k.runs, key)
	if len(run) == 0 || cursor == 0 || line[cursor-1] != key {
		return nil, 0, false
	}
	return slices.Replace(line, cursor-1, cursor, run...), cursor - 1 + len(run), true
}

// ended reports whether the last key was Ctrl-D, or there are no more.
func (k *keyboard) ended() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.sawCtrlD
}

func (k *keyboard) Close() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.closed = true
	k.arrived.Signal()
	return nil
}
