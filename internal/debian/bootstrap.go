package debian

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pault.ag/go/debian/version"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/report"
)

// suite names the Debian release that the recorded build ran on, or returns "".
// base-files bears the release's number.
func (r record) suite() string {
	codenames := map[string]string{"9": "stretch", "10": "buster", "11": "bullseye", "12": "bookworm", "13": "trixie", "14": "forky", "15": "duke"}
	for _, d := range r.dependencies {
		if text := d.version.String(); d.name == "base-files" && !strings.Contains(text, "ubuntu") {
			major, _, _ := strings.Cut(text, ".")
			return codenames[major]
		}
	}
	return ""
}

// bootstrap makes, in the folder root, a system with the recorded versions.
func (v *verification) bootstrap(ctx context.Context, root string) error {
	r, suite := v.record, cmp.Or(v.Suite, v.record.suite())
	if suite == "" {
		return &report.Error{Cause: "the .buildinfo does not show which release it was built on", Next: "Name the mirror's suite with --suite."}
	}
	// The pins hold the essential packages, which are installed ahead of the list.
	pins, tarball := filepath.Join(v.scratch, "recorded-versions"), filepath.Join(v.scratch, "root.tar")
	if err := os.WriteFile(pins, []byte(aptPreferences(r.dependencies)), 0o600); err != nil {
		return err
	}
	// mmdebstrap unpacks an ordinary user's root under subordinate ids, which that
	// user could not delete. From a tarball, every file becomes the caller's.
	command, operands := bootstrapCommand(r, pins), append([]string{"--", suite, tarball}, v.Mirrors...)
	// A simulation finds a missing version in seconds, before half a system is installed.
	for _, step := range [][]string{{"looking for the recorded versions", "--simulate"}, {"making the root"}} {
		// mmdebstrap has mounts to undo, so it is given time.
		if err := v.watch().OnHost(ctx, step[0], build.Program{Args: slices.Concat(command, step[1:], operands), Grace: time.Minute}); err != nil {
			return explain(err, "mmdebstrap could not make a root with the recorded versions",
				"Name mirrors that have them all, such as a snapshot of the archive from the Build-Date, and their --suite.")
		}
	}
	if err := os.MkdirAll(root, 0o755); err != nil {
		return err
	}
	if err := runOnHost(ctx, "tar", "--extract", "--no-same-owner", "--anchored", "--exclude=./dev/*", "--file", tarball, "--directory", root); err != nil {
		return err
	}
	return os.Remove(tarball)
}

func bootstrapCommand(r record, pins string) []string {
	architectures := []string{r.buildArchitecture}
	for _, d := range r.dependencies {
		if _, foreign, ok := strings.Cut(d.name, ":"); ok && !slices.Contains(architectures, foreign) {
			architectures = append(architectures, foreign)
		}
	}
	command := []string{
		"mmdebstrap", "--variant=essential", "--architectures=" + strings.Join(architectures, ","),
		// A snapshot's index is out of date by design.
		`--aptopt=Acquire::Check-Valid-Until "false"`,
		"--setup-hook=" + report.ShellWords([]string{"upload", pins, "/etc/apt/preferences.d/recorded-versions"}),
		// It is no build dependency, so no .buildinfo lists it for its own sake.
		"--include=fakeroot",
	}
	for _, d := range r.dependencies {
		command = append(command, "--include="+d.name+"="+d.version.String())
	}
	return append(command, r.usrHooks()...)
}

// usrHooks makes /usr merged or not, as it was for the recorded build. Left to
// itself, mmdebstrap merges it from Debian 12 on, whose packages were built unmerged.
func (r record) usrHooks() []string {
	const hooks = "/usr/share/mmdebstrap/hooks/"
	versions := map[string]version.Version{}
	for _, d := range r.dependencies {
		versions[d.name] = d.version
	}
	_, declared := versions["usr-is-merged"]
	_, converted := versions["usrmerge"]
	merged := slices.Contains(r.taints, mergedUsr)
	switch {
	case version.Compare(versions["base-files"], version.Version{Version: "13.3"}) >= 0:
		// From here on base-files ships the links, and later dpkg ceased to report them.
		return nil
	case merged && declared:
		return []string{"--hook-dir=" + hooks + "merged-usr"}
	case merged && !converted:
		// The rest of that hook installs usr-is-merged, which older releases lack.
		return []string{"--setup-hook=" + hooks + "merged-usr/setup00.sh"}
	case !merged && (declared || converted):
		return []string{"--hook-dir=" + hooks + "no-merged-usr"}
	}
	return nil
}

// aptPreferences makes each recorded version the one that apt chooses.
func aptPreferences(dependencies []dependency) string {
	var text strings.Builder
	for _, d := range dependencies {
		fmt.Fprintf(&text, "Package: %s\nPin: version %s\nPin-Priority: 1001\n\n", d.name, d.version)
	}
	return text.String()
}
