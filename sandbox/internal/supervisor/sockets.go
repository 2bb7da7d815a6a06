package supervisor

import (
	"net/netip"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// sockets holds what the command has bound, which is all that it may reach.
type sockets struct {
	files    map[abi.FileID]bool
	abstract map[string]bool
	// inodes identifies the IP sockets, since the kernel may have chosen their ports.
	inodes map[uint64]bool
}

func newSockets() sockets {
	return sockets{files: map[abi.FileID]bool{}, abstract: map[string]bool{}, inodes: map[uint64]bool{}}
}

func (s *supervisor) socketRules() []intercept.Rule {
	return []intercept.Rule{
		{Call: "bind", Stop: true, Handle: s.bind},
		{Call: "listen", Handle: s.claim},
		{Call: "connect", Stop: true, Handle: func(c *intercept.Call) { s.reach(c, s.addressArg(c, 1)) }},
		{
			Call: "sendto", Stop: true, When: [][]intercept.Cond{{intercept.NonZero(4)}},
			Handle: func(c *intercept.Call) { s.reach(c, s.addressArg(c, 4)) },
		},
		{Call: "sendmsg", Stop: true, Handle: func(c *intercept.Call) { s.sendMessages(c, 1) }},
		{Call: "sendmmsg", Stop: true, Handle: func(c *intercept.Call) { s.sendMessages(c, min(c.Int(2), 1024)) }}, // UIO_MAXIOV
	}
}

func readAddress(c *intercept.Call, addr, length uint64) address {
	raw := make([]byte, min(uint32(length), 128)) // struct sockaddr_storage
	if addr == 0 || !c.Read(addr, raw) {
		return address{}
	}
	return parseAddress(raw)
}

// addressArg reads the address in an argument and the next, and redirects its path.
func (s *supervisor) addressArg(c *intercept.Call, arg int) address {
	a := readAddress(c, c.Args[arg], c.Args[arg+1])
	if a.path == "" || !s.view.Redirecting() {
		return a
	}
	if host := s.redirected(c, abi.ByPath(abi.None), a.path, false); host != a.path {
		a.path = host
		raw := unixAddress(host)
		c.SetData(arg, raw)
		c.SetArg(arg+1, uint64(len(raw)))
	}
	return a
}

func (s *supervisor) sendMessages(c *intercept.Call, count int) {
	word := c.WordSize()
	head := make([]byte, word+4) // msg_name and msg_namelen
	for i := range count {
		// struct mmsghdr is eight words long on both architectures.
		if c.Read(c.Args[1]+uint64(i*8*word), head) {
			s.reach(c, readAddress(c, c.Word(head), abi.At(word, 4).Get(head)))
		}
	}
}

// claim notes that the call's socket is the command's.
func (s *supervisor) claim(c *intercept.Call) {
	if stat := (unix.Stat_t{}); strict.Stat(abi.DescriptorLink(c.TID, c.Int(0)), &stat) == nil {
		s.sockets.inodes[stat.Ino] = true
	}
}

func (s *supervisor) socketFile(c *intercept.Call, path string) (abi.FileID, bool) {
	var stat unix.Stat_t
	found := strict.Stat(s.walk(c, abi.ByPath(abi.None), path, true), &stat) == nil || strict.Stat(throughProc(c, abi.ByPath(abi.None), path), &stat) == nil
	return abi.FileID{Device: stat.Dev, Inode: stat.Ino}, found && stat.Mode&unix.S_IFMT == unix.S_IFSOCK
}

func (s *supervisor) bind(c *intercept.Call) {
	a := s.addressArg(c, 1)
	if a.path != "" && s.guardEntry(c, s.walk(c, abi.ByPath(abi.None), a.path, false), unix.EACCES) {
		return
	}
	s.claim(c)
	c.OnExit(func(result int64) int64 {
		switch {
		case result == -int64(unix.EADDRINUSE) && !s.Namespaces.Network && a.ip.IsValid():
			// Closed connections hold a port too, so no listener need be found.
			if own, foreign := s.holders(c, a.ip.Port()); foreign || !own {
				s.deny(c, spec.DeniedPort, a.ip.String())
			}
		case result == -int64(unix.EADDRINUSE) && a.abstract != "" && !s.sockets.abstract[a.abstract]:
			s.deny(c, spec.DeniedPort, a.abstract)
		case result < 0 || a.ip.IsValid():
		case a.path != "":
			id, _ := s.socketFile(c, a.path)
			s.sockets.files[id] = true
		default:
			s.sockets.abstract[a.abstract] = true // the empty name stands for any that the kernel chose
		}
		return result
	})
}

// reach judges a call that sends to an address.
func (s *supervisor) reach(c *intercept.Call, a address) {
	const chosenNameLen = len("@00000")
	switch {
	case a.ip.IsValid() && !s.Policy.Network:
		s.reachIP(c, a.ip)
	case a.path != "":
		if id, exists := s.socketFile(c, a.path); exists && !s.sockets.files[id] {
			c.Fail(unix.ECONNREFUSED)
			// The C library tries these by itself, and does without.
			if !(view.Folders{"/var/run/nscd", "/run/nscd", "/run/systemd", "/dev/log"}).Contain(a.path) {
				s.deny(c, spec.DeniedSocket, a.path)
			}
		}
	case a.abstract != "" && !s.sockets.abstract[a.abstract] && (len(a.abstract) != chosenNameLen || !s.sockets.abstract[""]):
		c.Fail(unix.ECONNREFUSED)
		s.deny(c, spec.DeniedSocket, a.abstract)
	}
}

func (s *supervisor) reachIP(c *intercept.Call, to netip.AddrPort) {
	ownInterface := s.AddsInterface && s.Policy.Identity.HasAddresses() && to.Addr() == s.Policy.Identity.IP
	if !to.Addr().IsLoopback() && !to.Addr().IsUnspecified() && !ownInterface {
		c.Fail(unix.ENETUNREACH)
		s.deny(c, spec.DeniedNetwork, to.String())
		return
	}
	s.claim(c)
	if to.Port() == 0 {
		return // getaddrinfo asks so for a route
	}
	own, foreign := s.holders(c, to.Port())
	switch {
	case own && foreign:
		s.deny(c, spec.DeniedPort, to.String()) // SO_REUSEPORT, or the same port at another address
	case own:
		// It was only waiting for its own server to start.
		s.record.Trace.Denials = slices.DeleteFunc(s.record.Trace.Denials, func(d spec.Denial) bool {
			return d.Kind == spec.DeniedNetwork && d.Target == to.String()
		})
	default:
		s.deny(c, spec.DeniedNetwork, to.String())
	}
	if foreign {
		c.Fail(unix.ECONNREFUSED) // where nobody listens, the kernel says so itself
	}
}

// holders tells who receives on a port, in the protocol of the call's socket.
func (s *supervisor) holders(c *intercept.Call, port uint16) (own, foreign bool) {
	protocol := "tcp"
	if strings.HasPrefix(abi.ProtocolOf(c), "UDP") {
		protocol = "udp"
	}
	for _, version := range []string{"", "6"} {
		table, err := os.Open(abi.ProcPath(c.TID, "net/"+protocol+version))
		if !strict.Check("open of /proc/net", err, unix.ENOENT, unix.ESRCH) {
			continue
		}
		for _, inode := range receivers(table, port, protocol == "tcp") {
			own, foreign = own || s.sockets.inodes[inode], foreign || !s.sockets.inodes[inode]
		}
		table.Close()
	}
	return own, foreign
}
