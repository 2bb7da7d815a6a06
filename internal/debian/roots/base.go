package roots

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/namespace"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/report"
)

// The systems that roots start from, by their folders in the cache.
const (
	base = "base"
	// withDebhelper saves most packages the larger part of their installing. It is
	// used only for those whose dependencies take in all that it adds.
	withDebhelper = "debhelper"
)

const (
	statusFile = "var/lib/dpkg/status"
	// begun is older than every file that an installation wrote, as against unpacked.
	begun = "begun"
	// noAptUser has apt stay the one user that the namespace has.
	noAptUser = "APT::Sandbox::User=root"
)

// addLocales gives the locales variation something to vary. The package is only unpacked:
// installed, it would stand in for "locales" where a build needs the sources in that.
const addLocales = `export APT_CONFIG="$MMDEBSTRAP_APT_CONFIG"; cd "$1/tmp"
if apt-cache show locales-all > /dev/null; then
	apt-get download locales-all && dpkg-deb --extract locales-all_*.deb "$1" && rm locales-all_*.deb
fi`

// makeBase makes the base, unless it is there.
func (a *Archive) makeBase(ctx context.Context) error {
	if tree.Exists(a.path(base)) {
		return nil
	}
	root := a.path(base + ".new")
	if err := errors.Join(tree.Remove(root), tree.Remove(a.path(withDebhelper)), os.WriteFile(a.path(begun), []byte("\n"), 0o644)); err != nil {
		return err
	}
	err := a.watch.OnHost(ctx, "making the base system", build.Program{
		Env: append(downloadEnv(), "TMPDIR="+a.dir), Prepare: namespace.Spec{AsRoot: true, Writable: a.dir}.Enter,
		Args: append([]string{
			"mmdebstrap", "--mode=root", "--variant=essential", "--include=build-essential,fakeroot,tzdata",
			"--aptopt=" + a.path("network.conf"), `--aptopt=APT::Sandbox::User "root"`, "--dpkgopt=force-unsafe-io",
			// Its own mounts need a group that the namespace lacks.
			"--skip=chroot/mount",
			`--setup-hook=mkdir -p "$1/dev" && touch "$1/dev/null" && mount --bind /dev/null "$1/dev/null"`,
			"--customize-hook=" + addLocales, `--customize-hook=umount "$1/dev/null"`,
			"--", a.mirrors.Suite, root,
		}, a.mirrors.Lines...),
	})
	if err != nil {
		return errors.Join(mirrorFault(err, "mmdebstrap could not make a base system"), tree.Remove(root))
	}
	if err := errors.Join(a.takeSources(root), addHostFiles(root)); err != nil {
		return err
	}
	return os.Rename(root, a.path(base))
}

// takeSources moves apt's sources from a new base to the cache, with those of source
// packages added. The rest of its settings may hold a proxy's password, and go.
func (a *Archive) takeSources(root string) error {
	etc, to := filepath.Join(root, "etc/apt"), a.path("etc/sources.list.d")
	if err := errors.Join(tree.Remove(to), os.Mkdir(to, 0o700)); err != nil {
		return err
	}
	names := []string{"sources.list"}
	entries, _ := os.ReadDir(filepath.Join(etc, "sources.list.d"))
	for _, entry := range entries {
		names = append(names, "sources.list.d/"+entry.Name())
	}
	for _, name := range names {
		if text, err := os.ReadFile(filepath.Join(etc, name)); err == nil {
			if err := os.WriteFile(filepath.Join(to, filepath.Base(name)), []byte(withSources(string(text))), 0o600); err != nil {
				return err
			}
		}
	}
	return tree.Remove(etc)
}

