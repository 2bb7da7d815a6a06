package rules

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/edit"
)

// unameCall matches a call of uname, unless one of the named fields, or an item
// at one of the indexes, is taken from it at once.
func unameCall(otherFields, otherIndexes string) sign {
	return text(`\b[uU]name\s*\(|(?:POSIX::|Etc\.)uname\b`, c, golang, other, perl, python, ruby, rust).
		unless(`name\(\)\)?(?:\.(?:` + otherFields + `|machine|sysname|system)\b|\[[04` + otherIndexes + `]\])`)
}

// reading edits the commands that print a file of the machine, whose path the sign matches.
func reading(change func(edit.Command)) editor {
	return func(s *site) {
		for _, command := range s.file.Commands(s.at) {
			if command.Program() == "cat" && len(command.Words) == 2 && matches(s.sign.pattern, command.Args()) {
				change(command)
			}
		}
	}
}

func machineRules() []rule {
	uname := onCommand(plainUname)
	const host = `"localhost"`
	return []rule{{
		id: "uname-command", causes: list(byKernel), standIn: true,
		signs: list(
			run("uname").with(` -[a-z]*[ar]| --all| --kernel-release`).leaks("release").fix(uname),
			run("uname").with(` -[a-z]*[av]| --all| --kernel-version`).leaks("version").fix(uname),
			run("uname").with(`^$| -[a-z]*[sm]| --machine| --kernel-name`).leaks("sysname", "machine").weak().say("Record the target instead (cc -dumpmachine)."),
			run("sysctl").with(`kernel[./](?:osrelease|version)| -a`), run("hostnamectl"),
		),
	}, {
		id: "kernel-call", causes: list(byKernel), standIn: true,
		signs: list(
			text(`/proc/version\b|/proc/sys/kernel/(?:osrelease|version)\b`).fix(reading(func(command edit.Command) { command.Become("uname -s") })),
			text(`\bplatform\.(?:platform|release|version)\(`, python).say("Leave the kernel out, or record only platform.system().").
				fix(swap(`\bplatform\.(?:platform|release|version)\([^()]*\)`, `platform.system()`)),
			text(`\bos["')]*\.(?:release|version)\(|[^.\w]release\(\)`, js).say("Leave the kernel out, or record only os.type().").
				fix(swap(`\bos\.type\(\)\} \$\{os\.release\(\)`, "os.type()", `\.(?:release|version)\(\)`, `.type()`)),
			text(`"os\.version"|\bgetProperties\(\)`, java, other).leaks("release"),
			text(`\btcl_platform\(osVersion\)`, tcl).leaks("release").fix(swap(`\bosVersion\b`, "os")),
			text(`\bphp_uname\((?:["'][arv]["'])?\)`, php).fix(swap(`\bphp_uname\([^()]*\)`, `php_uname("s")`)),
			text(`\bCMAKE_(?:HOST_)?SYSTEM(?:_VERSION)?\b|\bOS_(?:RELEASE|VERSION)\b`, cmake).say("Use CMAKE_SYSTEM_NAME, which lacks the kernel's version.").
				fix(swap(`(?:\$\{CMAKE_SYSTEM_NAME\}[- ])?\$\{CMAKE_(?:HOST_)?SYSTEM(?:_VERSION)?\}`, `${CMAKE_SYSTEM_NAME}`)),
			text(`@CMAKE_(?:HOST_)?SYSTEM(?:_VERSION)?@`).say("Use CMAKE_SYSTEM_NAME, which lacks the kernel's version.").fix(func(s *site) {
				for _, m := range s.file.FindText(s.at, s.sign.pattern) {
					s.file.Replace(m.Span, "@CMAKE_SYSTEM_NAME@")
				}
			}),
			unameCall("nodename|node", "1").fix(both(swap(`\bos\.uname\(\)(?:\.(?:release|version)\b|\[[23]\])`, `os.uname()[0]`), systemNameOnly)),
		),
	}, {
		id: "hostname-command", causes: list(byHost), standIn: true,
		signs: list(
			run("hostname").with(` -[iI]`).say("Leave the machine's addresses out.").fix(printing("127.0.0.1")),
			run("hostname", "dnsdomainname").unless(` -[iI]`).fix(printing("localhost")),
			run("hostid").say("Leave the machine's id out.").fix(printing("00000000")),
			run("domainname", "nisdomainname", "ypdomainname").leaks("domainname").say("Leave the domain out, or use a fixed one such as localdomain.").fix(printing("localdomain")),
			run("uname").with(` -[a-z]*[an]| --all| --nodename`).leaks("nodename").fix(uname),
			run("sysctl").with(`kernel[./](?:hostname|domainname)| -a`), run("hostnamectl", "ip", "ifconfig"),
		),
	}, {
		id: "machine-id", causes: list(byHost), hint: "Leave the machine's ids and addresses out.",
		signs: list(text(`/etc/machine-id\b|/dbus/machine-id\b|/random/boot_id\b|/sys/class/net/|\b(?:gethostid|getifaddrs|getnode|uuid1|networkInterfaces)\(`)),
	}, {
		id: "hostname-call", causes: list(byHost), standIn: true,
		signs: list(
			text(`/etc/host(?:name|s)\b|/proc/sys/kernel/(?:hostname|domainname)\b`).fix(reading(func(command edit.Command) { command.Print("localhost") })),
			variable("HOSTNAME").leaks("nodename").fix(fixedVariable("HOSTNAME", "localhost")),
			text(`\b(?:gethostname|getfqdn|getdomainname|hostfqdn)\b|\bplatform\.node\(|\bos\.Hostname\(|\bgetLocalHost\(|\bhostname::get\(`).fix(swap(
				`\b(?:socket\.(?:gethostname|getfqdn)|platform\.node)\(\)|\bSocket\.gethostname\b|\b(?:java\.net\.)?InetAddress\.getLocalHost\(\)\.getHostName\(\)`, host,
				`(\w+), _ (:?=) os\.Hostname\(\)`, `{import -os}\1 \2 `+host, `(\w+, \w+) (:?=) os\.Hostname\(\)`, `{import -os}\1 \2 `+host+`, error(nil)`,
			)),
			text(`\bhostname\s*\(|[=,.(]\s*hostname\s*[;,.)]|\bSys::Hostname::hostname\b`, js, perl).
				fix(swap(`(?:\brequire\(["'](?:node:)?os["']\)\.|\bos\.|\bSys::Hostname::|\b)hostname\(\)`, host, `[=,.(]\s*(?P<it>hostname)\s*[;,.)]`, host)),
			text(`\binfo hostname\b`, tcl).fix(swap(`\[info hostname\]`, "localhost")),
			text(`\bphp_uname\((?:["'][an]["'])?\)`, php).leaks("nodename"),
			text(`(?i:\b(?:get[-_]?)?host[-_]?name\(|\(host-?name\))|\.MachineName\b|\bSys\.info\(`, other),
			text(`(?i:\bsite_name)\s*\(|\bQUERY\s+(?:HOSTNAME|FQDN)\b`, cmake).
				fix(swap(`(?i:\bsite_name)\s*\(\s*(\w+)\s*\)`, `set(\1 localhost)`, `(?i:\bcmake_host_system_information)\(RESULT (\w+) QUERY (?:HOSTNAME|FQDN)\)`, `set(\1 localhost)`)),
			unameCall("release|version", "23").fix(swap(`\b(?:os|platform)\.uname\(\)(?:\.node(?:name)?\b|\[1\])`, host)),
		),
	}}
}

