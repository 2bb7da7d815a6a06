package variations

import "slices"

// Environment varies the variables that no build should depend on.
const Environment = "environment"

// The first variable is set on both sides, and the other on the second alone.
const sharedVariable, extraVariable = "SANDREPRO_CANARY", "ZEPHYR_LANTERN_HUE"

var environment = variation{
	name:    Environment,
	summary: "added variables, and the order of all",
	choose: func(r Request) choice {
		first := []field{{sharedVariable, "juniperling"}, {extraVariable, ""}}
		second := []field{{sharedVariable, "cobalt-thistledown"}, {extraVariable, "ochreous"}}
		return choice{
			first: side{first, func(s *Setting) { s.Env.setFields(first) }},
			second: side{second, func(s *Setting) {
				s.Env.setFields(second)
				s.Env.SetAll(r.Second.Added)
				slices.Reverse(s.Env)
			}},
		}
	},
}

// setFields sets a variable for each field that has a value.
func (e *Env) setFields(fields []field) {
	for _, f := range fields {
		if f.value != "" {
			e.Set(f.name, f.value)
		}
	}
}
