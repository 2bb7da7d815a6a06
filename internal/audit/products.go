package audit

import (
	"context"
	"crypto/rand"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
)

// products is what a build's makes and ninjas say that they can make. Paths are as the build saw them.
type products struct {
	// needed holds each file that has a rule, and tells whether the build's goals need it.
	needed map[string]bool
	// cleaned holds what `make clean` removes and what ninja's log lists, and tells whether a folder
	// of that name goes too. wild lists the patterns among them.
	cleaned map[string]bool
	wild    []string
	// silent lists the makefiles of which make would not tell.
	silent []string
}

// makeRun is a run of make, with the first file that it read that may be its makefile.
type makeRun struct {
	sandbox.Process
	makefile string
}

// askProducts asks each make again, with the same arguments and environment, in the tree as the build left it.
func askProducts(ctx context.Context, b *workspace.Copy, old []workspace.OldFile) (products, error) {
	p := products{needed: map[string]bool{}, cleaned: map[string]bool{}}
	for _, file := range old {
		if file.Used && path.Base(file.Name) == ".ninja_log" {
			p.addNinjaLog(file)
		}
	}
	// A makefile may wait for ever, as for a lock that it cannot take in a read-only tree.
	limited, cancel := context.WithTimeout(ctx, 4*b.Trace().End.Sub(b.Trace().Start)+5*time.Second)
	defer cancel()
	// A sandbox takes longer to start than most makes do to answer, and an answer may be a megabyte.
	for runs := range slices.Chunk(makeRuns(b), 32) {
		script, end := "", rand.Text()
		for _, run := range runs {
			script += run.script(databaseFlags(), end) + run.script(cleanFlags(), end)
		}
		output, err := b.Inspect(limited, script)
		if err != nil && limited.Err() == nil {
			return p, err
		}
		answers := make([]string, 2*len(runs))
		copy(answers, strings.Split(output, end))
		for i, run := range runs {
			p.addMake(strings.TrimPrefix(run.makefile, b.Seen.Tree+"/"), answers[2*i], answers[2*i+1])
		}
	}
	return p, ctx.Err()
}

// makeRuns lists a build's runs of make, those that are alike once.
func makeRuns(b *workspace.Copy) (runs []makeRun) {
	trace, seen := b.Trace(), map[string]bool{}
	for _, process := range trace.Processes {
		if process.Forked || !toolchain.Is(process.Program, toolchain.Make) {
			continue
		}
		// configure tries make on files that it then removes. And before its makefile, make
		// may open its locale, its libraries and a jobserver's FIFO.
		first := slices.IndexFunc(process.Accesses, func(access sandbox.Access) bool {
			file := b.RealPath(trace.Files[access.File])
			return access.Kind == sandbox.Read && path.IsAbs(file) && file != process.Program && tree.Exists(file) && !strings.Contains(head(file, toolchain.HeadSize), "\x00")
		})
		key := strings.Join(slices.Concat([]string{process.Dir}, process.Args, process.Env), "\x00")
		if first >= 0 && !seen[key] {
			runs, seen[key] = append(runs, makeRun{process, trace.Files[process.Accesses[first].File]}), true
		}
	}
	return runs
}

// script runs make again with flags ahead of its own, and then prints end.
func (r makeRun) script(flags []string, end string) string {
	lines := []string{"(" + report.ShellWords([]string{"cd", r.Dir}) + " || exit"}
	// As arguments of env(1), secrets would show in the list of processes.
	for _, entry := range append(slices.Clone(r.Env), "LANGUAGE=C") {
		lines = append(lines, report.ShellWords([]string{"command", "export", entry}))
	}
	return strings.Join(lines, "\n") + "\n" + report.ShellWords(slices.Concat([]string{"exec", r.Program}, flags, r.Args[1:])) + ") </dev/null; echo " + end + "\n"
}

func (p *products) addMake(makefile, database, cleaning string) {
	db, ok := parseDatabase(database)
	if !ok && !slices.Contains(p.silent, makefile) {
		p.silent = append(p.silent, makefile)
	}
	for name, needed := range db.products {
		name = tree.From(db.dir, name)
		p.needed[name] = p.needed[name] || needed
	}
	if !db.cleans {
		return
	}
	for _, pattern := range removedBy(cleaning) {
		pattern, isTree := tree.From(db.dir, pattern), strings.HasSuffix(pattern, "/")
		if _, known := p.cleaned[pattern]; !known && strings.ContainsAny(pattern, "*?[{") {
			p.wild = append(p.wild, pattern)
		}
		p.cleaned[pattern] = p.cleaned[pattern] || isTree
	}
}

func (p *products) addNinjaLog(log workspace.OldFile) {
	for line := range strings.Lines(head(log.Original, log.Size)) {
		// The fields are start, end, mtime, output and the command's hash.
		if fields := strings.Split(line, "\t"); len(fields) == 5 {
			name := tree.From(path.Dir(log.Seen), fields[3])
			p.needed[name], p.cleaned[name] = true, false
		}
	}
}

// isCleaned tells whether a file is cleaned away, by itself or with a folder.
func (p *products) isCleaned(file string) bool {
	for name := file; len(name) > 1; name = path.Dir(name) {
		removes := func(pattern string) bool {
			isTree, listed := p.cleaned[pattern]
			return listed && (isTree || name == file) && (pattern == name || doublestar.MatchUnvalidated(pattern, name))
		}
		if removes(name) || slices.ContainsFunc(p.wild, removes) {
			return true
		}
	}
	return false
}
