package variations

import (
	"cmp"
	"net/netip"
	"os"
	"slices"

	"github.com/sandrepro/sandrepro/sandbox"
)

// DomainHost varies what names the machine.
const DomainHost = "domain_host"

var domainHost = variation{
	name:     DomainHost,
	summary:  "the machine's name, domain, ids and addresses",
	widening: "showing other ids and addresses",
	choose: func(r Request) choice {
		firstName, secondName := sides(r.Given.Name, "larkmoor", "vesperquill-node42")
		first, second := sides(r.Given.Uname["domainname"], "fennwick.test", "ostrander-quay.example")
		in := func(domain string, given Given) map[string]string {
			return overlay(map[string]string{"domainname": domain}, given.Uname)
		}
		c := choice{
			first:  hostSide(firstName, in(first, r.Given)),
			second: hostSide(secondName, in(second, r.Second)),
			probe:  "uname -n",
			held:   hostSide(r.Given.Name, r.Given.Uname),
			pinned: hostSide(cmp.Or(r.Given.Name, "localhost"), in("(none)", r.Given)),
		}
		c.pinned = identified(c.pinned, sandbox.Identity{
			MachineID: "00000000000040008000000000000001", BootID: "00000000-0000-4000-8000-000000000002",
			MAC: [6]byte{2, 0, 0, 0, 0, 1}, IP: netip.AddrFrom4([4]byte{192, 0, 2, 1}),
		})
		if r.mild(DomainHost) {
			return c
		}
		// The first build keeps addresses that it can bind. The second's are for documentation.
		c.first = identified(c.first, sandbox.Identity{MachineID: "5d1c7be0a94f4e28b36f0c8d72e1a459", BootID: "0b6e92d4-3f7a-4c15-9e80-d2a75c41f6b3"})
		c.second = identified(c.second, sandbox.Identity{
			MachineID: "c8a3f6194d0b47d7a1e25b9f03c6d87e", BootID: "e47d05a9-81c2-46fb-a35d-79f0b8e62c1a",
			MAC: [6]byte{0x6a, 0x3d, 0xc1, 0x97, 0x5e, 0xb4}, IP: netip.AddrFrom4([4]byte{203, 0, 113, 142}),
		})
		if !r.Host.Addresses && !r.Network {
			c.partly = "the IP address was not varied, since no interface can be made here: load the kernel's dummy or bridge module"
		}
		return c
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

func identified(named side, id sandbox.Identity) side {
	return side{append(named.fields, field{"machine-id", id.MachineID}, field{"boot_id", id.BootID}), func(s *Setting) {
		named.apply(s)
		s.Policy.Identity = &id
	}}
}
