package host

import (
	"bytes"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/sandrepro/sandrepro/sandbox/spec"
)

func TestRenameHost(t *testing.T) {
	got := renameHost("127.0.0.1 localhost old # old's\n127.0.1.1 old.lan old\n10.0.0.1 other", "old", "new", "example.test", ownAddress(nil))
	if want := "127.0.1.1\tnew.example.test new\n127.0.0.1\tlocalhost\n10.0.0.1\tother\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzRenameHost(f *testing.F) {
	f.Add("127.0.1.1 old.lan old\n")
	f.Fuzz(func(t *testing.T, hosts string) {
		if got := renameHost(hosts, "old", "new", "", ownAddress(nil)); slices.Contains(strings.Fields(got), "old") {
			t.Errorf("the old name is left: %q", got)
		}
	})
}

func FuzzAmendMessages(f *testing.F) {
	for _, request := range []int{syscall.RTM_GETLINK, syscall.RTM_GETADDR} {
		dump, err := syscall.NetlinkRIB(request, syscall.AF_UNSPEC)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(dump)
	}
	id := &spec.Identity{MAC: [6]byte{2, 1, 2, 3, 4, 5}, IP: netip.MustParseAddr("192.0.2.7")}
	f.Fuzz(func(t *testing.T, data []byte) {
		once := slices.Clone(data)
		found := amendMessages(once, id)
		twice := slices.Clone(once)
		if amendMessages(twice, id); !bytes.Equal(once, twice) || !found && !bytes.Equal(data, once) {
			t.Errorf("%x became %x, and then %x", data, once, twice)
		}
	})
}
