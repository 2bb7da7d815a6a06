package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
	"github.com/sandrepro/sandrepro/sandbox/internal/wire"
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
}

var probe = sync.OnceValue(func() machine {
	if !hasSupervisor {
		return machine{Abilities: Abilities{Unusable: errors.New("this program cannot run a sandbox: build it with CGO_ENABLED=1 and libseccomp")}}
	}
	m := machine{namespaces: workingNamespaces()}
	m.Mounts, m.OwnLoopback, m.CPUs = m.namespaces.Mount, m.namespaces.Network, runtime.NumCPU()
	m.NoASLR, m.ASLR = confine.ProbeASLR()
	if confine.LandlockABI() == 0 && !m.Mounts {
		m.Unusable = fmt.Errorf("%w (this is Linux %s)", confine.ErrUnconfined, confine.KernelRelease())
	}
	return m
})

func (a Abilities) allows(policy Policy) error {
	switch {
	case a.Unusable != nil:
		return a.Unusable
	case !a.Mounts && (policy.Root != "" || slices.ContainsFunc(policy.Binds, needsMount)):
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
		if _, err := supervise(context.Background(), &wire.Request{Namespaces: namespaces}, Command{}); err == nil {
			return namespaces
		}
	}
	return confine.Namespaces{}
}

func needsMount(b Bind) bool {
	target, _ := os.Readlink(b.To) // what is no link has none
	return !b.ReadOnly || target != b.From
}
