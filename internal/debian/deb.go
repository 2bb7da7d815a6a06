package debian

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"pault.ag/go/debian/deb"
)

// readPackage returns what a binary package tells of its own build. Its one file
// bears the name that a build gives it, whatever the copy at hand is called.
func readPackage(file string) (record, error) {
	measured, err := measure(file)
	if err != nil {
		return record{}, err
	}
	r, err := describePackage(file, measured)
	if err != nil {
		return record{}, fmt.Errorf("%s: %w", file, truncated("%.200v", err))
	}
	return r, nil
}

func describePackage(file string, measured listedFile) (record, error) {
	archive, _, err := deb.LoadFile(file)
	if err != nil {
		return record{}, err
	}
	defer archive.Close()
	for _, member := range archive.ArContent {
		if _, err := member.Data.ReadAt(make([]byte, 1), member.Size-1); err != nil && member.Size > 0 {
			return record{}, fmt.Errorf("it ends inside %s", member.Name)
		}
	}
	p := lowerKeys(archive.Control.Paragraph)
	binary, err := parseRelease(p.get("Package"), p.get("Version"))
	if err != nil {
		return record{}, err
	}
	architecture := p.get("Architecture")
	if !isPackageName(architecture) {
		return record{}, fmt.Errorf("%q is not an architecture", architecture)
	}
	measured.name = binary.stem() + "_" + architecture + filepath.Ext(file)
	r := record{source: binary, architectures: []string{architecture}, files: []listedFile{measured}}
	if field := p.get("Source"); field != "" {
		if r.source, err = parseSourceField(field, p.get("Version")); err != nil {
			return record{}, err
		}
	}
	if profiles := p.get("Built-For-Profiles"); profiles != "" {
		r.env = []string{"DEB_BUILD_PROFILES=" + profiles}
	}
	if r.source.version != binary.version {
		r.binNMU, err = readBinNMU(archive, architecture)
	}
	return r, err
}

// readBinNMU returns the entry that debhelper ships in a changelog of its own, if there is one.
func readBinNMU(archive *deb.Deb, architecture string) (string, error) {
	for {
		header, err := archive.Data.Next()
		if errors.Is(err, io.EOF) {
			return "", nil
		}
		if err != nil {
			return "", err
		}
		if matched, _ := path.Match("usr/share/doc/*/changelog*."+architecture+".gz", path.Clean(header.Name)); !matched || header.Size == 0 {
			continue
		}
		text, err := gzip.NewReader(archive.Data)
		if err != nil {
			return "", err
		}
		entry, err := io.ReadAll(io.LimitReader(text, maxControlSize))
		return strings.TrimSpace(string(entry)), err
	}
}
