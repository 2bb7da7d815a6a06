package clues

import "github.com/sandrepro/sandrepro/sandbox"

func kernelClues() Clues {
	release, version := Reader{Fields: list("release")}, Reader{Fields: list("version")}
	return Clues{
		Summary: "the running kernel's identity reached the output",
		Hint:    "Leave the kernel out, or record the target instead (cc -dumpmachine).",
		Facts:   sandbox.SawUname | sandbox.SawKernelFile,
		Commands: []Command{
			{Programs: list("uname"), Args: ` -[a-z]*[ar]| --all| --kernel-release`, Reader: release},
			{Programs: list("uname"), Args: ` -[a-z]*[av]| --all| --kernel-version`, Reader: version},
			{Programs: list("uname"), Args: `^$| -[a-z]*[sm]| --machine| --kernel-name`, Reader: Reader{Fields: list("sysname", "machine"), Weak: true}},
			{Programs: list("sysctl"), Args: `kernel[./](?:osrelease|version)| -a`},
			{Programs: list("hostnamectl")},
		},
		Calls: []Call{
			{Pattern: `/proc/version\b|/proc/sys/kernel/(?:osrelease|version)\b`, Silent: true},
			{In: list(Python), Pattern: `\bplatform\.(?:platform|release)\(`, Reader: release},
			{In: list(Python), Pattern: `\bplatform\.version\(`, Reader: version},
			{In: list(JavaScript), Pattern: `\bos["')]*\.release\(|[^.\w]release\(\)`, Reader: release},
			{In: list(JavaScript), Pattern: `\bos["')]*\.version\(`, Reader: version},
			{In: list(Java, Other), Pattern: `"os\.version"|\bgetProperties\(\)`, Reader: release},
			{In: list(Tcl), Pattern: `\btcl_platform\(osVersion\)`, Reader: release},
			{In: list(PHP), Pattern: `\bphp_uname\((?:["'][arv]["'])?\)`},
			{In: list(CMake), Pattern: `\bCMAKE_(?:HOST_)?SYSTEM(?:_VERSION)?\b|\bOS_(?:RELEASE|VERSION)\b`, Silent: true},
			unameCall("nodename|node", "1"),
		},
	}
}
