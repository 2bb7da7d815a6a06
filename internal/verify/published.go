package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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
			listed = parseSums(tree.Head(filepath.Dir(file.path), filepath.Base(file.path), file.Size))
		}
		if listed == nil {
			all = append(all, file)
		}
		for _, entry := range listed {
			// A copy beside the list shows what differs, but it is the list that counts.
			if beside, err := measureFile(filepath.Join(filepath.Dir(name), filepath.Base(entry.name))); err == nil && beside.SHA256 == entry.SHA256 {
				entry.path, entry.Digest = beside.path, beside.Digest
			}
			all = append(all, entry)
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
// It returns nil for any other text, so that no line of a list is ever passed over.
func parseSums(text string) (entries []published) {
	text = strings.TrimPrefix(strings.ReplaceAll(text, "\r\n", "\n"), "\ufeff")
	if signed, ok := strings.CutPrefix(text, "-----BEGIN PGP SIGNED MESSAGE-----\n"); ok {
		_, text, _ = strings.Cut("\n"+signed, "\n\n")
		text, _, _ = strings.Cut(text, "\n-----BEGIN PGP SIGNATURE-----")
	}
	entry := regexp.MustCompile(`^(\\?)(?:([0-9a-fA-F]{64})[ \t]+\*?(.+)|SHA256 ?\((.+)\) ?= ([0-9a-fA-F]{64}))$`)
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		fields := entry.FindStringSubmatch(line)
		if fields == nil {
			return nil
		}
		name := fields[3] + fields[4]
		if fields[1] != "" {
			name = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r").Replace(name)
		}
		entries = append(entries, published{name: filepath.Clean(name), Digest: report.Digest{SHA256: strings.ToLower(fields[2] + fields[5])}})
	}
	return entries
}
