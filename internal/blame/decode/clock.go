package decode

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// parts is a set of the parts of a date.
type parts uint16

const (
	year parts = 1 << iota
	shortYear
	month
	day
	hour
	minute
	second
	// whole is a word that cannot be the clock's by chance, such as 20260131.
	whole
	// named is the English name of a month or weekday.
	named
	// trimming says nothing of the time by itself: a zone, a fraction, AM.
	trimming
	// foreign may be the name of a month or weekday in another language.
	foreign
)

// slots returns the places in a date that a word could take.
func (p parts) slots() (slots []parts) {
	if p&whole != 0 {
		return []parts{year | month | day}
	}
	if p&shortYear != 0 {
		p |= year
	}
	for _, slot := range [...]parts{year, month, day, hour, minute, second} {
		if p&slot != 0 {
			slots = append(slots, slot)
		}
	}
	return slots
}

// clock is the span of time that one build saw.
type clock struct {
	from, to time.Time
	zone     *time.Location
	// readings maps each word that the clock could print to what it would stand for.
	readings map[string]parts
	// minutes holds the words that two more digits, the seconds, would complete.
	minutes map[string]bool
}

// clockSlack covers the files of a checkout, which are dated just before the
// build, and the seconds that formats round away.
const clockSlack = time.Minute

func newClock(trace *sandbox.Trace, zone *time.Location) *clock {
	c := &clock{
		from: trace.Start.Add(trace.ClockShift - clockSlack), to: trace.End.Add(trace.ClockShift + clockSlack),
		zone: zone, readings: map[string]parts{}, minutes: map[string]bool{},
	}
	layouts := map[string]parts{
		"2006": year, "06": shortYear, "1": month, "01": month, "2": day, "02": day, "002": day | month,
		"15": hour, "3": hour, "03": hour, "04": minute, "4": minute, "1504": hour | minute, "0102": month | day,
		"Jan": month | named, "January": month | named, "Mon": named, "Monday": named, "PM": trimming, "MST": trimming,
		"20060102": whole, "060102": whole, "02012006": whole, "01022006": whole, "200601": whole, "2006002": whole,
		"2006010215": whole, "200601021504": whole | minute, "0601021504": whole | minute,
	}
	for t := c.from.Truncate(time.Minute); !t.After(c.to); t = t.Add(time.Minute) {
		for _, local := range [...]time.Time{t.UTC(), t.In(zone)} {
			for layout, part := range layouts {
				c.readings[strings.ToLower(local.Format(layout))] |= part
			}
			c.readings[strconv.Itoa(local.Hour())] |= hour
			for _, layout := range [...]string{"200601021504", "0601021504", "1504"} {
				c.minutes[local.Format(layout)] = true
			}
		}
	}
	for _, word := range [...]string{"t", "z", "gmt", "st", "nd", "rd", "th", "at"} {
		c.readings[word] |= trimming
	}
	return c
}

func (c *clock) holds(t time.Time) bool { return !t.Before(c.from) && !t.After(c.to) }

// holdsUnix is like holds for seconds since 1970.
func (c *clock) holdsUnix(seconds uint64) bool {
	return uint64(c.from.Unix()) <= seconds && seconds <= uint64(c.to.Unix())
}

// holdsWall is like holds for a time without a zone, given as if it were UTC.
func (c *clock) holdsWall(t time.Time) bool { return c.holds(t) || c.holds(t.Add(-c.offset())) }

func (c *clock) offset() time.Duration {
	_, seconds := c.from.In(c.zone).Zone()
	return time.Duration(seconds) * time.Second
}

// read says what a run of digits or of letters could be, given the byte and the
// word before it.
func (c *clock) read(word string, before byte, previous parts) parts {
	part := c.readings[strings.ToLower(word)]
	if !isDigit(word[0]) {
		return part
	}
	if previous&hour == 0 && len(word) <= 2 {
		part &^= minute
	}
	offset := c.from.In(c.zone).Format("-0700")
	switch n := len(word); {
	case n >= 10 && n%3 == 1 && c.holdsUnix(uint64(number(word[:10]))):
		return whole | second
	case n >= 6 && c.minutes[word[:n-2]], n >= 17 && c.minutes[word[:12]]:
		return whole | second
	case previous&second != 0 && (before == '.' || before == ','):
		return part | trimming
	case previous&minute != 0 && n <= 2 && before != ' ' && number(word) <= 60:
		return part | second
	case previous != 0 && (before == '+' || before == '-') && slices.Contains([]string{offset[1:], offset[1:3], "0000", "00"}, word),
		previous&trimming != 0 && before == ':' && word == offset[3:]:
		return part | trimming
	}
	return part
}

// clocksOf returns the clocks of the first build, and of one that has the named
// variations on their second side.
func clocksOf(in *Input, varied []string) pair[*clock] {
	zones, other := zonesOf(in.Canaries), in.Second.Trace
	if !slices.Contains(varied, variations.Timezone) {
		zones[1] = zones[0]
	}
	if !slices.Contains(varied, variations.Time) && slices.Contains(in.Varied, variations.Time) {
		other = in.First.Trace
	}
	return pair[*clock]{newClock(in.First.Trace, zones[0]), newClock(other, zones[1])}
}

// zonesOf returns the builds' time zones, which are the caller's unless varied.
func zonesOf(canaries []variations.Canary) pair[*time.Location] {
	zones := pair[*time.Location]{time.Local, time.Local}
	for _, canary := range canaries {
		for side, value := range [...]string{canary.First, canary.Second} {
			if t, err := time.Parse("-0700", value); err == nil && canary.Variation == variations.Timezone {
				_, offset := t.Zone()
				zones[side] = time.FixedZone("", offset)
			}
		}
	}
	return zones
}
