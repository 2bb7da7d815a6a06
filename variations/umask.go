package variations

import (
	"fmt"
	"io/fs"
)

var umask = variation{
	name:    Umask,
	summary: "the umask, and with it the modes of the source and of new files",
	choose: func(r Request) choice {
		first, second := fs.FileMode(0o022), fs.FileMode(0o002)
		held := first
		if given := r.Given.Umask; given != nil {
			if *given == second {
				second = first
			}
			first, held = *given, *given
		}
		return choice{first: Values{Umask: &first}, second: Values{Umask: &second}, held: Values{Umask: &held}}
	},
	apply: func(v Values, s *Setting) { s.Policy.Umask = v.Umask },
	fields: func(v Values) []field {
		if v.Umask == nil {
			return nil
		}
		return []field{{"umask", fmt.Sprintf("%04o", uint32(*v.Umask))}}
	},
}
