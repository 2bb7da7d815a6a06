package host

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// addIdentity changes those of the machine's ids that the host has.
func addIdentity(f view.Files, id *spec.Identity) {
	f.Set("/etc/machine-id", id.MachineID+"\n")
	f.Set("/var/lib/dbus/machine-id", id.MachineID+"\n")
	f.Set("/proc/sys/kernel/random/boot_id", id.BootID+"\n")
	f.Set("/etc/hostid", string(ownAddress(id).AsSlice()))
	padded := fmt.Sprintf("%032s", id.MachineID)
	for _, name := range []string{"product_uuid", "product_serial", "board_serial"} {
		f.Set("/sys/class/dmi/id/"+name, strings.Join([]string{padded[:8], padded[8:12], padded[12:16], padded[16:20], padded[20:]}, "-")+"\n")
	}
	interfaces, err := os.ReadDir("/sys/class/net")
	if strict.OfFile("listing", err) != nil || !id.HasAddresses() {
		return
	}
	for _, entry := range interfaces {
		f.Replace("/sys/class/net/"+entry.Name()+"/address", func(host string) string {
			if len(host) != len("00:00:00:00:00:00\n") || entry.Name() == "lo" {
				return host
			}
			return strings.ReplaceAll(fmt.Sprintf("% x\n", id.MAC), " ", ":")
		})
	}
}

// ownAddress is what the host's name resolves to. All of 127/8 is loopback.
func ownAddress(id *spec.Identity) netip.Addr {
	if !id.HasAddresses() {
		return netip.AddrFrom4([4]byte{127, 0, 1, 1})
	}
	ip := id.IP.As4()
	ip[0] = 127
	return netip.AddrFrom4(ip)
}

// AddressRules change the addresses of the host's own interfaces, in each answer that holds them.
// They are for a run that has no network namespace, and so no interface of its own.
func AddressRules(id *spec.Identity) []intercept.Rule {
	received := func(c *intercept.Call, buffer func() (addr, size uint64)) {
		if isNetlink(c) {
			c.OnExit(func(result int64) int64 {
				addr, size := buffer()
				if data := make([]byte, min(uint64(max(result, 0)), size)); c.Read(addr, data) && amendMessages(data, id) {
					c.Write(addr, data)
				}
				return result
			})
		}
	}
	return []intercept.Rule{
		{Call: "recvmsg", Stop: true, Handle: func(c *intercept.Call) {
			// msg_iov follows the name and its length, and netlink's readers give one buffer.
			received(c, func() (uint64, uint64) { iov, _ := c.Pair(c.Args[1] + uint64(2*c.WordSize())); return c.Pair(iov) })
		}},
		{
			// Those who read a stream ask for no sender, and are spared the stop. musl asks for none either, but does not wait.
			Call: "recvfrom", Stop: true, When: [][]intercept.Cond{{intercept.NonZero(4)}, {intercept.Has(3, unix.MSG_DONTWAIT)}},
			Handle: func(c *intercept.Call) { received(c, func() (uint64, uint64) { return c.Args[1], c.Args[2] }) },
		},
		{
			Call: "ioctl", When: [][]intercept.Cond{{intercept.Is(1, unix.SIOCGIFHWADDR)}, {intercept.Is(1, unix.SIOCGIFADDR)}, {intercept.Is(1, unix.SIOCGIFBRDADDR)}},
			Handle: func(c *intercept.Call) { c.OnSuccess(func() { amendRequest(c, c.Args[2], id) }) },
		},
		{Call: "ioctl", When: [][]intercept.Cond{{intercept.Is(1, unix.SIOCGIFCONF)}}, Handle: func(c *intercept.Call) {
			c.OnSuccess(func() {
				size, list := c.Pair(c.Args[2]) // struct ifconf
				for at, step := uint64(0), uint64(unix.IFNAMSIZ+8+2*c.WordSize()); list != 0 && at < uint64(uint32(size)); at += step {
					amendRequest(c, list+at, id)
				}
			})
		}},
	}
}

func isNetlink(c *intercept.Call) bool { return abi.ProtocolOf(c) == "NETLINK" }

// amendRequest takes a struct ifreq, in which a struct sockaddr follows the name.
func amendRequest(c *intercept.Call, request uint64, id *spec.Identity) {
	address := make([]byte, 8)
	if !c.Read(request+unix.IFNAMSIZ, address) {
		return
	}
	switch family, call := binary.NativeEndian.Uint16(address), c.Int(1); {
	case call == unix.SIOCGIFHWADDR && family == unix.ARPHRD_ETHER:
		copy(address[2:], id.MAC[:])
	case call != unix.SIOCGIFHWADDR && family == unix.AF_INET:
		amendIP(address[4:], call == unix.SIOCGIFBRDADDR, id)
	}
	c.Write(request+unix.IFNAMSIZ, address)
}

func amendIP(raw []byte, broadcast bool, id *spec.Identity) {
	switch ip, _ := netip.AddrFromSlice(raw); {
	case !ip.IsValid() || ip.IsLoopback() || ip.IsUnspecified():
	case ip.Is4():
		if copy(raw, id.IP.AsSlice()); broadcast {
			raw[3] = 255
		}
	default:
		copy(raw, "\xfe\x80\x00\x00\x00\x00\x00\x00") // link-local, as on a machine without IPv6
		mac := id.MAC
		copy(raw[8:], []byte{mac[0] ^ 2, mac[1], mac[2], 0xff, 0xfe, mac[3], mac[4], mac[5]}) // as the kernel derives it
	}
}

// amendMessages changes the addresses in rtnetlink's messages, and tells whether there were such messages.
func amendMessages(data []byte, id *spec.Identity) (found bool) {
	for len(data) >= unix.SizeofNlMsghdr {
		size, kind := int(binary.NativeEndian.Uint32(data)), binary.NativeEndian.Uint16(data[4:])
		if size < unix.SizeofNlMsghdr || size > len(data) {
			break
		}
		switch body := data[unix.SizeofNlMsghdr:size]; {
		case kind == unix.RTM_NEWLINK && len(body) > unix.SizeofIfInfomsg && binary.NativeEndian.Uint16(body[2:]) == unix.ARPHRD_ETHER:
			found = true
			eachAttribute(body[unix.SizeofIfInfomsg:], func(kind uint16, value []byte) {
				if kind == unix.IFLA_ADDRESS || kind == unix.IFLA_PERM_ADDRESS {
					copy(value, id.MAC[:])
				}
			})
		case kind == unix.RTM_NEWADDR && len(body) > unix.SizeofIfAddrmsg && (body[0] == unix.AF_INET || body[0] == unix.AF_INET6):
			found = true
			eachAttribute(body[unix.SizeofIfAddrmsg:], func(kind uint16, value []byte) {
				if kind == unix.IFA_ADDRESS || kind == unix.IFA_LOCAL || kind == unix.IFA_BROADCAST {
					amendIP(value, kind == unix.IFA_BROADCAST, id)
				}
			})
		}
		data = data[min((size+3)&^3, len(data)):]
	}
	return found
}

func eachAttribute(data []byte, visit func(kind uint16, value []byte)) {
	for len(data) >= unix.SizeofRtAttr {
		size := int(binary.NativeEndian.Uint16(data))
		if size < unix.SizeofRtAttr || size > len(data) {
			return
		}
		visit(binary.NativeEndian.Uint16(data[2:]), data[unix.SizeofRtAttr:size])
		data = data[min((size+3)&^3, len(data)):]
	}
}
