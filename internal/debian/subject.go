package debian

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/report"
)

// readSubject finds out what is to be matched, and how it was built.
func (v *verification) readSubject(ctx context.Context) error {
	if IsPackage(v.File) {
		return v.readPublishedPackage(ctx)
	}
	if err := v.readBuildinfo(ctx, v.File); err != nil {
		return err
	}
	// The source is an input, so it is checked and not rebuilt.
	v.wanted = slices.DeleteFunc(slices.Clone(v.record.files), func(f listedFile) bool { return filepath.Ext(f.name) == ".dsc" })
	if len(v.wanted) == 0 || v.record.buildType() == "" {
		return &report.Error{Cause: "the .buildinfo is that of a source-only build", Next: "Give the one that lists the binary packages."}
	}
	return v.readPackagesBeside()
}

// readPackagesBeside makes each listed file that lies beside the .buildinfo the one
// to match. It is what the user will install, so no verdict may pass it over.
func (v *verification) readPackagesBeside() error {
	for i, listed := range v.wanted {
		path := filepath.Join(filepath.Dir(v.File), listed.name)
		beside, err := measure(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return fmt.Errorf("%s lists a file that cannot be read (%w): mend or remove it", v.buildinfo, err)
		}
		v.wanted[i], v.published[listed.name] = beside, path
		if listed.mismatch(beside) != "" {
			v.unlisted = true
			v.note("the %s beside the .buildinfo is not the file that it lists", listed.name)
		}
	}
	return nil
}

func (v *verification) readBuildinfo(ctx context.Context, path string) (err error) {
	// The file as it stands gets its say first, since a truncated one has no signature either.
	if v.record, err = load(path, parseBuildinfo); err != nil {
		return err
	}
	v.buildinfo = filepath.Base(path)
	if len(v.Keyrings) == 0 {
		return nil
	}
	if path, v.result.Signature, err = checkSignature(ctx, path, v.Keyrings, v.scratch); err != nil {
		return err
	}
	v.record, err = load(path, parseBuildinfo)
	return err
}

// readPublishedPackage matches against the package's own bytes, whatever a
// .buildinfo says that they should be.
func (v *verification) readPublishedPackage(ctx context.Context) (err error) {
	if v.record, err = readPackage(v.File); err != nil {
		return err
	}
	want := v.record.files[0]
	v.wanted, v.published[want.name] = []listedFile{want}, v.File

	buildinfo := v.Buildinfo
	if buildinfo == "" {
		if buildinfo, err = findBuildinfo(filepath.Dir(v.File), v.record.source.name, want); err != nil {
			return err
		}
	}
	if buildinfo == "" {
		v.record.env.SetAll(assumedEnvironment(v.Env))
		return nil
	}
	if err := v.readBuildinfo(ctx, buildinfo); err != nil {
		return err
	}
	listed, found := findFile(v.record.files, want.name)
	if !found {
		return fmt.Errorf("%s does not list %s: give the .buildinfo of that package's build", buildinfo, want.name)
	}
	v.note("the build followed %s", v.buildinfo)
	if v.unlisted = listed.mismatch(want) != ""; v.unlisted {
		v.note("%s is not the file that the .buildinfo lists under its name", filepath.Base(v.File))
	}
	return nil
}

// findBuildinfo returns a .buildinfo in the folder that lists the package, or "".
// One with the package's checksums is preferred to one with its name alone.
func findBuildinfo(folder, source string, pkg listedFile) (string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return "", err
	}
	var found string
	var damaged error
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), source+"_") || filepath.Ext(entry.Name()) != ".buildinfo" {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		r, err := load(path, parseBuildinfo)
		if err != nil {
			damaged = err
		} else if listed, ok := findFile(r.files, pkg.name); ok && listed.mismatch(pkg) == "" {
			return path, nil
		} else if ok {
			found = path
		}
	}
	if found != "" {
		return found, nil
	}
	return "", damaged
}

// assumedEnvironment stands in for one that was not recorded: the locale of
// Debian's build daemons, and the caller's settings for dpkg. By Debian's rules
// tests leave a package as it is, so they are skipped unless the caller has options.
func assumedEnvironment(callers []string) []string {
	return append([]string{"LANG=C.UTF-8", "LC_ALL=C.UTF-8", "DEB_BUILD_OPTIONS=nocheck"}, dpkgSettings(callers)...)
}

// findSource returns the source as a .dsc or a tree, checked as far as checksums
// and signatures go, and its name for "apt-get build-dep".
func (v *verification) findSource(ctx context.Context) (path, target string, err error) {
	source := v.record.source
	if path = v.Source; path == "" {
		path = filepath.Join(filepath.Dir(v.File), source.stem()+".dsc")
	}
	target = aptTarget(path)
	if _, err := os.Stat(path); err != nil && v.Source == "" {
		path, target = filepath.Join(v.scratch, source.stem()+".dsc"), source.name+"="+source.version.String()
		fetch := build.Program{Dir: v.scratch, Args: []string{"apt-get", "--quiet", "source", "--download-only", "--only-source", target}}
		if err := v.watch().OnHost(ctx, "fetching the source", fetch); err != nil {
			return "", "", explain(err, filepath.Base(path)+" is not beside the file, and apt cannot fetch it",
				"Name the source with --source, or add a deb-src line to apt's sources and run apt-get update.")
		}
		v.note("the source of %s was fetched with apt", source)
	}
	var found release
	if IsDsc(path) {
		found, err = v.checkDsc(ctx, path)
	} else {
		found, err = v.checkTree(path)
	}
	if err == nil && !found.equal(source) {
		err = fmt.Errorf("%s is the source of %s, and that of %s is needed: name it with --source", path, found, source)
	}
	return path, target, err
}

func (v *verification) checkDsc(ctx context.Context, path string) (release, error) {
	if _, err := load(path, parseDsc); err != nil {
		return release{}, err
	}
	if listed, ok := findFile(v.record.files, v.record.source.stem()+".dsc"); ok {
		if err := listed.checkAgainst(path, v.buildinfo); err != nil {
			return release{}, err
		}
	}
	described := path
	if len(v.Keyrings) > 0 && v.buildinfo == "" {
		var err error
		if described, v.result.Signature, err = checkSignature(ctx, path, v.Keyrings, v.scratch); err != nil {
			return release{}, err
		}
	}
	d, err := readDsc(described, filepath.Dir(path))
	return d.release, err
}

func (v *verification) checkTree(tree string) (release, error) {
	if len(v.Keyrings) > 0 && v.buildinfo == "" {
		return release{}, &report.Error{Cause: "there is neither a .buildinfo nor a .dsc whose signature --keyring could check", Next: "Give one of them."}
	}
	v.note("the source is a folder, so no checksum vouches for it")
	return readTree(tree)
}