// withSources adds deb-src to each deb of a sources.list(5), in either of its forms.
func withSources(text string) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		switch words := strings.Fields(line); {
		case len(words) < 2:
		case words[0] == "deb":
			lines = append(lines, "deb-src "+strings.Join(words[1:], " "))
		case strings.EqualFold(words[0], "Types:") && !slices.Contains(words, "deb-src"):
			line = strings.TrimSpace(line) + " deb-src"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// addHostFiles gives a system what builds and installations expect of a build daemon's.
func addHostFiles(root string) error {
	return errors.Join(
		os.WriteFile(filepath.Join(root, "etc/hosts"), []byte("127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n"), 0o644),
		// No package starts its daemon.
		os.WriteFile(filepath.Join(root, "usr/sbin/policy-rc.d"), []byte("#!/bin/sh\nexit 101\n"), 0o755),
	)
}

func (a *Archive) dropIfOutdated(ctx context.Context, system string) error {
	if !tree.Exists(a.path(system)) {
		return nil
	}
	// Not all changes are upgrades: apt takes itself for an essential package that is missing.
	changes, err := a.simulate(ctx, "--option=Dir::State::status="+a.path(system, statusFile), "dist-upgrade")
	if err != nil || !slices.ContainsFunc(changes, func(c change) bool { return c.upgrade }) {
		return err
	}
	// Half a system must not be left under its name.
	return errors.Join(tree.Remove(a.path("old")), os.Rename(a.path(system), a.path("old")), tree.Remove(a.path("old")))
}

// addedList names the file that lists what [withDebhelper] adds to the base.
const addedList = withDebhelper + ".list"

// makeWithDebhelper makes that system, unless it is there. The caller holds the lock for adding to the cache.
func (a *Archive) makeWithDebhelper(ctx context.Context) error {
	if tree.Exists(a.path(withDebhelper)) {
		return nil
	}
	root := a.path(withDebhelper + ".new")
	added, err := a.simulate(ctx, "install", "debhelper")
	if err != nil {
		return err
	}
	if err := errors.Join(tree.Remove(root), a.download(ctx, added)); err != nil {
		return err
	}
	if err := a.clone(base, root, true); err != nil {
		return err
	}
	if err := a.install(ctx, "adding debhelper to the base system", root, added); err != nil {
		return err
	}
	err = errors.Join(
		// Without this file, man-db does not index the pages of each further package.
		tree.Remove(filepath.Join(root, "var/lib/man-db/auto-update")),
		os.WriteFile(a.path(addedList), []byte(strings.Join(added.words(), "\n")), 0o644),
	)
	if err != nil {
		return err
	}
	return os.Rename(root, a.path(withDebhelper))
}

// install makes the changes in a root. Their packages are in the cache.
func (a *Archive) install(ctx context.Context, name, root string, changes Changes) error {
	if len(changes) == 0 {
		return nil
	}
	// dpkg runs inside the root, and apt gives it the paths as they are there.
	archives := filepath.Join(root, "var/cache/apt/archives")
	if err := errors.Join(os.MkdirAll(archives, 0o755), os.MkdirAll(filepath.Join(root, "var/log/apt"), 0o755)); err != nil {
		return err
	}
	args := []string{"apt-get", "--quiet", "--yes"}
	for _, option := range []string{
		"DPkg::Chroot-Directory=" + root, "Dir::State::status=" + filepath.Join(root, statusFile), "Dir::Cache::archives=" + archives,
		"Dir::State::extended_states=" + filepath.Join(root, "var/cache/apt/states"), "Dir::Log=" + filepath.Join(root, "var/log/apt"), "Dir::Cache::pkgcache=",
		"DPkg::Install::Recursive=false", "DPkg::Use-Pty=false", noAptUser,
	} {
		args = append(args, "--option="+option)
	}
	err := a.watch.OnHost(ctx, name, build.Program{
		Args: slices.Concat(args, []string{"install", "--"}, changes.words()),
		Env:  append(installEnv(), "APT_CONFIG="+a.path("apt.conf")),
		Prepare: namespace.Spec{AsRoot: true, Writable: root, Binds: [][2]string{
			{a.path("archives"), archives}, {"/dev", root + "/dev"}, {"/proc", root + "/proc"}, {"/sys", root + "/sys"},
		}}.Enter,
	})
	return build.Reworded(err, report.Error{Kind: report.ErrorDependencies, Cause: "the build dependencies cannot be installed"})
}
