// Package host shows a command another kernel and another machine's name.
package host

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// utsFields lists struct utsname in order, with each field's file in /proc/sys/kernel.
var utsFields = [...]struct{ name, file string }{
	{"sysname", "ostype"}, {"nodename", "hostname"}, {"release", "osrelease"},
	{"version", "version"}, {"machine", "arch"}, {"domainname", "domainname"},
}

// unameOverrides is Uname with the host name in it.
func unameOverrides(p spec.Policy) map[string]string {
	overrides := map[string]string{}
	maps.Copy(overrides, p.Uname)
	if p.Name != "" {
		overrides["nodename"] = p.Name
	}
	return overrides
}

// Rules answer uname(2).
func Rules(policy spec.Policy) []intercept.Rule {
	overrides := unameOverrides(policy)
	if len(overrides) == 0 {
		return nil
	}
	var host unix.Utsname
	strict.Check("uname", unix.Uname(&host))
	names := map[string][]byte{"nodename": host.Nodename[:], "domainname": host.Domainname[:]}
	// The kernel answers first, since "machine" follows the caller's personality.
	return []intercept.Rule{{Call: "uname", Stop: true, Handle: func(c *intercept.Call) {
		c.OnSuccess(func() {
			for i, f := range utsFields {
				if value, set := overrides[f.name]; set {
					var told, padded [len(host.Release)]byte
					addr := c.Args[0] + uint64(i*len(padded))
					if name := names[f.name]; policy.Nesting && name != nil && c.Read(addr, told[:]) && !slices.Equal(told[:], name) {
						continue // the command has named its own namespace
					}
					copy(padded[:], value)
					c.Write(addr, padded[:])
				}
			}
		})
	}}}
}

// AddFiles makes every file agree with uname(2) and the identity.
func AddFiles(f view.Files, policy spec.Policy) {
	overrides := unameOverrides(policy)
	if policy.Identity != nil {
		addIdentity(f, policy.Identity)
	} else if len(overrides) == 0 {
		return
	}
	var host unix.Utsname
	strict.Check("uname", unix.Uname(&host))
	shown := map[string]string{}
	for i, value := range [][]byte{host.Sysname[:], host.Nodename[:], host.Release[:], host.Version[:], host.Machine[:], host.Domainname[:]} {
		shown[utsFields[i].name] = unix.ByteSliceToString(value)
	}
	hostName := shown["nodename"]
	maps.Copy(shown, overrides)
	for _, field := range utsFields {
		f.Set("/proc/sys/kernel/"+field.file, shown[field.name]+"\n")
	}
	f.Set("/proc/version", fmt.Sprintf("%s version %s %s\n", shown["sysname"], shown["release"], shown["version"]))
	f.Set("/proc/version_signature", shown["release"]+"\n") // Ubuntu's
	if policy.Name != "" {
		f.Set("/etc/hostname", policy.Name+"\n")
	}
	if cmp.Or(policy.Name, policy.Uname["domainname"]) != "" || policy.Identity != nil {
		f.Replace("/etc/hosts", func(hosts string) string {
			return renameHost(hosts, hostName, shown["nodename"], policy.Uname["domainname"], ownAddress(policy.Identity))
		})
	}
}

// renameHost makes the new name resolve, with its domain for "hostname -f", and
// takes the old one out.
func renameHost(hosts, old, name, domain string, address netip.Addr) string {
	var out strings.Builder
	names := name
	if domain != "" && domain != "(none)" && !strings.Contains(name, ".") {
		names = name + "." + domain + " " + name
	}
	fmt.Fprintf(&out, "%s\t%s\n", address, strings.Join(strings.Fields(names), " "))
	short, _, _ := strings.Cut(old, ".")
	for line := range strings.Lines(hosts) {
		line, _, _ = strings.Cut(line, "#")
		words := slices.DeleteFunc(strings.Fields(line), func(word string) bool {
			return short != "localhost" && (word == old || word == short || strings.HasPrefix(word, short+".") && strings.HasPrefix(line, "127."))
		})
		if len(words) > 1 {
			fmt.Fprintf(&out, "%s\t%s\n", words[0], strings.Join(words[1:], " "))
		}
	}
	return out.String()
}
