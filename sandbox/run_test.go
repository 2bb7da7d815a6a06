package sandbox_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/sandrepro/sandrepro/sandbox"
)

func TestBadPoliciesAreRefused(t *testing.T) {
	uname := func(field, value string) sandbox.Policy {
		return sandbox.Policy{Uname: map[string]string{field: value}}
	}
	for want, policy := range map[string]sandbox.Policy{
		`unknown uname field "relase"`: uname("relase", "1"),
		"set name":                     uname("nodename", "x"),
		"65 bytes":                     uname("release", strings.Repeat("1", 65)),
		"NUL":                          uname("version", "a\x00b"),
		"host name is 70 bytes":        {Name: strings.Repeat("é", 35)},
		"from 1 to 1024":               {NumCPUs: 1025},
		"from 1970":                    {TimeStart: time.Unix(-1, 0)},
		"/etc/passwd":                  {User: &sandbox.User{Name: "a:b", Group: "c"}},
		"create it first":              {Writable: []string{"/no/such/folder"}},
	} {
		if _, err := sandbox.Run(t.Context(), policy, sandbox.Command{Args: []string{"true"}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	longest := strings.Repeat("1", 64)
	expect(t, uname("release", longest), "uname -r", longest)
}

func TestEverywhereStartErrorsNameTheCause(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct {
		command, content string
		mode             fs.FileMode
		want             string
	}{
		{"no-such-tool", "", 0, "not found on PATH"},
		{"./absent", "", 0, "no such file"},
		{"bare.sh", "#!/bin/sh\n", 0o755, "write ./bare.sh"},
		{"./plain", "#!/bin/sh\n", 0o644, "chmod +x"},
		{"./crlf", "#!/bin/sh\r\ntrue\r\n", 0o755, "CRLF"},
		{"./bom", "\xef\xbb\xbf#!/bin/sh\n", 0o755, "byte order mark"},
		{"./orphan", "#!/no/such/shell -e\n", 0o755, `interpreter "/no/such/shell"`},
		{"./headless", "echo\n", 0o755, `no usable "#!" line`},
	} {
		if c.mode != 0 && os.WriteFile(filepath.Join(dir, c.command), []byte(c.content), c.mode) != nil {
			t.Fatal("cannot write", c.command)
		}
		_, err := sandbox.Run(t.Context(), everything(), sandbox.Command{Args: []string{c.command}, Dir: dir})
		if start := (*sandbox.StartError)(nil); !errors.As(err, &start) || !strings.Contains(start.Reason, c.want) {
			t.Errorf("%s: got %v, want %q", c.command, err, c.want)
		}
	}
}

func TestEverywhereRunsSideBySide(t *testing.T) {
	var runs sync.WaitGroup
	for i := range 8 {
		runs.Go(func() {
			var out strings.Builder
			trace, err := sandbox.Run(t.Context(), sandbox.Policy{Uname: map[string]string{"release": fmt.Sprint(i)}}, sandbox.Command{
				Args: []string{"sh", "-c", "mkdir /tmp/one-name && uname -r && cat && exit 3"}, Stdin: strings.NewReader("in"), Stdout: &out,
			})
			if err != nil || trace.ExitCode != 3 || out.String() != fmt.Sprint(i, "\nin") {
				t.Errorf("run %d: %q, %v", i, &out, err)
			}
		})
	}
	runs.Wait()
}

// lingering starts a daemon that ignores SIGTERM, prints a line and sleeps. All
// hold standard output, so its end shows that none is left.
const lingering = `trap '' TERM; setsid sleep 1000 & echo $PPID; `

func TestEverywhereNothingOutlivesARun(t *testing.T) {
	for name, end := range map[string]func(cancel func(), supervisor int, signals chan<- os.Signal){
		"signal":            func(_ func(), _ int, signals chan<- os.Signal) { signals <- syscall.SIGUSR1 },
		"cancel":            func(cancel func(), _ int, _ chan<- os.Signal) { cancel() },
		"killed supervisor": func(_ func(), supervisor int, _ chan<- os.Signal) { _ = syscall.Kill(supervisor, syscall.SIGKILL) },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		reader, writer := io.Pipe()
		signals, scratch := make(chan os.Signal), t.TempDir()
		go func() {
			line, _ := bufio.NewReader(reader).ReadString('\n')
			end(cancel, must(strconv.Atoi(strings.TrimSpace(line))), signals)
		}()
		trace, err := sandbox.Run(ctx, sandbox.Policy{Scratch: scratch}, sandbox.Command{
			Args: []string{"sh", "-c", lingering + "exec sleep 1000"}, Stdout: writer, Signals: signals,
		})
		cancel()
		right := map[string]bool{
			"signal":            err == nil && trace.Signal == syscall.SIGUSR1 && trace.ExitCode == 138,
			"cancel":            errors.Is(err, context.Canceled) && trace != nil,
			"killed supervisor": err != nil && strings.Contains(err.Error(), "supervisor ended"),
		}
		if left := must(os.ReadDir(scratch)); !right[name] || len(left) > 0 {
			t.Errorf("%s: got %+v and %v, and left %v", name, trace, err, left)
		}
	}
}

func TestEverywhereNothingOutlivesAKilledCaller(t *testing.T) {
	if scratch := os.Getenv("SANDBOX_TEST_CALLER"); scratch != "" {
		_, err := sandbox.Run(t.Context(), sandbox.Policy{Scratch: scratch}, sandbox.Command{Args: []string{"sh", "-c", lingering + "sleep 1000"}, Stdout: os.Stdout})
		t.Fatal("the run ended by itself:", err)
	}
	scratch := t.TempDir()
	caller := exec.Command("/proc/self/exe", "-test.run=^"+t.Name()+"$")
	caller.Env = append(os.Environ(), "SANDBOX_TEST_CALLER="+scratch)
	out := bufio.NewReader(must(caller.StdoutPipe()))
	if err := caller.Start(); err != nil {
		t.Fatal(err)
	}
	must(strconv.Atoi(strings.TrimSpace(must(out.ReadString('\n')))))
	_ = caller.Process.Kill()
	must(io.ReadAll(out))
	_ = caller.Wait()
	if left := must(os.ReadDir(scratch)); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}
