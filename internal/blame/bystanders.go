package blame

import (
	"slices"

	"github.com/sandrepro/sandrepro/report"
)

// isBystander tells whether a candidate's value has no way into the leak. The date of
// a banner or a timer lies near every artifact, and would otherwise be blamed for
// what a tool reads by itself.
func (s *search) isBystander(c candidate) bool {
	const mostHops = 3
	if c.line == nil {
		return s.needsEnvironment(c.step)
	}
	if s.ties.strength[c.line] == 0 && s.needsEnvironment(c.step) && !s.isExported(c.line) {
		return true
	}
	lineage := s.graph.lineage(c.step.process)
	at := slices.IndexFunc(lineage, func(id int) bool { return slices.Contains(s.sources.runBy(id), c.line.script) })
	return at >= 0 && s.endsInLog(c.line, &s.graph.nodes[lineage[at]], mostHops)
}

// needsEnvironment tells whether a step's way leads through a tool of the system that
// was given nothing that differs, unless in a variable.
func (s *search) needsEnvironment(from *step) bool {
	if s.leak.evidence != report.ByValue || s.value == "" {
		return false // There is no telling whether its arguments held the value.
	}
	for step := from; step.toward != nil; step = step.toward {
		next := step.toward
		switch {
		case step.process < 0:
		case next.process >= 0:
			if step.cost-next.cost == costAmbient && s.isToolOf(step.process, next.process) {
				return true
			}
		case slices.ContainsFunc(s.graph.writers[next.file], func(id int) bool { return s.isToolOf(step.process, id) && s.isRedirectedTo(id, next.file) }):
			return true
		}
	}
	return false
}

// isToolOf tells whether a process is a tool of the system that its parent started alike in both builds.
func (s *search) isToolOf(parent, id int) bool {
	n := &s.graph.nodes[id]
	return n.parent == parent && !n.isPassive() && len(s.sources.runBy(id)) == 0 && s.hasTwin(id)
}

// isRedirectedTo tells whether a shell opened a file for this one command. The trace
// shows the shell as a writer either way.
func (s *search) isRedirectedTo(id, file int) bool {
	return s.graph.nodes[id].Stdout == file && slices.ContainsFunc(s.invocations(id), func(i invocation) bool {
		return len(shellCommands(i.line.statement.text)) == 1 && s.patterns.matches(`^[^({]*(?:\$[({][^>]*)?\s>[^>&]`, i.line.statement.text)
	})
}

func (s *search) isExported(l *line) bool {
	const exports = `(?i)export|env|\bset -\w*a`
	return slices.ContainsFunc(s.patterns.lines(l.script, exports), func(other *line) bool {
		return other.statement == l.statement || len(other.names) <= 2 || len(among(other.names, s.defined(l))) > 0
	})
}

// endsInLog follows a line's variable forwards. Any use that is not understood may be the leak.
func (s *search) endsInLog(l *line, runner *node, hops int) bool {
	const assigns = `^\s*(?:(?:local|readonly|my|let|const|var|long)\s+)?\$?(\w+)\s*[:?]?=[^=]|^\s*(?i:string\s*\(\s*TIMESTAMP|site_name\s*\()\s*(\w+)`
	// Such a tie means that it holds the text beside the leak, or feeds what does.
	if s.ties.strength[l] > tieOutput || l.inHeredoc {
		return false
	}
	if s.writesToLog(l, runner) {
		return true
	}
	match := s.patterns.get(assigns).FindStringSubmatch(l.statement.text)
	if match == nil || hops == 0 {
		return false
	}
	used := false
	for _, script := range s.scripts {
		for _, use := range script.byName[match[1]+match[2]] {
			if use.comment || use.statement == l.statement {
				continue
			}
			if used = true; script != l.script || !s.endsInLog(use, runner, hops-1) {
				return false
			}
		}
	}
	return used
}

// writesToLog tells whether a line's statement does nothing but print to the build's log.
func (s *search) writesToLog(l *line, runner *node) bool {
	const (
		prints = `^\s*@?(?:echo|printf?|println|puts|say|console\.(?:log|info)|fmt\.Print\w*|System\.out\.print\w*)\b`
		warns  = `^\s*(?:warn\b|eprint|println\(|console\.(?:error|warn)\(|log(?:ger|ging)?\.(?i:print|info|debug|warn)|\$\((?:info|warning)\s|(?i:message)\s*\(|AC_MSG_|` +
			`@?(?:echo|[\w.]*(?i:print)\w*)\b.*(?:>\s*&2|(?i:\bstderr\b))|[\w.]*(?i:stderr|\.err)\.)`
		// Output goes elsewhere by a shell's redirection, or by a handle in other code.
		toFile, toHandle = `(?:^|[^2])>\s*[^&\s]|\s-v\s`, `\bfile\s*=|^\s*(?:printf?|say)[\s(]+(?:\{|[A-Z]+\s|\$\w+\s+[^\s,.])`
		// With any of these in it, what a script prints may go anywhere.
		redirects = `(?:^|;)\s*(?:[})]|done|fi|esac)\s*[>|]|\bexec\s+1?>|\bselect\b|\bopen\W+STDOUT|\bstdout\s*=[^=]|redirect_stdout|\bfreopen\b`
	)
	has, text := s.patterns.matches, l.statement.text
	toLog := runner.Stdout == s.graph.nodes[0].Stdout && len(s.patterns.lines(l.script, redirects)) == 0
	if !l.script.isShell() {
		return has(warns, text) || toLog && has(prints, text) && !has(toHandle, text)
	}
	return !slices.ContainsFunc(shellCommands(text), func(command string) bool {
		return isPiped(command) || has(toFile, command) || !has(warns, command) && (!toLog || !has(prints, command) || s.isCaptured(l.function))
	})
}

// isCaptured tells whether any caller may take the output of a shell function.
func (s *search) isCaptured(function string) bool {
	return slices.ContainsFunc(s.scripts, func(script *script) bool {
		return slices.ContainsFunc(script.byName[function], func(use *line) bool {
			return !use.comment && functionName(use.text) == "" && !s.patterns.matches(`^\s*`+literal(function)+`(?:\s[^>|]*)?$`, use.statement.text)
		})
	})
}
