package verify

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
)

// match is a published file with its rebuild.
type match struct {
	published
	// rebuilt is the artifact that stands for it, if there is one, and got that one's digest.
	rebuilt string
	got     report.Digest
	Diff
	// written lists all that the build wrote, if nothing stands for the file.
	written []string
}

func (m match) isIdentical() bool { return m.got.SHA256 == m.SHA256 }

// distance orders attempts. It is 0 if all is identical.
func (a attempt) distance() (distance int) {
	for _, m := range a.matches {
		if !m.isIdentical() {
			distance += 1 + m.count()
		}
	}
	return distance
}

// output is a regular file that a build wrote. A link could lead to the published file itself.
type output struct {
	name, path string
	size       int64
}

// match finds each published file's rebuild: the same bytes, or else the likeliest file. Another name
// will do only if the build wrote nothing under the file's own, or two files could be swapped.
func (j *job) match(ctx context.Context, b *build.Build, artifacts []workspace.Artifact) (matches []match, err error) {
	var outputs []output
	var names []string
	for _, artifact := range artifacts {
		if info, err := os.Lstat(b.Path(artifact.Path)); err == nil && info.Mode().IsRegular() && artifact.Bookkeeping == "" {
			outputs, names = append(outputs, output{artifact.Path, b.Path(artifact.Path), info.Size()}), append(names, artifact.Path)
		}
	}
	digests := map[string]report.Digest{}
	digest := func(o output) report.Digest {
		if _, known := digests[o.name]; !known {
			digests[o.name], _ = measure(o.path) // what cannot be read matches nothing
		}
		return digests[o.name]
	}
	for _, file := range j.published {
		m, ranked := match{published: file}, file.namesakes(outputs)
		all := ranked
		if len(ranked) == 0 {
			if all = outputs; len(j.published) == 1 && file.path != "" && file.badList == nil {
				ranked = file.ofItsKind(outputs)
			}
		}
		gap := func(o output) int64 { return max(o.size-file.Size, file.Size-o.size) }
		slices.SortStableFunc(ranked, func(a, b output) int { return cmp.Compare(gap(a), gap(b)) })
		all = slices.Concat(ranked, all)
		if same := slices.IndexFunc(all, func(o output) bool {
			return (file.path == "" || o.size == file.Size) && digest(o).SHA256 == file.SHA256
		}); same >= 0 {
			ranked = all[same:]
		}
		if len(ranked) == 0 {
			m.written = names
		} else if m.rebuilt, m.got = ranked[0].name, digest(ranked[0]); !m.isIdentical() && file.path != "" {
			if m.Diff, err = Compare(ctx, file.path, ranked[0].path, j.builder.Space.Dir()); err != nil {
				return nil, err
			}
		}
		matches = append(matches, m)
	}
	return matches, ctx.Err()
}

func where(outputs []output, wanted func(output) bool) []output {
	return slices.DeleteFunc(slices.Clone(outputs), func(o output) bool { return !wanted(o) })
}

// namesakes lists the outputs with the file's path, or else with its last name.
func (p published) namesakes(outputs []output) []output {
	if named := where(outputs, func(o output) bool { return strings.HasSuffix("/"+o.name, "/"+p.name) }); len(named) > 0 {
		return named
	}
	return where(outputs, func(o output) bool { return filepath.Base(o.name) == filepath.Base(p.name) })
}

// ofItsKind lists the outputs of the file's kind, or else the only output.
func (p published) ofItsKind(outputs []output) []output {
	if len(outputs) == 1 {
		return outputs
	}
	kind := kindOf(p.name, p.path)
	return where(outputs, func(o output) bool { return kind != "" && kindOf(o.name, o.path) == kind })
}

// kindOf is alike for two products of one format, and empty for any other file.
func kindOf(name, file string) string {
	head := tree.Head(filepath.Dir(file), filepath.Base(file), toolchain.HeadSize)
	switch toolchain.ProductOf(name, func() string { return head }) {
	case toolchain.Program:
		return head[:2]
	case toolchain.Package:
		return filepath.Ext(name)
	case toolchain.Archive:
		return "archive"
	}
	return ""
}

// judge gives the verdict. Only equal bytes pass.
func (j *job) judge(a attempt) error {
	v := j.report.Verification
	var missing []string
	var written []string
	var unusable error
	for _, m := range a.matches {
		checksum := report.Checksum{File: m.name, Match: m.isIdentical(), Published: m.Digest, RebuiltAs: m.rebuilt}
		artifact := report.Artifact{Path: m.name, Status: report.Different, Size: m.Size, SHA256: m.SHA256}
		if m.unlisted {
			cause := "the " + m.name + " beside the list has another sum than the list gives"
			j.note(cause)
			unusable = &report.Error{Kind: report.ErrorSetup, Cause: cause, Next: "Fetch both again, or verify each apart from the other."}
		} else if m.badList != nil && m.rebuilt == "" {
			unusable = &report.Error{
				Kind: report.ErrorSetup, Cause: fmt.Sprintf("cannot read %s as a list: %v", m.name, m.badList),
				Next: "Give a list as sha256sum writes it, or the published files themselves.",
			}
		}
		switch {
		case m.rebuilt == "":
			missing, written, artifact.Status = append(missing, m.name), m.written, report.OnlyFirst
		case m.isIdentical():
			checksum.Outcome, checksum.Published, artifact.Status = report.SameBytes, m.got, report.Identical
		case m.path == "":
			j.note("put the published " + m.name + " beside the list to see what differs")
		case m.isRepackaged():
			checksum.Outcome = report.SameContent
		default:
			checksum.Outcome = report.OtherContent
		}
		if m.rebuilt != "" {
			checksum.Rebuilt = &m.got
		}
		m.AddTo(v, m.name, memberPath)
		v.Checksums, j.report.Artifacts = append(v.Checksums, checksum), append(j.report.Artifacts, artifact)
		if artifact.Status == report.Different {
			j.report.Verdict = report.Unreproducible
		}
	}
	if j.report.Verdict == "" && unusable != nil {
		return unusable
	}
	if j.report.Verdict == "" && missing != nil {
		return &report.Error{
			Kind:    report.ErrorArtifacts,
			Cause:   fmt.Sprintf("the build made nothing that stands for %s", workspace.Some(missing)),
			Details: []string{"it wrote " + workspace.Some(written)},
			Next:    "Have the command build each published file under its name, or verify only those that it builds.",
		}
	}
	j.report.Verdict = cmp.Or(j.report.Verdict, report.Reproducible)
	return nil
}
