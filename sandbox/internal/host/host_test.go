package host

import (
	"slices"
	"strings"
	"testing"
)

func TestRenameHost(t *testing.T) {
	got := renameHost("127.0.0.1 localhost old # old's\n127.0.1.1 old.lan old\n10.0.0.1 other", "old", "new", "example.test")
	if want := "127.0.1.1\tnew.example.test new\n127.0.0.1\tlocalhost\n10.0.0.1\tother\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzRenameHost(f *testing.F) {
	f.Add("127.0.1.1 old.lan old\n")
	f.Fuzz(func(t *testing.T, hosts string) {
		if got := renameHost(hosts, "old", "new", ""); slices.Contains(strings.Fields(got), "old") {
			t.Errorf("the old name is left: %q", got)
		}
	})
}
