package supervisor

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// mostRandom is how much one call or one file gives.
const mostRandom = 1 << 20

func (s *supervisor) rehearsalRules() (rules []intercept.Rule) {
	if s.Policy.Rehearsal.Seed != 0 {
		rules = append(rules, intercept.Rule{Call: "getrandom", Handle: func(c *intercept.Call) {
			if drawn, ok := draw(c, min(c.Args[1], mostRandom)); ok {
				c.ReturnWith(int64(len(drawn)), c.Args[0], drawn)
			}
		}})
	}
	if len(s.Policy.Rehearsal.StandIns) > 0 {
		rules = append(rules, intercept.Rule{Call: "execve", Stop: true, Handle: s.standIn})
	}
	return rules
}

func draw(c *intercept.Call, size uint64) (drawn []byte, seeded bool) {
	chance := stateOf(c.Process).chance
	if chance == nil {
		return nil, false
	}
	drawn = make([]byte, size)
	_, _ = chance.Read(drawn) // it cannot fail
	return drawn, true
}

// openRandom answers for the files that give random bytes.
func (s *supervisor) openRandom(c *intercept.Call, ref abi.PathRef, path string) {
	size := uint64(mostRandom)
	switch path {
	case "/dev/random", "/dev/urandom":
	case "/proc/sys/kernel/random/uuid":
		size = 16
	default:
		return
	}
	if b, ok := draw(c, size); ok {
		if size == 16 {
			b = fmt.Appendf(nil, "%x-%x-%x-%x-%x\n", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}
		c.ReturnFile(b, abi.OpenFlags(c, ref))
	}
}

// rehearse takes a new program. Its randomness goes by its name, so that it stays the same
// whatever other programs draw, and whatever paths its arguments hold.
func (s *supervisor) rehearse(p *process, image *intercept.Image, args []string) {
	if seed := s.Policy.Rehearsal.Seed; seed != 0 {
		s.started[p.name]++
		p.chance = rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, seed, p.name, s.Policy.Rehearsal.Before[p.name]+s.started[p.name])))
		var first [16]byte
		_, _ = p.chance.Read(first[:]) // it cannot fail
		image.SetRandom(first)
	}
	if len(s.Policy.Rehearsal.StandIns) > 0 && len(args) > 0 {
		s.started[cmp.Or(p.standsFor, lineKey(p.name, args[1:]))]++
		p.standsFor = ""
	}
}

func lineKey(name string, args []string) string { return name + "\x00" + strings.Join(args, "\x00") }

func (s *supervisor) standIn(c *intercept.Call) {
	given, _ := c.Path(0)
	line := c.Strings(1)
	if len(line) == 0 {
		return
	}
	line[0] = filepath.Base(given)
	key := lineKey(line[0], line[1:])
	for _, standIn := range s.Policy.Rehearsal.StandIns {
		if standIn.Skip == s.started[key] && slices.Equal(standIn.Of, line) {
			stateOf(c.Process).standsFor = key
			c.SetPath(0, standIn.Program)
			return
		}
	}
}
