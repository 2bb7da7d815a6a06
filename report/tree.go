package report

import (
	"cmp"
	"slices"
	"strings"
)

// A node is a folder or a file in the page's tree of artifacts.
type node struct {
	Name string
	// Artifact is nil for a folder that is no artifact itself.
	Artifact *Artifact
	// Causes lists the findings that reach the artifact.
	Causes []link
	// Shown and Folded hold what is in a folder, those that differ first. A
	// browser lays out nothing that is folded, which keeps a huge tree quick.
	Shown, Folded []*node
	// Files and Differing count the artifacts at and below the node.
	Files, Differing int
	Open             bool

	byName map[string]*node
}

// A link leads to the finding at Index.
type link struct {
	Index int
	Name  string
}

// The number of rows that a folder, and the whole tree, show before any click.
const folderRoom, treeRoom = 50, 300

// artifactTree returns the folder that holds all artifacts.
func artifactTree(r *Report) *node {
	causes := causesByArtifact(r)
	root := &node{}
	for i, artifact := range r.Artifacts {
		n := root
		for name := range strings.SplitSeq(artifact.Path, "/") {
			n = n.child(name)
		}
		n.Artifact = &r.Artifacts[i]
		n.Causes = mapped(causes[artifact.Path], func(i int) link { return link{i, r.Findings[i].Variation} })
	}
	root.arrange()
	room := treeRoom
	root.unfold(&room)
	return root
}

func (n *node) child(name string) *node {
	if n.byName[name] == nil {
		if n.byName == nil {
			n.byName = map[string]*node{}
		}
		n.byName[name] = &node{Name: name}
	}
	return n.byName[name]
}

// arrange counts and sorts what is below n, and joins a folder to its only subfolder.
func (n *node) arrange() {
	if n.Artifact != nil {
		n.Files++
		if n.Artifact.Status.Differs() {
			n.Differing++
		}
	}
	var children []*node
	for _, child := range n.byName {
		child.arrange()
		if child.Artifact == nil && len(child.Shown) == 1 && len(child.Shown[0].Shown) > 0 {
			only := child.Shown[0]
			only.Name = child.Name + "/" + only.Name
			child = only
		}
		n.Files += child.Files
		n.Differing += child.Differing
		children = append(children, child)
	}
	slices.SortFunc(children, func(a, b *node) int {
		return cmp.Or(min(b.Differing, 1)-min(a.Differing, 1), min(len(b.Shown), 1)-min(len(a.Shown), 1), strings.Compare(a.Name, b.Name))
	})
	n.Shown = head(children, folderRoom)
	n.Folded = children[len(n.Shown):]
}

// unfold opens n, and the folders below it that hold a difference, while there is room.
func (n *node) unfold(room *int) {
	n.Open = true
	*room -= len(n.Shown)
	for _, child := range n.Shown {
		if (child.Differing > 0 || len(n.Shown) == 1) && len(child.Shown) <= *room {
			child.unfold(room)
		}
	}
}
