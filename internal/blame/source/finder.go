// Package source goes from the process in which a leak was born to the line that a
// maintainer edits.
//
// If the process is a tool that the project calls, that is the line which ran it, or
// which holds the option at fault. If it runs the project's own code, that is the line
// which read the machine. Either way a generated file stands for what it was made from.
package source

import (
	"cmp"
	"context"
	"slices"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/report"
)

// Replay runs a step of the build again. It may refuse one that is too slow.
type Replay func(context.Context, replay.Step) (*replay.Result, error)

// Query asks for the line behind one leak.
type Query struct {
	// Process is the guilty process's index in the trace.
	Process int
	Cause   string
	Fields  []string
	// Format is the container, if the leak is in a field of its headers.
	Format string
	// Value is the leaked text as the process wrote it or passed it to a child, or else
	// as the artifact holds it. Before and After are the text around it. All may be empty.
	Value, Before, After string
	// Route lists the processes that carried the leak on to the artifact, if they are known.
	Route []int
	// Step runs the guilty process again, and Cured tells whether that succeeds, and no longer
	// leaks, after a change. Cured is nil where there is no such step, or it is too slow to try.
	Step  replay.Step
	Cured func(ctx context.Context, change func(*replay.Step)) bool
}

// Answer is where a leak comes from. Source is nil if no file of the project is involved.
type Answer struct {
	// Source is the line to edit, and Generated the one that ran, if that is another.
	Source, Generated *report.Source
	// Observed is set if the line follows from the trace or an experiment, and is no guess.
	Observed bool
}

// Finder answers queries about one build, and keeps what it learns for the next. It is
// not safe for concurrent use.
type Finder struct {
	*provenance.Graph
	source    string
	replay    Replay
	files     map[fileKey]*file
	scripts   map[int]*unroller
	databases map[int]map[string]assignment
	// watched holds what hooks saw. inVain marks where experiments told nothing, and are not tried again.
	watched map[suspicion][]site
	inVain  map[suspicion]bool
	// preload is the hook for native programs, once it is compiled.
	preload []byte
}

type suspicion struct {
	process int
	cause   string
}

// New returns a Finder for a build that was traced with its reads, and made from the folder source.
func New(graph *provenance.Graph, source string, replay Replay) *Finder {
	return &Finder{
		Graph: graph, source: source, replay: replay,
		files: map[fileKey]*file{}, scripts: map[int]*unroller{}, databases: map[int]map[string]assignment{},
		watched: map[suspicion][]site{}, inVain: map[suspicion]bool{},
	}
}

// Line finds the line behind a leak.
func (f *Finder) Line(ctx context.Context, q Query) Answer {
	q.Process = f.Owner(q.Process)
	tool := f.driver(q.Process)
	if option, known := f.knownTool(tool, q); known && !f.hasMacro(ctx, tool, q) {
		ran := f.caller(ctx, tool, option, true)
		if !ran.Observed && option.find == nil {
			return cmp.Or(f.askedFor(ctx, q), ran)
		}
		return ran
	}
	if configure, inside := f.configureOf(q.Process); inside {
		q.Process, q.Cured, tool = configure, nil, configure
	}
	code := f.code(q.Process)
	// A tool that was handed the value is not where it comes from.
	if len(code) == 0 && f.language(tool) == "" && q.agreement(f.commandLine(tool)) > 2 {
		if a := f.handedTo(ctx, tool, q); a.Source != nil {
			return a
		}
	}
	if a := f.reader(ctx, q); a.Source != nil {
		return a
	}
	if a := f.alongRoute(ctx, q); a.Source != nil {
		return Answer{Source: a.Source, Generated: a.Generated}
	}
	switch language := f.language(q.Process); {
	case len(code) == 0 && language != "":
		return f.caller(ctx, q.Process, fault{find: q.finder(language)}, true) // Its code stands in that command.
	case len(code) == 1 && code[0].isInstruction:
		return f.answer(readerIn(code[0], q), "", true)
	case len(code) == 1 && !code[0].generated && language != "":
		return Answer{Source: &report.Source{Path: code[0].path}}
	default:
		return f.caller(ctx, tool, fault{}, !slices.ContainsFunc(f.filesRead(q.Process), func(read *file) bool { return !read.generated }))
	}
}
