package variations

import "cmp"

// ExecPath varies PATH.
const ExecPath = "exec_path"

// defaultPath is what execvp searches when PATH is not set.
const defaultPath = "/bin:/usr/bin"

var execPath = variation{
	name:    ExecPath,
	summary: "an entry added to PATH",
	choose: func(Request) choice {
		// Neither folder exists, so both builds find the same programs.
		return choice{first: entrySide("/opt/yarrowby/bin"), second: entrySide("/srv/wintergreen-kit/tools"), probe: `echo "$PATH"`}
	},
}

func entrySide(entry string) side {
	return side{[]field{{"PATH", entry}}, func(s *Setting) {
		path, _ := s.Env.Lookup("PATH")
		s.Env.Set("PATH", cmp.Or(path, defaultPath)+":"+entry)
	}}
}
