package sandbox

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
	"github.com/sandrepro/sandrepro/sandbox/internal/wire"
)

// Abilities is what this machine lets the sandbox do.
type Abilities struct {
	// Unusable says why nothing can run here. It is nil on Linux 5.10 and later.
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
	// Memory is how many bytes it may use, or 0 if that is unknown.
	Memory uint64
	// CPUID tells whether [Policy.CPUModel] reaches the cpuid instruction. If not, a
	// compiler's -march=native is replaced in its arguments. arm64 has no such instruction, and needs neither.
	CPUID bool
	// Addresses tells whether a run without Network has an interface to bear those of [Policy.Identity].
	Addresses bool
}

// Nesting says why [Policy.Nesting] cannot be had here, or else is nil. Only the first call takes time.
func (Abilities) Nesting() error { return probeNesting() }

var probeNesting = sync.OnceValue(func() error {
	namespaces := probe().namespaces
	if namespaces.Mount && !confine.ThisKernel().MountSetattr {
		return errors.New("this kernel cannot keep the host read-only for a build that mounts: use Linux 5.12 or later")
	}
	if _, err := supervise(context.Background(), &wire.Request{Namespaces: nested(namespaces, nil)}, Command{}); err != nil || !namespaces.Mount {
		return errors.New("this place forbids namespaces: start a container with --privileged, " +
			"or on Ubuntu and GitHub's runners run sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0")
	}
	return nil
})

// nested has the kernel itself show the user, since the maps of the command's own namespaces must name a true one.
func nested(n confine.Namespaces, user *User) confine.Namespaces {
	n.User, n.Nesting = true, &confine.Nesting{UID: os.Geteuid(), GID: os.Getegid(), Privileged: os.Geteuid() == 0}
	if user != nil {
		n.Nesting.UID, n.Nesting.GID = user.UID, user.GID
	}
	return n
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
	var m machine
	m.namespaces, m.Addresses = workingNamespaces()
	m.Memory, m.CPUID = confine.Memory(), confine.TrapsCPUID()
	m.Mounts, m.OwnLoopback, m.CPUs = m.namespaces.Mount, m.namespaces.Network, runtime.NumCPU()
	m.NoASLR, m.ASLR = confine.ProbeASLR()
	m.Unusable = confine.TooOld(confine.KernelRelease())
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
	case policy.Nesting:
		return a.Nesting()
	}
	return nil
}

// workingNamespaces tries a real mount, since on Ubuntu a user namespace opens and
// can then do nothing. Root needs none.
func workingNamespaces() (working confine.Namespaces, addresses bool) {
	for _, network := range []bool{true, false} {
		namespaces := confine.Namespaces{Mount: true, User: os.Geteuid() != 0, Network: network}
		if rep, err := supervise(context.Background(), &wire.Request{Namespaces: namespaces}, Command{}); err == nil {
			return namespaces, rep.HasInterface || !network
		}
	}
	return confine.Namespaces{}, true
}

func needsMount(b Bind) bool {
	target, _ := os.Readlink(b.To) // what is no link has none
	return !b.ReadOnly || target != b.From
}
