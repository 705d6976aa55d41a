package main

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"montecalc": main})
}

// needsToStartItself skips a test under an emulator, where the kernel cannot run the binary.
func needsToStartItself(t *testing.T) {
	if errors.Is(exec.Command("montecalc", "--version").Run(), syscall.ENOEXEC) {
		t.Skip("this binary is for another processor")
	}
}

func TestTranscripts(t *testing.T) {
	needsToStartItself(t)
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits}})
}

// exits runs a program, as exec does, and demands an exit status: exits 2 montecalc -e x
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if got := strconv.Itoa(status(err)); got != args[0] {
		ts.Fatalf("the exit status is %s (%v), want %s", got, err, args[0])
	}
}

func status(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		return -1
	}
	return 0
}

func TestAClosedPipeEndsItQuietly(t *testing.T) {
	needsToStartItself(t)
	if runtime.GOOS == "windows" {
		t.Skip("has no SIGPIPE")
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	var complaint strings.Builder
	cmd := exec.CommandContext(t.Context(), "montecalc", "-e", "1; X ~ Exp(1); E[X] with n=1e15")
	cmd.Stdout, cmd.Stderr = writer, &complaint
	if err := cmd.Run(); status(err) == statusError || complaint.Len() > 0 {
		t.Errorf("got %v and %q", err, &complaint)
	}
}

func TestAFailedWriteIsAnError(t *testing.T) {
	needsToStartItself(t)
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer full.Close()
	for _, args := range [][]string{{"-e", "1"}, {"--json", "-e", "1"}, {"-e", "for k in 1..3 { k }"}, {"--help"}, {"--version"}} {
		var complaint strings.Builder
		cmd := exec.CommandContext(t.Context(), "montecalc", args...)
		cmd.Stdout, cmd.Stderr = full, &complaint
		if err := cmd.Run(); status(err) != statusError || !strings.Contains(complaint.String(), "no space left") {
			t.Errorf("%v gives %v and %q", args, err, &complaint)
		}
	}
}

// Each answer comes before the next line is read, and Ctrl-C is heard even while it waits for one.
func TestInterruptWhileReadingAPipe(t *testing.T) {
	needsToStartItself(t)
	if runtime.GOOS == "windows" {
		t.Skip("cannot send an interrupt")
	}
	cmd := exec.CommandContext(t.Context(), "montecalc")
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stdin.Write([]byte("6*7\n"))
	answer, _ := bufio.NewReader(stdout).ReadString('\n')
	cmd.Process.Signal(os.Interrupt)
	if err := cmd.Wait(); answer != "42\n" || status(err) != statusInterrupted {
		t.Errorf("got %q and %v", answer, err)
	}
}
