package confine

import (
	"cmp"
	"encoding/binary"
	"net/netip"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

const interfaceName = "eth0"

// AddInterface gives the calling process's own network namespace an interface that leads nowhere.
func AddInterface(mac [6]byte, ip netip.Addr) error {
	var err error
	for _, kind := range []string{"dummy", "bridge"} { // either may be a module that is missing
		if err = addLink(kind, mac); err == nil {
			break
		}
	}
	if err == nil {
		err = raise(interfaceName, ip)
	}
	return os.NewSyscallError("add a network interface", err)
}

func addLink(kind string, mac [6]byte) error {
	attribute := func(kind uint16, data []byte) []byte {
		head := binary.NativeEndian.AppendUint16(binary.NativeEndian.AppendUint16(nil, uint16(unix.SizeofRtAttr+len(data))), kind)
		return slices.Concat(head, data, make([]byte, -len(data)&3))
	}
	body := slices.Concat(make([]byte, unix.SizeofIfInfomsg), attribute(unix.IFLA_IFNAME, []byte(interfaceName+"\x00")),
		attribute(unix.IFLA_ADDRESS, mac[:]), attribute(unix.IFLA_LINKINFO, attribute(unix.IFLA_INFO_KIND, []byte(kind))))
	head, err := binary.Append(nil, binary.NativeEndian, unix.NlMsghdr{
		Len: uint32(unix.SizeofNlMsghdr + len(body)), Type: unix.RTM_NEWLINK, Flags: unix.NLM_F_REQUEST | unix.NLM_F_CREATE | unix.NLM_F_ACK,
	})
	if err != nil {
		return err
	}
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if _, err := unix.Write(fd, append(head, body...)); err != nil {
		return err
	}
	var answer [unix.SizeofNlMsghdr + 4]byte // a negated errno follows the header
	if _, err := unix.Read(fd, answer[:]); err != nil {
		return err
	}
	if errno := -int32(binary.NativeEndian.Uint32(answer[unix.SizeofNlMsghdr:])); errno != 0 {
		return unix.Errno(errno)
	}
	return nil
}

// raise brings an interface up, with an address if one is given.
func raise(name string, ip netip.Addr) error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq(name)
	if err != nil {
		return err
	}
	flags := uint16(unix.IFF_UP)
	if ip.IsValid() {
		if err := cmp.Or(request.SetInet4Addr(ip.AsSlice()), unix.IoctlIfreq(fd, unix.SIOCSIFADDR, request)); err != nil {
			return err
		}
		flags |= unix.IFF_NOARP // or its IPv6 address would be tentative for a second
	}
	request.SetUint16(flags)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}
