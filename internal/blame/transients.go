package blame

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// transients maps the words that belong to one run alone, its process ids and
// the random parts of its temporary names, to what they are.
type transients map[string]string

func newTransients(builds pair[*Build]) (both pair[transients]) {
	var all pair[transients]
	for side, build := range builds {
		all[side] = transients{}
		for _, file := range build.Trace.Files {
			if name, ok := build.temporary(file); ok {
				top, _, _ := strings.Cut(name, "/")
				for _, word := range wordList(top) {
					all[side][word] = clues.FieldTempName
				}
			}
		}
		for _, process := range build.Trace.Processes {
			all[side][strconv.Itoa(process.PID)] = clues.FieldPID
		}
	}
	for side := range both {
		both[side] = transients{}
		for word, what := range all[side] {
			if all[1-side][word] == "" && (len(word) >= 6 || what == clues.FieldPID && len(word) >= 3) {
				both[side][word] = what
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
			l := &c.leaks[len(c.leaks)-1]
			l.guess, l.cause, l.evidence = clues.Random, "", ""
		}
	}
}

// fewProcesses is the size of build up to which two numbers are hardly both
// process ids by chance.
const fewProcesses = 300
