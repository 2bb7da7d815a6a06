package replay

import (
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// command is the step's, as its callers would have started it on the step's machine.
func (r *run) command() sandbox.Command {
	n := &r.Graph.Nodes[r.Process]
	args := slices.Clone(r.Args)
	if args == nil {
		// The PATH that found the program may have been another than its own.
		if args = slices.Clone(n.Args); len(args) == 0 || !strings.Contains(args[0], "/") {
			args = append([]string{n.Program}, n.Arguments()...)
		}
	}
	move := r.mover()
	for i := range args {
		args[i] = move(args[i])
	}
	env := r.environment(move)
	dir := r.Graph.In(&provenance.Build{Dir: r.Machine.Dir, Home: r.Machine.Home, Tmp: r.Graph.Tmp}, n.Dir)
	if pwd, _ := env.Lookup("PWD"); pwd == n.Dir {
		env.Set("PWD", dir)
	}
	env.SetAll(r.Env)
	return sandbox.Command{Args: args, Env: env, Dir: dir}
}

// environment changes the variables that the step had from the machine, and leaves those that
// the build gave it.
func (r *run) environment(move func(string) string) variations.Env {
	own, other := variations.Env(r.Own.Env), variations.Env(r.Machine.Env)
	env := variations.Env{}
	for _, pair := range r.Graph.Nodes[r.Process].Env {
		name, value, _ := strings.Cut(pair, "=")
		was, inherited := own.Lookup(name)
		now, kept := other.Lookup(name)
		switch {
		case name == "LD_PRELOAD" && strings.Contains(value, "libfakeroot"): // its daemon is gone
		case name == "PWD" || slices.Contains(r.Held, name):
			env = append(env, pair)
		case inherited && value == was && !kept:
		case inherited && (value == was || strings.HasSuffix(name, "PATH") && was != "" && strings.Contains(value, was)):
			env = append(env, name+"="+strings.Replace(value, was, now, 1))
		default:
			env = append(env, move(pair))
		}
	}
	for _, pair := range other {
		name, _, _ := strings.Cut(pair, "=")
		_, old := own.Lookup(name)
		if _, set := env.Lookup(name); !old && !set && !slices.Contains(r.Held, name) {
			env = append(env, pair)
		}
	}
	if isReversed(own, other) {
		slices.Reverse(env)
	}
	return env
}

// isReversed tells whether the variables that two environments share mostly come in opposite orders.
func isReversed(own, other []string) bool {
	last, balance := -1, 0
	for _, pair := range own {
		if at := slices.Index(other, pair); at >= 0 {
			if at < last {
				balance += 2
			}
			last, balance = at, balance-1
		}
	}
	return balance > 0
}

// mover returns what takes a word of the step to its machine's folders.
func (r *run) mover() func(string) string {
	if r.Machine.Dir == r.Graph.Dir && r.Machine.Home == r.Graph.Home {
		return func(word string) string { return word }
	}
	uses := UsedPaths(r.Graph, r.Process)
	folders := strings.NewReplacer(r.Graph.Dir, r.Machine.Dir, r.Graph.Home, r.Machine.Home)
	return func(word string) string {
		if uses.Serves(word) {
			return folders.Replace(word)
		}
		return word
	}
}

// Paths holds the files that a step used, and the folders above them.
type Paths map[string]bool

// UsedPaths returns those of a process and all that it started.
func UsedPaths(g *provenance.Graph, process int) Paths {
	used := Paths{}
	for id := range g.Family(process, nil) {
		for _, seen := range g.Accesses(id) {
			for ; !used[seen]; seen = path.Dir(seen) {
				used[seen] = true
			}
		}
	}
	return used
}

// Serves tells whether the path in an argument or a variable is there for the step to find its
// files, or to map it away. Any other is data, which the caller put there. That stays as it is
// in a replay, so that a step which only passes a path on is not found guilty.
func (p Paths) Serves(word string) bool {
	if strings.Contains(word, "-prefix-map=") || strings.Contains(word, "-path-prefix") {
		return true
	}
	at := strings.IndexByte(word, '/')
	if at < 0 {
		return false
	}
	switch option := word[:at]; {
	case option == "-I" || option == "-L":
		return true
	case strings.HasPrefix(option, "-D"), len(option) > len("-o") && !strings.HasSuffix(option, "="):
		return false
	}
	return slices.ContainsFunc(strings.Split(word[at:], ":"), func(name string) bool { return p[path.Clean(name)] && path.IsAbs(name) })
}
