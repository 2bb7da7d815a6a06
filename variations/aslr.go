package variations

// ASLR varies whether addresses are random.
const ASLR = "aslr"

var aslr = variation{
	name:      ASLR,
	summary:   "address space randomisation",
	unprinted: true,
	choose: func(r Request) choice {
		on := side{fields: []field{{"randomisation", "on"}}}
		off := side{[]field{{"randomisation", "off"}}, func(s *Setting) { s.Policy.NoASLR = true }}
		c := choice{first: off, second: on, held: off, pinned: off, probe: `read -r flags </proc/self/personality; echo "$flags"`}
		if !r.Host.NoASLR {
			c.held, c.pinned = on, on
			c.cannotPin = "addresses are not pinned, because this machine forbids turning their randomisation off"
		}
		switch {
		case !r.Host.ASLR:
			c.cannotVary = "address randomisation is off on this machine: set kernel.randomize_va_space to 2"
		case !r.Host.NoASLR:
			c.cannotVary = "this machine forbids turning it off, so addresses are random in both builds and a leak of them is reported as random"
			c.cannotHold = c.cannotVary
		}
		return c
	},
}
