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
	"github.com/sandrepro/sandrepro/variations"
)

//go:embed hooks
var hooks embed.FS

func embedded(name string) []byte {
	data, _ := hooks.ReadFile("hooks/" + name) // Each name is that of a file there.
	return data
}

// hook is code that a process loads because of its environment. It wraps the calls that read the
// cause in SANDREPRO_CAUSE, and logs the site of each: for an interpreter, the innermost line below
// SANDREPRO_ROOT that is on the stack, as "path:line". At the sites that SANDREPRO_HOLD lists, those
// calls give a constant instead, and nothing is logged.
type hook struct {
	name string
	data []byte
	// variable loads it, once value is put before its own, with %s for the folder.
	variable, value string
	// locate returns the line of an entry in the log.
	locate func(entry string) (position, bool)
}

// hookPath returns where a replay finds a hook's file.
func (f *Finder) hookPath(name string) string { return path.Join(f.Tmp, "sandrepro-hook", name) }

// hookFor goes by the code that a process loads, and so knows an installed script like sphinx-build too.
func (f *Finder) hookFor(ctx context.Context, id int, code []*file) *hook {
	if len(code) == 0 {
		return nil
	}
	h, known := map[clues.Language]hook{
		clues.Python:     {name: "sitecustomize.py", variable: "PYTHONPATH", value: "%s:"},
		clues.Perl:       {name: "SandreproHook.pm", variable: "PERL5OPT", value: "-I%s -MSandreproHook "},
		clues.Ruby:       {name: "hook.rb", variable: "RUBYOPT", value: "-r%s/hook.rb "},
		clues.JavaScript: {name: "hook.cjs", variable: "NODE_OPTIONS", value: `--require "%s/hook.cjs" `},
	}[code[0].language]
	if isCompiled(code[0].language) {
		return f.nativeHook(ctx, id, code)
	} else if !known {
		return nil
	}
	h.data, h.locate = embedded(h.name), func(entry string) (position, bool) {
		at := strings.LastIndexByte(entry, ':')
		line, _ := strconv.Atoi(entry[at+1:]) // What is no number gives no line.
		file := f.load(path.Join(f.Dir, entry[:max(at, 0)]), "")
		return position{file, line}, file != nil && line >= 1 && line <= len(file.lines)
	}
	return &h
}

// install changes a step so that the guilty process loads a hook, which holds the sites in some entries.
func (f *Finder) install(step *replay.Step, h *hook, q Query, held string) {
	own, _ := variations.Env(f.Nodes[q.Process].Env).Lookup(h.variable)
	if strings.Contains(own, "libfakeroot") {
		own = "" // Its daemon is gone.
	}
	// The tree may be seen at another path in a replay.
	root, _ := filepath.Rel(f.Nodes[q.Process].Dir, f.Dir) // Both are absolute.
	step.Env = append(slices.Clone(step.Env), h.variable+"="+strings.TrimRight(fmt.Sprintf(h.value, f.hookPath(""))+own, ": "),
		"SANDREPRO_ROOT="+root, "SANDREPRO_CAUSE="+q.Cause, "SANDREPRO_HOLD="+held)
	putFile(step, f.hookPath(h.name), h.data)
}

// watch replays the guilty process with a hook, and returns the lines that were seen to read the cause.
func (f *Finder) watch(ctx context.Context, q Query, code []*file) (sites []site) {
	const mostHeld = 2000 // bytes for a line, since all must fit in a variable
	h := f.hookFor(ctx, q.Process, code)
	if h == nil {
		return nil
	}
	f.install(&q.Step, h, q, "")
	result, err := f.replay(ctx, q.Step)
	if err != nil {
		return nil
	}
	for _, entry := range unique(strings.Split(string(result.Files[f.hookPath("log")].Data), "\n")) {
		p, ok := h.locate(entry)
		if !ok {
			continue
		}
		at := slices.IndexFunc(sites, func(s site) bool { return s.position == p })
		if at < 0 {
			// Libraries ask for the current folder only to find their files.
			weak := q.Cause == variations.BuildPath && q.finder(p.language)(p) == ""
			at, sites = len(sites), append(sites, site{position: p, hook: h, weak: weak})
		}
		if len(sites[at].entries) < mostHeld {
			sites[at].entries += entry + "\n"
		}
	}
	return sites
}
