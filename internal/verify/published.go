package verify

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/report"
)

// published is a file to match.
type published struct {
	name string
	// path is absolute and has no links in it. It is empty, and the size 0, if only a sum is at hand.
	path string
	report.Digest
	// unlisted is set for a file beside a list that gives it another sum.
	unlisted bool
	// badList says why a file that starts like a list of sums was not read as one.
	badList error
}

// readPublished measures the files, and puts its entries in the place of each list of sums.
func readPublished(files []string) (all []published, err error) {
	const longestList = 16 << 20
	for _, name := range files {
		file, err := measureFile(name)
		if err != nil {
			return nil, err
		}
		var listed []published
		if file.Size <= longestList {
			listed, file.badList = parseSums(tree.Head(filepath.Dir(file.path), filepath.Base(file.path), file.Size))
		}
		if listed == nil {
			all = append(all, file)
		}
		if listed, err = withCopies(filepath.Dir(name), listed); err != nil {
			return nil, err
		}
		all = append(all, listed...)
	}
	return all, nil
}

// withCopies gives each entry its file from the list's folder. One with another sum is an entry of its own.
func withCopies(folder string, listed []published) ([]published, error) {
	all := slices.Clone(listed)
	for i, entry := range listed {
		for _, name := range slices.Compact([]string{entry.name, filepath.Base(entry.name)}) {
			if info, err := os.Stat(filepath.Join(folder, name)); err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(name) {
				continue
			}
			beside, err := measureFile(filepath.Join(folder, name))
			if err != nil {
				return nil, err
			}
			// Entries of several folders may share their last name.
			isNamesake := func(p published) bool { return filepath.Base(p.name) == name && p.SHA256 == beside.SHA256 }
			if beside.SHA256 == entry.SHA256 {
				all[i].path, all[i].Digest = beside.path, beside.Digest
			} else if name == entry.name || !slices.ContainsFunc(listed, isNamesake) {
				beside.name, beside.unlisted = entry.name, true
				all = append(all, beside)
			}
			break
		}
	}
	return all, nil
}

func measureFile(name string) (file published, err error) {
	file.name = filepath.Base(name)
	if file.path, err = tree.Resolve(name); err == nil {
		file.Digest, err = measure(file.path)
	}
	return file, err
}

func measure(file string) (report.Digest, error) {
	info, err := os.Lstat(file)
	if err != nil {
		return report.Digest{}, err
	} else if !info.Mode().IsRegular() {
		return report.Digest{}, fmt.Errorf("%s is no plain file", file)
	}
	sum, err := tree.Digest(file)
	return report.Digest{Size: info.Size(), SHA256: sum}, err
}

// parseSums reads what sha256sum prints, with --tag or without, and perhaps signed in the clear.
// It returns nil for any other text, so that no line of a list is ever passed over, and says why if that starts like a list.
func parseSums(text string) (entries []published, err error) {
	text = strings.TrimPrefix(strings.ReplaceAll(text, "\r\n", "\n"), "\ufeff")
	if signed, ok := strings.CutPrefix(text, "-----BEGIN PGP SIGNED MESSAGE-----\n"); ok {
		_, text, _ = strings.Cut("\n"+signed, "\n\n")
		text, _, _ = strings.Cut(text, "\n-----BEGIN PGP SIGNATURE-----")
	}
	entry := regexp.MustCompile(`^(\\?)(?:([0-9a-fA-F]{64})[ \t]+\*?(.+)|SHA(?:2-)?256 ?\((.+)\) ?= ([0-9a-fA-F]{64}))$`)
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		fields := entry.FindStringSubmatch(line)
		if fields == nil {
			return nil, whyNoEntry(line, entries != nil)
		}
		name := fields[3] + fields[4]
		if fields[1] != "" {
			name = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r").Replace(name)
		}
		entries = append(entries, published{name: filepath.Clean(name), Digest: report.Digest{SHA256: strings.ToLower(fields[2] + fields[5])}})
	}
	return entries, nil
}

// whyNoEntry describes a line that is no SHA-256 with a name. It is nil if nothing suggests a list.
func whyNoEntry(line string, inList bool) error {
	fields := regexp.MustCompile(`^(?:([\w/-]+) ?\(.+\) ?= )?\\?([0-9a-fA-F]{32,})(?:\s|$)`).FindStringSubmatch(line)
	if fields == nil && !inList {
		return nil
	}
	what := "is no SHA-256 sum with a name"
	if fields != nil {
		if kind := cmp.Or(fields[1], map[int]string{32: "MD5", 40: "SHA-1", 56: "SHA-224", 96: "SHA-384", 128: "SHA-512"}[len(fields[2])]); kind != "" {
			what = "has a sum of the kind " + kind
		} else if len(line) == 64 {
			what = "names no file"
		}
	}
	if runes := []rune(line); len(runes) > 60 {
		line = string(runes[:16]) + "..." + string(runes[len(runes)-40:])
	}
	return fmt.Errorf("the line %q %s", line, what)
}
