package variations

var aslr = variation{
	name:    ASLR,
	summary: "address space randomisation",
	choose: func(r Request) choice {
		c := choice{first: Values{NoASLR: true}, held: Values{NoASLR: r.Host.NoASLR}}
		switch {
		case !r.Host.ASLR:
			c.cannotVary = "address randomisation is off on this machine: set kernel.randomize_va_space to 2"
		case !r.Host.NoASLR:
			c.cannotVary = "this machine forbids turning it off, so addresses are random in both builds and a leak of them is reported as random"
			c.cannotHold = c.cannotVary
		}
		return c
	},
	apply: func(v Values, s *Setting) { s.Policy.NoASLR = v.NoASLR },
	fields: func(v Values) []field {
		if v.NoASLR {
			return []field{{"randomisation", "off"}}
		}
		return []field{{"randomisation", "on"}}
	},
}
