//go:build unix

package repl

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	xterm "golang.org/x/term"
)

// patience is how long a test waits for something that must happen. No test waits for a fixed time.
const patience = 60 * time.Second

const (
	ctrlC, ctrlD, ctrlG, ctrlU = "\x03", "\x04", "\x07", "\x15"
	up, left, deleteRight      = "\x1b[A", "\x1b[D", "\x1b[3~"
)

// A terminal is the built program, on a pseudo-terminal.
type terminal struct {
	t       *testing.T
	cmd     *exec.Cmd
	pty     *os.File
	changed chan struct{}

	mu     sync.Mutex
	output []byte
	seen   int // how much of the output, without escape codes, has been expected
}

// A desk holds what the runs of one test share.
type desk struct {
	t             *testing.T
	binary, state string
	columns       uint16
	env           []string
}

func (d desk) start(args ...string) *terminal {
	cmd := exec.Command(d.binary, args...)
	cmd.Env = append([]string{"TERM=xterm", "XDG_STATE_HOME=" + d.state}, d.env...)
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: d.columns})
	if err != nil {
		d.t.Fatal(err)
	}
	term := &terminal{t: d.t, cmd: cmd, pty: file, changed: make(chan struct{}, 1)}
	go file.WriteTo(term)
	d.t.Cleanup(func() {
		cmd.Process.Kill()
		file.Close()
	})
	return term
}

func (d desk) prompt() *terminal {
	term := d.start()
	term.expect(`type help.*\n> `)
	return term
}

func (term *terminal) Write(p []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.output = append(term.output, p...)
	select {
	case term.changed <- struct{}{}:
	default:
	}
	return len(p), nil
}

func (term *terminal) raw() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return string(term.output)
}

// escapeCode matches one that has only begun to arrive, too.
var escapeCode = regexp.MustCompile(`\x1b(\[[0-9;]*([A-Za-z]|$)|$)|\r| ?\x08`)

// expect waits for the pattern in the output that follows the last match, and returns the text up to its end.
func (term *terminal) expect(pattern string) string {
	term.t.Helper()
	want, deadline := regexp.MustCompile(pattern), time.After(patience)
	for {
		text := escapeCode.ReplaceAllString(term.raw(), "")
		text = text[min(term.seen, len(text)):]
		if at := want.FindStringIndex(text); at != nil {
			term.seen += at[1]
			return text[:at[1]]
		}
		select {
		case <-term.changed:
		case <-deadline:
			term.t.Fatalf("waited for %q, and got %q", pattern, text[max(len(text)-1000, 0):])
		}
	}
}

// exchange types keys, and waits for the pattern.
func (term *terminal) exchange(keys, pattern string) string {
	term.t.Helper()
	if _, err := term.pty.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
	return term.expect(pattern)
}

func (term *terminal) exits(keys string, status int) {
	term.t.Helper()
	term.exchange(keys, "")
	defer time.AfterFunc(patience, func() { term.cmd.Process.Kill() }).Stop()
	if term.cmd.Wait(); term.cmd.ProcessState.ExitCode() != status {
		term.t.Fatalf("%v, want status %d, after %q", term.cmd.ProcessState, status, term.raw())
	}
}

func TestTerminal(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "montecalc")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "montecalc").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if errors.Is(exec.Command(binary, "--version").Run(), syscall.ENOEXEC) {
		t.Skip("this binary is for another processor")
	}
	for name, test := range map[string]func(desk){
		"completion": testCompletion, "history": testHistory, "no state directory": testNoStateDirectory,
		"error": testError, "continuation": testContinuation, "paste": testPaste, "awkward keys": testAwkwardKeys,
		"interrupt": testInterrupt, "progress": testProgress, "colour": testColour, "dumb": testDumbTerminal,
		"home and end": testHomeAndEnd, "keys that readline gets wrong": testUnsafeKeys, "random keys": testRandomKeys, "signals": testSignals,
	} {
		t.Run(name, func(t *testing.T) { test(desk{t: t, binary: binary, state: t.TempDir(), columns: 80}) })
	}
}

func testCompletion(d desk) {
	term := d.prompt()
	term.exchange("waiting ~ Expon\t", `Exponential\(`)
	term.exchange("4)\r", `mean 0.25`)
	term.exchange("E[wai\t", `E\[waiting`)
	term.exchange("] with se\t", `seed=`)
	term.exchange("77\r", `seed 77`)
	term.exchange("cums\t", `cumsum\(`)
	term.exchange(ctrlU+"cumm\t", `cummax\( +cummin\(`)
	term.exchange("in([3, 1, 2])\r", `\[3, 1, 1\]`)
}

