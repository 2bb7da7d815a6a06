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
	name:    Timezone,
	summary: "the time zone, by 26 hours, so that the date always differs",
	choose: func(r Request) choice {
		c := choice{first: zoneSide(westZone, -12), second: zoneSide(eastZone, 14), pinned: zoneSide("UTC", 0), probe: "date +%z"}
		// Go takes a POSIX string for UTC, so those are only the fallback.
		if len(r.Host.installed(zoneFolder+westZone, zoneFolder+eastZone)) < 2 {
			c.first, c.second = zoneSide("<-12>12", -12), zoneSide("<+14>-14", 14)
			c.partly = "not varied for programs that need the zone files: install tzdata"
		}
		return c
	},
}

// zoneSide is a zone that lies so many hours east of UTC all year.
func zoneSide(name string, hours int) side {
	short := fmt.Sprintf("%+03d", hours)
	return side{[]field{{"TZ", name}, {"offset", short + "00"}, {"abbreviation", short}}, func(s *Setting) {
		s.Env.Set("TZ", name)
		s.Env.Unset("TZDIR")
	}}
}
