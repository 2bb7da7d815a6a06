package variations

// defaultPath is what execvp searches when PATH is not set.
const defaultPath = "/bin:/usr/bin"

var execPath = variation{
	name:    ExecPath,
	summary: "an entry added to PATH",
	choose: func(Request) choice {
		// Neither folder exists, so both builds find the same programs.
		return choice{first: Values{PathEntry: "/opt/yarrowby/bin"}, second: Values{PathEntry: "/srv/wintergreen-kit/tools"}}
	},
	apply: func(v Values, s *Setting) {
		if v.PathEntry == "" {
			return
		}
		path, _ := s.Env.Lookup("PATH")
		if path == "" {
			path = defaultPath
		}
		s.Env.Set("PATH", path+":"+v.PathEntry)
	},
	fields: func(v Values) []field { return []field{{"PATH", v.PathEntry}} },
}
