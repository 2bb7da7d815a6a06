package variations

import "github.com/sandrepro/sandrepro/sandbox"

// FileOrdering varies the order in which folders list their entries.
const FileOrdering = "fileordering"

var fileOrdering = variation{
	name:      FileOrdering,
	summary:   "the order of every folder listing",
	unprinted: true,
	choose: func(Request) choice {
		// Two copies of a folder need not list alike, so holding takes sorting too.
		sorted := orderSide(sandbox.Sorted)
		return choice{first: sorted, second: orderSide(sandbox.Reversed), held: sorted, pinned: sorted, probe: "ls -f / || find / -maxdepth 1"}
	},
}

func orderSide(order sandbox.DirOrder) side {
	names := map[sandbox.DirOrder]string{sandbox.Sorted: "sorted", sandbox.Reversed: "reversed"}
	return side{[]field{{"order", names[order]}}, func(s *Setting) { s.Policy.DirOrder = order }}
}
