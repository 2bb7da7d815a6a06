package progress

import (
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestALogGetsPlainLinesAndAHeartbeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		d := New(&out, false)
		d.Step("copying").Done("done")
		first, second := d.Start("first build"), d.Start("second build")
		write(t, first, "not shown\n")
		time.Sleep(40 * time.Second)
		first.Done("done")
		first.Done("again")
		time.Sleep(35 * time.Second)
		second.Done("failed")
		time.Sleep(time.Hour)
		d.Close()
		d.Close()
		want := `first build: started
second build: started
still running: first build (30.0 s), second build (30.0 s)
first build: done (40.0 s)
still running: second build (1 min 10 s)
second build: failed (1 min 15 s)
`
		if out.String() != want {
			t.Errorf("got\n%swant\n%s", &out, want)
		}
	})
}

func TestVerboseStreamsWholeLinesAsMereText(t *testing.T) {
	var out strings.Builder
	d := New(&out, true)
	a, b := d.Step("a"), d.Step("b")
	write(t, b, "::error::\x1b[31mred\x1b[0m\x1b]0;title\a\r\n")
	write(t, a, "no line end")
	a.Done("done")
	d.Close()
	if want := "b | ::error::red\\x1b]0;title\\a\na | no line end\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestATerminalGetsLinesThatFitAndGoAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		d := start(&live{to: &out, size: func() (int, int, error) { return 30, 3, nil }}, false)
		first := d.Start("first")
		for _, line := range []string{"old\n", "\x1b[2Jcc -c a-very-long-name.c\n", "\n"} {
			write(t, first, line)
		}
		d.Start("second")
		d.Start("no room")
		time.Sleep(frameTime * 3 / 2)
		d.Close()
		got := strings.NewReplacer(wrapOff, "", wrapOn, "").Replace(out.String())
		if want := "⠙ first    0.1 s  \\x1b[2Jcc -\n⠙ second   0.1 s  \n\r\x1b[2A\x1b[J"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestColorNeedsATerminalAndNoObjection(t *testing.T) {
	pty, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer pty.Close()
	for _, c := range []struct {
		to            io.Writer
		term, noColor string
		want          bool
	}{{pty, "xterm", "", true}, {pty, "xterm", "1", false}, {pty, "dumb", "", false}, {io.Discard, "xterm", "", false}} {
		t.Setenv("TERM", c.term)
		t.Setenv("NO_COLOR", c.noColor)
		if Color(c.to) != c.want {
			t.Errorf("wrong for %+v", c)
		}
	}
}

func TestALogThatIsNotShownIsNotAskedFor(t *testing.T) {
	d := New(io.Discard, false)
	log, done := d.Observer().Command("build")
	if done("done"); log != nil {
		t.Errorf("%+v wants the log", d)
	}
	d.Close()
}

func write(t *testing.T, w io.Writer, text string) {
	t.Helper()
	if n, err := io.WriteString(w, text); n != len(text) || err != nil {
		t.Fatalf("wrote %d of %q: %v", n, text, err)
	}
}
