package provenance

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// Content is what a file held from one rewrite to the next, or what went through a pipe.
type Content struct {
	// Path is its name when its writers were done with it. It is empty for a pipe.
	Path string
	// Writers holds, in order, the processes that opened it or were started on it. A pipe that
	// nothing was started on was filled by the process that set it up.
	Writers []int
	// Opened is when it was first written, on the counter of [sandbox.Access.At].
	Opened int

	// Replaced is what the path held before, if the build had written that too.
	Replaced *Content
	// From is the content that was renamed or linked to make it, if any.
	From *Content

	// lies is its last name, or empty once it is overwritten. Then it may live on as moved.
	lies  string
	moved *Content
	read  bool
}

// IsPipe tells whether it was never a file.
func (c *Content) IsPipe() bool { return c.Path == "" }

// Final returns the path at which it was last, or nothing if it was overwritten. Whether
// it was removed from there, the trace does not tell.
func (c *Content) Final() string {
	for c.moved != nil {
		c = c.moved
	}
	return c.lies
}

func (c *Content) addWriter(id int) {
	if n := len(c.Writers); n == 0 || c.Writers[n-1] != id {
		c.Writers = append(c.Writers, id)
	}
}

// At returns the last content of a path, or nil if the build never wrote there.
func (g *Graph) At(seen string) *Content { return g.current[seen] }

// IsFolder tells whether the build wrote anything below a path.
func (g *Graph) IsFolder(seen string) bool { return g.folders[seen] }

// event is an access or, without one, the start of a program.
type event struct {
	at, process int
	access      *sandbox.Access
}

// followFiles goes through all that happened, in order.
func (g *Graph) followFiles() {
	var events []event
	for id := range g.Nodes {
		n := &g.Nodes[id]
		if !n.Forked {
			events = append(events, event{n.Start, id, nil})
		}
		for i, access := range n.Accesses {
			// A file that is made for reading and writing has nothing of one that had its name before.
			if next := n.Accesses[min(i+1, len(n.Accesses)-1)]; access.Kind == sandbox.Read && next.Made && next.File == access.File && next.At == access.At+1 {
				continue
			}
			events = append(events, event{int(n.Accesses[i].At), g.Owner(id), &n.Accesses[i]})
		}
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Compare(a.at, b.at) })
	for _, e := range events {
		if e.access == nil {
			g.start(e.process)
			continue
		}
		seen := g.Trace.Files[e.access.File]
		switch e.access.Kind {
		case sandbox.Read:
			g.read(e.process, seen)
		case sandbox.Wrote:
			g.write(e, seen, e.access.Anew)
		case sandbox.Linked, sandbox.Renamed:
			g.place(e, seen)
		case sandbox.Listed:
			if now, owned := g.Owned(seen); owned && len(g.entries[seen]) > 0 && !tree.Exists(now) {
				g.Nodes[e.process].Entries = append(g.Nodes[e.process].Entries, g.entries[seen]...)
			}
		default:
		}
	}
}

func isPipe(seen string) bool { return strings.HasPrefix(seen, "pipe:[") }

// stream returns the content on one of a program's descriptors.
func (g *Graph) stream(file int) *Content {
	// The command's own streams lead to the log, and to nothing that it ships.
	if root := &g.Nodes[0]; file < 0 || file == root.Stdin || file == root.Stdout || file == root.Stderr {
		return nil
	}
	seen := g.Trace.Files[file]
	if g.current[seen] == nil && isPipe(seen) {
		g.current[seen] = &Content{}
	}
	return g.current[seen]
}

func (g *Graph) start(id int) {
	n := &g.Nodes[id]
	n.In, n.Out, n.Err = g.stream(n.Stdin), g.stream(n.Stdout), g.stream(n.Stderr)
	if n.In != nil {
		g.read(id, g.Trace.Files[n.Stdin])
	}
	for _, c := range [...]*Content{n.Out, n.Err} {
		if c != nil {
			c.Opened = cmp.Or(c.Opened, n.Start)
			c.addWriter(id)
		}
	}
}

func (g *Graph) read(id int, seen string) {
	n := &g.Nodes[id]
	if c := g.current[seen]; c != nil {
		n.Inputs, c.read = append(n.Inputs, Input{c, seen}), true
	} else if !isPipe(seen) {
		n.Sources = append(n.Sources, seen)
	}
}

func (g *Graph) write(e event, seen string, anew bool) *Content {
	old := g.current[seen]
	switch {
	case isPipe(seen): // as by /dev/stdout
		if old != nil {
			old.addWriter(e.process)
		}
		return old
	case old != nil && !anew && !old.read:
		old.addWriter(e.process)
		return old
	}
	c := &Content{Path: seen, Opened: e.at}
	if old != nil && !anew {
		c.Writers, c.Opened = old.Writers, old.Opened
	} else {
		c.Replaced = old
	}
	c.addWriter(e.process)
	g.put(seen, c)
	return c
}

