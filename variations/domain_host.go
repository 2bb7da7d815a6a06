package variations

import "cmp"

var domainHost = variation{
	name:    DomainHost,
	summary: "the host name and the domain name",
	choose: func(r Request) choice {
		domain, given := r.Given.Uname["domainname"]
		c := choice{held: Values{Name: r.Given.Name}}
		if given {
			c.held.Uname = map[string]string{"domainname": domain}
		}
		c.first.Name, c.second.Name = sides(r.Given.Name, "larkmoor", "vesperquill-node42")
		first, second := sides(domain, "fennwick.test", "ostrander-quay.example")
		c.first.Uname = map[string]string{"domainname": first}
		c.second.Uname = map[string]string{"domainname": cmp.Or(r.Second.Uname["domainname"], second)}
		return c
	},
	apply: func(v Values, s *Setting) {
		if v.Name == "" {
			return
		}
		s.Policy.Name = v.Name
		// Docker exports HOSTNAME, and bash trusts it over uname.
		s.Env.replace("HOSTNAME", v.Name)
	},
	fields: func(v Values) []field {
		return []field{{"nodename", v.Name}, {"domainname", v.Uname["domainname"]}}
	},
}
