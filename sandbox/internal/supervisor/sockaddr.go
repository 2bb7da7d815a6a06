package supervisor

import (
	"bufio"
	"encoding/binary"
	"io"
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// address is a struct sockaddr of a family that is judged. At most one field is set.
type address struct {
	ip netip.AddrPort
	// path is a Unix socket's file, and abstract its name with "@" for the leading NUL.
	path, abstract string
}

func parseAddress(raw []byte) address {
	if len(raw) <= 2 {
		return address{}
	}
	switch family, rest := binary.NativeEndian.Uint16(raw), raw[2:]; {
	case family == unix.AF_INET && len(rest) >= 6:
		return address{ip: netip.AddrPortFrom(netip.AddrFrom4([4]byte(rest[2:])), binary.BigEndian.Uint16(rest))}
	case family == unix.AF_INET6 && len(rest) >= 22:
		return address{ip: netip.AddrPortFrom(netip.AddrFrom16([16]byte(rest[6:])).Unmap(), binary.BigEndian.Uint16(rest))}
	case family == unix.AF_UNIX && rest[0] == 0:
		return address{abstract: "@" + string(rest[1:])}
	case family == unix.AF_UNIX:
		return address{path: unix.ByteSliceToString(rest)}
	default:
		return address{}
	}
}

func unixAddress(path string) []byte {
	return append(append(binary.NativeEndian.AppendUint16(nil, unix.AF_UNIX), path...), 0)
}

// receivers returns the inodes of the sockets that take traffic for a port, from a
// table such as /proc/net/tcp.
func receivers(table io.Reader, port uint16, tcp bool) (inodes []uint64) {
	const (
		localColumn, stateColumn, inodeColumn = 1, 3, 9
		listening                             = "0A"
	)
	lines := bufio.NewScanner(table)
	for lines.Scan(); lines.Scan(); {
		columns := strings.Fields(lines.Text())
		if len(columns) <= inodeColumn || tcp && columns[stateColumn] != listening {
			break // listeners come first
		}
		_, hex, _ := strings.Cut(columns[localColumn], ":")
		local, _ := strconv.ParseUint(hex, 16, 16)
		if inode, err := strconv.ParseUint(columns[inodeColumn], 10, 64); err == nil && uint16(local) == port {
			inodes = append(inodes, inode)
		}
	}
	return inodes
}
