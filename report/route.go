package report

import (
	"path"
	"slices"
	"strings"
)

// A stop is one node in the drawing of a leak's way, in raw text.
type stop struct {
	// Kind is "source", "process", "file" or "artifact".
	Kind, Text, Note string
}

// route returns the way from a finding's source to its first artifact.
func route(f Finding) []stop {
	var stops []stop
	if f.Source != nil {
		stops = append(stops, stop{"source", f.Source.String() + doubt(f.Source), labelled("added by ", f.Patch)})
	}
	if f.Generated != nil {
		stops = append(stops, stop{"file", f.Generated.String(), "generated from it"})
	}
	steps := f.Path
	if len(f.Process) > 0 {
		stops = append(stops, stop{"process", commandWords(f.Process), labelled("run by ", ancestry(f))})
		if len(steps) > 0 && slices.Equal(steps[0].Process, f.Process) {
			steps = steps[1:]
		}
	}
	if n := len(steps); n > 0 && len(f.Places) > 0 && steps[n-1].File == f.Places[0].Artifact {
		steps = steps[:n-1]
	}
	stops = append(stops, carriers(steps)...)
	if len(f.Places) > 0 {
		last := stop{Kind: "artifact", Text: f.Places[0].Artifact}
		if rest := placeCount(f) - 1; rest > 0 {
			last.Note = "and " + count(rest, "more place")
		}
		stops = append(stops, last)
	}
	return stops
}

// carriers returns the stops that only passed the leak on. A toolchain's inner
// steps would bury the rest of the way, so temporary files are left out, and
// processes in a row share one stop.
func carriers(steps []Step) []stop {
	var stops []stop
	var programs []string
	for _, step := range steps {
		switch {
		case len(step.Process) > 0:
			if programs == nil {
				stops = append(stops, stop{Kind: "process"})
			}
			programs = append(programs, path.Base(step.Process[0]))
			stops[len(stops)-1].Text = strings.Join(programs, " → ")
		case !strings.HasPrefix(step.File, "$TMPDIR/"):
			stops, programs = append(stops, stop{Kind: "file", Text: step.File}), nil
		}
	}
	return stops
}
