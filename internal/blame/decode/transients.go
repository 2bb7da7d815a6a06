package decode

import (
	"slices"
	"strconv"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// transients maps the words that belong to one run alone, its process ids and
// the random parts of its temporary names, to what they are.
type transients map[string]string

func newTransients(builds pair[*provenance.Build]) (both pair[transients]) {
	const shortestPID = 100
	for side, build := range builds {
		both[side] = transients{}
		for word, drawn := range build.TemporaryWords(builds[1-side]) {
			if drawn {
				both[side][word] = clues.FieldTempName
			}
		}
		for _, process := range build.Trace.Processes {
			if process.PID >= shortestPID {
				both[side][strconv.Itoa(process.PID)] = clues.FieldPID
			}
		}
	}
	return both
}

// explainTransients finds process ids and temporary names.
func (s *scanner) explainTransients(c *change) {
	for _, what := range [...]string{clues.FieldTempName, clues.FieldPID} {
		var found pair[[]span]
		for side := range found {
			pieces := c.pieces(side)
			// A long build uses so many ids that any table of numbers holds some.
			if what == clues.FieldPID && len(pieces) > 2 {
				return
			}
			found[side] = slices.DeleteFunc(pieces, func(piece span) bool {
				return s.transients()[side][c.text(side, piece)] != what
			})
		}
		if c.settle(clues.Random, what, found) && what == clues.FieldPID && len(s.builds[0].Trace.Processes) > fewProcesses {
			c.doubt()
		}
	}
}

// fewProcesses is the size of build up to which two numbers are hardly both
// process ids by chance.
const fewProcesses = 300
