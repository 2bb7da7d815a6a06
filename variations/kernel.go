package variations

import (
	"fmt"
	"maps"
	"slices"
)

// Kernel varies what the kernel says of itself.
const Kernel = "kernel"

var kernel = variation{
	name:    Kernel,
	summary: "uname's release and version",
	choose: func(r Request) choice {
		given := r.Given.Uname
		current, old := releases(r.Host.Release)
		// sysname and machine choose a build's target, so only the user varies them.
		first, second := map[string]string{}, map[string]string{}
		first["release"], second["release"] = sides(given["release"], current, old)
		first["version"], second["version"] = sides(given["version"],
			"#7 SMP Thu Feb 6 04:17:29 UTC 2025", "#583~basalt PREEMPT_RT Sun Oct 22 21:48:53 CEST 2017")
		c := choice{
			first:  kernelSide(overlay(first, given)), // The user's value may be empty.
			second: kernelSide(overlay(given, second, r.Second.Uname)),
			probe:  "uname -srvm",
			held:   kernelSide(given),
			pinned: kernelSide(overlay(map[string]string{"release": "6.1.0", "version": "#1 SMP"}, given)),
		}
		if slices.Equal(c.first.fields, c.second.fields) {
			c.cannotVary = "uname and second-uname give both builds the same kernel"
		}
		return c
	},
}

func kernelSide(uname map[string]string) side {
	var fields []field
	for _, name := range []string{"release", "version", "sysname", "machine"} {
		fields = append(fields, field{name, uname[name]})
	}
	return side{fields, func(s *Setting) {
		s.Policy.Uname = overlay(uname)
		delete(s.Policy.Uname, "domainname") // It belongs to domain_host.
	}}
}

// overlay returns a new map in which later layers win.
func overlay(layers ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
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
