package blame

import (
	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/report"
)

// lastResort is for a leak that no known reader accounts for. The line that
// writes the text beside it is then the place to start, or else the line that
// runs the tool in which it first appears.
func (s *search) lastResort() (found []candidate) {
	if len(s.processes) == 0 {
		return nil
	}
	facts := rules.Clues(s.leak.cause).Facts
	born := s.processes[0]
	for _, step := range s.processes {
		n := &s.graph.nodes[step.process]
		mayHaveRead := facts == 0 && !n.isPassive() && !isIn(n.name, reporters) || n.observed&facts != 0 && !isIn(n.name, stages)
		if s.leak.cause != report.Unknown && mayHaveRead && !step.fed && step.onDataPath(s.graph) {
			born = step
			if len(s.sources.runBy(step.process)) == 0 {
				for _, i := range s.invocations(step.process) {
					found = append(found, candidate{step, i.line, likely - i.doubt, ""})
				}
			}
			break
		}
	}
	// A compiler writes debug information, so no line holds the text beside it.
	if len(found) == 0 && s.leak.shape == words && !inDebugInfo(s.leak) {
		for _, sink := range s.ties.sinks {
			if sink.script.language != "" && !sink.comment {
				found = append(found, candidate{born, sink, likely, ""})
			}
		}
	}
	return append(found, candidate{step: born})
}

// onDataPath tells whether only files and pipes lie between a process and the artifact.
func (s *step) onDataPath(g *graph) bool {
	for ; s.toward != nil; s = s.toward {
		if s.process >= 0 && s.toward.process >= 0 && !s.toward.fed && !isIn(g.nodes[s.toward.process].name, stages) {
			return false
		}
	}
	return true
}
