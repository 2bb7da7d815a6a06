package source

import (
	"context"
	"path"
	"slices"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/toolchain"
)

// reader returns the line on which a process that runs the project's code read the machine, if it finds one.
func (f *Finder) reader(ctx context.Context, q Query) Answer {
	passed := f.passedOn(ctx, q)
	if passed.Observed {
		return passed
	}
	if f.inVain[suspicion{q.Process, q.Cause}] {
		q.Cured = nil
	}
	code, sites := f.sites(ctx, q)
	sinks, distinct := f.sinks(q, code)
	feeding, _ := reach(sinks, nil, code)
	// Most of a configure is autoconf's own.
	sites = filter(sites, func(s site) bool {
		return !s.generated || (len(sites) < 20 || slices.Contains(feeding, s.position)) && len(f.origins(s.position, s.key)) > 0
	})
	fed := filter(sites, func(s site) bool { return slices.Contains(feeding, s.position) })
	slices.SortStableFunc(fed, func(a, b site) int { return slices.Index(feeding, a.position) - slices.Index(feeding, b.position) })
	strong := filter(sites, func(s site) bool { return !s.weak })

	// The guilty code is one file, and no other line of it asks for this.
	written := filter(code, func(c *file) bool { return !c.generated || len(strong) > 0 && strong[0].file == c })
	if len(written) == 1 && len(strong) == 1 && strong[0].file == written[0] && (len(fed) == 0 || fed[0] == strong[0]) && f.surelyRuns(q.Process, strong[0]) {
		return f.answer(strong[0].position, strong[0].key, true)
	}
	if s, proven := f.experiment(ctx, q, unique(slices.Concat(fed, strong, sites))); proven {
		return f.answer(s.position, s.key, true)
	}
	f.inVain[suspicion{q.Process, q.Cause}] = true
	switch {
	case len(fed) > 0:
		return f.answer(fed[0].position, fed[0].key, distinct && len(fed) == 1)
	case passed.Source != nil:
		return passed
	case len(strong) > 0 && (len(sinks) == 0 || len(strong) == 1):
		return f.answer(strong[0].position, strong[0].key, false)
	}
	// The way in which it read the machine is not known, so the line that writes the value is nearest.
	for _, sink := range sinks {
		filled := fills(sink, q) || distinct && matches(`@\w+@`, sink.lines[sink.line-1])
		if a := f.answer(sink, "", len(sinks) == 1 && filled); a.Source != nil && (filled || slices.Contains(code, sink.file)) {
			return a
		}
	}
	if sites = slices.Concat(strong, sites); len(sites) > 0 && (len(strong) > 0 || len(code) == 1 && !code[0].generated && sites[0].file == code[0]) {
		return f.answer(sites[0].position, sites[0].key, false)
	}
	return Answer{}
}

// askedFor is for a tool that no line of the nearest code names. A library started it then, as
// CMake starts uname, and the line is the one that asked the library or that writes the answer.
func (f *Finder) askedFor(ctx context.Context, q Query) Answer {
	for s := range f.starts(q.Process) {
		if q.Value == "" || f.runner(ctx, s).Source != nil || f.language(s.process) == clues.Make || f.language(s.process) == "" {
			break
		}
		if q.Process = s.process; q.Step.Process > s.process {
			q.Cured = nil
		}
		return f.reader(ctx, q)
	}
	return Answer{}
}

// alongRoute is for a shell or a make none of whose own lines fits. What it set up may leak only
// where it is put to use, so the line is that of a process which carried the leak on.
func (f *Finder) alongRoute(ctx context.Context, q Query) (a Answer) {
	const most = 24
	if language := f.language(q.Process); language != clues.Shell && language != clues.Make {
		return a
	}
	handed := filter(q.Route, func(id int) bool { return q.agreement(f.commandLine(id)) >= 0 })
	route := filter(unique(slices.Concat(handed, q.Route)), func(id int) bool { _, inside := f.configureOf(id); return !inside && id != q.Process })
	for _, id := range route[:min(len(route), most)] {
		if a = f.handedTo(ctx, f.driver(id), q); a.Source != nil {
			return a
		}
		if q.Value != "" || !f.Under(q.Process, id) {
			continue
		}
		// It could not be replayed by itself, so the guilt may be its own.
		if _, known := f.knownTool(id, q); known {
			return f.caller(ctx, id, fault{}, false)
		}
		if a = f.reader(ctx, Query{Process: id, Cause: q.Cause, Fields: q.Fields, Format: q.Format}); a.Source != nil {
			return a
		}
	}
	return a
}

// surelyRuns tells whether a process took a site's file for code. A tool that documents, installs
// or compiles a script reads it too.
func (f *Finder) surelyRuns(id int, s site) bool {
	args := f.Nodes[id].Args
	named := slices.ContainsFunc(args, func(arg string) bool { return path.Base(arg) == path.Base(s.path) }) && !slices.Contains(args, "-m")
	built := f.At(f.Nodes[id].Program) != nil && isCompiled(s.language)
	return s.hook != nil || built || f.language(id) == s.language && (named || oneOf(string(s.language), "make cmake meson java"))
}

// passedOn is for a shell or a make that put the leak into a child's arguments. The line
// is then the one that started the child, or an assignment on which that draws.
func (f *Finder) passedOn(ctx context.Context, q Query) Answer {
	if language := f.language(q.Process); language != clues.Shell && language != clues.Make {
		return Answer{}
	}
	children, agreed := best(f.Nodes[q.Process].Children, func(child int) int {
		agree := q.agreement(f.commandLine(child))
		// An order or a hash cannot be searched for, but the way that it took is known.
		if (agree >= 0 || q.Value == "") && slices.ContainsFunc(q.Route, func(id int) bool { return f.Under(child, id) }) {
			agree += distinctLength
		}
		return agree
	})
	if len(children) == 0 {
		return Answer{}
	}
	a := f.handedTo(ctx, children[0], q)
	if _, known := f.knownTool(children[0], q); a.Source == nil && q.Value != "" && agreed > 2 {
		for s := range f.starts(children[0]) {
			a = f.runner(ctx, s)
			a.Observed = a.Observed && known
			return a
		}
	}
	a.Observed = a.Observed && (agreed > 2 || len(children) == 1 && q.Before+q.After == "")
	return a
}

// handedTo returns the line from which a process has the leak in its arguments, if it finds one.
func (f *Finder) handedTo(ctx context.Context, id int, q Query) Answer {
	for s := range f.starts(id) {
		a, _ := f.holder(ctx, s, fault{find: q.finder(f.language(s.process)), beside: q.spelling()}, nil)
		return a
	}
	return Answer{}
}

// hasMacro tells whether a compiler's input asks for the value in so many words, as Rust's env! does.
// The compiler's options are then not at fault.
func (f *Finder) hasMacro(ctx context.Context, tool int, q Query) bool {
	if !f.Nodes[tool].Is(toolchain.Compiler) || slices.Contains(q.Fields, clues.FieldDebugInfo) || q.Value == "" {
		return false
	}
	_, sites := f.sites(ctx, q)
	return slices.ContainsFunc(sites, func(s site) bool { return !s.weak })
}
