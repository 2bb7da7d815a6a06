package source

import (
	"context"
	"slices"

	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/toolchain"
)

// site is a line that asks the machine for the cause of a leak.
type site struct {
	position
	// key is the text that asks.
	key string
	// weak marks a call that most builds make without harm.
	weak bool
	// hook, if set, saw the call being made, and logged it as entries.
	hook    *hook
	entries string
}

// sites returns the code of the guilty process, and the lines of it that may be at fault.
func (f *Finder) sites(ctx context.Context, q Query) (code []*file, sites []site) {
	compiles := toolchain.Is(f.Nodes[q.Process].Name, toolchain.Compiler|toolchain.Stage)
	search := func(files []*file, calls []clues.Call) {
		for _, file := range unique(files) {
			for _, p := range file.places(func(p position) bool {
				return !slices.ContainsFunc(sites, func(s site) bool { return s.position == p })
			}) {
				if s := siteAt(p, p.language, calls); s.key != "" {
					sites = append(sites, s)
				}
			}
		}
	}
	code = f.code(q.Process)
	key := suspicion{q.Process, q.Cause}
	if _, known := f.watched[key]; !known && q.Cured != nil {
		f.watched[key] = f.watch(ctx, q, code)
	}
	sites = slices.Clone(f.watched[key])
	search(code, q.calls(false))
	if language := f.language(q.Process); compiles {
		for _, id := range f.step(q.Process) {
			code = append(code, filter(f.filesRead(id), func(read *file) bool { return isCompiled(read.language) })...)
		}
		search(code, q.calls(true))
	} else if language == "" || language == clues.Java {
		// A formatter, a database or Ant may take its input for code.
		search(f.data(q.Process), q.calls(false))
	}
	return unique(code), sites
}

// calls returns the known ways to read what leaked, at run time or else as a compiler expands them.
func (q Query) calls(compiled bool) []clues.Call {
	calls := filter(rules.Clues(q.Cause).Calls, func(call clues.Call) bool {
		return (call.Compiled || !compiled) && q.fits(call.Reader) && (call.Shape == "" || q.Value == "" || matches(call.Shape, q.Before+q.Value+q.After))
	})
	for i, call := range calls {
		// A header is mostly filled in by the library that writes it.
		calls[i].Weak = call.Weak || q.Format != "" && len(call.Formats) == 0
	}
	return calls
}

// fits tells whether a reader can have stored the leak where it was found.
func (q Query) fits(reader clues.Reader) bool {
	if len(reader.Formats) > 0 {
		return slices.Contains(reader.Formats, q.Format)
	}
	// A field that no reader knows, such as a link's target, tells none from another.
	known := rules.Clues(q.Cause)
	telling := filter(q.Fields, func(field string) bool {
		return slices.ContainsFunc(known.Calls, func(c clues.Call) bool { return slices.Contains(c.Fields, field) }) ||
			slices.ContainsFunc(known.Commands, func(c clues.Command) bool { return slices.Contains(c.Fields, field) })
	})
	return len(reader.Fields) == 0 || len(telling) == 0 || slices.ContainsFunc(telling, func(field string) bool { return slices.Contains(reader.Fields, field) })
}

// finder looks for the calls of one language in a file of any, where they stand in a command.
func (q Query) finder(language clues.Language) func(position) string {
	calls := q.calls(false)
	return func(p position) string { return siteAt(p, language, calls).key }
}

// siteAt returns a site without a key if a line makes none of some calls.
func siteAt(p position, language clues.Language, calls []clues.Call) site {
	const imports = `^\s*(?:import\s|from\s+\S+\s+import\b|#\s*include\b|use\s+[A-Z][\w:]*[\s;]|use\s+\w+::)`
	s := site{position: p}
	for _, call := range calls {
		if len(call.In) > 0 && !slices.Contains(call.In, language) || s.key != "" && !s.weak {
			continue
		}
		if key := pattern(call.Pattern).FindString(p.String()); key != "" && !matches(call.Unless, joined(p.statement())) && !matches(imports, p.String()) {
			// Data may be prose that only speaks of a call.
			s.key, s.weak = key, call.Weak || language == clues.Other && len(call.In) == 0
		}
	}
	return s
}