func testHistory(d desk) {
	term := d.prompt()
	term.exchange("6*7\r", `  42\n`)
	term.exchange("sum([100, # first\r11])\r", `  111\n`)
	term.exits(ctrlD, 0)

	info, err := os.Stat(filepath.Join(d.state, "montecalc", "history"))
	if err != nil || info.Mode().Perm() != 0o600 {
		d.t.Fatalf("the history file: %v, %v", info, err)
	}
	term = d.prompt()
	term.exchange(up+"\r", `sum\(\[100, 11\]\)\n  111\n`)
	term.exchange(up+up+"\r", `  42\n`)
	term.exchange("\x12100\r", `  111\n`) // Ctrl-R
}

func testNoStateDirectory(d desk) {
	d.state = filepath.Join(d.binary, "beneath a file")
	term := d.prompt()
	term.exchange("6*7\r", `6\*7\n  42\n> `)
	term.exchange(up+"\r", `  42\n`)
	term.exits("quit\r", 0)
}

func testError(d desk) {
	term := d.prompt()
	term.exchange("a = 5\r", `  a = 5\n`)
	term.exchange("a = sqr(2)\r", `  a = sqr\(2\)\n      \^{6}\n  error: .*\n  hint: did you mean sqrt\?\n`)
	term.exchange("a + 1\r", `  6\n`)
	term.exits(ctrlD, 0)
}

func testContinuation(d desk) {
	term := d.prompt()
	term.exchange("max(1,\r", `\n\. `)
	term.exchange("20) + 1\r", `  21\n`)
	for _, key := range []string{ctrlC, ctrlD} {
		term.exchange("max(1,\r", `\n\. `)
		term.exchange(key, `\n> `)
		term.exchange("6*7\r", `  42\n`)
	}
}

func testPaste(d desk) {
	term := d.prompt()
	term.exchange("sig\t= 2\r\n\ty = [1,\t2,\r\n\t3]\r\nsig*sum(y)\r\n", `  12\n`)

	// A terminal that is not raw keeps 4,096 bytes of a line, and readline redraws a line for each key.
	long := "sum([" + strings.Repeat("100, ", 9000) + "1])\r"
	term.exchange(long+long, `(?s)  900001\n.*  900001\n`)
	if written := len(term.raw()); written > 100*len(long) {
		d.t.Errorf("%d bytes were written for a paste of %d", written, 2*len(long))
	}

	var script strings.Builder
	for i := range 300 {
		fmt.Fprintf(&script, "sig = sig + %d\r", i)
	}
	term.exchange(script.String(), `  sig = 44852\n`)
}

func testAwkwardKeys(d desk) {
	d.columns = 0
	term := d.prompt()
	term.exchange(deleteRight, `\n> `)
	term.exchange("\x00\x1a67"+left+"*\r", `  42\n`) // Ctrl-Space and Ctrl-Z
	term.exchange("half a line", `half a line`)
	term.exchange(ctrlC, `\n> `)
	term.exits(ctrlD, 0)
}

func testHomeAndEnd(d desk) {
	term := d.prompt()
	for _, keys := range [][2]string{{"\x1b[H", "\x1b[F"}, {"\x1bOH", "\x1bOF"}, {"\x1b[1~", "\x1b[4~"}, {"\x1b[7~", "\x1b[8~"}} {
		term.exchange("2"+keys[0]+"1"+keys[1]+"3\r", `  123\n`)
	}
}

func testUnsafeKeys(d desk) {
	term := d.prompt()
	term.exchange("\x12"+ctrlG+"6\x14*7\r", `  42\n`) // a cancelled search with no history, and Ctrl-T on one character
	term.exchange("24\x14\x0f\x1b\x14\r", `  42\n`)   // Ctrl-T that works, and two keys that mean nothing
	term.exchange("cumm\t", `cummax\(`)
	term.exchange("\t", `cummax\(`)
	term.exchange("\x0b"+ctrlU+"6*7\r", `  42\n`) // Ctrl-K in the list of completions
	term.exits(ctrlD, 0)
}

// randomKeys leave the prompt open: Ctrl-D comes only after some text.
var randomKeys = []string{
	"a", "c", "s", "co", "si", "1", " ", "+", "é", "変", "\u0301", "\xff", strings.Repeat("1 + ", 12), "\t", "\t", "\t", "\t", "xx" + ctrlD,
	"\x01", "\x02", "\x05", "\x06", ctrlG, "\x08", "\x0b", "\x0c", "\x0e", "\x0f", "\x10", "\x12", "\x12", "\x13", "\x14", ctrlU, ctrlU, "\x16", "\x17", "\x19", "\x1a", "\x00", "\x7f",
	up, left, deleteRight, "\x1b[B", "\x1b[C", "\x1b[1~", "\x1b[4~", "\x1b[1;5D", "\x1b", "\x1b[", "\x1bO", "\x1bb", "\x1bf", "\x1bd", "\x1b\x7f",
}

var keyRounds = flag.Int("rounds", 30, "how many bursts of random keys to type at each width")

