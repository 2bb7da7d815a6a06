// Package report holds the outcome of a check as one value, [Report], and
// renders it as text, JSON, SARIF, JUnit, Markdown or HTML.
//
// A Report holds text as the build wrote it, with any bytes in it. Each renderer
// makes that text harmless in its own format, and none of them decides anything.
// Paths are relative to the source, with forward slashes.
package report

// SchemaVersion is the value of [Report.Schema]. Fields may be added under one
// version; none is removed or changes its meaning.
const SchemaVersion = 1

// Report is the outcome of a check or a verification.
type Report struct {
	Schema int `json:"schema"`
	// Version is the version of sandrepro that made the report.
	Version string  `json:"version,omitempty" text:"own"`
	Verdict Verdict `json:"verdict"`
	// Project names what was built: the source's folder, or a package.
	Project string `json:"project,omitempty"`
	// SourcePrefix is the source's path below the top of its git work tree, which
	// a pull request needs in order to mark a line. It is empty at the top.
	SourcePrefix string   `json:"source_prefix,omitempty"`
	Command      []string `json:"command,omitempty"`
	// Seconds is the wall time of the whole job.
	Seconds float64 `json:"seconds,omitempty"`
	// Error says why the verdict is [CouldNotTell].
	Error *Error `json:"error,omitempty"`

	// Builds lists every build that ran, the first and the second leading.
	Builds []Build `json:"builds"`
	// Replays counts the single steps that were run again, which are not in Builds.
	Replays    int         `json:"replays,omitempty"`
	Variations []Variation `json:"variations"`
	Artifacts  []Artifact  `json:"artifacts"`
	Findings   []Finding   `json:"findings"`
	// Inputs lists what the output was seen to depend on and a rebuilder must match.
	Inputs []Input `json:"inputs,omitempty"`
	// UnusedAccepts lists the [[accept]] entries that matched nothing.
	UnusedAccepts []Accept `json:"unused_accepts,omitempty"`
	// Notes are sentences that qualify the verdict.
	Notes        []string      `json:"notes,omitempty"`
	Verification *Verification `json:"verification,omitempty"`
}

// Verdict is the answer.
type Verdict string

// The verdicts.
const (
	Reproducible   Verdict = "reproducible"
	Unreproducible Verdict = "unreproducible"
	CouldNotTell   Verdict = "error"
)

// The exit statuses that go with a report, which are reprotest's.
const (
	ExitPass         = 0
	ExitFail         = 1
	ExitCouldNotTell = 125
)

// ExitStatus is the status with which a command that made the report ends. A
// build whose leaks are all accepted is still [Unreproducible], but passes.
func (r *Report) ExitStatus() int {
	switch {
	case r.Verdict == Reproducible, r.AllAccepted():
		return ExitPass
	case r.Verdict == Unreproducible:
		return ExitFail
	default:
		return ExitCouldNotTell
	}
}

// AllAccepted tells whether the build leaks, but only in ways that are accepted.
func (r *Report) AllAccepted() bool {
	for _, finding := range r.Findings {
		if !finding.Accepted {
			return false
		}
	}
	return r.Verdict == Unreproducible && len(r.Findings) > 0
}

// Build is one run of the build command.
type Build struct {
	// Name is "first", "second", or says what a later build was for.
	Name     string  `json:"name,omitempty" text:"own"`
	Seconds  float64 `json:"seconds"`
	ExitCode int     `json:"exit_code,omitempty"`
	// Varied lists the variations that were on their second side.
	Varied []string `json:"varied,omitempty" text:"own"`
}

// Variation says what became of one variation.
type Variation struct {
	Name   string `json:"name" text:"own"`
	Varied bool   `json:"varied"`
	// Skipped marks one that the user left out.
	Skipped bool `json:"skipped,omitempty"`
	// Unheld marks one that was neither varied nor could be held equal.
	Unheld bool `json:"unheld,omitempty"`
	// Reason says why it could not be varied or held, or, where Varied is set,
	// which part of it was not varied. It is a clause without a full stop.
	Reason string `json:"reason,omitempty"`
	// First and Second describe the two sides.
	First  string `json:"first,omitempty"`
	Second string `json:"second,omitempty"`
}

// Artifact is one file that a build wrote.
type Artifact struct {
	Path   string `json:"path"`
	Status Status `json:"status"`
	// Size is in bytes, in the first build that has the file.
	Size int64 `json:"size,omitempty"`
	// SHA256 is the digest in hex of a regular file, in that same build.
	SHA256 string `json:"sha256,omitempty" text:"own"`
	// Owner names the build system whose bookkeeping the file is.
	Owner string `json:"owner,omitempty"`
}

// Status is how an artifact compares.
type Status string

