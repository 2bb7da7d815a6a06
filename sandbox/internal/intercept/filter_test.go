package intercept

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestARefusalNamesItsCause(t *testing.T) {
	for _, c := range []struct {
		errno         unix.Errno
		release, want string
	}{
		{unix.EBUSY, "6.6.87.2-microsoft-standard-WSL2", "networkingMode=nat"},
		{unix.EBUSY, "6.8.0", "another sandbox"},
		{unix.EINVAL, "4.19.0-27-amd64", "Linux 4.19.0-27-amd64"},
		{unix.EPERM, "6.8.0", "profile"},
	} {
		if err := whyNoListener(c.errno, c.release); !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %q, want %q", err, c.want)
		}
	}
}
