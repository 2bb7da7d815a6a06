package check

import (
	"fmt"
	"os"
	"time"

	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// Spec says what to build and how. It is plain data, which survives JSON. Only Command is
// needed, and most fields are the flag of "sandrepro check" that has their name.
type Spec struct {
	// Source is the folder to copy, or else the working folder. Command runs in each copy.
	Source  string   `json:"source,omitzero"`
	Command []string `json:"command,omitzero"`
	// Patch is a unified diff, as "git apply" takes it, with paths that start at Source.
	// It is applied to the copies, and findings name the lines as they are then.
	Patch string `json:"patch,omitzero"`
	// Env is the environment that the builds inherit. Nil stands for the caller's.
	Env []string `json:"env,omitzero"`

	// Vary names the variations to use, and nil means all. One that is named here
	// and that this machine cannot apply is an error. Skip takes some away.
	Vary []string `json:"vary,omitzero"`
	Skip []string `json:"skip,omitzero"`
	// Classic keeps the variations to values like reprotest's.
	Classic bool `json:"classic,omitzero"`
	// Given and Second hold the caller's own values. See [variations.Request].
	Given  variations.Given `json:"given,omitzero"`
	Second variations.Given `json:"second,omitzero"`

	// Artifacts holds globs of what to compare, in place of all that the build wrote.
	Artifacts []string `json:"artifacts,omitzero"`
	// Include holds globs of inputs that git ignores, or that look built.
	Include []string `json:"include,omitzero"`
	// Whole copies a git work tree like any other folder, ignored files and all.
	Whole bool `json:"whole,omitzero"`
	// Packaged marks a source that is copied whole, and of which all is input.
	Packaged bool `json:"packaged,omitzero"`
	// Prepare is a shell command to run once before the builds, with the network.
	Prepare string `json:"prepare,omitzero"`

	// Network gives the builds the network, and Writable these absolute paths.
	Network  bool     `json:"network,omitzero"`
	Writable []string `json:"writable,omitzero"`
	// Root is the folder that the builds see as /.
	Root string `json:"root,omitzero"`

	// Timeout limits each build, unless it is zero.
	Timeout time.Duration `json:"timeout,omitzero"`
	// Serial runs one build at a time.
	Serial bool `json:"serial,omitzero"`
	// Repeat is the number of further pairs to build while no leak has shown.
	Repeat int `json:"repeat,omitzero"`
	// MaxBuilds limits the builds in all, unless it is zero.
	MaxBuilds int `json:"max_builds,omitzero"`

	// Accept lists the leaks that are known.
	Accept []report.Accept `json:"accept,omitzero"`
	// Keep is a folder that gets both builds' artifacts and logs.
	Keep string `json:"keep,omitzero"`
}

// Validate reports the first setting that is wrong, whatever the build. [Run] calls it.
func (s Spec) Validate() error {
	if _, err := variations.Select(s.Vary, s.Skip); err != nil {
		return err
	}
	for _, values := range []variations.Given{s.Given, s.Second} {
		if err := values.Values().Setting(nil).Policy.Validate(); err != nil {
			return err
		}
	}
	if info, err := os.Stat(s.Root); s.Root != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("the root %s is no folder: give --root the folder of an unpacked system", s.Root)
	}
	if s.MaxBuilds != 0 && s.MaxBuilds/2 <= s.Repeat {
		return fmt.Errorf("max-builds is %d, but the comparison alone takes %d builds: raise it", s.MaxBuilds, 2*(1+s.Repeat))
	}
	return nil
}
