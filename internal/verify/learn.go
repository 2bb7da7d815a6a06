package verify

import (
	"cmp"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
)

// maxPieces bounds the strings of one member that are set against one another.
const maxPieces = 2000

// piece is a line or a printable string that only one side of a member has.
type piece struct {
	text string
	// from numbers its difference. A diff pairs strings by their places, which is right only more often than not.
	from int
}

// contrast holds the pieces of one member or section.
type contrast struct{ published, rebuilt []piece }

// votes weighs the values that may be the builder's.
type votes[T cmp.Ordered] map[T]int

// best returns the value with the most weight, or else the given one.
func (v votes[T]) best(otherwise T) T {
	most := 0
	for _, value := range slices.Sorted(maps.Keys(v)) {
		if v[value] > most {
			otherwise, most = value, v[value]
		}
	}
	return otherwise
}

// learn returns the attempt's machine, with the builder's values wherever the published files show them.
func (a attempt) learn() machine {
	m := a.machine
	var differences []diffing.Difference
	for _, match := range a.matches {
		differences = append(differences, match.Differences...)
	}
	contrasts, calendar := contrastsOf(differences), newCalendar()
	var found [facts]votes[string]
	for f := range found {
		found[f] = votes[string]{}
	}
	for _, c := range contrasts {
		m.weigh(c, calendar, found)
	}
	for f := range facts {
		m.text[f] = found[f].best(m.text[f])
	}
	if m.text[user] == "root" {
		m.uid, m.gid = 0, 0
	}
	m.learnFields(differences)
	m.learnTimes(differences, contrasts, calendar, a.build.Trace.Start, a.build.Trace.End)
	return m
}

func contrastsOf(differences []diffing.Difference) (all []contrast) {
	members := map[string]int{}
	for i, d := range differences {
		key := strings.Join(append(slices.Clone(d.Inside), string(d.Field)), "\x00")
		if _, known := members[key]; !known {
			members[key], all = len(all), append(all, contrast{})
		}
		c := &all[members[key]]
		for side, pieces := range []*[]piece{&c.published, &c.rebuilt} {
			data := strings.ToValidUTF8(string([]diffing.Side{d.First, d.Second}[side].Data), "\x00")
			for text := range strings.FieldsFuncSeq(data, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }) {
				if len(*pieces) < maxPieces {
					*pieces = append(*pieces, piece{text, i})
				}
			}
		}
	}
	for i, c := range all {
		all[i] = contrast{without(c.published, c.rebuilt), without(c.rebuilt, c.published)}
	}
	return all
}

func without(pieces, others []piece) []piece {
	shared := map[string]bool{}
	for _, other := range others {
		shared[other.text] = true
	}
	return slices.DeleteFunc(slices.Clone(pieces), func(p piece) bool { return shared[p.text] })
}

// weigh fits each rebuilt piece that holds made-up values to the published ones. The more
// text that stands around a value and fits, the more weight it gets.
func (m machine) weigh(c contrast, calendar calendar, found [facts]votes[string]) {
	for _, rebuilt := range c.rebuilt {
		pattern, held, weight := m.template(rebuilt.text, calendar)
		for i := 0; pattern != nil && i < len(c.published); i++ {
			values := pattern.FindStringSubmatch(c.published[i].text)
			for k := 1; k < len(values); k++ {
				if found[held[k-1]][values[k]] += weight; c.published[i].from == rebuilt.from {
					found[held[k-1]][values[k]] += 2
				}
			}
		}
	}
}

// template turns a text into a pattern with a group for each made-up value in it. It is nil if there is none.
func (m machine) template(text string, calendar calendar) (pattern *regexp.Regexp, held []fact, weight int) {
	// A Go program's strings run into one another, so only what is near a value is sure to be the same.
	const near, gap = 24, "\x02"
	source := "^"
	for {
		at, next := len(text), facts
		for f := range facts {
			if i := strings.Index(text, m.made[f]); i >= 0 && i < at {
				at, next = i, f
			}
		}
		if next == facts && held == nil {
			return nil, nil, 0
		}
		literal := []rune(calendar.blank(text[:at]))
		if weight += min(len(literal), 2*near); len(literal) > 2*near {
			head, tail := string(literal[:near]), string(literal[len(literal)-near:])
			if held == nil {
				head = ""
			} else if next == facts {
				tail = ""
			}
			literal = []rune(head + gap + tail)
		}
		source += strings.NewReplacer(gap, ".*?", blank, calendar.any()).Replace(regexp.QuoteMeta(string(literal)))
		if next == facts {
			pattern, _ = regexp.Compile(source + "$") // one that is too large tells nothing
			return pattern, held, 1 + weight
		}
		_, value := next.describe()
		source, held, text = source+"("+value+")", append(held, next), text[at+len(m.made[next]):]
	}
}

// learnFields takes the owner and the umask from the members of archives.
func (m *machine) learnFields(differences []diffing.Difference) {
	owner := regexp.MustCompile(`^(\d{1,9}):(\d{1,9})(?: \(([\w.-]+):([\w.-]+)\))?$`)
	own := strconv.Itoa(m.uid) + ":" + strconv.Itoa(m.gid)
	for _, d := range differences {
		published, rebuilt := string(d.First.Data), string(d.Second.Data)
		if ids := owner.FindStringSubmatch(published); d.Field == diffing.FieldOwner && ids != nil && strings.HasPrefix(rebuilt+" ", own+" ") {
			m.uid, _ = strconv.Atoi(ids[1])
			m.gid, _ = strconv.Atoi(ids[2])
			m.text[user], m.group = cmp.Or(ids[3], m.text[user]), ids[4]
		}
		if mode, err := strconv.ParseUint(published, 8, 32); err == nil && d.Field == diffing.FieldMode && m.umask == 0o022 &&
			(rebuilt == "0644" || rebuilt == "0755") && mode&0o600 == 0o600 {
			lacking := fs.FileMode(^mode & 0o066)
			m.umask = lacking | lacking&0o044>>2
		}
	}
}
