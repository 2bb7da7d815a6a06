package debian

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
)

// dsc is what a dsc(5) file says.
type dsc struct {
	release
	files []listedFile
}

func parseDsc(text []byte) (dsc, error) {
	p, err := parseParagraph(text)
	if err != nil {
		return dsc{}, err
	}
	if err := p.require("Format", "Source", "Version", "Files"); err != nil {
		return dsc{}, err
	}
	source, err := parseRelease(p.get("Source"), p.get("Version"))
	if err != nil {
		return dsc{}, err
	}
	files, err := listedFiles(p)
	return dsc{source, files}, err
}

// readDsc reads a .dsc, and checks the files in folder against its checksums.
func readDsc(path, folder string) (dsc, error) {
	d, err := load(path, parseDsc)
	if err != nil {
		return dsc{}, err
	}
	for _, file := range d.files {
		if err := file.checkAgainst(filepath.Join(folder, file.name), filepath.Base(path)); err != nil {
			return dsc{}, err
		}
	}
	return d, nil
}

// DscFiles names a .dsc and the files beside it that it lists.
func DscFiles(path string) ([]string, error) {
	d, err := load(path, parseDsc)
	names := []string{filepath.Base(path)}
	for _, file := range d.files {
		names = append(names, file.name)
	}
	return names, err
}

// FilesBeside names a .dsc or a .buildinfo, and the files in its folder that checking or verifying it reads.
func FilesBeside(path string) ([]string, error) {
	if IsDsc(path) {
		return DscFiles(path)
	}
	r, err := load(path, parseBuildinfo)
	if err != nil {
		return nil, err
	}
	folder := filepath.Dir(path)
	// A source that is missing is fetched.
	names, _ := DscFiles(filepath.Join(folder, r.source.stem()+".dsc"))
	for _, file := range r.files {
		names = append(names, file.name)
	}
	names = slices.DeleteFunc(append(names, filepath.Base(path)), func(name string) bool { return !tree.Exists(filepath.Join(folder, name)) })
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}

// readTree tells which release an unpacked source is, by the first line of its changelog.
func readTree(tree string) (release, error) {
	file, err := os.Open(filepath.Join(tree, "debian/changelog"))
	if err != nil {
		return release{}, fmt.Errorf("%s is no complete Debian source (%w): add that file", tree, err)
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	var heading string
	for heading == "" && lines.Scan() {
		heading = strings.TrimSpace(lines.Text())
	}
	source, err := parseChangelogHeading(heading)
	if err != nil {
		return release{}, fmt.Errorf(`%s does not begin with "NAME (VERSION)": %w`, file.Name(), err)
	}
	return source, nil
}

func parseChangelogHeading(line string) (release, error) {
	field, _, _ := strings.Cut(line, ")")
	return parseSourceField(field, "")
}

// unpack returns a new tree in scratch space, with its patches applied.
func (b builder) unpack(ctx context.Context, path string, source release) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	tree := filepath.Join(b.scratch, source.folder())
	if IsDsc(path) {
		return tree, b.extract(ctx, path, tree)
	}
	if err := runOnHost(ctx, "cp", "--archive", "--no-preserve=ownership", "--reflink=auto", "--", path+"/.", tree); err != nil {
		return "", err
	}
	if err := b.run(ctx, []string{tree}, nil, "dpkg-source", "--before-build", "."); err != nil {
		return "", explain(err, "the patches in "+patchFolder+" do not apply", "Refresh them with quilt.")
	}
	// With this marker a build would take the patches out again, and with them the lines to blame.
	return tree, b.run(ctx, []string{tree}, nil, "rm", "--force", ".pc/.dpkg-source-unapply")
}

// extract unpacks a .dsc that readDsc has checked, with clearer messages than dpkg-source's.
func (b builder) extract(ctx context.Context, path, tree string) error {
	names, err := DscFiles(path)
	if err != nil {
		return err
	}
	// The files are often links into a shared folder, which the sandbox may hide. So
	// it is shown each file itself, and dpkg-source a folder of direct links.
	inputs := []string{b.scratch}
	for _, name := range names {
		file, err := filepath.EvalSymlinks(filepath.Join(filepath.Dir(path), name))
		if err == nil {
			err = os.Symlink(file, filepath.Join(b.scratch, name))
		}
		if err != nil {
			return err
		}
		inputs = append(inputs, file)
	}
	err = b.run(ctx, inputs, nil, "dpkg-source", "--no-check", "--no-copy", "--extract", "./"+names[0], tree)
	return explain(err, "dpkg-source cannot unpack "+names[0], "")
}

// addChangelogEntry puts an entry at the top of the tree's changelog, as sbuild does for a binNMU.
func addChangelogEntry(tree, entry string) error {
	const changelog = "debian/changelog"
	root, err := os.OpenRoot(tree)
	if err != nil {
		return err
	}
	defer root.Close()
	old, err := root.ReadFile(changelog)
	if err != nil {
		return err
	}
	return root.WriteFile(changelog, append([]byte(entry+"\n\n"), old...), 0o644)
}

// IsSource tells whether path is a .dsc file or an unpacked source package.
func IsSource(path string) bool {
	_, err := os.Stat(filepath.Join(path, "debian/control"))
	return err == nil || IsDsc(path)
}

// IsDsc tells whether path names a .dsc file.
func IsDsc(path string) bool {
	info, err := os.Stat(path)
	return filepath.Ext(path) == ".dsc" && (err != nil || !info.IsDir())
}
