package report

// The causes of a finding that are not variations.
const (
	Random  = "random"
	Unknown = "unknown"
)

// Finding is one cause of difference, however many files it reaches.
type Finding struct {
	// Variation is the name of a variation, [Random] or [Unknown].
	Variation string `json:"variation" text:"own"`
	// Fields names the parts that leaked, such as "release" or "mtime".
	Fields []string `json:"fields,omitempty" text:"own"`
	// Summary is the headline, a clause without a full stop: "uname release and
	// version are in the output". Without one, renderers list the fields.
	Summary  string   `json:"summary,omitempty"`
	Evidence Evidence `json:"evidence,omitempty"`
	// Rule is the stable id of a known leak, such as "tar-member-order".
	Rule string `json:"rule,omitempty" text:"own"`
	// Tool is the installed program in which the leak is born, if it is born in one.
	Tool *Tool `json:"tool,omitempty"`
	// Places lists where the leak shows, the most telling first. Every artifact, member
	// and field that it reaches must have one, since [[accept]] entries go by them.
	Places []Place `json:"places"`
	// PlaceCount is the number of places in all, where Places holds only some.
	PlaceCount int `json:"place_count,omitempty"`

	// Process is the argument list of the process in which the difference was born.
	Process []string `json:"process,omitempty"`
	// Ancestors holds the argument lists of its parent, grandparent and so on.
	Ancestors [][]string `json:"ancestors,omitempty"`
	// Path leads from Process, through files and processes, to the first place's
	// artifact, both ends included. Renderers put Source before it.
	Path []Step `json:"path,omitempty"`
	// Source is the line that a maintainer edits.
	Source *Source `json:"source,omitempty"`
	// Generated is the line that really ran, where it was generated from Source.
	Generated *Source `json:"generated,omitempty"`
	// Patch is the file in debian/patches that brought Source in.
	Patch string `json:"patch,omitempty"`
	Hint  string `json:"hint,omitempty"`
	// Edits together remove the leak.
	Edits []Edit `json:"edits,omitempty"`

	// Accepted marks a finding that an [[accept]] entry covers, for Reason.
	Accepted bool   `json:"accepted,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

// Evidence is how a finding's cause is known.
type Evidence string

// The kinds of evidence, cheapest first. An [Unknown] cause may have none.
const (
	ByValue     Evidence = "value"
	ByStructure Evidence = "structure"
	ByReplay    Evidence = "replay"
	ByRebuild   Evidence = "rebuild"
	ByTrace     Evidence = "trace"
)

// Place is one spot in an artifact where the two builds differ.
type Place struct {
	Artifact string `json:"artifact"`
	// Inside names the members and sections that hold the spot, outermost first.
	Inside []string `json:"inside,omitempty"`
	// Field names a format's own field, such as "mtime", where that is what differs.
	Field string `json:"field,omitempty"`
	// Members is the number of members whose Field differs alike, where the last
	// of Inside is only an example of them.
	Members int `json:"members,omitempty"`
	// Line counts from 1 in text. Offset, in bytes, is for all else. Both are
	// within the innermost of Inside, in the first build.
	Line   int    `json:"line,omitempty"`
	Offset *int64 `json:"offset,omitempty"`
	// First and Second are short excerpts, raw: renderers escape them.
	First  string `json:"first" text:"excerpt"`
	Second string `json:"second" text:"excerpt"`
	// FirstValue and SecondValue are the parts of them that leaked. Without these,
	// renderers highlight all that differs between the two.
	FirstValue  string `json:"first_value,omitempty" text:"excerpt"`
	SecondValue string `json:"second_value,omitempty" text:"excerpt"`

	// Secrets and MadeUp are for [Mask], and are never stored. Secrets comes from
	// [SecretsAround], since an excerpt may hold a secret and not the name before it.
	Secrets []string `json:"-"`
	// MadeUp tells that the two values are ones that the sandbox gave the builds.
	// They are no secrets, whatever name stands before them.
	MadeUp bool `json:"-"`
}

// Source is a line of a file.
type Source struct {
	Path string `json:"path"`
	// Line counts from 1. It is 0 where only the file is known.
	Line int    `json:"line,omitempty"`
	Text string `json:"text,omitempty" text:"excerpt"`
	// Proven tells that the line was observed or tried. Any other is shown as "likely".
	Proven bool `json:"proven,omitempty"`
}

// Tool is a program that the project calls and does not own.
type Tool struct {
	Program string `json:"program"`
	// Package is the installed package that owns Program, at Version.
	Package string `json:"package,omitempty"`
	Version string `json:"version,omitempty"`
}

// Edit replaces whole lines of a source file.
type Edit struct {
	Path string `json:"path"`
	// Line is the first line that is replaced, counted from 1 in the unedited file.
	Line int `json:"line"`
	// Removed is the number of lines that go. With none, Text goes in before Line.
	Removed int `json:"removed,omitempty"`
	// Text holds the new lines, each with its line end.
	Text string `json:"text,omitempty"`
}

// Step is a process or a file on a leak's way. One of the two fields is set.
type Step struct {
	Process []string `json:"process,omitempty"`
	File    string   `json:"file,omitempty"`
}
