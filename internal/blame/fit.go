package blame

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// fitScript weighs a script as a whole, among the others that a process ran.
func (s *search) fitScript(step *step, script *script) (score float64) {
	const manyModules, mostWords = 4, 20
	// The modules beside a main script are often a library's, most of which never runs.
	if n := &s.graph.nodes[step.process]; !script.isShell() &&
		len(s.sources.runBy(step.process)) >= manyModules && n.names(script.path) {
		score += 2
	}
	// Common names such as key and value tie the lines of a bundled library to anything.
	if !script.isShell() && s.patterns.matches(`(?:^|/)(?:inc|vendor|third_party|node_modules)/`, script.path) {
		score -= 1.5
	}
	if s.leak.shape != reordered {
		return score
	}
	// A script that spells out the things that changed places is where they are collected.
	moved := identifiers(s.leak.text(0))
	moved = slices.Compact(slices.Sorted(slices.Values(moved[:min(len(moved), mostWords)])))
	held := slices.DeleteFunc(slices.Clone(moved), func(name string) bool { return len(name) < 3 || script.byName[name] == nil })
	if len(held) >= 3 && 2*len(held) >= len(moved) {
		score += 2
	}
	return score
}

// tieOf counts it against a line if the leak's own line is known and it has no tie to that.
func (s *search) tieOf(l *line) float64 {
	switch strength := s.ties.strength[l]; {
	case strength > 0:
		return strength
	case strings.HasSuffix(l.script.path, ".m4"):
		return scoreWeak // Most of a folder of macros is never used.
	case len(s.ties.sinks) > 0:
		return -1.5
	}
	return 0
}

// isUndone tells whether the next lines make a call's result harmless, as by sorting it.
func (s *search) isUndone(l *line, unless string) bool {
	for _, name := range s.defined(l) {
		for _, use := range l.script.byName[name] {
			if use.number > l.number && use.number <= l.number+4 && s.patterns.matches(unless, use.text) {
				return true
			}
		}
	}
	return false
}

// fit says whether a reader can give this leak at all, and how well it fits.
func (s *search) fit(reader *clues.Reader, step *step) (score float64, ok bool) {
	l := s.leak
	if len(reader.Formats) > 0 {
		if !slices.Contains(reader.Formats, string(l.diff.Format)) || !l.inHeader && l.diff.Field != diffing.FieldMemberOrder {
			return 0, false
		}
	} else if l.inHeader && l.cause != variations.Timezone {
		score -= scoreShape // A value can be handed to an archiver, but mostly it takes its own.
	}
	score += max(scorePerCost*float64(step.cost), -4)
	if reader.Weak {
		score += scoreWeak
	}
	if reader.Shape != "" && l.shape == words {
		before, after := l.around()
		score += plusOrMinus(s.patterns.matches(reader.Shape, before+l.text(0)+after), scoreShape/2, 2*scoreShape)
	}
	fields := s.fields()
	shared := slices.ContainsFunc(reader.Fields, func(field string) bool { return slices.Contains(fields, field) })
	if l.evidence == report.ByValue || l.evidence == report.ByStructure {
		return score, shared || len(reader.Fields) == 0
	}
	if slices.Equal(reader.Fields, []string{clues.FieldDebugInfo}) && !inDebugSection(l) {
		score -= tieAnchor // Had a compiler recorded the path, it would show there.
	}
	// A rebuild does not tell the field, but the look of the leak tells the sort.
	sorts := []string{clues.FieldOrder, clues.FieldDrawn, clues.FieldTempName, clues.FieldDebugInfo}
	if l.shape >= noise {
		sorts = []string{clues.FieldTempName, clues.FieldDebugInfo}
	}
	if slices.ContainsFunc(reader.Fields, func(field string) bool { return slices.Contains(sorts, field) }) {
		score += plusOrMinus(shared, 0.5, scoreShape)
	}
	return score, true
}

func plusOrMinus(good bool, plus, minus float64) float64 {
	if good {
		return plus
	}
	return -minus
}

// fields returns what the leak is, in the terms of [clues.Reader.Fields].
func (s *search) fields() []string {
	l := s.leak
	if inDebugInfo(l) {
		return []string{clues.FieldDebugInfo}
	}
	if len(l.fields) == 0 {
		return []string{clues.FieldDrawn}
	}
	return l.fields
}

// fitFormat weighs the strftime format in a command or a line, if it has one,
// against a leaked date.
func (s *search) fitFormat(text string) float64 {
	if s.leak.cause != variations.Time && s.leak.cause != variations.Timezone || s.value == "" {
		return 0
	}
	format := s.patterns.get(`%[YymdeHMSFTsbBaAj](?:[-:./_T ,]*%[YymdeHMSFTsbBaAj])*`).FindString(text)
	if format == "" || len(format) == 2 && !strings.Contains(text, "+"+format) && format != "%Y" {
		return 0
	}
	two, word := `\d\d`, `[A-Za-z]+`
	shape := strings.NewReplacer(
		"%Y", `\d{4}`, "%y", two, "%m", two, "%d", two, "%e", `[ \d]\d`, "%H", two, "%M", two, "%S", two, "%j", `\d{3}`, "%s", `\d{10}`,
		"%F", `\d{4}-\d\d-\d\d`, "%T", `\d\d:\d\d:\d\d`, "%b", word, "%B", word, "%a", word, "%A", word, ".", `\.`,
	).Replace(format)
	before, after := s.leak.around()
	if s.patterns.matches(`^`+shape+`(?:$|[^\d:-]|[:-]\D)`, s.value) {
		return scoreShape / 2
	}
	return plusOrMinus(s.patterns.matches(`(?:^|\D)`+shape, before+s.value+after), 0, scoreShape)
}
