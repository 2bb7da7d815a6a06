package build

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
)

// routine holds parts of targets that programs try as a matter of course, and do without.
var routine = [...]string{"/__pycache__", "/run/nscd/", "/run/systemd/", "/dev/log", "/run/user/", "/sss/pipes/"}

// Denials lists what a command was refused, latest first, each with the flag that allows it.
func Denials(trace *sandbox.Trace) []report.Denial {
	var all []report.Denial
	for _, d := range slices.Backward(trace.Denials) {
		if slices.ContainsFunc(routine[:], func(part string) bool { return strings.Contains(d.Target, part) }) {
			continue
		}
		denial := report.Denial{Kind: string(d.Kind), Target: d.Target, Program: d.Program}
		switch d.Kind {
		case sandbox.DeniedNetwork:
			denial.Flag = "--network"
		case sandbox.DeniedWrite:
			// A new file is allowed by way of the nearest folder that exists.
			path := d.Target
			for !tree.Exists(path) && path != filepath.Dir(path) {
				path = filepath.Dir(path)
			}
			if path != "/" {
				denial.Flag = "--fs-write " + report.ShellWords([]string{path})
			}
		}
		all = append(all, denial)
	}
	return all
}

// wayRound has advice for the denials that a flag does not settle, or not well.
var wayRound = map[sandbox.DenialKind]string{
	sandbox.DeniedNetwork:   "Fetch dependencies first with --prepare CMD, or give both builds the network with --network.",
	sandbox.DeniedSocket:    "A daemon outside the sandbox would do the work unvaried: turn it off for this build.",
	sandbox.DeniedTracing:   "Leave out the step that traces, such as a test under gdb, strace or LeakSanitizer (ASAN_OPTIONS=detect_leaks=0).",
	sandbox.DeniedNamespace: "Only check, fix and verify let a build make namespaces: leave that wrapper out, or run sandrepro inside it.",
	sandbox.DeniedPort:      "Stop the program that holds the port, or let the build choose another.",
}
