package debian

import (
	"fmt"
	"strings"

	"pault.ag/go/debian/version"
)

// release is one version of a source or binary package.
type release struct {
	name    string
	version version.Version
}

// parseRelease refuses what could not be a package's name, since names become
// paths and arguments.
func parseRelease(name, versionText string) (release, error) {
	if !isPackageName(name) {
		return release{}, fmt.Errorf("%.100q is not a package name", name)
	}
	parsed, err := version.Parse(versionText)
	if err != nil {
		return release{}, fmt.Errorf("%.100q is not a version of %s: %w", versionText, name, err)
	}
	return release{name, parsed}, nil
}

func isPackageName(name string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyz0123456789"
	return name != "" && strings.Contains(alphanumeric, name[:1]) && strings.Trim(name, alphanumeric+"+.-") == ""
}

// parseSourceField reads "NAME [(VERSION)]". The version is given only where it
// is not that of the binary packages.
func parseSourceField(field, binaryVersion string) (release, error) {
	name, rest, hasVersion := strings.Cut(field, "(")
	if hasVersion {
		binaryVersion = strings.Trim(rest, " )")
	}
	return parseRelease(strings.TrimSpace(name), binaryVersion)
}

func (r release) String() string { return r.name + " " + r.version.String() }

func (r release) equal(other release) bool {
	return r.name == other.name && version.Compare(r.version, other.version) == 0
}

// stem begins the names of the release's files.
func (r release) stem() string { return r.name + "_" + r.version.StringWithoutEpoch() }

// folder is the name under which dpkg-source unpacks the release.
func (r release) folder() string { return r.name + "-" + r.version.Version }
