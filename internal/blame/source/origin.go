package source

import (
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/report"
)

// answer names a line that ran. Key is the text on it that matters. Source is nil if
// the line was generated, and not from any line of the project.
func (f *Finder) answer(p position, key string, observed bool) Answer {
	if !p.generated {
		return Answer{Source: p.report(), Observed: observed}
	}
	origins := f.origins(p, key)
	if len(origins) == 0 {
		return Answer{}
	}
	a := Answer{Source: origins[0].report(), Observed: observed && len(origins) == 1}
	if !path.IsAbs(p.path) && p.path != a.Source.Path {
		a.Generated = p.report()
	}
	return a
}

func (p position) report() *report.Source {
	return &report.Source{Path: p.path, Line: p.line, Text: p.lines[p.line-1]}
}

// origins returns the lines from which a generated one is most likely made: those that
// share the most words with it, and then with its neighbours.
func (f *Finder) origins(made position, key string) []position {
	words, needed := unique(tokens(made.String())), unique(tokens(key))
	likeness := func(p position) int {
		own := unique(tokens(pattern(`@\w+@|\$\d`).ReplaceAllString(p.String(), "")))
		shared := filter(own, func(word string) bool { return slices.Contains(words, word) })
		percent := 200 * len(shared) / max(1, len(own)+len(words))
		filled := len(shared) == len(own) && len(own) > 0 && matches(`@\w+@`, p.String())
		if slices.ContainsFunc(needed, func(word string) bool { return !slices.Contains(own, word) }) ||
			percent < 75 && !filled && (len(needed) == 0 || !p.isAbout(made)) {
			return -1
		}
		return percent
	}
	var lines []position
	for _, template := range f.templates(made.file) {
		lines = append(lines, template.places(func(p position) bool { return len(needed) == 0 || strings.Contains(p.String(), needed[0]) })...)
	}
	lines, _ = best(lines, likeness)
	lines, _ = best(lines, func(p position) (agree int) {
		for _, side := range []int{-1, 1} {
			for i := side; i*side <= 8; i += side {
				agree += len(filter(p.wordsAt(i), func(word string) bool { return slices.Contains(made.wordsAt(i), word) }))
			}
		}
		return agree
	})
	return lines
}

// isAbout tells whether a line sets what a generated one holds, by an assignment or a macro of autoconf's.
func (p position) isAbout(made position) bool {
	names := []string{p.defined()}
	for _, match := range pattern(`\bA[CMS]_\w+\(\[?(\w+)`).FindAllStringSubmatch(strings.Join(p.code()[max(0, p.line-3):p.line], "\n"), -1) {
		names = append(names, match[1])
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return name != "" && (name == made.defined() || name != p.defined() && matches(`define `+name+`\b|\b`+name+`=`, made.String()))
	})
}

func (p position) wordsAt(offset int) []string {
	if n := p.line + offset; n >= 1 && n <= len(p.code()) {
		return tokens(p.code()[n-1])
	}
	return nil
}

// templates returns the files of the source from which a generated one may have its lines.
func (f *Finder) templates(made *file) (found []*file) {
	if made.templates != nil {
		return made.templates
	}
	add := func(seen string) {
		if name, ok := tree.Within(f.Dir, seen); ok {
			if template := f.pristine(name, made.language); template != nil && !template.generated {
				found = append(found, template)
			}
		}
	}
	seen := f.seen(made)
	// A file may have been edited in place, or be shipped beside what it was made from.
	inputs := append([]string{seen, seen + ".in"}, f.upstream(seen)...)
	name := strings.TrimSuffix(path.Base(seen), ".in")
	for _, input := range inputs {
		switch base := path.Base(input); {
		case base == "configure" && len(f.autoconfInputs(path.Dir(input))) > 0:
			found = append(found, f.autoconfInputs(path.Dir(input))...)
		case base == name+".in":
			add(input)
			add(strings.TrimSuffix(input, ".in") + ".am")
		case base == name || len(inputs) < 10 || clues.LanguageOf(base, "") == made.language:
			add(input)
		}
	}
	// A copy has all its lines from the original.
	if originals := filter(found, func(template *file) bool { return path.Base(template.path) == path.Base(seen) }); len(originals) > 0 && name != "Makefile" {
		found, _ = best(originals, func(original *file) int { return count(slices.Equal(original.lines, made.lines)) })
	}
	made.templates = unique(found)
	return made.templates
}
