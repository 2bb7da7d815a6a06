package blame

import (
	"path"
	"strings"

	"github.com/sandrepro/sandrepro/variations"
)

// How strongly a line is tied to a leak by itself. Each assignment between it
// and another line takes a little away.
const (
	tieAnchor = 6.0 // it holds the text beside the leak
	tieOutput = 3.5 // it names or starts what wrote the file
	tiePrint  = 2.5 // it prints
	tieStep   = 0.4
)

// ties says how surely what each line computes ends up in the leak. It starts
// from the lines that write the output, and follows their variables backwards.
type ties struct {
	*flow
	// sinks holds the lines that best match the text beside the leak.
	sinks []*line
}

func (w *walk) tie(scripts []*script) ties {
	t := ties{flow: newFlow()}
	for i, a := range w.anchors {
		lines, weight := a.sinks(scripts)
		for _, l := range lines {
			t.raise(l, min(tieOutput+float64(weight)/2, tieAnchor)-float64(i)/100)
		}
		if len(t.sinks) == 0 && weight >= distinctLength {
			t.sinks = lines
		}
	}
	w.tieFileNames(scripts, t.raise)
	w.tieWriters(t.raise)
	if w.leak.cause == variations.Time {
		// Tools take this variable for their clock, and no line shows them do it.
		for _, script := range scripts {
			for _, l := range w.patterns.lines(script, `\bSOURCE_DATE_EPOCH\s*[:?]?=`) {
				t.raise(l, tieOutput)
			}
		}
	}
	w.spread(t.flow, scripts)
	return t
}

// nearest is how many of a walk's files and processes count as the output's own.
const nearest = 12

// tieFileNames finds the lines that name the files nearest to the artifact.
func (w *walk) tieFileNames(scripts []*script, raise func(*line, float64)) {
	for _, s := range w.carriers[:min(len(w.carriers), nearest)] {
		name := path.Base(w.graph.files[s.file])
		if words := identifiers(name); len(words) > 0 && !isPipe(name) {
			for _, script := range scripts {
				for _, l := range script.byName[words[0]] {
					if !l.comment && strings.Contains(l.text, name) {
						raise(l, tieOutput-float64(s.cost)/20)
					}
				}
			}
		}
	}
}

// tieWriters finds the lines that start the nearest writers, and those with which they write.
func (w *walk) tieWriters(raise func(*line, float64)) {
	for _, s := range w.processes[:min(len(w.processes), nearest)] {
		n := &w.graph.nodes[s.process]
		if s.toward == nil || s.toward.file < 0 {
			continue
		}
		if s.fed || !isPipe(w.graph.files[s.toward.file]) {
			for _, i := range w.invocations(s.process) {
				raise(i.line, tieOutput-i.doubt/4-float64(s.cost)/20)
			}
		}
		prints := `(?i)\b\w*(?:write|dump|fprint)\w*\s*[(!]|\bprintf?\s+[{$A-Z]|>`
		if s.toward.file == n.Stdout {
			prints = `(?i)\b\w*(?:write|dump|print|echo|puts|say|console\.log|cout|cat)`
		}
		for _, script := range w.sources.runBy(s.process) {
			for _, l := range w.patterns.lines(script, prints) {
				if !w.patterns.matches(`(?i)stderr|&2|eprint|\.err\b|>\s*\S*log(?:_?file)?\W*$`, l.text) {
					raise(l, tiePrint)
				}
			}
		}
	}
}
