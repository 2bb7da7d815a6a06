// Package config holds the settings of check and run, from flags and from
// sandrepro.toml. Each setting is declared once, as a flag, and the file's keys
// are read through those flags, so the two cannot drift apart.
package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/pflag"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/internal/debian"
	"github.com/sandrepro/sandrepro/internal/debian/roots"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// Config is what the user asked for. The flags' help texts explain the fields.
type Config struct {
	// Command and Accept have no flags.
	Command []string
	Accept  []report.Accept

	Name              string
	Uname             map[string]string
	TimeStart         time.Time
	NumCPUs           int
	DeterministicDirs bool
	Writable          []string
	Network           bool
	Timeout           time.Duration

	// Vary is nil unless it was given.
	Vary, Skip          []string
	SecondUname         map[string]string
	Artifacts, Include  []string
	Reports             []string
	Keep, Prepare, Root string
	Bootstrap           []string
	Suite               string
	Repeat, MaxBuilds   int
	Serial, Verbose     bool

	Pin bool
	Env []string
}

// CheckFlags declares the flags of check.
func (c *Config) CheckFlags(flags *pflag.FlagSet) {
	flags.Var(names(&c.Vary), "vary", "use only these variations, as `a,b`")
	flags.Var(names(&c.Skip), "skip", "hold these variations equal, as `a,b`")
	flags.Var(list(&c.Artifacts, parseGlob), "artifact", "compare only what matches `GLOB` (repeatable; default: all that the build wrote)")
	flags.Var(list(&c.Include, parseGlob), "include", "take what matches `GLOB` as input, though git ignores it or it looks built (repeatable)")
	flags.Var(path(list(&c.Reports, parseText)), "report", "also write a report to `FILE`: .json, .sarif, .xml, .md, .html or .txt (repeatable)")
	flags.Var(path(single(&c.Keep, parseAny)), "keep", "keep both builds' artifacts and logs in `DIR`")
	flags.Var(single(&c.Prepare, parseAny), "prepare", "run the shell command `CMD` once first, with the network, to fetch dependencies")
	flags.Var(single(&c.Repeat, count(0)), "repeat", "build `N` more pairs, for randomness that two builds can miss")
	flags.Var(single(&c.MaxBuilds, count(2)), "max-builds", "stop looking for causes after `N` builds in all")
	flags.BoolVar(&c.Serial, "serial", false, "run one build at a time")
	flags.Var(path(single(&c.Root, parseAny)), "root", "build with `DIR` as the root folder")
	flags.Var(list(&c.Bootstrap, parseText), "bootstrap", "build a Debian source in a clean root, made from `MIRROR` (repeatable)")
	flags.Var(single(&c.Suite, parseAny), "suite", "the mirror's suite `NAME` (default: this machine's release)")
	flags.BoolVarP(&c.Verbose, "verbose", "v", false, "stream the builds' logs")
	flags.Var(&unameValue{&c.SecondUname}, "second-uname", "the second build's uname `FIELD=VALUE` (repeatable)")
	c.sharedFlags(flags)
}

// RunFlags declares the flags of run.
func (c *Config) RunFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&c.Pin, "pin", false, "fix every variation to a constant, and set SOURCE_DATE_EPOCH")
	flags.Var(list(&c.Env, parseVariable), "env", "set `NAME=VALUE`, or keep NAME under --pin (repeatable)")
	c.sharedFlags(flags)
}

func (c *Config) sharedFlags(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.Var(&unameValue{&c.Uname}, "uname", "set uname's `FIELD=VALUE`: sysname, release, version, machine or domainname (repeatable)")
	flags.Var(single(&c.Name, parseHostName), "name", "set the host's `NAME`, which is uname's nodename")
	flags.Var(single(&c.TimeStart, parseTime), "time-start", "start the clock at `TIME`: 2024-01-31T12:00:00Z, 2024-01-31 or @SECONDS")
	flags.Var(single(&c.NumCPUs, parseCPUs), "num-cpus", "show `N` CPUs")
	flags.BoolVar(&c.DeterministicDirs, "deterministic-dirs", false, "list every folder in sorted order")
	flags.Var(path(list(&c.Writable, parseText)), "fs-write", "allow writing to `PATH` and all below it (repeatable)")
	flags.BoolVar(&c.Network, "network", false, "allow the network")
	flags.Var(single(&c.Timeout, parseDuration), "timeout", "stop a build after `TIME`, such as 90s or 1h30m")
}

// Request returns the check of a source under these settings, in the caller's environment.
func (c *Config) Request(source string) (debian.Request, error) {
	writable, err := c.WritablePaths()
	request := debian.Request{Spec: check.Spec{
		Source: source, Command: c.Command, Env: os.Environ(),
		Vary: c.Vary, Skip: c.Skip, Given: c.Values(), Second: variations.Given{Uname: c.SecondUname},
		Artifacts: c.Artifacts, Include: c.Include, Prepare: c.Prepare,
		Network: c.Network, Writable: writable, Root: c.Root,
		Timeout: c.Timeout, Serial: c.Serial, Repeat: c.Repeat, MaxBuilds: c.MaxBuilds,
		Accept: c.Accept, Keep: c.Keep,
	}}
	if len(c.Bootstrap) > 0 || c.Suite != "" {
		request.Mirrors = &roots.Mirrors{Lines: c.Bootstrap, Suite: c.Suite}
	}
	return request, errors.Join(err, request.Validate())
}

// Values returns what the user has set of the machine that a build sees.
func (c *Config) Values() variations.Given {
	values := variations.Given{Name: c.Name, Uname: c.Uname, TimeStart: c.TimeStart, NumCPUs: c.NumCPUs}
	if c.DeterministicDirs {
		values.DirOrder = sandbox.Sorted
	}
	return values
}

// WritablePaths returns Writable as absolute paths, and refuses one that does not exist.
func (c *Config) WritablePaths() ([]string, error) {
	var paths []string
	for _, path := range c.Writable {
		absolute, err := filepath.Abs(path)
		if err == nil {
			_, err = os.Stat(absolute)
		}
		if err != nil {
			return nil, fmt.Errorf("fs-write: %w: make it first, or name the folder above it", err)
		}
		paths = append(paths, absolute)
	}
	return paths, nil
}
