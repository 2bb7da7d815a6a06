package debian

import (
	"cmp"
	"crypto"
	"fmt"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/report"
)

// compareFiles sets each wanted file against the rebuilt one of its name.
func compareFiles(wanted, rebuilt []listedFile) ([]report.Checksum, []report.Artifact) {
	digest := func(f listedFile) report.Digest { return report.Digest{Size: f.size, SHA256: f.sums[crypto.SHA256]} }
	var checksums []report.Checksum
	var artifacts []report.Artifact
	for _, want := range wanted {
		checksum := report.Checksum{File: want.name, Published: digest(want)}
		status := report.OnlyFirst
		if got, found := findFile(rebuilt, want.name); found {
			checksum.Rebuilt, status = new(digest(got)), report.Different
			if checksum.Match = want.mismatch(got) == ""; checksum.Match {
				status = report.Identical
			}
		}
		checksums = append(checksums, checksum)
		artifacts = append(artifacts, report.Artifact{Path: want.name, Status: status, Size: want.size})
	}
	return checksums, artifacts
}

// doubt says why a mismatch would prove nothing about the package, or returns nil.
// own is the record of the rebuild, and byPath tells that another path would explain its differences.
func (r record) doubt(own record, departures []report.Dependency, byPath bool) *report.Error {
	const bootstrap = "Build with the recorded ones: --bootstrap MIRROR makes a root that has them, and --root DIR uses yours."
	switch epoch, _ := r.env.Lookup("SOURCE_DATE_EPOCH"); {
	case len(r.dependencies) == 0:
		return &report.Error{
			Cause: "the rebuild differs, but with no .buildinfo the first build's path and dependencies are unknown",
			Next:  "Get the package's .buildinfo, and give it with --buildinfo FILE --bootstrap MIRROR.",
		}
	case len(departures) > 0:
		return &report.Error{Cause: fmt.Sprintf("the rebuild differs, but so do %d of its %d build dependencies", len(departures), len(r.dependencies)), Next: bootstrap}
	case r.buildArchitecture != own.buildArchitecture:
		return &report.Error{Cause: fmt.Sprintf("the rebuild differs, but it ran with packages for %s, not %s", own.buildArchitecture, r.buildArchitecture), Next: bootstrap}
	case !slices.Equal(r.taints, own.taints):
		list := func(taints []string) string { return cmp.Or(strings.Join(taints, ", "), "nothing") }
		return &report.Error{
			Cause: fmt.Sprintf("the rebuild differs, but its system is tainted by %s, and the recorded one by %s", list(own.taints), list(r.taints)),
			Next:  "Build in a system like the recorded one: --bootstrap MIRROR makes one with the same kind of /usr, and --root DIR uses yours.",
		}
	case r.path == "" && byPath:
		return &report.Error{
			Cause: "the rebuild differs, but the .buildinfo records no Build-Path",
			Next:  "If you know the path, add that field to a copy of it.",
		}
	case epoch == "":
		return &report.Error{
			Cause: "the rebuild differs, but the .buildinfo may be truncated: it lacks the SOURCE_DATE_EPOCH that dpkg-buildpackage records last",
			Next:  "Get a whole copy.",
		}
	}
	return nil
}

// judge gives the verdict. Equal bytes need no more proof, and neither does a
// mismatch where the rebuild is just what the .buildinfo lists: then the published
// package is not the one that was built.
func judge(wanted, rebuilt, recorded []listedFile, doubt *report.Error) (report.Verdict, *report.Error) {
	switch {
	case rebuiltAs(wanted, rebuilt, wanted):
		return report.Reproducible, nil
	case doubt == nil || rebuiltAs(wanted, rebuilt, recorded):
		return report.Unreproducible, nil
	}
	return report.CouldNotTell, doubt
}

// rebuiltAs tells whether each wanted file was rebuilt as its namesake in expected.
func rebuiltAs(wanted, rebuilt, expected []listedFile) bool {
	return !slices.ContainsFunc(wanted, func(want listedFile) bool {
		listed, _ := findFile(expected, want.name)
		got, found := findFile(rebuilt, want.name)
		return !found || listed.mismatch(got) != ""
	})
}
