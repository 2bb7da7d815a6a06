package debian

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/debian/roots"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
)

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
		err = &report.Error{Kind: report.ErrorDependencies, Cause: "dpkg-dev is not installed", Next: b.advise("apt-get install dpkg-dev")}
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
	return build.Watch{}.Command(ctx, args[0]+" command", func(ctx context.Context, log io.Writer) (*sandbox.Trace, error) {
		return sandbox.Run(ctx, policy, sandbox.Command{
			Args: args, Dir: inputs[0], Stdout: log, Stderr: log, Env: append([]string{roots.Path, "LC_ALL=C"}, env...),
		})
	})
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
