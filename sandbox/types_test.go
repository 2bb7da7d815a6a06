package sandbox_test

import (
	"os/exec"
	"testing"
)

// Programs that only make policies or read traces build without a C compiler or libseccomp.
func TestTheTypesNeedNoCgo(t *testing.T) {
	list := exec.Command("go", "list", "-deps", ".", "../variations")
	list.Env = append(list.Environ(), "CGO_ENABLED=0")
	if out, err := list.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
