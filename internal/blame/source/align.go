package source

import (
	"path"
	"slices"
	"strings"
)

// match is a command of a script that a child of the shell may have been.
type match struct {
	position int
	// score tells how much of the child the command spells out.
	score int
}

// shellScript returns the commands of the script that a shell ran, or nil.
func (f *Finder) shellScript(shell int) *unroller {
	script, known := f.scripts[shell]
	if !known {
		if main := f.mainScript(shell); main != nil {
			script = unroll(main, f.filesRead(shell))
		}
		f.scripts[shell] = script
	}
	return script
}

// shellLines returns the commands of a script that fit one child best, given what the
// shell started before and after it, and whether anything of the child is spelled out there.
func (f *Finder) shellLines(script *unroller, shell, child int) (found []*shellCommand, spelled bool) {
	const window = 100 // children further off tell nothing more
	children := f.Nodes[shell].Children
	at := slices.Index(children, child)
	own := f.matchesOf(script, child)
	if len(own) > 1 {
		before := f.align(script, children[max(0, at-window):at+1], false)
		after := slices.Clone(children[at:min(len(children), at+window)])
		slices.Reverse(after)
		behind := f.align(script, after, true)
		own, _ = best(own, func(m match) int { return before[m.position] + behind[m.position] - m.score })
	}
	for _, m := range own {
		found, spelled = append(found, script.commands[m.position]), m.score > 1
	}
	return found, spelled
}

// align pairs children with commands so that both keep their order, and as much as can be
// is spelled out. It returns the best total for each position that the last child may have.
// Any other child may go without a command, as one that eval or a trap started has to.
func (f *Finder) align(script *unroller, children []int, backwards bool) (last map[int]int) {
	totals := make([]int, len(script.commands))
	reached := make([]int, len(totals)+1)
	index := func(position int) int {
		if backwards {
			return len(totals) - 1 - position
		}
		return position
	}
	for _, child := range children {
		for i, total := range totals {
			reached[i+1] = max(reached[i], total)
		}
		last = map[int]int{}
		for _, m := range f.matchesOf(script, child) {
			total := reached[index(m.position)]
			if c := script.commands[m.position]; c.loopEnd > 0 {
				// Going round costs a little, so that like lines in one loop take turns.
				total = max(total, reached[max(index(c.loop), index(c.loopEnd-1))+1]-1)
			}
			last[m.position] = total + m.score
		}
		for position, total := range last {
			totals[index(position)] = max(totals[index(position)], total)
		}
	}
	return last
}

func (f *Finder) matchesOf(script *unroller, child int) (found []match) {
	const named = 8
	p := &f.Nodes[child]
	if len(p.Args) == 0 {
		return nil
	}
	name, args := path.Base(p.Args[0]), squeezed(strings.Join(p.Args[1:], ""))
	for position, c := range script.commands {
		if c.program != "" && c.program != name || !c.args.fits(args) {
			continue
		}
		score := 1 + c.args.known()
		if c.program != "" || oneOf(f.Nodes[child].Name, c.variable) {
			score += named
		}
		if c.output != nil && p.Stdout >= 0 && c.output.fits(squeezed(f.Trace.Files[p.Stdout])) {
			score += c.output.known()
		}
		found = append(found, match{position, score})
	}
	return found
}
