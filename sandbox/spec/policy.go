// Package spec holds what goes into a run of the sandbox and what comes out: the [Policy]
// and the [Trace]. Package sandbox has each of them under the same name.
package spec

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Policy says what a command sees and what it may touch. The zero value shows
// the host as it is, with no network and nothing writable but private, empty
// /tmp, /var/tmp and /dev/shm.
type Policy struct {
	// Name is the host name: uname's nodename.
	Name string
	// Uname overrides sysname, release, version, machine and domainname. Unset
	// fields show the host's value.
	Uname map[string]string
	// TimeStart is what the clock reads as the command starts. It ticks on from
	// there, and files written during the run bear its times.
	TimeStart time.Time
	// DirOrder is the order of every folder listing.
	DirOrder DirOrder
	// NumCPUs is the number of CPUs that programs see. It limits nothing.
	NumCPUs int
	// CPUModel shows a plain processor of this name: x86-64-v2, without AVX, or Armv8.0, without
	// extensions. All that the real one can do still works. See sandbox.Abilities.CPUID.
	CPUModel string
	// Identity, Resources and FileSystem are the rest of the machine.
	Identity   *Identity
	Resources  *Resources
	FileSystem FileSystem
	// Cores keeps the command and its supervisor on these of the caller's CPUs,
	// counted from 0. Programs do not see that. On a single core, the many switches
	// between the two are cheapest. All runs move on by one core at the same
	// instants, a few times a second, so that none is left with a slow one.
	Cores []int
	// User is who the command appears to run as. It gains no rights by that.
	User *User
	// Umask replaces the caller's.
	Umask *fs.FileMode
	// Zone names the file in /usr/share/zoneinfo that /etc/localtime leads to, and Shell
	// is the path of the program that /bin/sh does. Neither is made where the host lacks it.
	Zone, Shell string
	// Jobs orders the processes that run side by side.
	Jobs Jobs
	// NoASLR turns address space randomisation off. See sandbox.Abilities.NoASLR.
	NoASLR bool

	// Writable lists the folders and files that the command may change.
	Writable []string
	// Readable lists paths that stay visible though they lie in /tmp, /var/tmp or
	// /dev/shm. Paths in the command's arguments and environment need no entry.
	// Reads below them are traced, like those below Writable.
	Readable []string
	// System lists folders that stay visible too, but count as part of the system, like
	// /usr: reads there are quicker and not traced, and files keep their owners.
	System []string
	// Private is a folder that holds the command's /tmp, /var/tmp and /dev/shm, as tmp, var/tmp
	// and dev/shm. They then outlast the run, along with an empty entry for each path that was shown in them.
	Private string
	// Files shows other content in these files, which must exist. The paths are as the command sees them.
	Files map[string]string
	// Binds shows folders at other paths. See sandbox.Abilities.Mounts.
	Binds []Bind
	// Root is a folder to use as the root, read-only. The host's /dev, /proc and
	// /sys, and Writable, Readable and System, appear in it. See sandbox.Abilities.Mounts.
	Root string
	// Network allows IP traffic beyond the sockets that the command bound itself.
	Network bool
	// Nesting lets the command mount and make namespaces, as bwrap and buildah do. It is then
	// confined by read-only mounts, and watched more slowly. See sandbox.Abilities.Nesting.
	Nesting bool

	// Record says how much goes into [Trace.Processes].
	Record Detail
	// RecordEnv names the programs, without their folders, that get a [Process.Env]
	// under [RecordWrites] too.
	// "*" stands for all.
	RecordEnv []string
	// Rehearsal is for runs that are to be compared with one another.
	Rehearsal Rehearsal
	// NoDetours leaves the code of every program as it is. All answers stay the same, but come slower.
	NoDetours bool
	// Scratch is the folder in which the run keeps its private files until it
	// ends. The default is [os.TempDir].
	Scratch string
}

// DirOrder is an order for folder listings. "." and ".." always come first.
type DirOrder int

// The orders of a listing. Names are compared byte by byte.
const (
	HostOrder DirOrder = iota
	Sorted
	Reversed
)

// User is an identity, as the id calls, file owners, /etc/passwd and /etc/group
// show it. The environment is left to the caller.
type User struct {
	UID, GID    int
	Name, Group string
	GECOS       string
	Home, Shell string
}

// Bind shows the host's folder From at the path To, which need not exist. Without
// mounts there is one kind only: a read-only one whose To is a symbolic link to From.
// That link then passes for the folder, but in the listing of its parent.
type Bind struct {
	From, To string
	ReadOnly bool
}

// Detail is how much of a command's doings a [Trace] holds.
type Detail int

// Each level adds to the one before.
const (
	// RecordNothing leaves the outcome and the denials.
	RecordNothing Detail = iota
	// RecordWrites adds processes, what they wrote, their standard streams, and
	// what they observed by the calls that the policy intercepts anyway.
	RecordWrites
	// RecordReads adds their environments and the files that they read, which costs a stop
	// at most opens but those of the system's files.
	RecordReads
	// RecordChanges adds what they removed or altered, so that all of a run can be undone.
	RecordChanges
)

