package variations

import (
	"fmt"
	"time"
)

const (
	day = 24 * time.Hour
	// With either shift the hour, minute and second differ on any date, both in UTC
	// and between the two time zones, and so do the day and the weekday. The long
	// one moves the month, the quarter and the year as well.
	longShift  = 500*day + partOfDay
	shortShift = day + partOfDay
	partOfDay  = 7*time.Hour + 23*time.Minute + 29*time.Second
)

var clock = variation{
	name:    Time,
	summary: "the clock, and the times of new files",
	choose: func(r Request) choice {
		first := Values{TimeStart: r.Given.TimeStart}
		c := choice{first: first, second: first, held: first}
		c.second.ClockShift = longShift
		switch {
		case r.Second.ClockShift != 0:
			c.second.ClockShift = r.Second.ClockShift
		case r.Network:
			c.second.ClockShift = shortShift
			c.partly = "month and year were not varied, because TLS needs a clock near the truth"
		}
		return c
	},
	apply: func(v Values, s *Setting) { s.Policy.TimeStart = v.Clock() },
	fields: func(v Values) []field {
		text := "now"
		if !v.TimeStart.IsZero() {
			text = v.TimeStart.UTC().Format(time.RFC3339)
		}
		if v.ClockShift != 0 {
			text += fmt.Sprintf(" + %dd%s", v.ClockShift/day, v.ClockShift%day)
		}
		return []field{{"clock", text}}
	},
}

// Clock returns what the clock reads for a build that starts now, or the zero
// time if it is the real one.
func (v Values) Clock() time.Time {
	if v.TimeStart.IsZero() && v.ClockShift != 0 {
		return time.Now().Add(v.ClockShift)
	}
	return v.TimeStart.Add(v.ClockShift)
}
