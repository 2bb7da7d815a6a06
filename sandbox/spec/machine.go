package spec

import (
	"fmt"
	"net/netip"
	"strings"
	"time"
)

// Identity is what tells one machine from another of its kind, beside its name.
type Identity struct {
	// MachineID and BootID are the lines of /etc/machine-id and /proc/sys/kernel/random/boot_id.
	MachineID, BootID string
	// MAC and IP, an IPv4 address, are those of each interface but loopback. The host's name
	// resolves to IP with 127 for its first byte, from which gethostid(3) follows. Without an IP,
	// both are the host's.
	MAC [6]byte
	IP  netip.Addr
}

// HasAddresses takes a nil identity too.
func (id *Identity) HasAddresses() bool { return id != nil && id.IP.IsValid() }

// Resources is how large and how busy the machine seems. It stays so during a run.
type Resources struct {
	// Memory is in bytes, of which a quarter seems in use. It limits nothing.
	Memory uint64
	Uptime time.Duration
	Load   float64
	// Nice is the niceness that the command seems to start with. Its real one is the caller's.
	Nice int
	// Limits are real ones, by their RLIMIT_ numbers. None goes above the caller's hard limit.
	Limits map[int]Limit
}

// Limit is a resource limit. A Hard of 0 leaves the caller's.
type Limit struct{ Soft, Hard uint64 }

// FileSystem is what the disks seem to be. An unset field shows the host's value.
type FileSystem struct {
	// Type is statfs(2)'s magic number, and Size is in bytes, of which a quarter seems in use.
	Type uint32
	Size uint64
	// BlockSize, a multiple of 512, has the files that the command may change stored otherwise.
	// They take whole blocks of this size, and a folder takes one and has one link. Their device
	// has another number, and their inodes' numbers are in reverse order. Listings are
	// sorted, if DirOrder leaves them to the host.
	BlockSize uint64
	// CountInodes, with BlockSize, numbers inodes in the order in which the command first
	// looks at them, and so alike on any host.
	CountInodes bool
}

func (p Policy) validateMachine() error {
	switch id, r := p.Identity, p.Resources; {
	case len(p.CPUModel) >= 48 || strings.ContainsAny(p.CPUModel, "\x00\n"):
		return fmt.Errorf("%q cannot be a CPU's name: give one line of at most 47 bytes", p.CPUModel)
	case id.HasAddresses() && (!id.IP.Is4() || !id.IP.IsGlobalUnicast() || id.MAC[0]&1 != 0 || id.MAC == [6]byte{}):
		return fmt.Errorf("%v and % x cannot be an interface's addresses: give an IPv4 and a MAC address of a single machine", id.IP, id.MAC)
	case r != nil && (r.Memory < 1<<20 || r.Uptime < 0 || !(r.Load >= 0) || r.Nice < -20 || r.Nice > 19):
		return fmt.Errorf("no machine has the resources %+v: give at least 1 MiB, no negative time or load, and a niceness from -20 to 19", *r)
	case p.FileSystem.BlockSize%512 != 0:
		return fmt.Errorf("a block cannot have %d bytes: choose a multiple of 512", p.FileSystem.BlockSize)
	}
	return nil
}
