package variations

import (
	"cmp"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox"
)

// Resources varies how large and how busy the machine is.
const Resources = "resources"

var resources = variation{
	name:     Resources,
	summary:  "memory, uptime, load, niceness and limits",
	optional: true,
	choose: func(r Request) choice {
		// Builds size themselves by memory and load, so neither side has more than there
		// is, or a load at which make -l would wait.
		const mebibyte, usual = 1 << 20, 8 << 30
		memory := cmp.Or(r.Host.Memory, usual) / mebibyte
		first := resourceSide(sandbox.Resources{Memory: memory * mebibyte, Uptime: 5417 * time.Second, Load: 0.07})
		c := choice{
			first: first, held: first,
			second: resourceSide(sandbox.Resources{
				Memory: memory * 5 / 8 * mebibyte, Uptime: 3571903 * time.Second, Load: 0.61, Nice: 3,
				Limits: map[int]sandbox.Limit{unix.RLIMIT_NOFILE: {Soft: 8171, Hard: 65521}, unix.RLIMIT_NPROC: {Soft: 30011}},
			}),
			pinned: resourceSide(sandbox.Resources{Memory: usual, Uptime: time.Hour, Limits: map[int]sandbox.Limit{
				unix.RLIMIT_NOFILE: {Soft: 16384, Hard: 16384}, unix.RLIMIT_NPROC: {Soft: 30000}, unix.RLIMIT_STACK: {Soft: 8 * mebibyte}, unix.RLIMIT_CORE: {},
			}}),
			probe: "read -r line </proc/meminfo; echo $line",
		}
		if r.mild(Resources) {
			c.held = side{}
		}
		return c
	},
}

func resourceSide(r sandbox.Resources) side {
	fields := []field{{"memory", fmt.Sprint(r.Memory>>10, " kB")}, {"uptime", fmt.Sprintf("%.2f", r.Uptime.Seconds())}}
	return side{fields, func(s *Setting) { s.Policy.Resources = &r }}
}
