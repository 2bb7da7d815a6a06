package check

import (
	"fmt"
	"os"
	"time"

	"github.com/sandrepro/sandrepro/internal/progress"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// DefaultRebuilds is how many more builds a diagnosis may take when
// [Options.MaxBuilds] is not set. It is enough to single out two causes.
const DefaultRebuilds = 22

// Options says what to build and how.
type Options struct {
	// Source is the folder to copy, and Command runs in each copy.
	Source  string
	Command []string
	// Env is the caller's environment.
	Env []string

	// Vary names the variations to use, and nil means all. One that is named here
	// and that this machine cannot apply is an error. Skip takes some away.
	Vary, Skip []string
	// Given and Second hold the user's own values. See [variations.Request].
	Given, Second variations.Values

	// Artifacts and Include are globs. See [workspace.Options].
	Artifacts, Include []string
	// Prepare is a shell command to run once before the builds, with the network.
	Prepare string
	// Network, Writable and Root go into each build's [sandbox.Policy].
	Network  bool
	Writable []string
	Root     string

	// Timeout limits each build, unless it is zero.
	Timeout time.Duration
	// Serial runs one build at a time.
	Serial bool
	// Repeat is the number of further pairs to build while no leak has shown.
	Repeat int
	// MaxBuilds limits the builds in all, unless it is zero.
	MaxBuilds int

	// Accept lists the leaks that are known.
	Accept []report.Accept
	// Keep is a folder that gets both builds' artifacts and logs.
	Keep string
	// Progress may be nil.
	Progress *progress.Display

	// Packaged marks a source that is copied whole, with no regard for git, and of
	// which all is input.
	Packaged bool
	// Whole copies a git work tree like any other folder, ignored files and all.
	Whole bool
	// Adjust, if set, may change the command, the policy and the copy of each
	// build, rebuilds too, just before it runs. Two calls may overlap.
	Adjust func(*Build) error
	// Select, if set, names the artifacts of a build that succeeded, given
	// [Build.Tree]. They are relative to it and may begin with "../". A folder
	// stands for all that is in it.
	Select func(tree string) ([]string, error)
	// Built, if set, sees the first and then the second build before they are
	// removed, whatever the verdict. If none was reached, artifacts may be empty.
	Built func(build *Build, artifacts []string) error
}

// Validate reports the first option that is wrong, whatever the build. [Run] calls it.
func (o Options) Validate() error {
	if _, err := variations.Select(o.Vary, o.Skip); err != nil {
		return err
	}
	for _, values := range []variations.Values{o.Given, o.Second} {
		if err := values.Setting(nil).Policy.Validate(); err != nil {
			return err
		}
	}
	if info, err := os.Stat(o.Root); o.Root != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("the root %s is no folder: give --root the folder of an unpacked system", o.Root)
	}
	if o.MaxBuilds != 0 && o.MaxBuilds/2 <= o.Repeat {
		return fmt.Errorf("max-builds is %d, but the comparison alone takes %d builds: raise it", o.MaxBuilds, 2*(1+o.Repeat))
	}
	return nil
}
