package source

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// distinctLength is how many letters and digits of the text beside a leak seldom agree by chance.
const distinctLength = 8

// sinks returns the lines that best spell the text beside the leak, in the guilty code or a
// template that it filled in, and whether they spell too much of it for chance.
func (f *Finder) sinks(q Query, code []*file) (found []position, distinct bool) {
	const shortest, mostFiles = 3, 500
	if q.Before+q.Value+q.After == "" || q.Format != "" {
		return nil, false
	}
	files := slices.Clone(code)
	for _, id := range f.step(q.Process) {
		for _, seen := range f.reads(id) {
			if len(files) < mostFiles && (strings.HasSuffix(seen, "in") || id == q.Process) {
				if template := f.load(seen, ""); template != nil && !template.generated {
					files = append(files, template)
				}
			}
		}
	}
	spelled := q.spelling()
	if found, _ = best(f.configured(q, unique(files)), spelled); len(found) > 0 {
		return found, true
	}
	var lines []position
	for _, file := range unique(files) {
		for i := range file.lines {
			// What is a comment in a template's language is filled in all the same.
			// A makefile gets its folders and flags whether it uses them or not.
			boilerplate := file.language == clues.Make && matches(`^\w+\s*=\s*@\w+@\s*$`, file.lines[i])
			if !boilerplate && (!slices.Contains(code, file) || file.code()[i] != "") {
				lines = append(lines, position{file, i + 1})
			}
		}
	}
	found, top := best(lines, func(p position) int { return spelled(p) - shortest*count(!fills(p, q)) })
	found, _ = best(found, func(p position) int { return count(fills(p, q)) })
	return found, top+shortest >= distinctLength && len(found) > 0
}

// spelling returns a measure of how many letters of the words next to the leak a line holds.
func (q Query) spelling() func(position) int {
	const mostWords = 5
	before, after := tokens(q.lineBefore()), tokens(q.lineAfter())
	slices.Reverse(before)
	words := unique(slices.Concat(before[:min(len(before), mostWords)], after[:min(len(after), mostWords)]))
	return func(p position) int {
		return len(strings.Join(filter(words, func(word string) bool { return strings.Contains(p.lines[p.line-1], word) }), ""))
	}
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func (q Query) lineBefore() string { return q.Before[strings.LastIndexAny(q.Before, "\n\x00")+1:] }
func (q Query) lineAfter() string  { return q.After[:strings.IndexAny(q.After+"\n", "\n\x00")] }

// fills tells whether a line is a template with a placeholder just where the leak came out.
func fills(p position, q Query) bool {
	line := p.lines[p.line-1]
	if !strings.ContainsAny(line, "@$") {
		return false
	}
	for _, at := range pattern(`@\w+@|\$\{CMAKE_\w+\}`).FindAllStringIndex(line, -1) {
		if lead := line[:at[0]]; lead != "" && lead == q.lineBefore() || len(squeezed(lead)) >= distinctLength && strings.Contains(q.lineBefore(), lead) {
			return true
		}
	}
	return false
}

// agreement returns how many bytes of the text beside the leak stand beside its value in a
// command too, or -1 if the value is not there.
func (q Query) agreement(command string) int {
	parts, most := strings.Split(command, q.Value), -1
	for i := 1; i < len(parts) && q.Value != ""; i++ {
		lead, before, trail, after := squeezed(parts[i-1]), squeezed(q.Before), squeezed(parts[i]), squeezed(q.After)
		back, on := 0, 0
		for back < min(len(lead), len(before)) && lead[len(lead)-1-back] == before[len(before)-1-back] {
			back++
		}
		for on < min(len(trail), len(after)) && trail[on] == after[on] {
			on++
		}
		most = max(most, back+on)
	}
	return most
}
