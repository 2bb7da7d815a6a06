package workspace

import (
	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
)

// mayBeBuilt spares most files the cost of being opened.
func mayBeBuilt(node *tree.Node) bool {
	return node.IsExecutable() || toolchain.IsObjectName(node.Name) || toolchain.IsArchiveName(node.Name)
}

func isCompiled(root, name string) bool {
	return toolchain.IsCompiled(tree.Head(root, name, toolchain.HeadSize))
}
