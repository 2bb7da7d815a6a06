package blame

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// configureLines returns the lines of configure.ac from which a compiler may have an
// option. Unless CFLAGS is set, AC_PROG_CC makes it "-g -O2", and AC_PROG_CXX does the like.
func (s *search) configureLines(compiler int, option string) (found []*line) {
	const defaults = " -g -O2"
	n := &s.graph.nodes[compiler]
	variable, macro := "CFLAGS", `\bAC_PROG_CC(?:_C\d\d|_STDC)?\b`
	if strings.HasSuffix(n.name, "++") {
		variable, macro = "CXXFLAGS", `\bAC_PROG_CXX\b`
	}
	logs := s.graph.writtenAs("config.log")
	if len(logs) != 1 || s.wasGiven(variable, compiler, logs[0]) {
		return nil
	}
	args := strings.Join(n.Args, " ")
	for _, script := range s.sources.runBy(s.graph.writers[logs[0]][0]) {
		if !isIn(path.Base(script.path), "configure.ac configure.in") {
			continue
		}
		found = slices.DeleteFunc(slices.Clone(s.patterns.lines(script, option)), func(l *line) bool { return !s.mayHaveSet(l, args) })
		if macros := s.patterns.lines(script, macro); len(macros) > 0 && strings.Contains(args, defaults) && s.patterns.matches(option, defaults) {
			found = append(found, macros[0])
		}
	}
	return found
}

// wasGiven tells whether configure, by its log, or a make above the compiler was given a variable.
func (s *search) wasGiven(variable string, compiler, log int) bool {
	text, _ := s.content(log)
	return !bytes.Contains(text, []byte("\nac_cv_env_"+variable+"_set=\n")) || slices.ContainsFunc(s.graph.lineage(compiler), func(id int) bool {
		return slices.ContainsFunc(s.graph.nodes[id].Args, func(arg string) bool { return strings.HasPrefix(arg, variable+"=") })
	})
}
