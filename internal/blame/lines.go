package blame

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/sandrepro/sandrepro/internal/blame/decode"
	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/blame/source"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/report"
)

// lineOf asks for the line behind a culprit.
func (d *diagnosis) lineOf(c *culprit, l *decode.Leak) source.Answer {
	q := source.Query{
		Process: c.process, Cause: c.cause, Fields: fieldsOf(l), Format: string(c.format),
		Value: c.value, Before: c.before, After: c.after,
	}
	if q.Value == "" && l.Shape == decode.Words && !l.InHeader {
		q.Before, q.After = l.Around()
	}
	for _, h := range c.way[1:] {
		if h.content == nil {
			q.Route = append(q.Route, h.process)
		}
	}
	if c.judged.goal != nil && d.isAffordable(c.judged) {
		q.Step, _ = d.stepFor(c.judged, c.trials[0], optional)
		q.Cured = func(_ context.Context, change func(*replay.Step)) bool {
			gone, _ := d.isCured(c, c.judged, c.trials, change)
			return gone
		}
	}
	return d.finder.Line(d.ctx, q)
}

func (s *search) isAffordable(st step) bool { return s.affords(2*s.planOf(st).cost, false, optional) }

// isCured tells whether a step still works after a change, and no longer has the culprit's leak.
func (s *search) isCured(c *culprit, st step, trials [2]trial, change func(*replay.Step)) (gone, settled bool) {
	before, ok := s.output(st, trials[0], optional)
	var after [2]outcome
	for side, t := range trials {
		t.change = change
		if ok {
			after[side], ok = s.output(st, t, optional)
		}
		if !ok || after[side].code != before.code || after[side].Exists != before.Exists {
			return false, ok
		}
	}
	if after[0].same(after[1]) {
		return true, true
	}
	// Another line may leak the same thing into the same file.
	here, fit := c.in(before.Data)
	text := []byte(here.before + here.value)
	return fit > 0 && bytes.Count(after[0].Data, text)-bytes.Count(after[1].Data, text) <= 0, true
}

// Try tells whether a finding's leak is gone with other contents in some files of the source. It
// returns [errors.ErrUnsupported] where only a whole build could tell.
type Try func(ctx context.Context, files map[string][]byte) (gone bool, err error)

func (d *diagnosis) offerTrials() {
	if d.Tried == nil {
		return
	}
	for _, g := range d.groups.all {
		if g.culprit == nil {
			continue
		}
		d.Tried(g.finding(), func(_ context.Context, files map[string][]byte) (bool, error) { return d.try(g.culprit, files) })
	}
}

// try replays the nearest step around a culprit that reads all the files.
func (d *diagnosis) try(c *culprit, files map[string][]byte) (bool, error) {
	edited := map[string]provenance.File{}
	for name, data := range files {
		seen, file := path.Join(d.Dir, name), provenance.NewFile(data)
		if old := d.Read(seen); old.Exists {
			file.Mode = old.Mode
		}
		edited[seen] = file
	}
	var behind *trail
	for _, h := range slices.Backward(c.way) {
		if h.content != nil {
			behind = &trail{h.content, behind}
		}
	}
	for _, process := range d.Lineage(c.process) {
		if behind == nil {
			break
		}
		st := step{process, d.goalFor(process, behind)}
		if !d.readsAll(st, edited) {
			continue
		}
		d.spent[optional] = 0
		trials := [2]trial{{}, {second: []string{c.cause}, seed: 1, deep: true}}
		// The replay must show the leak before it can show that it is gone.
		if shown, _ := d.compare(st, c.lead, trials[0], trials[1]); shown == nil {
			break
		}
		gone, settled := d.isCured(c, st, trials, func(to *replay.Step) { maps.Copy(to.Files, edited) })
		if settled {
			return gone, d.err
		}
		break
	}
	return false, errors.Join(errors.ErrUnsupported, d.err)
}

func (s *search) readsAll(st step, files map[string]provenance.File) bool {
	read := map[string]bool{}
	for id := range s.planOf(st).live {
		for _, seen := range s.Nodes[id].Sources {
			read[seen] = true
		}
	}
	for seen := range files {
		if !read[seen] {
			return false
		}
	}
	return true
}

func fieldsOf(l *decode.Leak) []string {
	if l.InDebugInfo() {
		return []string{clues.FieldDebugInfo}
	}
	return l.Fields
}

// pathOf returns a culprit's way as a report shows it.
func (d *diagnosis) pathOf(c *culprit) (steps []report.Step) {
	for i, h := range c.way {
		switch {
		case i > 0 && h == c.way[i-1]:
		case h.content == nil:
			steps = append(steps, report.Step{Process: d.Nodes[h.process].Args})
		case !h.content.IsPipe():
			seen := h.content.Path
			if i == len(c.way)-1 && h.content.Final() != "" {
				seen = h.content.Final()
			}
			if name, ok := d.Name(seen); ok {
				seen = name
			}
			steps = append(steps, report.Step{File: seen})
		}
	}
	return steps
}
