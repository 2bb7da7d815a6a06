package blame

import (
	"slices"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/variations"
)

// causeOfUnrest names what makes two like replays differ.
func (s *search) causeOfUnrest(st step) string {
	if slices.Contains(s.Varied, variations.Scheduling) && s.overlaps(st.process) {
		return variations.Scheduling
	}
	return clues.Random
}

// overlaps tells whether any process of a step starts jobs.
func (s *search) overlaps(top int) bool {
	return slices.ContainsFunc(slices.Collect(s.Family(top, nil)), s.startsJobs)
}

// startsJobs tells whether a process ran children side by side that no pipe joined.
func (s *search) startsJobs(id int) bool {
	isPiped := func(n *provenance.Node) bool {
		return n.In != nil && n.In.IsPipe() && slices.ContainsFunc(n.In.Writers, func(writer int) bool { return writer != id && s.Under(id, writer) })
	}
	children := s.Nodes[id].Children
	for i := 1; i < len(children); i++ {
		if a, b := s.Last(children[i-1]), &s.Nodes[children[i]]; b.Start < a.End && !isPiped(a) && !isPiped(b) {
			return true
		}
	}
	return false
}

// atStarter moves the blame for a race from a script to the process that started the jobs. A replay
// of that one alone can miss the race by luck.
func (s *search) atStarter(found []*culprit) []*culprit {
	found = through(found)
	for _, c := range found {
		if c.cause != variations.Scheduling || c.goal == nil || s.startsJobs(c.process) {
			continue
		}
		for id := range s.Family(c.process, nil) {
			if s.startsJobs(id) && slices.ContainsFunc(c.goal.Writers, func(writer int) bool { return s.Under(id, writer) }) {
				c.process, c.way = id, append([]hop{{process: id}}, c.way[min(1, len(c.way)):]...)
				break
			}
		}
	}
	return found
}

// atRace moves the blame for the number or order of jobs to the step that makes those matter: one
// of two that write the same file, and that came in the other order in the second build.
func (d *diagnosis) atRace(t *target, found []*culprit) []*culprit {
	const furthest = 200
	isRace := func(c *culprit) bool { return c.cause == variations.NumCPUs || c.cause == variations.Scheduling }
	if t.start == nil || !slices.ContainsFunc(found, isRace) {
		return found
	}
	for i, queue := 0, []*provenance.Content{t.start}; i < min(len(queue), furthest); i++ {
		c := queue[i]
		last := d.writersOf(c)[0]
		if old := c.Replaced; old != nil {
			if a, b := d.Counterpart(d.writersOf(old)[0]), d.Counterpart(last); a != nil && b != nil && a.End > b.End {
				found = through(found)
				for _, culprit := range found {
					if isRace(culprit) {
						culprit.step, culprit.judged, culprit.way = step{last, c}, step{}, []hop{{process: last}, {content: c}}
					}
				}
				break
			}
		}
		for _, input := range d.differingInputs(last) {
			queue = append(queue, input.Content)
		}
	}
	return found
}
