package debian

import (
	"context"
	"path/filepath"
	"strings"

	"pault.ag/go/debian/version"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// wantsRoot tells whether dpkg-buildpackage will run some of the tree's rules as root.
func (b builder) wantsRoot(tree string) bool {
	// A control file that cannot be read is for dpkg to complain of.
	stanzas, err := load(filepath.Join(tree, "debian/control"), parseParagraphs)
	if err != nil {
		return true
	}
	if field := stanzas[0].get("Rules-Requires-Root"); field != "" {
		return field != "no"
	}
	rootlessByDefault := version.Version{Version: "1.22.13"}
	return version.Compare(b.versions["dpkg-dev"], rootlessByDefault) < 0
}

// needs says which of a source's build dependencies are meant.
type needs struct {
	tree string
	// target is the source as "apt-get build-dep" takes it.
	target    string
	buildType string
	// crossArchitecture is "" for a native build.
	crossArchitecture string
	env               variations.Env
	fakeroot          bool
}

// requireBuildDependencies lists all that is missing or in the way, with the command that mends it.
func (b builder) requireBuildDependencies(ctx context.Context, n needs) error {
	var dpkgFlags []string
	apt := []string{"apt-get", "build-dep"}
	switch n.buildType {
	case "any":
		dpkgFlags, apt = append(dpkgFlags, "-B"), append(apt, "--arch-only")
	case "all":
		dpkgFlags, apt = append(dpkgFlags, "-A"), append(apt, "--indep-only")
	}
	if n.crossArchitecture != "" {
		dpkgFlags, apt = append(dpkgFlags, "-a", n.crossArchitecture), append(apt, "-a", n.crossArchitecture)
	}
	if profiles, _ := n.env.Lookup("DEB_BUILD_PROFILES"); strings.TrimSpace(profiles) != "" {
		apt = append(apt, "-P", strings.Join(strings.Fields(profiles), ","))
	}

	var unmet, commands []string
	if err := b.run(ctx, []string{n.tree}, dpkgSettings(n.env), append([]string{"dpkg-checkbuilddeps"}, dpkgFlags...)...); err != nil {
		if failure := build.Exited(err); failure != nil {
			unmet = parseUnmet(failure.Log)
		}
		if len(unmet) == 0 {
			return explain(err, "dpkg cannot read debian/control", "")
		}
		commands = append(commands, report.ShellWords(append(apt, n.target)))
	}
	if n.fakeroot && !b.has("fakeroot") && !b.has("pseudo") {
		unmet, commands = append(unmet, "fakeroot"), append(commands, "apt-get install fakeroot")
	}
	if len(unmet) == 0 {
		return nil
	}
	return &report.Error{Kind: report.ErrorDependencies, Cause: "build dependencies are missing", Details: unmet, Next: b.advise(strings.Join(commands, " && "))}
}

// parseUnmet reads the complaints of dpkg-checkbuilddeps. It joins relations with
// mere spaces, so a new one begins at each name that follows no bar or bracket.
func parseUnmet(log []string) []string {
	var relations []string
	for _, line := range log {
		for _, kind := range [][2]string{{"nmet build dependencies: ", ""}, {"uild conflicts: ", "to be removed: "}} {
			_, list, _ := strings.Cut(line, kind[0])
			previous := ""
			for word := range strings.FieldsSeq(list) {
				if previous != "" && (previous == "|" || word == "|" || word[0] == '(' || strings.HasSuffix(word, ")")) {
					relations[len(relations)-1] += " " + word
				} else {
					relations = append(relations, kind[1]+word)
				}
				previous = word
			}
		}
	}
	return relations
}

// aptTarget spells a path so that apt does not take it for a package's name.
func aptTarget(path string) string {
	if IsName(path) {
		return strings.TrimPrefix(path, namePrefix)
	}
	if path = filepath.Clean(path); path == "." {
		return "./"
	} else if filepath.IsLocal(path) {
		return "./" + path
	}
	return path
}
