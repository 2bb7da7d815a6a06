package source

import (
	"context"
	"embed"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// A hook is loaded into an interpreter by its environment. It wraps the calls that read the
// cause in SANDREPRO_CAUSE, and writes to a log beside itself the innermost line below
// SANDREPRO_ROOT that is on the stack at each, as "path:line". For the lines that
// SANDREPRO_HOLD lists in that form, those calls give a constant instead, and nothing is logged.
//
//go:embed hooks
var hooks embed.FS

// hookFolder is where a replay finds the hook, in the build's temporary folder.
const hookFolder = "sandrepro-hook"

// hookFor returns a language's hook, the variable that loads it, and what to put before that
// variable's value, with %s for the folder.
func hookFor(language clues.Language) (name, variable, value string) {
	switch language {
	case clues.Python:
		return "sitecustomize.py", "PYTHONPATH", "%s:"
	case clues.Perl:
		return "SandreproHook.pm", "PERL5OPT", "-I%s -MSandreproHook "
	case clues.Ruby:
		return "hook.rb", "RUBYOPT", "-r%s/hook.rb "
	case clues.JavaScript:
		return "hook.cjs", "NODE_OPTIONS", `--require "%s/hook.cjs" `
	default:
		return "", "", ""
	}
}

// hookLanguage also knows an installed script, such as sphinx-build, by the code that it loads.
func (f *Finder) hookLanguage(id int) clues.Language {
	if code := f.code(id); len(code) > 0 {
		return code[0].language
	}
	return ""
}

// hook changes a step so that the guilty process loads its hook, which holds some sites.
func (f *Finder) hook(step *replay.Step, q Query, held []site) {
	name, variable, value := hookFor(f.hookLanguage(q.Process))
	hook, _ := hooks.ReadFile("hooks/" + name) // Each is embedded.
	value = fmt.Sprintf(value, path.Join(f.Tmp, hookFolder))
	for _, entry := range f.Nodes[q.Process].Env {
		if own, ok := strings.CutPrefix(entry, variable+"="); ok {
			value += own
		}
	}
	var hold strings.Builder
	for _, s := range held {
		fmt.Fprintf(&hold, "%s:%d\n", s.path, s.line)
	}
	// The tree may be seen at another path in a replay.
	root, _ := filepath.Rel(f.Nodes[q.Process].Dir, f.Dir) // Both are absolute.
	step.Env = append(slices.Clone(step.Env),
		variable+"="+strings.TrimRight(value, ": "), "SANDREPRO_ROOT="+root, "SANDREPRO_CAUSE="+q.Cause, "SANDREPRO_HOLD="+hold.String())
	putFile(step, path.Join(f.Tmp, hookFolder, name), hook)
}

// watch replays the guilty process with a hook, and returns the lines that were seen to read the cause.
func (f *Finder) watch(ctx context.Context, q Query) (sites []site) {
	if name, _, _ := hookFor(f.hookLanguage(q.Process)); name == "" || q.Cured == nil {
		return nil
	}
	f.hook(&q.Step, q, nil)
	result, err := f.replay(ctx, q.Step)
	if err != nil {
		return nil
	}
	log := string(result.Files[path.Join(f.Tmp, hookFolder, "log")].Data)
	for _, entry := range pattern(`(?m)^(.+):(\d+)$`).FindAllStringSubmatch(log, -1) {
		line, _ := strconv.Atoi(entry[2]) // One that is too long comes out past the end.
		if file := f.load(path.Join(f.Dir, entry[1]), ""); file != nil && line >= 1 && line <= len(file.lines) {
			// Libraries ask for the current folder only to find their files.
			sites = append(sites, site{place: place{file, line}, watched: true, weak: q.Cause == "build_path" && q.finder(file.language)(place{file, line}) == ""})
		}
	}
	return unique(sites)
}