// The statuses of an artifact.
const (
	Identical  Status = "identical"
	Different  Status = "different"
	OnlyFirst  Status = "only_first"
	OnlySecond Status = "only_second"
	// Bookkeeping is a build system's own file that differs and does not count.
	Bookkeeping Status = "bookkeeping"
)

// Differs tells whether the status counts against the build.
func (s Status) Differs() bool { return s != Identical && s != Bookkeeping }

// Input is something outside the source on which the output depends. It fails nothing.
type Input struct {
	Kind InputKind `json:"kind"`
	// Name is the program, file, command, variable or host. It is never a variable's value.
	Name string `json:"name"`
	// Package and Version are those of a tool, where they are known.
	Package string `json:"package,omitempty"`
	Version string `json:"version,omitempty"`
}

// InputKind is the sort of an input.
type InputKind string

// The kinds of input.
const (
	InputTool         InputKind = "tool"
	InputArchitecture InputKind = "architecture"
	InputDistribution InputKind = "distribution"
	InputHistory      InputKind = "history"
	InputVariable     InputKind = "variable"
	InputNetwork      InputKind = "network"
)

// Accept is an [[accept]] entry of sandrepro.toml. It covers the places of one
// cause that match each of its other parts that is not empty.
type Accept struct {
	Variation string `json:"variation,omitempty" toml:"variation"`
	// Source, Artifact and Member are globs. A member is [Place.Inside] joined by slashes.
	Source   string `json:"source,omitempty" toml:"source,omitempty"`
	Artifact string `json:"artifact,omitempty" toml:"artifact,omitempty"`
	Member   string `json:"member,omitempty" toml:"member,omitempty"`
	// Field is a [Place.Field], or "content" for a place that has none.
	Field  string `json:"field,omitempty" toml:"field,omitempty"`
	Reason string `json:"reason,omitempty" toml:"reason"`
}

// Error is why there is no verdict.
type Error struct {
	// Kind is empty where none of the kinds fits.
	Kind ErrorKind `json:"kind,omitempty"`
	// Cause is a clause without a full stop: "the second build exited with status 2".
	Cause string `json:"cause"`
	// Next is a sentence that says what to do about it.
	Next string `json:"next,omitempty"`
	// Build is the [Build.Name] of the build that failed, if one did.
	Build string `json:"build,omitempty" text:"own"`
	// Variations lists the variations that broke the build, if any did.
	Variations []string `json:"variations,omitempty" text:"own"`
	// Details lists the things that Cause speaks of, such as missing packages.
	Details []string `json:"details,omitempty"`
	// Log holds the last lines of the build's output.
	Log     []string `json:"log,omitempty"`
	Denials []Denial `json:"denials,omitempty"`
}

// ErrorKind sorts errors for scripts.
type ErrorKind string

// The kinds of error.
const (
	// ErrorBuild is a command that failed for a reason of its own.
	ErrorBuild ErrorKind = "build"
	// ErrorDenial is a command that failed after the sandbox refused it something.
	ErrorDenial  ErrorKind = "denial"
	ErrorTimeout ErrorKind = "timeout"
	// ErrorDependencies is a program or a package that the build needs and the machine lacks.
	ErrorDependencies ErrorKind = "dependencies"
	ErrorInterrupted  ErrorKind = "interrupted"
	// ErrorVariation is a command that passes with nothing varied. [Error.Variations] names what broke it.
	ErrorVariation ErrorKind = "variation"
	// ErrorArtifacts is a build that passed and left nothing that can be compared.
	ErrorArtifacts ErrorKind = "no_artifacts"
	// ErrorInherited is a leak that both builds share, from an earlier build or from the prepare command.
	ErrorInherited ErrorKind = "inherited"
	// ErrorSetup is a source, a file or a setting that cannot be used.
	ErrorSetup ErrorKind = "setup"
	// ErrorMachine is a fault of the machine, such as a full disk, where another try may go better.
	ErrorMachine ErrorKind = "machine"
	// ErrorLimit is a job of a batch that used more memory or disk than it may.
	ErrorLimit ErrorKind = "limit"
	// ErrorInternal is a bug in sandrepro.
	ErrorInternal ErrorKind = "internal"
)

// Error lets an *Error travel up as an error until it is put in a report.
func (e *Error) Error() string {
	if e.Next == "" {
		return e.Cause
	}
	return e.Cause + ". " + e.Next
}

// Denial is something that a failed build wanted and did not get.
type Denial struct {
	// Kind is one of the sandbox's ("write", "network", "socket", "tracing",
	// "port", "hidden"), or "ignored" for a file that git ignores and the copy left out.
	Kind    string `json:"kind" text:"own"`
	Target  string `json:"target"`
	Program string `json:"program,omitempty"`
	// Flag is the flag, with its value, that allows it.
	Flag string `json:"flag,omitempty"`
}
