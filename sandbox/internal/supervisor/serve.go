package supervisor

import (
	"bufio"
	"encoding/gob"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/wire"
)

func init() { //nolint:gochecknoinits // so that no main needs a special call
	gob.Register(syscall.Errno(0)) // StartError.Err
	if len(os.Args) == 2 && os.Args[0] == wire.SupervisorName {
		if fd, err := strconv.Atoi(os.Args[1]); err == nil {
			serve(fd)
		}
	}
}

// serve is a supervisor's main function. It does not return.
func serve(fd int) {
	collectLate()
	unix.CloseOnExec(fd)
	link := os.NewFile(uintptr(fd), "caller")
	decoder := gob.NewDecoder(bufio.NewReader(link))
	s := &supervisor{}
	if decoder.Decode(&s.Request) != nil {
		os.Exit(1)
	}
	var last sync.Mutex // held by the one thread that gets to reply
	end := func(rep wire.Reply, err error) {
		last.Lock()
		if err != nil && !errors.As(err, &rep.Start) {
			rep.Failure = err.Error()
		}
		if gob.NewEncoder(link).Encode(&rep) != nil {
			os.Exit(1)
		}
		os.Exit(0) // at which the kernel kills what is left of the command
	}
	strict.OnFailure(func(err error) { end(wire.Reply{}, err) })
	var rep wire.Reply
	err := s.run(decoder, &rep)
	if s.Private != "" {
		_ = tree.Remove(s.Private) // the caller tries again
	}
	end(rep, err)
}

// collectLate puts GOGC back to its usual value after the first collection, which the
// higher one delays until the heap has 16 MB. On the build's own core each costs several
// milliseconds however small the heap, and most builds then need one or none.
func collectLate() {
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, 100)
}

// shield separates the supervisor from its caller's surroundings.
func (s *supervisor) shield() {
	if !s.Terminal {
		_ = unix.CloseRange(3, ^uint(0), unix.CLOSE_RANGE_CLOEXEC) // they only leak, at worst
	}
	// Signals for the process group, from the terminal or from "kill 0", reach the
	// command by themselves. A handler, unlike ignoring them, does not pass on to it.
	discard := make(chan os.Signal, 1)
	for _, sig := range []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGHUP, unix.SIGTERM, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU} {
		if !signal.Ignored(sig) {
			signal.Notify(discard, sig)
		}
	}
}
