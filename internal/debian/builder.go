package debian

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
)

// standardPath is the PATH of Debian's build daemons.
const standardPath = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// standardUmask is that of Debian's build daemons. dpkg-source gives unpacked
// files their modes from the umask.
const standardUmask fs.FileMode = 0o022

// builder is the Debian system on which a package is built.
type builder struct {
	// root is "" for this machine.
	root string
	// scratch is the only folder that dpkg's programs may write.
	scratch string
	installation
}

// newBuilder makes its own folder in scratch.
func newBuilder(root, scratch string) (b builder, err error) {
	if root != "" {
		if err := requireMounts(); err != nil {
			return b, err
		}
		if b.root, err = filepath.Abs(root); err != nil {
			return b, err
		}
	}
	if b.scratch, err = os.MkdirTemp(scratch, "source"); err != nil {
		return b, err
	}
	b.installation, err = readInstallation(root)
	if err == nil && !b.has("dpkg-dev") {
		err = &report.Error{Cause: "dpkg-dev is not installed", Next: b.advise("apt-get install dpkg-dev")}
	}
	return b, err
}

func requireMounts() error {
	if sandbox.Probe().Mounts {
		return nil
	}
	return &report.Error{
		Cause: "a build in another root needs a mount namespace, which cannot be had here",
		Next:  "Run sandrepro inside that system, or where user namespaces are allowed.",
	}
}

// advise tells the user to run an apt command on this system.
func (b builder) advise(command string) string {
	if b.root != "" {
		return "Run this inside " + b.root + ": " + command
	}
	return "Run this as root: " + command
}

// run runs one of the system's dpkg programs in the sandbox, since it is about to
// read a source that nobody has vouched for. It starts in the first of the inputs.
func (b builder) run(ctx context.Context, inputs, env []string, args ...string) error {
	policy := sandbox.Policy{
		Root: b.root, Umask: new(standardUmask), Scratch: b.scratch,
		Writable: []string{b.scratch}, Readable: inputs,
	}
	var output bytes.Buffer
	trace, err := sandbox.Run(ctx, policy, sandbox.Command{
		Args: args, Dir: inputs[0], Stdout: &output, Stderr: &output,
		Env: append([]string{standardPath, "LC_ALL=C"}, env...),
	})
	if err != nil {
		return err
	}
	if trace.ExitCode != 0 {
		return toolFailure(args[0], trace.ExitCode, output.String())
	}
	return nil
}

func toolFailure(program string, status int, output string) *report.Error {
	const logLines = 25
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return &report.Error{
		Cause: fmt.Sprintf("%s exited with status %d", program, status),
		Log:   lines[max(0, len(lines)-logLines):],
	}
}

// runOnHost runs a program outside the sandbox, and returns the end of its
// complaints in the error.
func runOnHost(ctx context.Context, dir string, stdout io.Writer, args ...string) error {
	var output bytes.Buffer
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Dir, command.Stdout, command.Stderr = dir, stdout, &output
	// mmdebstrap has mounts to undo, so it is asked to stop and given time.
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = time.Minute
	err := command.Run()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return toolFailure(args[0], exit.ExitCode(), output.String())
	}
	if errors.Is(err, exec.ErrNotFound) {
		return &report.Error{Cause: args[0] + " is not on PATH", Next: "Install it."}
	}
	return err
}

// explain rewords the failure of a program, and keeps its log. Other errors stay as they are.
func explain(err error, cause, next string) error {
	if failure, ok := errors.AsType[*report.Error](err); ok && failure.Log != nil {
		return &report.Error{Cause: cause, Next: next, Log: failure.Log}
	}
	return err
}

// buildCommand builds the binary packages of a type. fakeroot is named even for
// root: the other build may look like an ordinary user, and must do the same.
// dpkg-buildpackage uses it only where the package asks for root.
func buildCommand(buildType string) []string {
	return []string{"dpkg-buildpackage", "--no-sign", "--build=" + buildType, "--root-command=fakeroot"}
}

// dpkgSettings picks from env what changes which dependencies a package has.
func dpkgSettings(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return !strings.HasPrefix(entry, "DEB_") && !strings.HasPrefix(entry, "DPKG_")
	})
}

// IsSource tells whether path is a .dsc file or an unpacked source package.
func IsSource(path string) bool {
	_, err := os.Stat(filepath.Join(path, "debian/control"))
	return err == nil || IsDsc(path)
}

// IsDsc tells whether path names a .dsc file.
func IsDsc(path string) bool {
	info, err := os.Stat(path)
	return filepath.Ext(path) == ".dsc" && (err != nil || !info.IsDir())
}
