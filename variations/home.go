package variations

import "path/filepath"

var home = variation{
	name:    Home,
	summary: "HOME, which is a fresh folder on both sides",
	choose: func(r Request) choice {
		first, second := sides(r.Given.Home,
			filepath.Join(r.Scratch, "burrowby"), filepath.Join(r.Scratch, "lodgings", "saltmarsh-den"))
		return choice{first: Values{Home: first}, second: Values{Home: second}, held: Values{Home: first}}
	},
	apply: func(v Values, s *Setting) {
		if v.Home != "" {
			s.Env.Set("HOME", v.Home)
		}
	},
	fields: func(v Values) []field { return []field{{"HOME", v.Home}, {"name", filepath.Base(v.Home)}} },
}
