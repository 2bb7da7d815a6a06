package debian

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/report"
)

// match compares the files in the folder that the build wrote to with the published ones.
// The build saw its tree at buildPath.
func (v *verification) match(ctx context.Context, b builder, folder, buildPath string) error {
	defer v.step("comparing")()
	var rebuilt []listedFile
	var differences []diffing.Difference
	for _, want := range v.wanted {
		path := filepath.Join(folder, want.name)
		// A link could lead to the published file itself.
		if info, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
			continue
		}
		got, err := measure(path)
		if err != nil {
			return err
		}
		rebuilt = append(rebuilt, got)
		if want.mismatch(got) != "" {
			found, err := v.showDifferences(ctx, want.name, path)
			if err != nil {
				return err
			}
			differences = append(differences, found...)
		}
		if v.Keep != "" {
			if err := tree.CopyFile(path, filepath.Join(v.Keep, want.name)); err != nil {
				return fmt.Errorf("cannot keep the rebuilt files in %s: %w", v.Keep, err)
			}
		}
	}
	v.result.Checksums, v.report.Artifacts = compareFiles(v.wanted, rebuilt)
	own, err := ownRecord(folder)
	if err != nil {
		return err
	}
	doubt := v.record.doubt(own, v.result.Dependencies, showsPath(differences, buildPath))
	if doubt != nil {
		doubt.Kind, doubt.Details = report.ErrorDependencies, b.drift(differences)
	}
	v.report.Verdict, v.report.Error = judge(v.wanted, rebuilt, v.record.files, doubt)
	switch {
	case v.report.Verdict == report.Reproducible && v.unlisted && len(v.Keyrings) > 0:
		return &report.Error{
			Cause: "the package matches its rebuild, but the signature vouches for another: " + v.buildinfo + " lists other checksums",
			Next:  "Get the package and the source that were signed, or name this build's record with --buildinfo.",
		}
	case v.report.Verdict == report.Reproducible && v.unlisted && !IsPackage(v.File):
		return &report.Error{
			Cause: "the packages beside " + v.buildinfo + " match their rebuild, but it lists other checksums",
			Next:  "Get the .buildinfo of their build, or the packages that this one lists.",
		}
	case v.report.Verdict != report.Unreproducible:
	case rebuiltAs(v.wanted, rebuilt, v.record.files):
		v.note("the rebuild is what the .buildinfo lists, so the package at hand was changed or comes from another build")
	case v.record.path == "":
		v.note("the .buildinfo records no Build-Path, so the path may be the cause")
	}
	return nil
}

// ownRecord reads the .buildinfo that the rebuild left in folder.
func ownRecord(folder string) (record, error) {
	names, err := fs.Glob(os.DirFS(folder), "*.buildinfo")
	if err != nil || len(names) == 0 {
		return record{}, errors.New("the rebuild left no .buildinfo beside its tree: use a root with dpkg-dev 1.18.11 or later")
	}
	return load(filepath.Join(folder, names[0]), parseBuildinfo)
}
