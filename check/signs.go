package check

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// auditPrepared looks for the machine and the time of --prepare in the artifacts, and in
// the files that the builds inherited from it. Any other such file may be a download.
func (j *job) auditPrepared(generated workspace.Generated) error {
	if j.prepared == nil {
		return nil
	}
	var inherited []string
	signs := j.machineSigns()
	for _, file := range j.judged.first.Copy.Inherited(generated) {
		inherited = append(inherited, cmp.Or(file.Folder, file.Name))
		// Installers keep records of their own among the dependencies.
		if file.Folder != "" {
			continue
		}
		if value := cmp.Or(j.findSign(file.Path, signs), j.findTime(file.Path)); value != "" {
			return preparedLeak(value, file.Name, "Make that file in the build command or, if it is a real input, name it with --include.")
		}
	}
	// Many a prepared file holds its folder and passes none of it on, so only the artifacts can tell.
	if j.varies(variations.BuildPath) {
		signs[j.prepared.Dir] = "its own folder"
	}
	if j.varies(variations.Home) {
		signs[j.prepared.Copy.Seen.Home] = "its home"
	}
	for _, path := range j.identical() {
		if value := j.findSign(filepath.Join(j.judged.first.Tree, path), signs); value != "" {
			return preparedLeak(value, path, "Only fetch in --prepare, and generate or configure in the build command.")
		}
	}
	j.notCovered("a leak in what --prepare made, which both builds inherited", slices.Compact(inherited))
	return nil
}

func preparedLeak(value, path, next string) error {
	return &report.Error{Cause: fmt.Sprintf("--prepare put %s in %s, and both builds inherited that, so they cannot differ in it", value, path), Next: next}
}

// machineSigns maps the made-up values that --prepare saw to their names. A value of
// the user's own may well stand in the source, and is no sign.
func (j *job) machineSigns() map[string]string {
	first, signs := j.plan.Values().Setting(nil).Policy, map[string]string{}
	for _, sign := range []struct{ name, value, given string }{
		{"the kernel's release", first.Uname["release"], j.Given.Uname["release"]},
		{"the kernel's version", first.Uname["version"], j.Given.Uname["version"]},
		{"the host name", first.Name, j.Given.Name},
		{"the domain name", first.Uname["domainname"], j.Given.Uname["domainname"]},
	} {
		if sign.value != sign.given {
			signs[sign.value] = sign.name
		}
	}
	return signs
}

// findSign names one of the signs that a file holds, if it holds any. One that stood all
// along in the source, as in sandrepro's own, is taken out of them instead.
func (j *job) findSign(path string, signs map[string]string) string {
	for len(signs) > 0 {
		sign := tree.Mention(path, slices.Sorted(maps.Keys(signs)))
		if sign == "" || !j.judged.first.Copy.SourceHolds(sign) && !j.prepared.Copy.SourceHolds(sign) {
			return signs[sign]
		}
		delete(signs, sign)
	}
	return ""
}

// findTime names the time, if the start of a file holds one at which --prepare ran.
func (j *job) findTime(path string) string {
	const searched = 64 << 10
	if j.varies(variations.Time) && holdsTimeOf(j.prepared.Trace, tree.Head(filepath.Dir(path), filepath.Base(path), searched)) {
		return "the time"
	}
	return ""
}

// holdsTimeOf tells whether text has a moment of a run in it: its seconds since 1970,
// or its time of day on a line with its year. A download may bear today's date, so a
// date alone counts only if the run called date(1).
func holdsTimeOf(run *sandbox.Trace, text string) bool {
	calledDate := slices.ContainsFunc(run.Processes, func(p sandbox.Process) bool { return filepath.Base(p.Program) == "date" })
	moments := map[string]bool{}
	for second := run.Start.Unix(); second <= run.End.Unix(); second++ {
		moments[strconv.FormatInt(second, 10)] = true
		for _, at := range []time.Time{time.Unix(second, 0), time.Unix(second, 0).UTC()} {
			moments[at.Format(time.TimeOnly)], moments[at.Format("03:04:05")] = true, true
			moments[at.Format(time.DateOnly)], moments[at.Format("20060102")] = calledDate, calledDate
		}
	}
	moment := regexp.MustCompile(`\d\d:\d\d:\d\d|\d{4}-\d\d-\d\d|\d+`)
	for line := range strings.Lines(text) {
		for _, word := range moment.FindAllString(line, -1) {
			if moments[word] && (!strings.Contains(word, ":") || strings.Contains(line, run.Start.Format("2006"))) {
				return true
			}
		}
	}
	return false
}
