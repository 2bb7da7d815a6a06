package clues

import "github.com/sandrepro/sandrepro/sandbox"

func domainHostClues() Clues {
	host := Reader{Fields: list("nodename")}
	return Clues{
		Summary: "the machine's name reached the output",
		Hint:    "Leave the host's name out, or use a fixed one such as localhost.",
		Facts:   sandbox.SawUname | sandbox.SawHostFile,
		Commands: []Command{
			{Programs: list("hostname", "dnsdomainname", "hostnamectl", "hostid")},
			{Programs: list("domainname", "nisdomainname", "ypdomainname"), Reader: Reader{Fields: list("domainname")}},
			{Programs: list("uname"), Args: ` -[a-z]*[an]| --all| --nodename`, Reader: host},
			{Programs: list("sysctl"), Args: `kernel[./](?:hostname|domainname)| -a`},
			dumpCommand(),
		},
		Calls: []Call{
			{Pattern: `/etc/host(?:name|s)\b|/proc/sys/kernel/(?:hostname|domainname)\b`, Silent: true},
			variableCall("HOSTNAME", host),
			{Pattern: `\b(?:gethostname|getfqdn|getdomainname|hostfqdn)\b|\bplatform\.node\(|\bos\.Hostname\(|\bgetLocalHost\(|\bhostname::get\(`},
			{In: list(JavaScript, Perl), Pattern: `\bhostname\s*\(|[=,.(]\s*hostname\s*[;,.)]|\bSys::Hostname::hostname\b`},
			{In: list(Tcl), Pattern: `\binfo hostname\b`},
			{In: list(PHP), Pattern: `\bphp_uname\((?:["'][an]["'])?\)`, Reader: host},
			{In: list(Other), Pattern: `(?i:\b(?:get[-_]?)?host[-_]?name\(|\(host-?name\))|\.MachineName\b|\bSys\.info\(`},
			{In: list(CMake), Pattern: `(?i:\bsite_name)\s*\(|\bQUERY\s+(?:HOSTNAME|FQDN)\b`, Silent: true},
			unameCall("release|version", "23"),
			dumpCall(),
		},
	}
}
