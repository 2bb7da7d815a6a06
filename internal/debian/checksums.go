package debian

import (
	"crypto"
	_ "crypto/md5" // Control files list all three digests.
	_ "crypto/sha1"
	_ "crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// checksumFields lists the fields that name files, the strongest digest first.
var checksumFields = []struct {
	name string
	hash crypto.Hash
}{
	{"Checksums-Sha256", crypto.SHA256},
	{"Checksums-Sha1", crypto.SHA1},
	{"Checksums-Md5", crypto.MD5},
	{"Files", crypto.MD5},
}

// listedFile is a file as a .dsc, .changes or .buildinfo describes it.
type listedFile struct {
	name string
	size int64
	sums map[crypto.Hash]string
}

// listedFiles merges the paragraph's checksum fields.
func listedFiles(p paragraph) ([]listedFile, error) {
	var files []listedFile
	index := map[string]int{}
	for _, field := range checksumFields {
		for line := range strings.Lines(p.get(field.name)) {
			file, ok := parseChecksumLine(line, field.hash)
			if !ok {
				return nil, truncated("%.200q in %s is not a checksum, a size and a file name", strings.TrimSpace(line), field.name)
			}
			i, seen := index[file.name]
			if !seen {
				index[file.name] = len(files)
				files = append(files, file)
				continue
			}
			if why := files[i].mismatch(file); why != "" {
				return nil, fmt.Errorf("the checksum fields disagree about %s (%s): get an unchanged copy", file.name, why)
			}
			files[i].sums[field.hash] = file.sums[field.hash]
		}
	}
	for _, file := range files {
		if !maps.EqualFunc(file.sums, files[0].sums, func(string, string) bool { return true }) {
			return nil, truncated("%s is missing from one of the checksum fields", file.name)
		}
	}
	return files, nil
}

// parseChecksumLine reads "SUM SIZE NAME". A .changes file has two more words before the name.
func parseChecksumLine(line string, algorithm crypto.Hash) (listedFile, bool) {
	words := strings.Fields(line)
	if len(words) != 3 && len(words) != 5 {
		return listedFile{}, false
	}
	sum, sumErr := hex.DecodeString(words[0])
	size, sizeErr := strconv.ParseInt(words[1], 10, 64)
	name := words[len(words)-1]
	ok := sumErr == nil && len(sum) == algorithm.Size() && sizeErr == nil && size >= 0 && isPlainName(name)
	return listedFile{name, size, map[crypto.Hash]string{algorithm: hex.EncodeToString(sum)}}, ok
}

// isPlainName tells whether a name from a control file stays in the folder that it is joined to.
func isPlainName(name string) bool {
	return filepath.IsLocal(name) && name != "." && !strings.Contains(name, "/")
}

// measure describes the file at path with every digest.
func measure(path string) (listedFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return listedFile{}, err
	}
	defer file.Close()
	hashes := map[crypto.Hash]hash.Hash{}
	var writers []io.Writer
	for _, field := range checksumFields {
		if hashes[field.hash] == nil {
			hashes[field.hash] = field.hash.New()
			writers = append(writers, hashes[field.hash])
		}
	}
	measured := listedFile{name: filepath.Base(path), sums: map[crypto.Hash]string{}}
	if measured.size, err = io.Copy(io.MultiWriter(writers...), file); err != nil {
		return listedFile{}, err
	}
	for algorithm, h := range hashes {
		measured.sums[algorithm] = hex.EncodeToString(h.Sum(nil))
	}
	return measured, nil
}

// mismatch says how got departs from f, or returns "" where it does not.
func (f listedFile) mismatch(got listedFile) string {
	if f.size != got.size {
		return fmt.Sprintf("%d bytes, where %d are recorded", got.size, f.size)
	}
	for _, field := range checksumFields {
		if want, have := f.sums[field.hash], got.sums[field.hash]; want != "" && have != "" && want != have {
			return fmt.Sprintf("%s %s, where %s is recorded", field.hash, have, want)
		}
	}
	return ""
}

// checkAgainst confirms that the file at path is the one that listedIn describes.
func (f listedFile) checkAgainst(path, listedIn string) error {
	got, err := measure(path)
	if err != nil {
		return fmt.Errorf("%s lists a file that cannot be read (%w): put it there", listedIn, err)
	}
	if why := f.mismatch(got); why != "" {
		return fmt.Errorf("wrong source checksum: %s is not the file that %s lists (%s): get the source again", path, listedIn, why)
	}
	return nil
}

func findFile(files []listedFile, name string) (listedFile, bool) {
	i := slices.IndexFunc(files, func(f listedFile) bool { return f.name == name })
	if i < 0 {
		return listedFile{}, false
	}
	return files[i], true
}

// IsPackage tells whether the name is that of a binary package.
func IsPackage(name string) bool {
	return slices.Contains([]string{".deb", ".udeb", ".ddeb"}, filepath.Ext(name))
}
