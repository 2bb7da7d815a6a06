package build

import (
	"maps"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
)

// imageRecipe builds a Dockerfile with no daemon.
const imageRecipe = "sandrepro check -- buildah build --isolation chroot --timestamp 0 -t docker-archive:image.tar ."

// learnNesting follows a build that has run.
func (r *Builder) learnNesting(b *Build) {
	if b.Again = !b.Policy.Nesting && b.lackedNamespaces() && sandbox.Probe().Nesting() == nil; b.Again {
		r.nesting.Store(true)
	}
}

// lackedNamespaces also goes by the programs that failed: a container's own filter refuses a call
// before the sandbox sees it, and a build that went on without its wrapper has left work undone.
func (b *Build) lackedNamespaces() bool {
	return b.Failed() && slices.ContainsFunc(b.Trace.Denials, func(d sandbox.Denial) bool { return d.Kind == sandbox.DeniedNamespace }) ||
		b.failedIn(func(program string) bool { return toolchain.Is(program, toolchain.Nester) })
}

func (b *Build) failedIn(is func(program string) bool) bool {
	return slices.ContainsFunc(b.Trace.Processes, func(p sandbox.Process) bool { return p.ExitCode != 0 && is(p.Program) })
}

// keepImagesApart gives buildah and podman a store of the build's own. Root's would be the host's.
func (b *Build) keepImagesApart() {
	const variable, settings = "CONTAINERS_STORAGE_CONF", "/tmp/.containers-storage.conf"
	b.Env.Set(variable, settings)
	files := map[string]string{settings: "[storage]\ndriver = 'vfs'\ngraphroot = '$TMPDIR/containers/storage'\nrunroot = '$TMPDIR/containers/run'\n"}
	maps.Copy(files, b.Policy.Files)
	b.Policy.Files = files
}

// containerFault explains a failed build that wanted a daemon, or namespaces that the machine lacks.
func (b *Build) containerFault() *report.Error {
	daemon := b.failedIn(func(program string) bool { return toolchain.Name(program) == "docker" }) ||
		slices.ContainsFunc(b.Trace.Denials, func(d sandbox.Denial) bool { return strings.HasSuffix(d.Target, "/docker.sock") })
	if !daemon && (b.Policy.Nesting || !b.lackedNamespaces()) {
		return nil
	}
	fault := &report.Error{Kind: report.ErrorMachine, Cause: "it makes namespaces"}
	if daemon {
		fault.Kind, fault.Cause = report.ErrorDenial, "it wants a Docker daemon, which would do the work outside the sandbox"
		fault.Next = "Build the Dockerfile with buildah: " + imageRecipe
	}
	if err := sandbox.Probe().Nesting(); err != nil {
		why, remedy, _ := strings.Cut(err.Error(), ": ")
		fault.Next = strings.TrimSpace(fault.Next + "\nSince " + why + ", " + remedy + ".")
	}
	return fault
}
