package debian

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	relations "pault.ag/go/debian/dependency"
	"pault.ag/go/debian/version"

	"github.com/sandrepro/sandrepro/report"
)

// dependency is a package that was installed during the recorded build. The name
// of a foreign one ends in ":ARCHITECTURE".
type dependency release

// parseDependencies reads the Installed-Build-Depends field.
func parseDependencies(field string) ([]dependency, error) {
	var dependencies []dependency
	for entry := range strings.SplitSeq(field, ",") {
		entry = strings.TrimSpace(entry)
		one, ok := parseDependency(entry)
		if !ok {
			return nil, truncated(`%.100q in Installed-Build-Depends is not "NAME (= VERSION)"`, entry)
		}
		dependencies = append(dependencies, one)
	}
	return dependencies, nil
}

func parseDependency(entry string) (dependency, bool) {
	parsed, err := relations.Parse(entry)
	if err != nil || len(parsed.Relations) != 1 || len(parsed.Relations[0].Possibilities) != 1 {
		return dependency{}, false
	}
	exact := parsed.Relations[0].Possibilities[0]
	if exact.Version == nil || exact.Version.Operator != "=" {
		return dependency{}, false
	}
	pkg, err := parseRelease(exact.Name, exact.Version.Number)
	if exact.Arch != nil {
		if pkg.name += ":" + exact.Arch.String(); !isPackageName(exact.Arch.String()) {
			return dependency{}, false
		}
	}
	return dependency(pkg), err == nil
}

// installation is the set of packages on a system.
type installation struct {
	// architecture is the native one.
	architecture string
	// versions has each package under "NAME:ARCHITECTURE", and under NAME the
	// native one where there are several.
	versions map[string]version.Version
	// sources names, for each version that is installed, the source packages that have it.
	sources map[string][]string
}

// readInstallation reads dpkg's database below root, which is "" for this machine.
func readInstallation(root string) (installation, error) {
	path := filepath.Join(root, "/var/lib/dpkg/status")
	text, err := os.ReadFile(path)
	if err != nil {
		return installation{}, fmt.Errorf("no Debian system to build in (%w): name one with --root", err)
	}
	system, err := parseStatus(text)
	if err != nil {
		return installation{}, fmt.Errorf("%s: %w", path, err)
	}
	return system, nil
}

func parseStatus(text []byte) (installation, error) {
	packages, err := parseParagraphs(text)
	if err != nil {
		return installation{}, err
	}
	system := installation{versions: map[string]version.Version{}, sources: map[string][]string{}}
	for _, p := range packages {
		if p.get("Package") == "dpkg" {
			system.architecture = p.get("Architecture")
		}
	}
	for _, p := range packages {
		installed, err := version.Parse(p.get("Version"))
		if err != nil || !strings.HasSuffix(p.get("Status"), "ok installed") {
			continue
		}
		name, architecture := p.get("Package"), p.get("Architecture")
		system.versions[name+":"+architecture] = installed
		source, _, _ := strings.Cut(cmp.Or(p.get("Source"), name), " ")
		for _, text := range []string{installed.String(), installed.Version} {
			if !slices.Contains(system.sources[text], source) {
				system.sources[text] = append(system.sources[text], source)
			}
		}
		if !system.has(name) || architecture == system.architecture {
			system.versions[name] = installed
		}
	}
	return system, nil
}

func (s installation) has(name string) bool {
	_, found := s.versions[name]
	return found
}

// departures lists the recorded packages that are absent or of another version.
func (s installation) departures(recorded []dependency) []report.Dependency {
	var differing []report.Dependency
	for _, want := range recorded {
		entry := report.Dependency{Package: want.name, Recorded: want.version.String()}
		if have, found := s.versions[want.name]; found {
			if version.Compare(have, want.version) == 0 {
				continue
			}
			entry.Installed = have.String()
		}
		differing = append(differing, entry)
	}
	return differing
}
