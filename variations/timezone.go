package variations

import "time"

// Zone is a time zone with a fixed offset.
type Zone struct {
	// TZ is the value of that variable.
	TZ string
	// Offset is the distance east of UTC.
	Offset time.Duration
}

// Location returns the zone for use with package time.
func (z Zone) Location() *time.Location { return time.FixedZone(z.TZ, int(z.Offset/time.Second)) }

const (
	zoneFolder = "/usr/share/zoneinfo/"
	// The signs in these names are POSIX's: the opposite of the offset's.
	westZone, eastZone = "Etc/GMT+12", "Etc/GMT-14"
)

var timezone = variation{
	name:    Timezone,
	summary: "the time zone, by 26 hours, so that the date always differs",
	choose: func(r Request) choice {
		west, east := Zone{westZone, -12 * time.Hour}, Zone{eastZone, 14 * time.Hour}
		var partly string
		// Go takes a POSIX string for UTC, so those are only the fallback.
		if !r.Host.ZoneFiles {
			west.TZ, east.TZ = "<-12>12", "<+14>-14"
			partly = "not varied for programs that need the zone files: install tzdata"
		}
		return choice{first: Values{Zone: west}, second: Values{Zone: east}, partly: partly}
	},
	apply: func(v Values, s *Setting) {
		if v.Zone.TZ != "" {
			s.Env.Set("TZ", v.Zone.TZ)
			s.Env.Unset("TZDIR")
		}
	},
	fields: func(v Values) []field {
		at := time.Unix(0, 0).In(v.Zone.Location())
		return []field{{"TZ", v.Zone.TZ}, {"offset", at.Format("-0700")}, {"abbreviation", at.Format("-07")}}
	},
}
