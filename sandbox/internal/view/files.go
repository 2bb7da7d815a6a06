package view

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// Files holds the content of faked files, by path.
type Files map[string]string

// Replace sets a file's content from what it was, if the host has that file.
func (f Files) Replace(path string, edit func(host string) string) {
	if earlier, faked := f[path]; faked {
		f[path] = edit(earlier)
	} else if host, err := strict.ReadFile(path); err == nil {
		if content := edit(string(host)); content != string(host) {
			f[path] = content
		}
	}
}

// Set is Replace with a fixed content.
func (f Files) Set(path, content string) { f.Replace(path, func(string) string { return content }) }

// roots lists what is to be shown in the host's place. The CPU folder goes whole.
func (f Files) roots() []string {
	roots := map[string]bool{}
	for path := range f {
		if _, ok := tree.Below(CPUFolder, path); ok {
			path = CPUFolder
		}
		roots[path] = true
	}
	return slices.Sorted(maps.Keys(roots))
}

// write puts the files into dir, and returns the path there of each root.
func (f Files) write(dir string) ([]string, error) {
	var written []string
	for i, root := range f.roots() {
		written = append(written, filepath.Join(dir, strconv.Itoa(i)))
		for path, content := range f {
			rest, ok := tree.Below(root, path)
			if !ok {
				continue
			}
			name := written[i] + rest
			if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o444)); err != nil {
				return nil, err
			}
		}
	}
	return written, nil
}

// factFiles tells what a process learns from the files at or below a path.
var factFiles = [...]struct {
	path string
	fact spec.Facts
}{
	{"/proc/version", spec.SawKernelFile},
	{"/proc/sys/kernel/ostype", spec.SawKernelFile},
	{"/proc/sys/kernel/osrelease", spec.SawKernelFile},
	{"/proc/sys/kernel/version", spec.SawKernelFile},
	{"/proc/sys/kernel/arch", spec.SawKernelFile},
	{"/proc/sys/kernel/hostname", spec.SawHostFile},
	{"/proc/sys/kernel/domainname", spec.SawHostFile},
	{"/etc/hostname", spec.SawHostFile},
	{"/etc/hosts", spec.SawHostFile},
	{"/etc/machine-id", spec.SawHostFile},
	{"/etc/hostid", spec.SawHostFile},
	{"/var/lib/dbus/machine-id", spec.SawHostFile},
	{"/proc/sys/kernel/random/boot_id", spec.SawHostFile},
	{"/sys/class/net", spec.SawHostFile},
	{"/proc/cpuinfo", spec.SawCPUs},
	{"/proc/stat", spec.SawCPUs},
	{CPUFolder, spec.SawCPUs},
	{"/etc/passwd", spec.SawUserFile},
	{"/etc/group", spec.SawUserFile},
	{"/etc/os-release", spec.SawDistribution},
	{"/etc/lsb-release", spec.SawDistribution},
	{"/etc/debian_version", spec.SawDistribution},
	{"/etc/redhat-release", spec.SawDistribution},
	{"/dev/random", spec.SawRandomFile},
	{"/dev/urandom", spec.SawRandomFile},
	{"/proc/sys/kernel/random", spec.SawRandomFile},
}

// FactIn is what a process learns from a file.
func FactIn(path string) spec.Facts {
	for i := range factFiles {
		if _, ok := tree.Below(factFiles[i].path, path); ok {
			return factFiles[i].fact
		}
	}
	return 0
}

// CPUFolder is faked as a whole.
const CPUFolder = "/sys/devices/system/cpu"
