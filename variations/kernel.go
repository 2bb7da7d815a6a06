package variations

import (
	"fmt"
	"maps"
)

// kernelFields are the fields of uname that belong to this variation.
var kernelFields = [...]string{"release", "version", "sysname", "machine"}

var kernel = variation{
	name:    Kernel,
	summary: "uname's release and version",
	choose: func(r Request) choice {
		held := pick(r.Given.Uname, kernelFields[:]...)
		// sysname and machine choose a build's target, so only the user varies them.
		first, second := maps.Clone(held), maps.Clone(held)
		current, old := releases(r.Host.Release)
		first["release"], second["release"] = sides(held["release"], current, old)
		first["version"], second["version"] = sides(held["version"],
			"#7 SMP Thu Feb 6 04:17:29 UTC 2025", "#583~basalt PREEMPT_RT Sun Oct 22 21:48:53 CEST 2017")
		maps.Copy(first, held) // The user's value may be empty.
		maps.Copy(second, pick(r.Second.Uname, kernelFields[:]...))
		c := choice{first: Values{Uname: first}, second: Values{Uname: second}, held: Values{Uname: held}}
		if maps.Equal(first, second) {
			c.cannotVary = "uname and second-uname give both builds the same kernel"
		}
		return c
	},
	apply: func(v Values, s *Setting) { s.Policy.Uname = maps.Clone(v.Uname) },
	fields: func(v Values) []field {
		var fields []field
		for _, name := range kernelFields {
			fields = append(fields, field{name, v.Uname[name]})
		}
		return fields
	},
}

// pick returns those of the named fields that are set.
func pick(uname map[string]string, names ...string) map[string]string {
	picked := map[string]string{}
	for _, name := range names {
		if value, ok := uname[name]; ok {
			picked[name] = value
		}
	}
	return picked
}

// releases returns one release of the host's series and an old one, so that a
// branch on the series shows. Older than 3.18, and loaders refuse some libraries.
func releases(host string) (current, old string) {
	major, minor := 6, 1
	_, _ = fmt.Sscanf(host, "%d.%d", &major, &minor) // An odd release leaves the defaults.
	oldMinor := 18
	if minor == oldMinor {
		oldMinor++
	}
	return fmt.Sprintf("%d.%d.214-alder", major, minor), fmt.Sprintf("3.%d.77-basalt-rt", oldMinor)
}
