package supervisor

import (
	"strings"
	"testing"
)

func FuzzParseAddress(f *testing.F) {
	f.Add(unixAddress("/run/s"))
	f.Add([]byte{2, 0, 0, 80, 127, 0, 0, 1})
	f.Fuzz(func(t *testing.T, raw []byte) {
		if a := parseAddress(raw); a.path != "" && parseAddress(unixAddress(a.path)) != a {
			t.Errorf("%q does not survive being written", a.path)
		}
	})
}

func FuzzReceivers(f *testing.F) {
	f.Add("heading\n0: 0100007F:0050 00000000:0000 0A 0:0 00:0 0 0 0 123\n")
	f.Fuzz(func(t *testing.T, table string) {
		if found := receivers(strings.NewReader(table), 80, true); len(found) > strings.Count(table, "0A") {
			t.Errorf("%v are not all listening", found)
		}
	})
}

func FuzzWithAccount(f *testing.F) {
	f.Add("root:x:0:0::/:/bin/sh\nmason:x:1:1::/:\n")
	f.Fuzz(func(t *testing.T, host string) {
		if got := "\n" + withAccount(host, "mason:x:7:\n", "mason", 7); strings.Count(got, "\nmason:") != 1 {
			t.Errorf("the account is not there once: %q", got)
		}
	})
}
