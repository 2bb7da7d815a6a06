package roots

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/report"
)

// Path is the PATH of Debian's build daemons.
const Path = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/usr/games"

// installEnv is all that maintainer scripts are told.
func installEnv() []string { return []string{Path, "LC_ALL=C.UTF-8", "DEBIAN_FRONTEND=noninteractive"} }

// downloadEnv adds the caller's proxies.
func downloadEnv() []string {
	return append(installEnv(), slices.DeleteFunc(os.Environ(), func(entry string) bool { return !strings.Contains(strings.ToLower(entry), "_proxy=") })...)
}

// onHost returns the lines that a program prints under the host's own settings.
func onHost(ctx context.Context, args ...string) ([]string, error) {
	return lines(ctx, build.Watch{}, args[0]+" command", build.Program{Args: args})
}

func lines(ctx context.Context, watch build.Watch, name string, program build.Program) ([]string, error) {
	var output strings.Builder
	program.Stdout = &output
	err := watch.OnHost(ctx, name, program)
	if failure := build.Exited(err); failure != nil {
		// It is on standard output that apt says which dependencies are at odds.
		_, reasons, _ := strings.Cut(output.String(), "unmet dependencies:\n")
		failure.Log = append(strings.FieldsFunc(reasons, isNewline), failure.Log...)
	}
	return strings.FieldsFunc(output.String(), isNewline), err
}

func isNewline(c rune) bool { return c == '\n' }

// configureApt writes settings under which apt uses the cache for all that it keeps. Of
// the host's settings only the keys and the way to the network apply: its hooks change the host.
func (a *Archive) configureApt(ctx context.Context) error {
	network, err := onHost(ctx, "apt-config", "dump", "Acquire::http", "Acquire::https")
	if err != nil {
		return err
	}
	architecture, err := onHost(ctx, "dpkg", "--print-architecture")
	if err != nil {
		return err
	}
	// A snapshot's index is out of date by design.
	network = append(network, `Acquire::Check-Valid-Until "false";`, `Acquire::Languages "none";`)
	settings := slices.Clone(network)
	for _, setting := range [][2]string{
		{"Dir::Etc", a.path("etc")}, {"Dir::State", a.dir}, {"Dir::Cache", a.dir}, {"Dir::Log", a.dir},
		{"Dir::State::status", a.path(base, statusFile)},
		{"Dir::Etc::Trusted", "/etc/apt/trusted.gpg"}, {"Dir::Etc::TrustedParts", "/etc/apt/trusted.gpg.d"},
		{"Dir::Etc::netrc", "/etc/apt/auth.conf"}, {"Dir::Etc::netrcparts", "/etc/apt/auth.conf.d"},
		{"APT::Architectures", strings.Join(architecture, "")}, {"APT::Install-Recommends", "false"},
		{"Acquire::Source-Symlinks", "false"}, {"Debug::NoLocking", "true"},
	} {
		settings = append(settings, fmt.Sprintf("%s \"%s\";", setting[0], setting[1]))
	}
	if err := os.WriteFile(a.path("network.conf"), []byte(strings.Join(network, "\n")+"\n"), 0o600); err != nil {
		return err
	}
	return os.WriteFile(a.path("apt.conf"), []byte(strings.Join(settings, "\n")+"\n"), 0o600)
}

// apt runs apt-get on the cache, and returns what it prints. With a name, its progress is shown.
func (a *Archive) apt(ctx context.Context, name string, args ...string) ([]string, error) {
	return a.aptIn(ctx, a.dir, name, args...)
}

func (a *Archive) aptIn(ctx context.Context, dir, name string, args ...string) ([]string, error) {
	watch := a.watch
	if name == "" {
		watch.Show = nil
	}
	return lines(ctx, watch, cmp.Or(name, "apt-get command"), build.Program{
		Args: append([]string{"apt-get", "--quiet", "--yes"}, args...), Dir: dir, Env: append(downloadEnv(), "APT_CONFIG="+a.path("apt.conf")),
	})
}

// mirrorFault marks the failure of a download as one that may pass.
func mirrorFault(err error, cause string) error {
	return build.Reworded(err, report.Error{Kind: report.ErrorMachine, Cause: cause, Next: "Try again, or name another mirror with --bootstrap."})
}

// failedDownload also has the lists fetched anew next time, since the mirror may have moved on.
func (a *Archive) failedDownload(err error, cause string) error {
	if err != nil {
		_ = os.Remove(a.path("updated"))
	}
	return mirrorFault(err, cause)
}

// SourceFiles describes the files of the source NAME or NAME=VERSION, checksums included.
func (a *Archive) SourceFiles(ctx context.Context, source string) ([]string, error) {
	printed, err := a.apt(ctx, "", "source", "--only-source", "--print-uris", "--", source)
	var files []string
	for _, line := range printed {
		if _, file, ok := strings.Cut(line, "' "); ok && line[0] == '\'' {
			files = append(files, file)
		}
	}
	return files, build.Reworded(err, report.Error{
		Kind: report.ErrorSetup, Cause: "the mirror has no source package " + source,
		Next: "Give the name of a source, not of a binary package, and a version that the mirror has.",
	})
}

// Fetch downloads the source NAME or NAME=VERSION into an empty folder, and returns its .dsc.
func (a *Archive) Fetch(ctx context.Context, source, folder string) (string, error) {
	_, err := a.aptIn(ctx, folder, "fetching the source", "source", "--only-source", "--download-only", "--", source)
	if err != nil {
		if _, unknown := a.SourceFiles(ctx, source); unknown != nil {
			return "", unknown
		}
		return "", a.failedDownload(err, "apt cannot fetch the source of "+source)
	}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".dsc" {
			return filepath.Join(folder, entry.Name()), nil
		}
	}
	return "", cmp.Or(err, fmt.Errorf("the mirror lists no .dsc for %s", source))
}
