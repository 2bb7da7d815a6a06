package source

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/toolchain"
)

// instruction returns the RUN of a Dockerfile that gave a shell its inline script, or nil.
func (f *Finder) instruction(shell int, script string) *file {
	for id := f.Nodes[shell].Caller; id >= 0; id = f.Nodes[id].Caller {
		if !toolchain.Is(f.Nodes[id].Program, toolchain.ImageBuilder) {
			continue
		}
		for _, dockerfile := range f.data(id) {
			runs := filter(runsIn(dockerfile.lines), func(run []string) bool {
				return slices.Equal(strings.Fields(strings.ReplaceAll(strings.Join(run, "\n"), "\\\n", "")), strings.Fields(script))
			})
			if len(runs) == 0 || matches(`^\s*(?:#|$)`, script) {
				continue
			}
			// Like instructions are told apart by counting.
			like := filter(f.step(id), func(other int) bool {
				return !f.Nodes[other].Forked && slices.Equal(f.Nodes[other].Args, f.Nodes[shell].Args)
			})
			if slices.Sort(like); len(runs) > 1 && len(like) != len(runs) {
				return nil
			}
			run := newFile(dockerfile.path, clues.Shell, strings.Join(runs[max(0, slices.Index(like, shell))%len(runs)], "\n"))
			run.code() // It is read as a script, and then shown as it stands.
			run.lines, run.generated, run.isInstruction = dockerfile.lines, dockerfile.generated, true
			return run
		}
	}
	return nil
}

// readerIn returns the line of an instruction that names a program known to read the cause, or else
// its first. No process need have run for it: busybox's shell has those programs built in.
func readerIn(run *file, q Query) position {
	lines, _ := best(run.places(func(position) bool { return true }), func(p position) int {
		return count(slices.ContainsFunc(rules.Clues(q.Cause).Commands, func(command clues.Command) bool {
			return slices.ContainsFunc(tokens(p.String()), func(word string) bool { return slices.Contains(command.Programs, word) })
		}))
	})
	return lines[0]
}

// runsIn returns for each RUN the lines of a Dockerfile with all blanked but that command.
func runsIn(lines []string) (runs [][]string) {
	for n := 0; n < len(lines); n++ {
		keyword := pattern(`(?i)^\s*RUN\s+(?:--\S+\s+)*`).FindString(lines[n])
		if keyword == "" {
			continue
		}
		run := make([]string, len(lines))
		run[n] = strings.TrimRight(lines[n][len(keyword):], " \t")
		for strings.HasSuffix(run[n], `\`) && n+1 < len(lines) {
			n++
			if run[n] = strings.TrimRight(lines[n], " \t"); matches(`^\s*(?:#|$)`, run[n]) {
				run[n] = `\` // Neither a comment nor an empty line ends it.
			}
		}
		runs = append(runs, run)
	}
	return runs
}
