package variations

import (
	"fmt"
	"io/fs"
)

// Umask varies the modes that new files get.
const Umask = "umask"

var umask = variation{
	name:     Umask,
	summary:  "the umask, and with it the modes of the source and of new files",
	widening: "closing files to others",
	choose: func(r Request) choice {
		const usual fs.FileMode = 0o022
		// 007 differs from the usual mask in each bit in which 002 or 027 does.
		first, second := usual, fs.FileMode(0o007)
		if r.mild(Umask) {
			second = 0o002
		}
		if given := r.Second.Umask; given != nil {
			second = *given
		}
		if given := r.Given.Umask; given != nil {
			if first = *given; first == second {
				second = usual
			}
		}
		return choice{first: maskSide(first), second: maskSide(second), held: maskSide(first), pinned: maskSide(first), probe: "umask"}
	},
}

func maskSide(mask fs.FileMode) side {
	return side{[]field{{"umask", fmt.Sprintf("%04o", uint32(mask))}}, func(s *Setting) { s.Umask, s.Policy.Umask = &mask, &mask }}
}
