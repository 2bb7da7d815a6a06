package variations

import (
	"cmp"
	"path/filepath"
	"strings"
)

var buildPath = variation{
	name:    BuildPath,
	summary: "the build folder's parents, name and length",
	choose: func(r Request) choice {
		// The first folder keeps the project's name, on which some builds rely, unless
		// it has a space or the like, on which more of them choke.
		project := r.Project
		if project == "" || strings.ContainsAny(project, " \t\n/:;,=#%$&|*?!\\'\"`()[]{}<>") {
			project = "pipit"
		}
		first := cmp.Or(r.Given.BuildPath, filepath.Join(r.Scratch, "wrenlow", project))
		name := "quillon_checkout"
		if len(name) == len(filepath.Base(first)) {
			name += "2"
		}
		second := filepath.Join(r.Scratch, "heathermoss", "dunlin", name)
		if len(second) == len(first) {
			second = filepath.Join(r.Scratch, "heathermoss", "dunlins", name)
		}
		second = cmp.Or(r.Second.BuildPath, second)
		return choice{first: Values{BuildPath: first}, second: Values{BuildPath: second}, held: Values{BuildPath: first}}
	},
	apply: func(v Values, s *Setting) {
		if v.BuildPath != "" {
			s.Env.Set("PWD", v.BuildPath)
		}
	},
	fields: func(v Values) []field {
		return []field{{"path", v.BuildPath}, {"parent", filepath.Dir(v.BuildPath)}, {"name", filepath.Base(v.BuildPath)}}
	},
}
