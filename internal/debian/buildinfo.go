package debian

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/variations"
)

// record is what is known of the build that made a published package: all that
// a .buildinfo file holds, or the little that the package itself tells.
type record struct {
	source release
	// architectures are those of the files that were built, "all" and "source" included.
	architectures []string
	// binNMU is the changelog entry that a binary-only upload added to the source.
	binNMU string
	env    variations.Env
	files  []listedFile

	buildArchitecture string
	path              string
	kernel            string
	dependencies      []dependency
	// taints are the traits of the system that dpkg knows to change packages.
	taints []string
}

// mergedUsr is the taint of a system whose /bin and /lib are links into /usr.
const mergedUsr = "merged-usr-via-aliased-dirs"

// parseBuildinfo reads a deb-buildinfo(5) file.
func parseBuildinfo(text []byte) (record, error) {
	p, err := parseParagraph(text)
	if err != nil {
		return record{}, err
	}
	if err := p.require("Format", "Source", "Architecture", "Version", "Checksums-Sha256", "Build-Architecture", "Installed-Build-Depends"); err != nil {
		return record{}, err
	}
	// 0.2 is what dpkg 1.18 wrote, with the fields of 1.0.
	if format := p.get("Format"); !strings.HasPrefix(format, "1.") && format != "0.2" {
		return record{}, fmt.Errorf("its format is %.20q, and only 1.x is known: try a later sandrepro", format)
	}
	r := record{
		architectures:     strings.Fields(p.get("Architecture")),
		binNMU:            p.get("Binary-Only-Changes"),
		buildArchitecture: p.get("Build-Architecture"),
		path:              p.get("Build-Path"),
		kernel:            p.get("Build-Kernel-Version"),
		taints:            strings.Fields(strings.ReplaceAll(p.get("Build-Tainted-By"), "merged-usr-via-symlinks", mergedUsr)),
	}
	for _, architecture := range append(slices.Clone(r.architectures), r.buildArchitecture) {
		if !isPackageName(architecture) {
			return record{}, fmt.Errorf("%.100q is not an architecture", architecture)
		}
	}
	if r.path != "" {
		if !filepath.IsAbs(r.path) {
			return record{}, fmt.Errorf("its Build-Path %.200q is not absolute", r.path)
		}
		r.path = filepath.Clean(r.path)
	}
	var errs [4]error
	r.source, errs[0] = parseSourceField(p.get("Source"), p.get("Version"))
	r.files, errs[1] = listedFiles(p)
	r.dependencies, errs[2] = parseDependencies(p.get("Installed-Build-Depends"))
	r.env, errs[3] = parseEnvironment(p.get("Environment"))
	return r, errors.Join(errs[:]...)
}

// parseEnvironment reads lines of NAME="VALUE". It undoes what dpkg-genbuildinfo
// does, which is to escape quotes and, whatever its manual says, nothing else.
func parseEnvironment(field string) ([]string, error) {
	var env []string
	for field != "" {
		name, rest, _ := strings.Cut(field, `="`)
		end := closingQuote(rest)
		if end < 0 || name == "" || strings.ContainsAny(name, "= \t\n") {
			line, _, _ := strings.Cut(field, "\n")
			return nil, truncated(`%.100q in Environment is not NAME="VALUE"`, line)
		}
		env = append(env, name+"="+strings.ReplaceAll(rest[:end], `\"`, `"`))
		field = strings.TrimSpace(rest[end+1:])
	}
	return env, nil
}

// closingQuote finds the first quote that ends a line, or returns -1.
func closingQuote(text string) int {
	if end := strings.Index(text, "\"\n"); end >= 0 {
		return end
	}
	if strings.HasSuffix(text, `"`) {
		return len(text) - 1
	}
	return -1
}

// hostArchitecture is the one that programs were compiled for, or "" if none were.
func (r record) hostArchitecture() string {
	for _, architecture := range r.architectures {
		if architecture != "all" && architecture != "source" {
			return architecture
		}
	}
	return ""
}

// buildType is the argument of dpkg-buildpackage --build, or "" for a build of
// the source alone. The source is an input here, so it is never built.
func (r record) buildType() string {
	dependent, independent := r.hostArchitecture() != "", slices.Contains(r.architectures, "all")
	switch {
	case dependent && independent:
		return "binary"
	case dependent:
		return "any"
	case independent:
		return "all"
	}
	return ""
}

// uname returns the overrides that make the kernel look like the recorded one.
func (r record) uname() map[string]string {
	fields := map[string]string{}
	if r.kernel != "" {
		release, version, hasVersion := strings.Cut(r.kernel, " ")
		if fields["release"] = release; hasVersion {
			fields["version"] = version
		}
	}
	// Debian builds for i386 on 64-bit kernels, under the 32-bit personality.
	if r.buildArchitecture == "i386" {
		fields["machine"] = "i686"
	}
	return fields
}
