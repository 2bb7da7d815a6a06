// Package launch confines the thread that starts a command, starts it, and says why that failed.
package launch

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/script"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
	"github.com/sandrepro/sandrepro/sandbox/internal/wire"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// Command is a request, in the view that was made for it.
type Command struct {
	*wire.Request
	View *view.View
}

// Start forks and executes the command.
func (s Command) Start() error {
	dir, program := s.View.Host(s.Dir), s.Args[0]
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("cannot run in %s, which is not a folder in the sandbox: check the path", s.Dir)
	}
	onDisk := func(path string) string {
		if filepath.IsAbs(path) {
			return s.View.Host(path)
		}
		return dir + "/" + path
	}
	path := lookPath(program, s.SearchPath(), onDisk)
	if path == "" {
		return &spec.StartError{Program: program, Err: unix.ENOENT, Reason: notOnPath(program, onDisk(program))}
	}
	_, err := syscall.ForkExec(path, s.Args, &syscall.ProcAttr{Dir: dir, Env: s.Env, Files: []uintptr{0, 1, 2}, Sys: s.Namespaces.Nesting.Command()})
	if errno := unix.Errno(0); errors.As(err, &errno) {
		return &spec.StartError{Program: program, Path: path, Err: errno, Reason: whyNotExecuted(program, onDisk(path), errno)}
	}
	return err
}

// lookPath searches as a shell does, on the command's PATH and not the supervisor's.
func lookPath(program string, search []string, onDisk func(string) string) string {
	if strings.Contains(program, "/") {
		return program
	}
	forbidden := ""
	for _, dir := range search {
		path := filepath.Join(dir, program)
		if info, err := os.Stat(onDisk(path)); err != nil || info.IsDir() {
			continue
		}
		if unix.Access(onDisk(path), unix.X_OK) == nil {
			return path
		}
		forbidden = path
	}
	return forbidden
}

func notOnPath(program, inFolder string) string {
	if info, err := os.Stat(inFolder); err == nil && !info.IsDir() {
		return fmt.Sprintf("command not found on PATH: for the file in this folder, write ./%s", program)
	}
	return "command not found on PATH: install it, or check its spelling" + shellHint(program)
}

func shellHint(program string) string {
	if strings.ContainsAny(program, " ;&|=") {
		return " (a shell line needs sh -c '...')"
	}
	return ""
}

// whyNotExecuted looks past the kernel's error, which says "no such file" for a
// missing interpreter too.
func whyNotExecuted(program, path string, errno unix.Errno) string {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return "no such file: check the path, which is taken from the folder that the command runs in" + shellHint(program)
	case err != nil:
		return errno.Error()
	case info.IsDir():
		return "it is a folder: name the program in it"
	case errno == unix.EACCES && info.Mode()&0o111 == 0:
		return "it is not executable: run chmod +x on it, or name its interpreter, as in: sh " + program
	case errno == unix.EACCES:
		return "permission denied: check its mode, and that its file system is not mounted noexec"
	}
	head := make([]byte, 256) // BINPRM_BUF_SIZE
	if file, err := os.Open(path); err == nil {
		n, _ := file.Read(head)
		head = head[:n]
		file.Close()
	}
	return whyNotLoaded(head, errno)
}

func whyNotLoaded(head []byte, errno unix.Errno) string {
	line, _, _ := bytes.Cut(head, []byte("\n"))
	interpreter, isScript := bytes.CutPrefix(line, []byte("#!"))
	fault, advice := script.Damage(string(head))
	binary := bytes.HasPrefix(head, []byte("\x7fELF"))
	switch {
	case errno != unix.ENOENT && errno != unix.ENOEXEC:
		return errno.Error()
	case fault != "":
		return "it " + fault + ". " + advice
	case isScript && errno == unix.ENOENT:
		name, _, _ := strings.Cut(strings.TrimSpace(string(interpreter)), " ")
		return fmt.Sprintf(`its interpreter %q does not exist: install it, or correct the "#!" line`, name)
	case binary && errno == unix.ENOENT:
		return "its dynamic loader does not exist: install the C library that it was linked for"
	case binary:
		return "it is a program for another machine: build it for this one"
	default:
		return `it has no usable "#!" line: begin it with one, such as #!/bin/sh`
	}
}
