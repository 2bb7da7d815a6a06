package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// Abilities is what this machine lets the sandbox do.
type Abilities struct {
	// Unusable says why nothing can run here. It is nil where writes can be confined.
	Unusable error
	// Mounts tells whether mount namespaces work, as Root and most Binds require.
	Mounts bool
	// OwnLoopback tells whether a run without Network has its own ports.
	OwnLoopback bool
	// NoASLR tells whether address space randomisation can be turned off, and
	// ASLR whether it is on otherwise.
	NoASLR, ASLR bool
	// CPUs is the number of CPUs that the caller may use.
	CPUs int
}

// Probe finds out what this machine allows. Only the first call takes time.
func Probe() Abilities { return probe().Abilities }

type machine struct {
	Abilities
	namespaces confine.Namespaces
	borrows    bool
}

var probe = sync.OnceValue(func() machine {
	m := machine{namespaces: workingNamespaces(), borrows: probeBorrowing()}
	m.Mounts, m.OwnLoopback, m.CPUs = m.namespaces.Mount, m.namespaces.Network, runtime.NumCPU()
	m.NoASLR, m.ASLR = probeASLR()
	if confine.LandlockABI() == 0 && !m.Mounts {
		m.Unusable = fmt.Errorf("%w (this is Linux %s)", confine.ErrUnconfined, intercept.KernelRelease())
	}
	return m
})

func (a Abilities) allows(policy Policy) error {
	switch {
	case a.Unusable != nil:
		return a.Unusable
	case !a.Mounts && (policy.Root != "" || slices.ContainsFunc(policy.Binds, Bind.needsMount)):
		return errors.New("another root or path needs mounts, which this place forbids: run where user namespaces work, or as root outside a container")
	case policy.NoASLR && !a.NoASLR:
		return errors.New("this place forbids turning address randomisation off, as Docker's default filter does: leave it on")
	}
	return nil
}

// workingNamespaces tries a real mount, since on Ubuntu a user namespace opens and
// can then do nothing. Root is never put in a user namespace, where it would lose
// its rights over other users' files.
func workingNamespaces() confine.Namespaces {
	for _, network := range []bool{true, false} {
		namespaces := confine.Namespaces{Mount: true, User: os.Geteuid() != 0, Network: network}
		if _, err := supervise(context.Background(), &request{Namespaces: namespaces}, Command{}); err == nil {
			return namespaces
		}
	}
	return confine.Namespaces{}
}

func probeBorrowing() bool {
	own, ok := borrow(os.Getpid(), os.Getpid(), 0)
	if ok {
		unix.Close(own)
	}
	return ok
}

const (
	addrNoRandomize  = 0x40000
	queryPersonality = 0xffffffff
)

// personality sets the calling thread's and returns the one before.
func personality(value uintptr) (uintptr, error) {
	previous, _, errno := unix.RawSyscall(unix.SYS_PERSONALITY, value, 0, 0)
	if errno != 0 {
		return 0, os.NewSyscallError("personality", errno)
	}
	return previous, nil
}

// disableASLR does so for what the calling thread starts, and returns the personality before.
func disableASLR() (uintptr, error) {
	current, err := personality(queryPersonality)
	if err != nil {
		return 0, err
	}
	return personality(current | addrNoRandomize)
}

func probeASLR() (canDisable, on bool) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before, err := disableASLR()
	if err == nil {
		_, err = personality(before)
	}
	setting, _ := os.ReadFile("/proc/sys/kernel/randomize_va_space") // on, unless it says otherwise
	return err == nil, before&addrNoRandomize == 0 && strings.TrimSpace(string(setting)) != "0"
}