const (
	// maxUnameLen is the room in a field of struct utsname, less its NUL.
	maxUnameLen = 64
	// MaxCPUs is the size of glibc's cpu_set_t, past which programs fail.
	MaxCPUs = 1024
	// maxID is the last user or group id: the next one means "no id".
	maxID = 1<<32 - 2
)

// PrivateFolders returns the temporary folders, of which each command gets empty ones of its own.
func PrivateFolders() []string { return []string{"/tmp", "/var/tmp", "/dev/shm"} }

// UnameFields returns the keys that [Policy.Uname] accepts.
func UnameFields() []string {
	return []string{"sysname", "release", "version", "machine", "domainname"}
}

// Validate reports the first setting that no machine could apply. Run calls it.
func (p Policy) Validate() error {
	if err := validateUname("the host name", p.Name); err != nil {
		return err
	}
	for _, field := range slices.Sorted(maps.Keys(p.Uname)) {
		if field == "nodename" {
			return fmt.Errorf("uname field %q is the sandbox's name: set name (--name) instead", field)
		}
		if !slices.Contains(UnameFields(), field) {
			return fmt.Errorf("unknown uname field %q: use one of %s", field, strings.Join(UnameFields(), ", "))
		}
		if err := validateUname("uname "+field, p.Uname[field]); err != nil {
			return err
		}
	}
	// The shift is a time.Duration, and the kernel's own clock ends in 2262.
	if t := p.TimeStart; !t.IsZero() && (t.Unix() < 0 || t.Year() > 2200) {
		return fmt.Errorf("the clock cannot start at %s: choose a time from 1970 to 2200", t.Format(time.RFC3339))
	}
	if p.DirOrder < HostOrder || p.DirOrder > Reversed {
		return fmt.Errorf("unknown folder order %d: use HostOrder, Sorted or Reversed", p.DirOrder)
	}
	if p.NumCPUs < 0 || p.NumCPUs > MaxCPUs {
		return fmt.Errorf("cannot show %d CPUs: choose from 1 to %d", p.NumCPUs, MaxCPUs)
	}
	if slices.ContainsFunc(p.Cores, func(core int) bool { return core < 0 || core >= runtime.NumCPU() }) {
		return fmt.Errorf("cannot run on cores %v: choose from 0 to %d", p.Cores, runtime.NumCPU()-1)
	}
	if p.Umask != nil && *p.Umask&^fs.ModePerm != 0 {
		return fmt.Errorf("umask %#o is too large: choose from 0 to 0777", uint32(*p.Umask))
	}
	if p.Zone != "" && !filepath.IsLocal(p.Zone) {
		return fmt.Errorf("%q is no name of a time zone: give one such as Europe/Paris", p.Zone)
	}
	if p.Shell != "" && (!filepath.IsAbs(p.Shell) || filepath.Base(p.Shell) == "sh") {
		return fmt.Errorf("%q cannot stand in for /bin/sh: give a shell's own path, such as /bin/bash", p.Shell)
	}
	if p.Jobs.Order < AnyOrder || p.Jobs.Order > OneByOne {
		return fmt.Errorf("unknown order of jobs %d: use AnyOrder, OldestFirst, YoungestFirst or OneByOne", p.Jobs.Order)
	}
	for _, bind := range p.Binds {
		if !filepath.IsAbs(bind.To) || filepath.Clean(bind.To) == "/" {
			return fmt.Errorf("cannot show %q at %q: give an absolute path below /", bind.From, bind.To)
		}
	}
	return cmp.Or(p.validateMachine(), p.User.validate())
}

func validateUname(what, value string) error {
	if len(value) > maxUnameLen {
		return fmt.Errorf("%s is %d bytes long: shorten it to the kernel's limit of %d", what, len(value), maxUnameLen)
	}
	if strings.ContainsRune(value, 0) {
		return fmt.Errorf("%s holds a NUL byte, which would end it early: remove it", what)
	}
	return nil
}

func (u *User) validate() error {
	if u == nil {
		return nil
	}
	if u.UID < 0 || u.UID > maxID || u.GID < 0 || u.GID > maxID {
		return fmt.Errorf("user ids %d:%d are out of range: choose from 0 to %d", u.UID, u.GID, maxID)
	}
	if u.Name == "" || u.Group == "" {
		return fmt.Errorf("user %d lacks a name or a group name: set both", u.UID)
	}
	for _, field := range []string{u.Name, u.Group, u.GECOS, u.Home, u.Shell} {
		if strings.ContainsAny(field, ":\n\x00") {
			return fmt.Errorf("%q cannot stand in /etc/passwd: remove its colon, line end or NUL", field)
		}
	}
	return nil
}