func testRandomKeys(d desk) {
	for _, columns := range []uint16{80, 24, 2} {
		d.columns = columns
		term, random := d.prompt(), rand.New(rand.NewPCG(1, uint64(columns)))
		term.exchange("kept = 1000000\r", `1000000\n`)
		for round := range *keyRounds {
			// A Ctrl-C that is typed ahead of a running statement would drop the keys between.
			keys := append([]string{[]string{"\r", ctrlC}[round%2]}, randomKeys...)
			for range 40 {
				term.press(keys[random.IntN(len(keys))])
			}
			// These end any escape code, search, completion or open bracket, and then the session must be whole.
			// Until the prompt is back the statement counts as running, and the next round's Ctrl-C would interrupt it.
			term.exchange(fmt.Sprintf("xx%s%[1]s\x05%s])\rkept + %d\r", ctrlG, ctrlU, round), fmt.Sprintf(`  %d\n> `, 1000000+round))
			term.forget()
		}
		term.exits(ctrlD, 0)
	}
}

// press types a key. Around a tab it pauses until the screen is still, or the tab would count as pasted.
func (term *terminal) press(key string) {
	settle := func() {
		for key == "\t" {
			select {
			case <-term.changed:
			case <-time.After(time.Millisecond):
				return
			}
		}
	}
	settle()
	term.pty.WriteString(key) // if the program has died, the next expect shows why
	settle()
}

// forget drops the output so far, which expect would otherwise read again each time.
func (term *terminal) forget() {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.output, term.seen = nil, 0
}

func testSignals(d desk) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		for _, keys := range []string{"half a line", "X ~ Normal(5, 1); " + endless + "\r"} {
			// The shell outlives the prompt, so the terminal can still be asked for its mode.
			shell := d
			shell.binary = "/bin/sh"
			term := shell.start("-c", `read go; sh -c 'echo "process $$."; exec "$0"' "$0"; echo "status $?."; read stop`, d.binary)
			before, err := xterm.GetState(int(term.pty.Fd()))
			var process int
			fmt.Sscanf(strings.TrimSpace(term.exchange("\r", `process \d+\.`)), "process %d.", &process)
			if err != nil || process <= 0 {
				d.t.Fatalf("process %d, %v", process, err)
			}
			term.expect(`type help.*\n> `)
			term.exchange(keys, `half a line|so far`)
			syscall.Kill(process, signal)
			term.expect(fmt.Sprintf(`status %d\.`, 128+signal))
			if after, _ := xterm.GetState(int(term.pty.Fd())); !reflect.DeepEqual(after, before) {
				d.t.Errorf("%v leaves the terminal in the mode %v, want %v", signal, after, before)
			}
		}
	}
}

const endless = "E[X] with n=1e15"

func testInterrupt(d desk) {
	term := d.prompt()
	term.exchange("a = 42; X ~ Normal(5, 1)\r", `mean 5`)
	term.exchange(endless+"\ra = 0\r", `n=1e15\n`)
	term.exchange(ctrlC, `(?s)\^C\n.*> `)
	term.exchange("a + 0.5\r", `  42.5\n`) // the line that was typed ahead is dropped
	term.exits(ctrlD, 0)
}

func testProgress(d desk) {
	const line = `  0%, \d+ \w+ left · so far [45]\.\d+ ± 0\.\d+`
	const result = `(?s)[45]\.\d+ ± .*interrupted.*n = [\d,.e]+, seed`
	erased := regexp.MustCompile(`stops *\r +\r\^C`)

	term := d.prompt()
	term.exchange("X ~ Normal(5, 1); "+endless+"\r", line)
	if text := term.exchange(ctrlC, result); strings.Contains(text, "1,000,000,000,000,000") || !erased.MatchString(term.raw()) {
		d.t.Errorf("at the prompt: %q", term.raw())
	}
	term.exchange("6*7\r", `  42\n`)

	term = d.start("-e", "X ~ Normal(5, 1); "+endless)
	term.expect(line)
	term.exchange(ctrlC, "")
	term.exits("", 130)
}

func testColour(d desk) {
	colour := regexp.MustCompile(`\x1b\[[0-9;]*m`)
	for _, setting := range []string{"NO_COLOR=", "NO_COLOR=1"} {
		d.env = []string{setting}
		term := d.prompt()
		term.exchange("sin(oops)\r", `error`)
		if colour.MatchString(term.raw()) != (setting == "NO_COLOR=") {
			d.t.Errorf("%s: %q", setting, term.raw())
		}
	}
}

func testDumbTerminal(d desk) {
	d.env = []string{"TERM=dumb"}
	term := d.prompt()
	term.exchange("max(1,\roops)\r", `error`)
	term.exchange("6*7\r", `  42\n> `)
	term.exits(ctrlD, 0)
	if strings.Contains(term.raw(), "\x1b") {
		d.t.Errorf("an escape code in %q", term.raw())
	}
}
