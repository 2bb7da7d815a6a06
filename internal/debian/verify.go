package debian

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
)

// VerifyOptions says what to verify, and where to rebuild it.
type VerifyOptions struct {
	// File is a .buildinfo or a binary package.
	File string
	// Buildinfo is the record of a binary package's build, and Source its .dsc or
	// tree. Each is looked for beside File, and the source then fetched with apt.
	Buildinfo, Source string
	// Keyrings, if there are any, must vouch for the .buildinfo, or else the .dsc.
	Keyrings []string

	// Root is the system to build in. With Mirrors it is made first, and kept.
	Root string
	// Mirrors and Suite are mmdebstrap's, for making a root with the recorded dependencies.
	Mirrors []string
	Suite   string

	// Env is the caller's environment. It counts only where none was recorded.
	Env []string
	// Keep is a folder that gets the rebuilt files.
	Keep string
	// Timeout limits the build, unless it is zero.
	Timeout time.Duration
	// Observer hears how it goes.
	Observer check.Observer
}

// Validate reports the first option that is wrong, whatever the files hold.
func (o VerifyOptions) Validate() error {
	kept, _ := os.ReadDir(o.Keep)
	for _, path := range append([]string{o.File, o.Buildinfo, o.Source}, o.Keyrings...) {
		if _, err := os.Stat(path); path != "" && err != nil {
			return fmt.Errorf("cannot read %s (%w): correct the path", path, errors.Unwrap(err))
		}
	}
	switch {
	case !IsPackage(o.File) && filepath.Ext(o.File) != ".buildinfo":
		return fmt.Errorf("%s is neither a .buildinfo nor a .deb: give after -- the command that builds it", o.File)
	case !IsPackage(o.File) && o.Buildinfo != "":
		return errors.New("--buildinfo goes with a .deb: leave it out")
	case len(kept) > 0:
		return fmt.Errorf("%s is not empty: give --keep a new folder, so that no published file is overwritten", o.Keep)
	case o.Timeout < 0:
		return errors.New("the timeout is negative: give 0 for none")
	}
	return checkBootstrap(o.Mirrors, o.Suite, o.Root)
}

// verification is one run of [Verify].
type verification struct {
	VerifyOptions
	scratch string

	record record
	// buildinfo is the name of the file that record came from, or "" if there is none.
	buildinfo string
	// wanted lists the files to match, and published has the paths of those that are at hand.
	wanted    []listedFile
	published map[string]string
	// unlisted tells that a package at hand has other checksums than the .buildinfo gives.
	unlisted bool

	report report.Report
	result report.Verification
}

// Verify rebuilds a published package as it was recorded, and matches the bytes.
// Whatever keeps it from a verdict is in the report's Error.
func Verify(ctx context.Context, options VerifyOptions) *report.Report {
	start := time.Now()
	v := &verification{VerifyOptions: options, published: map[string]string{}}
	v.report = report.Report{Schema: report.SchemaVersion, Verification: &v.result}
	v.result = report.Verification{Subject: filepath.Base(options.File), Signature: report.Signature{Status: report.SignatureUnchecked}}
	if err := v.run(ctx); err != nil {
		v.report.Verdict, v.report.Error = report.CouldNotTell, build.Explained(ctx, err)
	}
	v.report.Seconds = time.Since(start).Seconds()
	return &v.report
}

func (v *verification) run(ctx context.Context) error {
	scratch, err := workspace.NewScratch(v.Source)
	if err != nil {
		return err
	}
	defer scratch.Close()
	v.scratch = scratch.Dir

	if err := v.readSubject(ctx); err != nil {
		return err
	}
	v.report.Project = v.record.source.String()
	source, target, err := v.findSource(ctx)
	if err != nil {
		return err
	}
	b, err := v.chooseBuilder(ctx)
	if err != nil {
		return err
	}
	v.result.Dependencies = b.departures(v.record.dependencies)
	tree, err := v.unpack(ctx, b, source, target)
	if err != nil {
		return err
	}
	return v.rebuild(ctx, b, tree)
}

// chooseBuilder returns this machine, the user's root or a new one.
func (v *verification) chooseBuilder(ctx context.Context) (builder, error) {
	if len(v.Mirrors) == 0 {
		return newBuilder(v.Root, v.scratch)
	}
	if v.buildinfo == "" {
		return builder{}, &report.Error{Cause: "no .buildinfo tells --bootstrap which versions to install", Next: "Name one with --buildinfo."}
	}
	if err := requireMounts(); err != nil {
		return builder{}, err
	}
	root := v.Root
	if root == "" {
		root = filepath.Join(v.scratch, "root")
	}
	if err := v.bootstrap(ctx, root); err != nil {
		return builder{}, err
	}
	return newBuilder(root, v.scratch)
}

func (v *verification) note(format string, args ...any) {
	v.report.Notes = append(v.report.Notes, fmt.Sprintf(format, args...))
}

func (v *verification) watch() build.Watch {
	return build.Watch{Show: v.Observer.Command, Secrets: slices.Concat(v.Env, v.Mirrors)}
}

func (v *verification) step(name string) (done func()) {
	if v.Observer.Step == nil {
		return func() {}
	}
	return v.Observer.Step(name)
}
