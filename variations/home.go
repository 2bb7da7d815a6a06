package variations

import "path/filepath"

// Home varies the user's home folder.
const Home = "home"

var home = variation{
	name:    Home,
	summary: "HOME, which is a fresh folder on both sides",
	choose: func(r Request) choice {
		first := homeSide(filepath.Join(r.Scratch, "burrowby"))
		return choice{
			first: first, second: homeSide(filepath.Join(r.Scratch, "lodgings", "saltmarsh-den")),
			held: first, pinned: homeSide("/tmp/pinned/home"), probe: `echo "$HOME"`,
		}
	},
}

func homeSide(path string) side {
	return side{[]field{{"HOME", path}, {"name", filepath.Base(path)}}, func(s *Setting) {
		s.Home = path
		s.Env.Set("HOME", path)
	}}
}
