package variations

import (
	"cmp"
	"fmt"
	"time"
)

// Time varies the clock.
const Time = "time"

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
	name:      Time,
	summary:   "the clock, and the times of new files",
	unprinted: true,
	choose: func(r Request) choice {
		start, shift, partly := r.Given.TimeStart, cmp.Or(r.Second.ClockShift, longShift), ""
		if r.Network && r.Second.ClockShift == 0 {
			shift, partly = shortShift, "month and year were not varied, because TLS needs a clock near the truth"
		}
		var probe string
		// A shift of moments would be lost in the time that the probe takes.
		if shift.Abs() > time.Hour {
			probe = fmt.Sprintf("echo $(($(date +%%s) > %d))", cmp.Or(start, time.Now()).Add(shift/2).Unix())
		}
		return choice{
			first: clockSide(start, 0), second: clockSide(start, shift), held: clockSide(start, 0), partly: partly, probe: probe,
			pinned: clockSide(cmp.Or(start, time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)), 0),
		}
	},
}

// clockSide starts the clock at start, or at the real time if that is zero, plus shift.
func clockSide(start time.Time, shift time.Duration) side {
	text := "now"
	if !start.IsZero() {
		text = start.UTC().Format(time.RFC3339)
	}
	if shift != 0 {
		text += fmt.Sprintf(" + %dd%s", shift/day, shift%day)
	}
	return side{[]field{{"clock", text}}, func(s *Setting) {
		s.TimeStart, s.ClockShift = start, shift
		if s.Policy.TimeStart = start; shift != 0 {
			s.Policy.TimeStart = cmp.Or(start, time.Now()).Add(shift)
		}
	}}
}
