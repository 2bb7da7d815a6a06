package variations

import "github.com/sandrepro/sandrepro/sandbox"

var fileOrdering = variation{
	name:    FileOrdering,
	summary: "the order of every folder listing",
	choose: func(Request) choice {
		// Two copies of a folder need not list alike, so holding takes sorting too.
		sorted := Values{DirOrder: sandbox.Sorted}
		return choice{first: sorted, second: Values{DirOrder: sandbox.Reversed}, held: sorted}
	},
	apply: func(v Values, s *Setting) { s.Policy.DirOrder = v.DirOrder },
	fields: func(v Values) []field {
		names := map[sandbox.DirOrder]string{sandbox.Sorted: "sorted", sandbox.Reversed: "reversed"}
		return []field{{"order", names[v.DirOrder]}}
	},
}
