package job

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/internal/debian"
	"github.com/sandrepro/sandrepro/internal/debian/roots"
	"github.com/sandrepro/sandrepro/report"
)

// Settings are those under which a subject was added. They are the same on every worker.
type Settings struct {
	// Mirrors are for Debian sources and for a .buildinfo.
	Mirrors roots.Mirrors `json:"mirrors,omitzero"`
	// Env holds NAME=VALUE pairs to add to the builds' clean environment.
	Env []string `json:"env,omitempty"`
	// Skip names variations to hold equal, beside those that a subject's own settings do.
	Skip []string `json:"skip,omitempty"`
	// Fix asks for a patch.
	Fix    bool   `json:"fix,omitempty"`
	Limits Limits `json:"limits,omitzero"`
}

// Validate reports the first setting that is wrong, whatever the subject.
func (s Settings) Validate() error {
	for _, pair := range s.Env {
		if strings.Index(pair, "=") < 1 {
			return fmt.Errorf("--env=%s is not NAME=VALUE", pair)
		}
	}
	if s.Limits.Time < 0 {
		return errors.New("the timeout is negative: give 0 for none")
	}
	return debian.Request{Spec: check.Spec{Source: "deb:any", Skip: s.Skip}, Mirrors: &s.Mirrors}.Validate()
}

// Limits bound all that is done for one subject. Zero is no limit.
type Limits struct {
	Time time.Duration `json:"time,omitempty"`
	// Memory and Disk are in bytes.
	Memory int64 `json:"memory,omitempty"`
	Disk   int64 `json:"disk,omitempty"`
}

// Job is a subject to examine.
type Job struct {
	Subject  Subject
	Settings Settings
	// Previous is the [Outcome.Fingerprint] of the result that the subject has.
	Previous string
	// Snapshot, if set, stands in for a local subject's files. See [Snapshot].
	Snapshot []byte
	// Database begins the paths of files that change by themselves, and are no part of a source.
	Database string
}

// Outcome is what came of a [Job].
type Outcome struct {
	// Fingerprint is the same where source, dependencies and settings are.
	Fingerprint string `json:",omitempty"`
	// Report is nil if the fingerprint is the previous one, so that nothing was built.
	Report *report.Report `json:",omitempty"`
	Patch  string         `json:",omitempty"`
	// Log is the end of what all commands printed, masked.
	Log []byte `json:"-"`
}

// Failed returns the report of a subject that got no verdict.
func Failed(failure *report.Error) *report.Report {
	return &report.Report{Schema: report.SchemaVersion, Verdict: report.CouldNotTell, Error: failure}
}