func (g *Graph) put(seen string, c *Content) {
	if old := g.current[seen]; old != nil {
		old.lies = ""
	} else {
		g.entries[path.Dir(seen)] = append(g.entries[path.Dir(seen)], seen)
	}
	g.current[seen], c.lies = c, seen
	for dir := path.Dir(seen); !g.folders[dir]; dir = path.Dir(dir) {
		g.folders[dir] = true
	}
}

// place takes a rename or a hard link. It counts as a copy, unless a process puts its own work in place.
func (g *Graph) place(e event, to string) {
	if e.access.From < 0 {
		g.write(e, to, true)
		return
	}
	from, renamed := g.Trace.Files[e.access.From], e.access.Kind == sandbox.Renamed
	old := g.current[from]
	switch {
	case from == to:
	case renamed && g.folders[from]:
		g.moveFolder(e.process, from, to)
	case renamed && old != nil && slices.Equal(old.Writers, []int{e.process}):
		delete(g.current, from)
		old.Path = to
		g.put(to, old)
	default:
		g.read(e.process, from)
		c := g.write(e, to, true)
		if c.From = old; renamed && old != nil {
			old.moved = c
			delete(g.current, from)
		}
	}
}

func (g *Graph) moveFolder(mover int, from, to string) {
	for _, seen := range slices.Collect(maps.Keys(g.current)) {
		if rest, ok := tree.Below(from, seen); ok {
			c := g.current[seen]
			delete(g.current, seen)
			if g.put(to+rest, c); g.Under(mover, c.Writers[0]) && g.Nodes[c.Writers[0]].Name == g.Nodes[mover].Name {
				c.Path = to + rest
			}
		}
	}
}

// connectPipes gives each pipe the end that no program was started on. That is the process
// which set it up: a shell with $(...) or echo, make with $(shell), tar with its compressor.
func (g *Graph) connectPipes() {
	readers := map[*Content]int{}
	for id := range slices.Backward(g.Nodes) {
		if c := g.Nodes[id].In; c != nil && c.IsPipe() {
			readers[c] = id
		}
	}
	for seen, c := range g.current {
		reader, isRead := readers[c]
		switch {
		case !c.IsPipe():
		case len(c.Writers) == 0 && isRead:
			c.Writers, c.Opened = []int{max(g.Nodes[reader].Caller, 0)}, g.Nodes[reader].Start
		case len(c.Writers) > 0 && (!isRead || g.inLoop(reader)):
			if caller := g.Nodes[c.Writers[0]].Caller; caller >= 0 {
				g.Nodes[caller].Inputs = append(g.Nodes[caller].Inputs, Input{c, seen})
			}
		}
	}
	for id := range g.Nodes {
		slices.SortStableFunc(g.Nodes[id].Inputs, func(a, b Input) int { return cmp.Compare(a.Opened, b.Opened) })
	}
}

// inLoop tells whether a subshell stayed beside a process, and so may have read its input, as "while read" does.
func (g *Graph) inLoop(id int) bool {
	for n := &g.Nodes[id]; n.Parent >= 0 && g.Nodes[n.Parent].Forked; n = &g.Nodes[n.Parent] {
		if g.Nodes[n.Parent].PID != n.PID {
			return true
		}
	}
	return false
}

// Named returns the last contents of a few files whose paths end most like name, the latest first.
func (g *Graph) Named(name string) []*Content {
	const most = 8
	if g.byEnding == nil {
		g.byEnding = map[string][]*Content{}
		all := slices.SortedFunc(maps.Values(g.current), func(a, b *Content) int {
			return cmp.Or(cmp.Compare(b.Opened, a.Opened), cmp.Compare(a.lies, b.lies))
		})
		for _, c := range all {
			for _, ending := range endings(c.lies) {
				if found := g.byEnding[ending]; len(found) < most && !c.IsPipe() {
					g.byEnding[ending] = append(found, c)
				}
			}
		}
	}
	for _, ending := range slices.Backward(endings(name)) {
		if found := g.byEnding[ending]; len(found) > 0 {
			return found
		}
	}
	return nil
}

// endings returns the last name of a path, its last two, and so on for a few.
func endings(name string) (found []string) {
	const longest = 5
	name = path.Clean("/" + name)
	for i := len(name) - 1; i >= 0 && len(found) < longest; i-- {
		if name[i] == '/' {
			found = append(found, name[i+1:])
		}
	}
	return found
}

// Finals returns the last path of each file that the build wrote.
func (g *Graph) Finals() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g.current)), isPipe)
}