// plainUname keeps only the letters that say what the build is for.
func plainUname(s *site, command edit.Command) {
	long := strings.NewReplacer("--all", "a", "--kernel-release", "r", "--kernel-version", "v", "--nodename", "n", "--machine", "m", "--kernel-name", "s", "-", "", " ", "")
	letters := long.Replace(command.Args())
	// A release that is taken apart decides something, and does not only label it.
	parsed := matches(`\buname\b[^|]*\|\s*(?:cut|sed|awk|grep)\b`, s.file.In(command.Pipeline)) || matches(`^\s*(?:if|case|elif|ifn?eq)\b`, s.file.In(s.at))
	kept := strings.NewReplacer("a", "sm", "r", "", "v", "", "n", "").Replace(letters)
	switch {
	case !matches(`^[asnrvmpio]+$`, letters):
	case letters == "n":
		command.Print("localhost")
	case parsed:
	case kept == "":
		command.Become("uname -s")
	default:
		command.Become("uname -" + kept)
	}
}

// systemNameOnly reads the system's name from a struct utsname, where its release was read.
func systemNameOnly(s *site) {
	if m := s.file.Find(s.at, `\b[uU]name\(&(\w+)\)`); len(m) > 0 {
		name := `\b` + m[0].Groups[1] + `\.`
		s.swapIn(edit.Span{Start: s.at.End, End: len(s.file.Text)}, name+`(?P<it>release|version)\b`, "sysname", name+`(?P<it>Release|Version)\b`, "Sysname")
	}
}

