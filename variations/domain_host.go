package variations

import (
	"maps"
	"os"
	"slices"
)

var domainHost = variation{
	name:    DomainHost,
	summary: "the host name and the domain name",
	choose: func(r Request) choice {
		c := choice{held: Values{Name: r.Given.Name, Uname: pick(r.Given.Uname, "domainname")}}
		c.first.Name, c.second.Name = sides(r.Given.Name, "larkmoor", "vesperquill-node42")
		first, second := sides(r.Given.Uname["domainname"], "fennwick.test", "ostrander-quay.example")
		c.first.Uname, c.second.Uname = map[string]string{"domainname": first}, map[string]string{"domainname": second}
		maps.Copy(c.first.Uname, c.held.Uname) // The user's value may be empty.
		maps.Copy(c.second.Uname, pick(r.Second.Uname, "domainname"))
		return c
	},
	apply: func(v Values, s *Setting) {
		if v.Name == "" {
			return
		}
		s.Policy.Name = v.Name
		// Docker exports HOSTNAME, and bash trusts it over uname.
		s.Env.replace("HOSTNAME", v.Name)
		// tcsh and openSUSE export the name as HOST, which to others is a target.
		if name, err := os.Hostname(); err == nil && slices.Contains(s.Env, "HOST="+name) {
			s.Env.Set("HOST", v.Name)
		}
	},
	fields: func(v Values) []field {
		return []field{{"nodename", v.Name}, {"domainname", v.Uname["domainname"]}}
	},
}
