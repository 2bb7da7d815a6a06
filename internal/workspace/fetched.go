package workspace

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox"
)

// fetcherCommand matches the commands that store what they download as it came, and run
// any script in a process of its own. pip is none: it writes bytecode and paths too.
const fetcherCommand = `^(\S*/)?(node(js)? (\S*/)?)?(` +
	`npm(-cli\.js)?( -\S+)* (ci|clean-install|i|install)|` +
	`(yarn(pkg|-[\d.]+)?|pnpm)(\.c?js)?( -\S+)*( install| i|$)|` +
	`go mod vendor|cargo vendor|curl|wget)( |$)`

// findFetched returns a test of whether a run downloaded a file: only fetchers wrote it,
// and they had read nothing that another program of the run wrote.
func findFetched(trace *sandbox.Trace) func(file string) bool {
	fetcher, generates := regexp.MustCompile(fetcherCommand), make([]bool, len(trace.Processes))
	for i, process := range trace.Processes {
		generates[i] = !fetcher.MatchString(strings.Join(process.Args, " "))
	}
	writers, moved := map[string][]int{}, map[string]bool{}
	isGenerated := func(file string) bool {
		// What a folder brought along when it was moved is not in the trace.
		for dir := path.Dir(file); len(dir) > 1; dir = path.Dir(dir) {
			if moved[dir] {
				return true
			}
		}
		return slices.ContainsFunc(writers[file], func(process int) bool { return generates[process] })
	}
	for process, access := range inOrder(trace) {
		file := trace.Files[access.File]
		generates[process] = generates[process] || isRead(access) && isGenerated(file) || access.From >= 0 && isGenerated(trace.Files[access.From])
		if isWrite(access) {
			writers[file], moved[file] = append(writers[file], process), access.Kind == sandbox.Renamed
		}
	}
	return func(file string) bool { return writers[file] != nil && !isGenerated(file) }
}
