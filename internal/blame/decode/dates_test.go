package decode

import (
	"math/rand/v2"
	"testing"
	"time"
)

// Some dates are all alike numbers, and some builds run over midnight or the year's end.
func TestDatesAreKnownAtAnyInstant(t *testing.T) {
	var instants []time.Time
	for _, text := range []string{
		"2026-12-31 23:59:59", "2028-02-29 11:59:59", "2030-01-02 13:01:02", "2031-01-01 01:01:01", "2027-11-11 11:11:11", "2027-02-01 02:01:02",
	} {
		instant, _ := time.Parse(time.DateTime, text)
		instants = append(instants, instant)
	}
	random := rand.New(rand.NewPCG(7, 8))
	for range *seeds {
		instants = append(instants, time.Unix(1_770_000_000+random.Int64N(300_000_000), random.Int64N(1e9)).UTC())
	}
	layouts := []string{
		time.DateOnly, time.DateTime, time.RFC3339Nano, time.RFC1123Z, "Mon Jan _2 15:04:05 -07 2006", "Jan _2 2006", "Jan _2 15:04", "15:04:05",
		"02.01.2006", "1/2/2006, 3:04:05 PM", "20060102", "20060102-150405", "2006-01-02-15-04", "January 2, 2006", "2006",
	}
	for _, instant := range instants {
		in, worlds := madeUpAt(t, instant)
		check := func(layout string, tail pair[string], want string) {
			contents := pair[string]{worlds[0].now.UTC().Format(layout) + tail[0], worlds[1].now.UTC().Format(layout) + tail[1]}
			if got := causesOf(t, in, contents); got != want {
				t.Errorf("%q: got %q, want %q", contents, got, want)
			}
		}
		for _, layout := range layouts {
			check(layout, pair[string]{"\n", "\n"}, "time")
		}
		for _, layout := range []string{time.DateOnly, time.DateTime, "20060102", "02.01.2006"} {
			check(layout, pair[string]{"-2\n", "-1\n"}, "time unknown")
		}
	}
}
