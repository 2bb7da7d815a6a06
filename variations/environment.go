package variations

import "slices"

// The first variable is set on both sides, and the other on the second alone.
const sharedVariable, extraVariable = "SANDREPRO_CANARY", "ZEPHYR_LANTERN_HUE"

var environment = variation{
	name:    Environment,
	summary: "added variables, and the order of all",
	choose: func(r Request) choice {
		added := Env{sharedVariable + "=cobalt-thistledown", extraVariable + "=ochreous"}
		return choice{
			first:  Values{Added: Env{sharedVariable + "=juniperling"}},
			second: Values{Added: append(added, r.Second.Added...), ReverseEnv: true},
		}
	},
	apply: func(v Values, s *Setting) {
		s.Env.SetAll(v.Added)
		if v.ReverseEnv {
			slices.Reverse(s.Env)
		}
	},
	fields: func(v Values) []field {
		shared, _ := v.Added.Lookup(sharedVariable)
		extra, _ := v.Added.Lookup(extraVariable)
		return []field{{sharedVariable, shared}, {extraVariable, extra}}
	},
}
