package variations

import (
	"cmp"
	"os"
	"slices"
)

// DomainHost varies what names the machine.
const DomainHost = "domain_host"

var domainHost = variation{
	name:    DomainHost,
	summary: "the host name and the domain name",
	choose: func(r Request) choice {
		firstName, secondName := sides(r.Given.Name, "larkmoor", "vesperquill-node42")
		first, second := sides(r.Given.Uname["domainname"], "fennwick.test", "ostrander-quay.example")
		in := func(domain string, given Given) map[string]string {
			return overlay(map[string]string{"domainname": domain}, given.Uname)
		}
		return choice{
			first:  hostSide(firstName, in(first, r.Given)),
			second: hostSide(secondName, in(second, r.Second)),
			probe:  "uname -n",
			held:   hostSide(r.Given.Name, r.Given.Uname),
			pinned: hostSide(cmp.Or(r.Given.Name, "localhost"), in("(none)", r.Given)),
		}
	},
}

// hostSide takes the domain from uname, where an empty one differs from none.
func hostSide(name string, uname map[string]string) side {
	return side{[]field{{"nodename", name}, {"domainname", uname["domainname"]}}, func(s *Setting) {
		if domain, ok := uname["domainname"]; ok {
			s.Policy.Uname = overlay(s.Policy.Uname, map[string]string{"domainname": domain})
		}
		if name == "" {
			return
		}
		s.Policy.Name = name
		// Docker exports HOSTNAME, and bash trusts it over uname.
		s.Env.replace("HOSTNAME", name)
		// tcsh and openSUSE export the name as HOST, which to others is a target.
		if own, err := os.Hostname(); err == nil && slices.Contains(s.Env, "HOST="+own) {
			s.Env.Set("HOST", name)
		}
	}}
}
