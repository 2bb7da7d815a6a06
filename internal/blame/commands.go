package blame

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// byCommand returns the lines that may have run a command, or given it the option at fault.
func (s *search) byCommand(step *step, command *clues.Command, known *clues.Clues) (found []candidate) {
	n := &s.graph.nodes[step.process]
	args := strings.Join(append([]string{""}, n.arguments()...), " ")
	score, ok := s.fit(&command.Reader, step)
	if !ok || command.Args != "" && !s.patterns.matches(command.Args, args) || s.patterns.matches(command.Unless, n.name+args) {
		return nil
	}
	score += scoreCommand + s.fitFormat(args)
	if known.Facts != 0 && !command.Silent && n.observed&known.Facts == 0 {
		score += scoreUnseen
	}
	for _, ancestor := range s.graph.lineage(step.process)[1:] {
		for _, script := range s.sources.runBy(ancestor) {
			for _, l := range s.patterns.lines(script, command.Option) {
				if s.mayHaveSet(l, args) {
					found = append(found, candidate{step, l, score + tieAnchor + s.ties.strength[l], command.Programs[0]})
				}
			}
		}
	}
	if len(found) == 0 && command.Option != "" {
		for _, l := range s.configureLines(step.process, command.Option) {
			found = append(found, candidate{step, l, score + tieAnchor, command.Programs[0]})
		}
	}
	invocations := s.invocations(step.process)
	for _, i := range invocations {
		if !s.patterns.matches(command.Unless, i.line.statement.text) {
			found = append(found, candidate{step, i.line, score - i.doubt/2 + s.tieOf(i.line), command.Programs[0]})
		}
	}
	if len(invocations) == 0 {
		found = append(found, candidate{step, nil, score - 1, command.Programs[0]})
	}
	return found
}

// mayHaveSet tells whether a line that holds an option can be where a command got
// it from. It must be about flags, and the command must have its other flags too.
func (s *search) mayHaveSet(l *line, args string) bool {
	const aboutFlags = `FLAGS|BUILD_TYPE|buildtype|\bdebug\b|_options|_args|_arguments`
	if s.ties.strength[l] == 0 && !s.patterns.matches(aboutFlags, l.statement.text) {
		return false
	}
	return !slices.ContainsFunc(s.patterns.get(`[\s"'=]-(?:[OWfmg]|-cov|pg)[\w+-]*`).FindAllString(l.text, -1), func(flag string) bool {
		return !strings.Contains(args, " "+flag[1:]) && !strings.Contains(l.text, "make")
	})
}
