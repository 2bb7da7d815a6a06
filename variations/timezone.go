package variations

import "fmt"

// Timezone varies the local time's distance from UTC.
const Timezone = "timezone"

const (
	zoneFolder = "/usr/share/zoneinfo/"
	// The signs in these names are POSIX's: the opposite of the offset's.
	westZone, eastZone = "Etc/GMT+12", "Etc/GMT-14"
)

var timezone = variation{
	name:     Timezone,
	summary:  "the time zone, by 26 hours, so that the date always differs",
	widening: "changing /etc/localtime",
	choose: func(r Request) choice {
		files := !r.mild(Timezone)
		c := choice{
			first: zoneSide(westZone, -12, files), second: zoneSide(eastZone, 14, files), pinned: zoneSide("UTC", 0, true),
			probe: "date +%z",
		}
		switch {
		case len(r.Host.installed(zoneFolder+westZone, zoneFolder+eastZone)) < 2:
			// Go takes a POSIX string for UTC, so those are only the fallback.
			c.first, c.second = zoneSide("<-12>12", -12, false), zoneSide("<+14>-14", 14, false)
			c.partly = "not varied for programs that need the zone files or drop TZ: install tzdata"
		case files && len(r.Host.installed("/etc/localtime")) == 0:
			c.partly = "not varied for programs that drop TZ, since there is no /etc/localtime: link it to " + zoneFolder + "UTC"
		case files:
			c.probe = `echo "$(unset TZ; date +%z)"`
		}
		return c
	},
}

// zoneSide is a zone that lies so many hours east of UTC all year. With files, it is the machine's too.
func zoneSide(name string, hours int, files bool) side {
	short := fmt.Sprintf("%+03d", hours)
	return side{[]field{{"TZ", name}, {"offset", short + "00"}, {"abbreviation", short}}, func(s *Setting) {
		s.Env.Set("TZ", name)
		s.Env.Unset("TZDIR")
		if files {
			s.Policy.Zone = name
		}
	}}
}