func hardwareRules() []rule {
	const counts = `\b(?:os|multiprocessing)\.(?:process_)?cpu_count\(\)|\blen\(os\.sched_getaffinity\(0\)\)|\bos\.cpus\(\)\.length\b|\bos\.availableParallelism\(\)|` +
		`\bEtc\.nprocessors\b|\bRuntime\.getRuntime\(\)\.availableProcessors\(\)|\bsysconf\(_SC_NPROCESSORS_\w+\)|\bget_nprocs\(\)`
	count := onCommand(fixedCount)
	return []rule{{
		id: "compressor-threads", causes: list(byCPUs), born: true, neutral: true,
		signs: list(
			run("xz").with(` -\w*T ?(?:0|[2-9]|\d\d|\$)| --threads`).say("Give xz a fixed number of threads, such as -T1.").fix(onCommand(func(_ *site, command edit.Command) {
				if i := slices.IndexFunc(command.Words, func(w edit.Word) bool { return matches(`^(?:-T|--threads=).`, w.Text) }); i > 0 {
					command.Set(i, "-T1")
				}
			})),
			run("zstd", "zstdmt", "pigz", "pbzip2", "lbzip2", "pixz", "plzip").weak().say("Give {tool} a fixed number of threads."),
		),
	}, {
		id: "cpu-count", causes: list(byCPUs), standIn: true, caveat: "the output is now that of a machine with one CPU: better, count them when the program runs",
		signs: list(
			run("nproc").fix(count), run("getconf").with(`NPROCESSORS`).fix(count), run("lscpu", "taskset"),
			run("grep").with(` -\w*c.*/proc/cpuinfo`).fix(count),
			text(`/proc/(?:cpuinfo|stat)\b|/sys/devices/system/cpu\b|Cpus_allowed`),
			text(`\b(?:cpu_count|process_cpu_count|sched_getaffinity|get_nprocs(?:_conf)?|hardware_concurrency|omp_get_(?:max_threads|num_procs)|`+
				`NumCPU|GOMAXPROCS|available_parallelism|availableParallelism|availableProcessors|num_cpus::get|Etc\.nprocessors)\b|SC_NPROCESSORS|[.\s]cpus\(\)`).
				fix(func(s *site) {
					if !matches(`\b(?:Pool|Executor|workers=|jobs)\b|-j`, s.file.In(s.at)) {
						s.swapIn(s.at, counts, "1", `\bruntime\.NumCPU\(\)`, "{import -runtime}1")
					}
				}),
			text(`(?i:\bProcessorCount)\s*\(|\bNUMBER_OF_(?:LOGICAL|PHYSICAL)_CORES\b`, cmake),
			variable("NUM_JOBS|MAKEFLAGS|DEB_BUILD_OPTIONS").weak(),
		),
	}, {
		id: "cpu-features", causes: list(byCPUModel),
		signs: list(run("lscpu"), text(`/proc/cpuinfo\b|\b(?:__builtin_cpu_supports|__get_cpuid\w*|__cpuid\w*|getauxval|is_x86_feature_detected|AX_EXT|AX_GCC_ARCHFLAG)\b|\bplatform\.processor\(`)),
	}, {
		id: "machine-resources", causes: list(byResources),
		signs: list(
			run("free", "uptime", "nice", "prlimit"), run("getconf").with(`_PAGES|OPEN_MAX|ARG_MAX|CHILD_MAX`),
			text(`/proc/(?:meminfo|uptime|loadavg|self/limits)\b|\bulimit\b|\b(?:sysinfo|getrlimit|getloadavg|getpriority|totalmem|freemem|virtual_memory|maxMemory)\(|SC_(?:AV)?PHYS_PAGES|PHYSICAL_MEMORY`),
		),
	}, {
		id: "du-blocks", causes: list(byFilesystem), born: true,
		hint:  "du counts the file system's blocks: add up the files' lengths instead, as with find DIR -type f -printf '%s\\n' and awk.",
		signs: list(run("du").fix(onCommand(summedLengths))),
	}, {
		id: "file-system-facts", causes: list(byFilesystem),
		signs: list(
			run("df"), run("stat", "ls", "find").with(` -[a-zA-Z]*[lisf]\b|%[bdDhiknsS]`).say("Leave blocks, inodes, link counts and the sizes of folders out of the listing."),
			text(`\bst_(?:blocks|ino|dev|nlink|blksize)\b|\b(?:statv?fs|disk_usage)\(`),
		),
	}}
}

// fixedCount leaves alone a count that says how many jobs run: fewer jobs would only hide a race.
func fixedCount(s *site, command edit.Command) {
	const jobs = `(?:\s-[jP]|--jobs|--parallel)[ =]*["']?[$\x60]`
	assigned := s.file.FindText(s.at, `^\s*(\w+)\s*[:?]?=`)
	if !matches(jobs, s.file.In(s.at)) && (len(assigned) == 0 || !s.file.Has(jobs+`[({]?`+assigned[0].Groups[1]+`\b`)) {
		command.Print("1")
	}
}

// summedLengths prints what du -ks would, were each file stored in blocks of 4 KiB.
func summedLengths(s *site, command edit.Command) {
	if command.HasShell() && !command.Foreign() && len(command.Words) > 2 && matches(`^(?: -[ks]+)*  ?[^ -][^ ]*$`, command.Args()) && matches(` -k?s`, command.Args()) {
		folder := command.Join(command.Words[len(command.Words)-1:])
		command.Script("find " + folder + s.dollars(` -printf '%y %s\n' | awk '{ k += $1 == "f" ? 4 * int(($2 + 4095) / 4096) : 4 } END { print k }'`))
	}
}
