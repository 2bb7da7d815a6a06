package rules

import (
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/variations"
)

// Short names for the tables.
const (
	byASLR        = variations.ASLR
	byChance      = clues.Random
	byCPUModel    = variations.CPUModel
	byCPUs        = variations.NumCPUs
	byEnvironment = variations.Environment
	byExecPath    = variations.ExecPath
	byFilesystem  = variations.FileSystem
	byHome        = variations.Home
	byHost        = variations.DomainHost
	byKernel      = variations.Kernel
	byLocale      = variations.Locales
	byOrder       = variations.FileOrdering
	byPath        = variations.BuildPath
	byResources   = variations.Resources
	byScheduling  = variations.Scheduling
	byShell       = variations.Shell
	byTime        = variations.Time
	byUmask       = variations.Umask
	byUser        = variations.UserGroup
	byVCS         = variations.VCS
	byZone        = variations.Timezone
)

// cause is what holds for all leaks of one cause, those that no rule knows included.
type cause struct {
	summary, hint string
	// pin fixes the value for the whole build. It is tried after the edits of rules.
	pin editor
}

// causeOf has general words for a variation that it does not list.
func causeOf(name string) cause {
	switch name {
	case byASLR:
		return cause{summary: "a memory address reached the output", hint: "Write indexes or names instead of addresses, and do not sort or hash by address."}
	case byChance:
		return cause{summary: "the output differs with nothing varied", hint: "Look for random numbers, the order of a hash table, or jobs that race to write."}
	case byCPUModel:
		return cause{summary: "the output depends on the CPU's model", hint: "Build for a fixed baseline, and choose faster code when the program runs."}
	case byCPUs:
		return cause{summary: "the output depends on the number of CPUs", hint: "Use a fixed number, or count the CPUs when the program runs instead of when it is built."}
	case byEnvironment:
		return cause{summary: "the environment reached the output", hint: "Record only the variables that the build depends on, by name.", pin: exporting("COLUMNS", "80")}
	case byExecPath:
		return cause{summary: "PATH reached the output", hint: "Write a fixed PATH, or leave it to be expanded when the program runs."}
	case byFilesystem:
		return cause{summary: "the output depends on the file system", hint: "Go by the files' names and lengths, and not by blocks, inodes or free space."}
	case byHome:
		return cause{summary: "the home folder reached the output", hint: "Look HOME up when the program runs instead of when it is built."}
	case byHost:
		return cause{summary: "the machine's name reached the output", hint: "Leave the host's name out, or use a fixed one such as localhost."}
	case byKernel:
		return cause{summary: "the running kernel's identity reached the output", hint: "Leave the kernel out, or record only uname -s."}
	case byLocale:
		return cause{summary: "the output depends on the locale", hint: "Export LC_ALL=C.UTF-8 in the build.", pin: exporting("LC_ALL", "C.UTF-8")}
	case byOrder:
		return cause{summary: "the order of a folder listing reached the output", hint: "Sort the listing before using it."}
	case byPath:
		return cause{summary: "the build folder reached the output", hint: "Record a path relative to the source, or the path at which the file will be installed."}
	case byResources:
		return cause{summary: "the output depends on the machine's memory, load or limits", hint: "Use a fixed value, or ask the machine when the program runs."}
	case byScheduling:
		return cause{summary: "the output depends on which job ends first", hint: "Let each job write a file of its own, and join the files in a fixed order."}
	case byShell:
		return cause{summary: "the output depends on which shell /bin/sh is", hint: "Keep to what POSIX says of the shell, or name bash where the script needs it."}
	case byTime:
		return cause{summary: "the time of the build reached the output", hint: "Leave the time out, or {take}, in UTC.", pin: exportingEpoch}
	case byUmask:
		return cause{summary: "file modes follow the umask", hint: "Set umask 022 in the build, and run chmod -R go=rX on what is copied from the source.", pin: settingUmask}
	case byUser:
		return cause{summary: "the building user reached the output", hint: "Leave the user out, or use a fixed name."}
	case byVCS:
		return cause{summary: "the output differs between two clones of one commit", hint: "Record only what the commit holds, such as its hash or its time: each clone has its own branch, remote and times of files."}
	case byZone:
		return cause{summary: "a time was written in the local time zone", hint: "Format times in UTC, or export TZ=UTC in the build.", pin: exporting("TZ", "UTC")}
	}
	return cause{summary: "the output depends on " + name, hint: "Keep that out of what the build writes, or use a fixed value."}
}
