package verify

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/diffing"
)

// blank stands for a date or a time in a text.
const blank = "\x01"

const daySeconds = 24 * 60 * 60

// calendar finds dates and times in text.
type calendar []notation

// notation is a way to write a date or a time of day. Its pattern's groups, joined by spaces, are in its layout.
type notation struct {
	pattern *regexp.Regexp
	layout  string
}

// The layouts that package time has no name for.
const (
	seconds = "seconds since 1970"
	zone    = "zone"
)

func newCalendar() (c calendar) {
	const weekday, clock = `(?:[A-Z][a-z]{2},? )?`, `\d\d:\d\d:\d\d`
	for _, n := range [][2]string{
		{weekday + `([A-Z][a-z]{2}) +(\d\d?) (?:` + clock + ` (?:[A-Z+-]\w{2,4} )?)?(\d{4})`, "Jan 2 2006"},
		{weekday + `(\d\d?) ([A-Z][a-z]{2}) (\d{4})`, "2 Jan 2006"},
		{`([A-Z][a-z]+) (\d\d?), (\d{4})`, "January 2 2006"},
		{`(\d{4})[-/.](\d\d)[-/.](\d\d)`, "2006 01 02"},
		{`(?:\b|_)(20\d\d)([01]\d)([0-3]\d)(?:[T_-]?\d{6}|\b)`, "2006 01 02"},
		{`20\d\d[01]\d[0-3]\d[T_-]?(\d\d)(\d\d)(\d\d)`, "15 04 05"},
		{clock + ` ?([+-]\d\d:?\d\d|[A-Z]{3,4})\b`, zone},
		{`(\d\d):(\d\d):(\d\d)`, "15 04 05"},
		{`\b([12]\d{9})\b`, seconds},
	} {
		c = append(c, notation{regexp.MustCompile(n[0]), n[1]})
	}
	return c
}

// blank returns a text with each date and time taken out.
func (c calendar) blank(text string) string {
	for _, n := range c {
		text = n.pattern.ReplaceAllString(text, blank)
	}
	return text
}

// any returns a pattern, with no groups, for what a blank stands for.
func (c calendar) any() string {
	var patterns []string
	for _, n := range c {
		patterns = append(patterns, strings.NewReplacer("(?", "(?", "(", "(?:").Replace(n.pattern.String()))
	}
	return "(?:" + strings.Join(patterns, "|") + ")"
}

// reading is a part of a moment: its day or its second of the day, counted from 1970 in the zone that it was written in.
type reading struct {
	isDay bool
	value int64
}

func split(moment int64) []reading {
	return []reading{{true, moment / daySeconds}, {false, moment % daySeconds}}
}

// read returns the parts of each moment that a text holds in the notation. Each may come from another dial.
func (n notation) read(text string) (moments [][]reading) {
	for _, groups := range n.pattern.FindAllStringSubmatch(text, -1) {
		if parts := n.parse(groups); parts != nil {
			moments = append(moments, parts)
		}
	}
	return moments
}

func (n notation) parse(groups []string) []reading {
	if n.layout == seconds {
		moment, _ := strconv.ParseInt(groups[1], 10, 64)
		return split(moment)
	}
	switch at, err := time.Parse(n.layout, strings.Join(groups[1:], " ")); {
	case err != nil:
		return nil
	case at.Year() == 0:
		return []reading{{false, int64(at.Hour()*3600 + at.Minute()*60 + at.Second())}}
	default:
		return []reading{{true, at.Unix() / daySeconds}}
	}
}

// dial is SOURCE_DATE_EPOCH or the clock: the moments that a build saw on it, and what the builder's may have shown.
type dial struct {
	from, to    int64
	day, second votes[int64]
}

// vote counts the published readings whose rebuilt ones came from the dial, and tells whether all did.
func (d *dial) vote(published, rebuilt []reading) bool {
	for _, r := range rebuilt {
		since := (r.value - d.from%daySeconds + daySeconds) % daySeconds
		if r.isDay && (r.value < d.from/daySeconds || r.value > d.to/daySeconds) || !r.isDay && since > d.to-d.from {
			return false
		}
	}
	for _, p := range published {
		if p.isDay {
			d.day[p.value]++
		} else {
			d.second[p.value]++
		}
	}
	return true
}

