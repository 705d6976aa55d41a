package repl

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"
)

const (
	historyLimit = 1000
	longestKept  = 10_000 // bytes; pasted data would swamp the file
)

// A history is the file of earlier statements, one a line. It is a
// convenience, so the prompt works as well when the file cannot be used.
type history struct {
	path    string
	earlier []string // what the file held at the start
	last    string
}

// historyPath returns "" if the user has no state directory.
func historyPath() string {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) && runtime.GOOS == "windows" {
		state = os.Getenv("LocalAppData")
	}
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "montecalc", "history")
}

func openHistory(path string) *history {
	text, _ := os.ReadFile(path)
	lines := slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return !worthKeeping(line) })
	h := &history{path: path, earlier: lines[max(len(lines)-historyLimit, 0):]}
	if len(lines) > 0 {
		h.last = lines[len(lines)-1]
	}
	if len(lines) > 2*historyLimit { // rarely, since another prompt may be adding to it
		h.trim()
	}
	return h
}

// worthKeeping refuses control characters, which recalling the line would send to the terminal.
func worthKeeping(line string) bool {
	return strings.TrimSpace(line) != "" && len(line) <= longestKept && !strings.ContainsFunc(line, unicode.IsControl)
}

func (h *history) trim() {
	file, err := os.CreateTemp(filepath.Dir(h.path), "history")
	if err != nil {
		return
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(strings.Join(h.earlier, "\n") + "\n")
	if file.Close() == nil && err == nil {
		os.Rename(file.Name(), h.path)
	}
}

// add reports whether the line is a new entry. It is appended at once, so that
// a crash loses nothing and several prompts can share the file.
func (h *history) add(line string) bool {
	if !worthKeeping(line) || line == h.last {
		return false
	}
	h.last = line
	os.MkdirAll(filepath.Dir(h.path), 0o700)
	if file, err := os.OpenFile(h.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		file.WriteString(line + "\n")
		file.Close()
	}
	return true
}
