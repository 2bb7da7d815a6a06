package sandbox

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
	"github.com/sandrepro/sandrepro/sandbox/internal/wire"
)

// supervise starts a supervisor, hands it the request and waits for its end.
func supervise(ctx context.Context, req *wire.Request, command Command) (*wire.Reply, error) {
	link, cmd, err := spawn(req.Namespaces, command)
	if err != nil {
		return nil, fmt.Errorf("cannot start the sandbox's supervisor: %w", err)
	}
	defer link.Close()
	done := make(chan struct{})
	go func() {
		send(ctx, link, req, command.Signals, done)
		if conn, err := link.SyscallConn(); err == nil {
			_ = conn.Control(func(fd uintptr) { _ = unix.Shutdown(int(fd), unix.SHUT_WR) }) // it may be gone already
		}
	}()
	var rep wire.Reply
	err = gob.NewDecoder(bufio.NewReader(link)).Decode(&rep)
	close(done)
	waitErr := cmd.Wait()
	switch {
	case err != nil:
		return nil, fmt.Errorf("the sandbox's supervisor ended before the command, which was killed: "+
			"check for a lack of memory, and run again (%w)", errors.Join(waitErr, ctx.Err()))
	case rep.Start != nil:
		return nil, rep.Start
	case rep.Failure != "":
		return nil, errors.New(rep.Failure)
	case waitErr != nil:
		return nil, fmt.Errorf("pass on the command's input and output: %w", waitErr)
	}
	return &rep, nil
}

func send(ctx context.Context, link *os.File, req *wire.Request, signals <-chan os.Signal, done <-chan struct{}) {
	encoder := gob.NewEncoder(link)
	for err := encoder.Encode(req); err == nil; {
		select {
		case signal, open := <-signals:
			if number, ok := signal.(syscall.Signal); ok {
				err = encoder.Encode(number)
			} else if !open {
				signals = nil
			}
		case <-ctx.Done():
			return
		case <-done:
			return
		}
	}
}

func spawn(namespaces confine.Namespaces, command Command) (*os.File, *exec.Cmd, error) {
	var extra []*os.File
	if command.Terminal {
		extra = inheritedFiles()
	}
	defer func() {
		for _, file := range extra {
			file.Close()
		}
	}()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	link := os.NewFile(uintptr(pair[0]), "supervisor")
	extra = append(extra, os.NewFile(uintptr(pair[1]), "caller"))
	cmd := &exec.Cmd{
		Path: "/proc/self/exe",
		Args: []string{wire.SupervisorName, strconv.Itoa(2 + len(extra))},
		// Two threads sleep in raw calls, where they keep their processors and only
		// the runtime's preemption signal reaches them. For GOGC see collectLate.
		Env:   append(os.Environ(), "GOMAXPROCS=4", "GODEBUG=asyncpreemptoff=0", "GOGC=400", "GOMEMLIMIT=off"),
		Dir:   "/",
		Stdin: command.Stdin, Stdout: command.Stdout, Stderr: command.Stderr,
		ExtraFiles:  extra,
		SysProcAttr: namespaces.Attributes(),
	}
	cmd.SysProcAttr.Setsid = !command.Terminal
	if err := cmd.Start(); err != nil {
		link.Close()
		return nil, nil, err
	}
	return link, cmd, nil
}

// inheritedFiles copies the descriptors from 3 on that the caller was started with,
// such as make's jobserver, so that the link takes none of their numbers.
func inheritedFiles() (files []*os.File) {
	end := 3
	for flags, err := unix.FcntlInt(3, unix.F_GETFD, 0); err == nil && flags == 0; flags, err = unix.FcntlInt(uintptr(end), unix.F_GETFD, 0) {
		end++
	}
	for fd := 3; fd < end; fd++ {
		if duplicate, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, end); err == nil {
			files = append(files, os.NewFile(uintptr(duplicate), "inherited"))
		}
	}
	return files
}
