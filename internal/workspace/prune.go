package workspace

import (
	"slices"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
)

// prune leaves behind the caches of earlier builds, which can be known only once
// they are listed, and the unwanted folders in which nothing was included.
func (s *source) prune(dir string, node *tree.Node) {
	var kept []*tree.Node
	for _, child := range node.Children {
		if child.IsDir() {
			name := tree.Join(dir, child.Name)
			switch isCache := toolchain.IsCache(node, child); {
			case isCache && child.Marks&named != 0:
			case isCache && !isInputItself(child):
				s.keepInputs(name, child)
			default:
				s.prune(name, child)
			}
			if child.Marks&unwanted != 0 && len(child.Children) == 0 {
				s.left = append(s.left, name)
				continue
			}
		}
		kept = append(kept, child)
	}
	node.Children = kept
}

// keepInputs empties a folder of all but its inputs.
func (s *source) keepInputs(dir string, node *tree.Node) {
	node.Marks |= unwanted
	node.Children = slices.DeleteFunc(node.Children, func(child *tree.Node) bool {
		if isInputItself(child) {
			return false
		}
		s.keepInputs(tree.Join(dir, child.Name), child)
		return len(child.Children) == 0
	})
}

func isInputItself(node *tree.Node) bool { return node.Marks&(input|swept) == input }
