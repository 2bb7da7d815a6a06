package variations

import (
	"io/fs"
	"os"
	"path"
)

// Shell varies which program /bin/sh is.
const Shell = "shell"

var shell = variation{
	name:      Shell,
	summary:   "/bin/sh, as dash and as bash",
	optional:  true,
	unprinted: true,
	choose: func(r Request) choice {
		// The first build keeps the host's own, under which the project is known to build.
		own, other := r.Host.ownShell(), "bash"
		if own == other {
			other = "dash"
		}
		c := choice{first: side{fields: []field{{"sh", own}}}, probe: `echo "${BASH_VERSION+bash}"`}
		var found bool
		if c.second, found = shellSide(r.Host, other); !found {
			c.cannotVary = "/bin/sh is " + own + ", and there is no other: install " + other
		}
		if c.pinned, found = shellSide(r.Host, "dash"); !found {
			c.cannotPin = "/bin/sh is not pinned, because dash is not installed"
		}
		return c
	},
}

func shellSide(host Host, name string) (_ side, found bool) {
	paths := host.installed("/bin/"+name, "/usr/bin/"+name)
	if len(paths) == 0 || name == host.ownShell() {
		return side{fields: []field{{"sh", name}}}, len(paths) > 0
	}
	return side{[]field{{"sh", name}}, func(s *Setting) { s.Policy.Shell = paths[0] }}, true
}

// ownShell names the program that /bin/sh is.
func (h Host) ownShell() string {
	if h.Files == nil {
		return "sh"
	}
	// A link that leads through others, or a hard one, tells nothing by its text.
	sh, _ := fs.Stat(h.Files, "bin/sh") // nil is the same as no file
	if bash, _ := fs.Stat(h.Files, "bin/bash"); os.SameFile(sh, bash) {
		return "bash"
	}
	if target, err := fs.ReadLink(h.Files, "bin/sh"); err == nil {
		return path.Base(target)
	}
	return "sh"
}