// best returns the builder's moment, and whether anything spoke of it.
func (d *dial) best() (int64, bool) {
	moment := d.day.best(d.to/daySeconds)*daySeconds + d.second.best(d.to%daySeconds)
	return moment, len(d.day)+len(d.second) > 0 && moment > 0 && time.Unix(moment, 0).Year() < 2200
}

// learnTimes sets the dials that a build, which ran from start to end, was seen to read.
func (m *machine) learnTimes(differences []diffing.Difference, contrasts []contrast, calendar calendar, start, end time.Time) {
	offset := m.offset()
	// Tools write SOURCE_DATE_EPOCH in UTC, and the clock in the zone.
	epoch := dial{m.epoch, m.epoch, votes[int64]{}, votes[int64]{}}
	clock := dial{m.clock + offset, m.clock + offset, votes[int64]{}, votes[int64]{}}
	if m.clock == 0 {
		clock.from, clock.to = start.Unix()+offset-2, end.Unix()+offset // a zip rounds down to two seconds
	}
	for _, d := range differences {
		published, rebuilt := d.First.Time.Unix(), d.Second.Time.Unix()
		if !d.First.Time.IsZero() && !d.Second.Time.IsZero() && !epoch.vote(split(published), split(rebuilt)) {
			clock.vote(split(published+offset), split(rebuilt+offset))
		}
	}
	zones := votes[string]{}
	for _, c := range contrasts {
		for _, pair := range calendar.pairs(c) {
			for _, n := range calendar {
				if name := n.pattern.FindStringSubmatch(pair[0]); n.layout == zone && name != nil {
					zones[zoneNamed(name[1])]++
				}
				published, rebuilt := n.read(pair[0]), n.read(pair[1])
				for i := range min(len(published), len(rebuilt)) {
					if !epoch.vote(published[i], rebuilt[i]) {
						clock.vote(published[i], rebuilt[i])
					}
				}
			}
		}
	}
	m.zone = zones.best(m.zone)
	if moment, ok := epoch.best(); ok {
		m.epoch = moment
	}
	if moment, ok := clock.best(); ok {
		m.clock = moment - m.offset()
	}
}

// pairs lists each published piece with a rebuilt one whose dates and times are written alike.
func (c calendar) pairs(in contrast) (pairs [][2]string) {
	shape := func(text string) (shape string) {
		for i, n := range c {
			if n.layout != zone && n.read(text) != nil {
				shape += strconv.Itoa(i)
			}
		}
		return shape
	}
	rebuilt := map[string][]string{}
	for _, p := range in.rebuilt {
		rebuilt[shape(p.text)] = append(rebuilt[shape(p.text)], p.text)
	}
	for _, p := range in.published {
		if shape := shape(p.text); shape != "" && len(rebuilt[shape]) > 0 {
			pairs, rebuilt[shape] = append(pairs, [2]string{p.text, rebuilt[shape][0]}), rebuilt[shape][1:]
		}
	}
	return pairs
}

// zoneNamed returns a TZ in which times are written with that name or offset. A name
// does not tell its offset, and needs none to come out the same.
func zoneNamed(name string) string {
	digits := strings.ReplaceAll(name[1:], ":", "")
	switch {
	case digits == "0000":
		return "UTC0"
	case name[0] == '+':
		return "<+" + digits + ">-" + digits[:2] + ":" + digits[2:]
	case name[0] == '-':
		return "<-" + digits + ">+" + digits[:2] + ":" + digits[2:]
	}
	return name + "0"
}

// offset is how many seconds the machine's zone is ahead of UTC.
func (m machine) offset() int64 {
	name, _, _ := strings.Cut(strings.TrimPrefix(m.zone, "<"), ">")
	at, _ := time.Parse("-0700", name) // a name gives the zero time, which is in UTC
	_, offset := at.Zone()
	return int64(offset)
}
