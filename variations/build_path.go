package variations

import (
	"cmp"
	"path/filepath"
	"strings"
)

// BuildPath varies the folder in which the source lies.
const BuildPath = "build_path"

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
		c := choice{
			first: pathSide(first), second: pathSide(second), held: pathSide(first),
			pinned: pathSide(cmp.Or(r.Given.BuildPath, "/build/source")),
		}
		if !r.Host.Mounts {
			c.cannotPin = "the build path is not pinned, because this machine forbids mounts: build in the same folder on every host"
		}
		return c
	},
}

func pathSide(path string) side {
	return side{
		[]field{{"path", path}, {"parent", filepath.Dir(path)}, {"name", filepath.Base(path)}},
		func(s *Setting) {
			s.BuildPath = path
			s.Env.Set("PWD", path)
		},
	}
}
