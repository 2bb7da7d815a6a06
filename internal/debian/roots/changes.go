package roots

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/report"
)

// change is a package to install, or with no version one to remove.
type change struct {
	name, version, architecture string
	upgrade                     bool
}

// String is the change as "apt-get install" takes it.
func (c change) String() string {
	if c.version == "" {
		return c.name + "-"
	}
	return c.name + "=" + c.version
}

// file is the name under which apt caches the package.
func (c change) file() string {
	return strings.Join([]string{c.name, strings.ReplaceAll(c.version, ":", "%3a"), c.architecture}, "_") + ".deb"
}

// Changes turn the base into the root for one source.
type Changes []change

func (c Changes) words() []string {
	words := make([]string, len(c))
	for i, one := range c {
		words[i] = one.String()
	}
	return words
}

// parseSimulation reads the lines "Inst NAME [OLD] (VERSION ORIGINS [ARCHITECTURE]) ..."
// and "Remv NAME [OLD]" of apt-get --simulate.
func parseSimulation(lines []string) Changes {
	var changes Changes
	for _, line := range lines {
		head, details, _ := strings.Cut(line, " (")
		details, _, _ = strings.Cut(details, "])")
		words, version := strings.Fields(head), strings.Fields(details)
		switch {
		case len(words) < 2:
		case words[0] == "Remv":
			changes = append(changes, change{name: words[1]})
		case words[0] == "Inst" && len(version) > 1:
			changes = append(changes, change{words[1], version[0], strings.TrimPrefix(version[len(version)-1], "["), len(words) > 2})
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return strings.Compare(a.name, b.name) })
	return changes
}

func (a *Archive) simulate(ctx context.Context, args ...string) (Changes, error) {
	printed, err := a.apt(ctx, "", append([]string{"--simulate"}, args...)...)
	return parseSimulation(printed), err
}

// Resolve finds the build dependencies of a source under the build profiles. It is
// NAME, NAME=VERSION, or the absolute path of a .dsc or an unpacked tree.
func (a *Archive) Resolve(ctx context.Context, source string, profiles []string) (Changes, error) {
	args := []string{"build-dep", "--only-source"}
	if len(profiles) > 0 {
		args = append(args, "--build-profiles", strings.Join(profiles, ","))
	}
	changes, err := a.simulate(ctx, append(args, "--", source)...)
	return changes, build.Reworded(err, report.Error{
		Kind: report.ErrorDependencies, Cause: "the build dependencies cannot be had from the mirror",
		Next: "Name the mirrors that have them with --bootstrap, and their --suite.",
	})
}

// Fingerprint differs for any two roots whose packages do.
func (a *Archive) Fingerprint(changes Changes) (string, error) {
	status, err := os.ReadFile(a.path(base, statusFile))
	return fmt.Sprintf("%x %s", sha256.Sum256(status), changes.words()), err
}

// download fetches the packages that the cache lacks. The caller holds the lock for adding to it.
func (a *Archive) download(ctx context.Context, changes Changes) error {
	if a.cached(changes) {
		return nil
	}
	_, err := a.apt(ctx, "fetching the build dependencies", append([]string{"install", "--download-only", "--"}, changes.words()...)...)
	return a.failedDownload(err, "apt cannot fetch the build dependencies")
}

// cached can go by names, since apt names a file only once it is whole.
func (a *Archive) cached(changes Changes) bool {
	return !slices.ContainsFunc(changes, func(c change) bool { return c.version != "" && !tree.Exists(a.path("archives", c.file())) })
}
